// Chooses the type of a leaf from all the cells that it has. A *leaf* is what Parquet stores as one column: a
// column of the table, or a place in its nested cells.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/reading/type_search.h"
#include "rankfold/table/writing/cell_traits.h"

namespace rankfold::parquet::writing {

// A double gives back any number of so many digits.
inline constexpr int kDigitsOfDouble = 15;

struct LeafType {
  enum class Kind : std::uint8_t {
    // These are held in 64 bits until they are encoded.
    kBoolean,
    kSigned,
    kUnsigned,
    kDecimal,
    kFloat,
    kDouble,
    kDate,
    kMicroseconds,
    kNanoseconds,
    // These are held as bytes.
    kWideDecimal,
    kText,
    kBinary,
    kJson,
  };

  Kind kind = Kind::kText;
  std::uint8_t scale = 0;

  bool is_bytes() const { return kind >= Kind::kWideDecimal; }
  Physical::type physical() const;
  SchemaNode node(const std::string& name) const;
};

struct Leaf {
  std::size_t number = 0;
  std::vector<std::string> path{};
  LeafType type{};
  // The greatest of its levels, as the format defines them.
  std::uint8_t definition = 1;
  std::uint8_t repetition = 0;
  ValueReader spelling{};  // Of its text cells, if it has another type.
};

// The file's schema, and its leaves in order.
struct Layout {
  std::vector<SchemaNode> nodes;
  std::vector<Leaf> leaves;
};

// How a column's cells spell values.
ValueReader spelling_of(const Column& column);
// The digits of a text cell that is a number, with a point as their mark.
std::string with_point(std::string_view cell, const ValueReader& spelling);

class LeafSurvey {
 public:
  // Those of several surveys add up by their union.
  using Facts = std::array<std::uint64_t, 4>;

  // The default is for a place in nested cells.
  explicit LeafSurvey(const Column& column = {
                          .name = "", .type = CellType::kNested, .origin = {CellType::kNested}});

  void add(const TaggedCell& cell) {
    if (cell.type != CellType::kText) return add_typed(cell);
    traits_ |= traits::of_type(CellType::kText);
    if (candidates_.are_none()) return;
    const WrittenNumber number = has_plain_numbers_ ? read_written_number(cell.bytes) : WrittenNumber();
    if (!number) return add_text(cell.bytes);
    candidates_.add(number);
    add_number(number, cell.bytes);
  }
  void add(const Facts& facts);
  Facts facts() const { return {traits_, candidates_.ruled_out, scales_, whole_digits_}; }

  bool has_plain_numbers() const { return has_plain_numbers_; }
  // It overlooks the marks of missing values in text that can have no other type.
  bool has_missing() const { return (traits_ & traits::kIsMissing) != 0; }
  // The types of the cells that have values, as traits.
  CellTraits types() const { return traits_ & traits::kAnyType; }
  LeafType choose() const;

 private:
  void add_number(WrittenNumber number, std::string_view digits) {
    scales_ |= std::uint64_t{1} << number.scale;
    whole_digits_ |= std::uint64_t{1} << number.whole_digits;
    traits_ |= traits::kNotFloat | (number.scale > 0 ? traits::kNotInteger : 0) |
               (number.coefficient < 0 ? traits::kNotUnsigned : 0);
    if (number.whole_digits + number.scale > kDigitsOfDouble) add_long_number(digits);
  }
  void add_long_number(std::string_view digits);
  void add_any_number(std::string_view digits);
  void add_typed(const TaggedCell& cell);
  void add_text(std::string_view cell);
  void add_time(std::string_view cell);
  std::optional<CellType> type_of_text() const;
  std::optional<LeafType> choose_number(CellTraits types) const;

  CellType declared_;
  std::optional<CellType> origin_;
  ValueReader spelling_;
  bool has_plain_numbers_;
  CellTraits traits_ = 0;
  TypeCandidates candidates_;
  // A bit for each number of digits that occurs after and before the point.
  std::uint64_t scales_ = 0;
  std::uint64_t whole_digits_ = 0;
};

}  // namespace rankfold::parquet::writing
