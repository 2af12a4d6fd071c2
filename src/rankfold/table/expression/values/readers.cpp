#include "rankfold/table/expression/values/readers.h"

#include "rankfold/table/cell.h"
#include "rankfold/table/expression/values/exact.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/table/expression/values/time_reading.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::expression {
namespace {

class NumberReader final : public Node {
 public:
  explicit NumberReader(Node* from)
      : Node(from->type == CellType::kInteger ? CellType::kInteger : CellType::kDecimal, Holds::kExact,
             {from}) {
    // A year always has four digits.
    keeps_order =
        from->type != CellType::kText || (from->part && from->part->first == 0 && !from->part->is_a_time());
  }

  void explain(Frame& frame, std::size_t row) override {
    const Node& from = *operands[0];
    throw_bad_number(status_at(row), text_of(from.type, cell_at(row), *frame.batch), from.spelling.column);
  }

  // Text is unequal to every number, but neither less nor greater.
  bool is_surely_unequal(std::size_t row, const Scalar& other) const override {
    if (status_at(row) != NumberStatus::kAmbiguous) return true;
    const auto equal_with = [&](char mark) {
      Decimal number;
      return read_number(cell_at(row), {.mark = mark, .stated = true}, number) == NumberStatus::kNumber &&
             Scalar(number) == other;
    };
    return std::holds_alternative<Decimal>(other) && !equal_with('.') && !equal_with(',');
  }

 private:
  std::string_view cell_at(std::size_t row) const { return operand(0).at<std::string_view>(row); }

  NumberStatus status_at(std::size_t row) const {
    const Node& from = *operands[0];
    Decimal number;
    return from.type == CellType::kText ? from.spelling.read_number(cell_at(row), number)
                                        : number_of(from.type, cell_at(row), number);
  }

  // `quickly` gives the int64 of a usual cell, which has the scale that the earlier rows have.
  template <class Quick, class Read>
  void read_all(RowSet rows, Quick quickly, Read read) {
    Writer out(values, rows);
    const std::string_view* const cells = operand(0).texts;
    const std::size_t stride = operand(0).stride;
    const State* const states = values.states.data();
    std::int64_t* const integers = values.integers.data();
    int scale = 0;
    for (const std::size_t row : rows) {
      if (states[row] != kValue) continue;
      const std::string_view cell = cells[row * stride];
      if (quickly(cell, scale, integers[row])) continue;
      Decimal number;
      if (const NumberStatus status = read(cell, number); status == NumberStatus::kNumber) [[likely]] {
        out.put(row, number);
        scale = values.is_wide ? -1 : values.scale;
      } else {
        values.set_gap(row, status == NumberStatus::kEmpty ? kNull : id);
      }
    }
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Node& from = *operands[0];
    const auto read_typed = [&](std::string_view cell, Decimal& number) {
      return number_of(type, cell, number);
    };
    if (from.type == CellType::kText) {
      const auto quickly = [style = from.spelling.numbers](std::string_view text, int scale,
                                                           std::int64_t& integer) {
        ShortNumber number;
        const bool is_short = text.size() <= 8 ? read_short_number<8>(text, style.mark, number)
                                               : read_short_number<16>(text, style.mark, number);
        const int shift = scale - static_cast<int>(number.scale);
        return is_short && shift >= 0 && !(style.doubted && number.scale == 3) &&
               !__builtin_mul_overflow(number.coefficient, kPowersOfTen[static_cast<std::size_t>(shift)],
                                       &integer);
      };
      read_all(rows, quickly, [&](std::string_view text, Decimal& number) {
        return from.spelling.read_number(text, number);
      });
    } else if (from.type == CellType::kInteger) {
      const auto quickly = [](std::string_view cell, int scale, std::int64_t& integer) {
        if (cell.size() != sizeof integer || scale != 0) return false;
        integer = load<std::int64_t>(cell.data());
        return true;
      };
      read_all(rows, quickly, read_typed);
    } else {
      const auto quickly = [](std::string_view cell, int scale, std::int64_t& integer) {
        if (!is_packed_decimal(cell) || unpack_decimal(cell).scale != scale) return false;
        integer = unpack_decimal(cell).coefficient;
        return true;
      };
      read_all(rows, quickly, read_typed);
    }
  }
};

class InstantReader final : public TimeReading {
 public:
  explicit InstantReader(Node* from)
      : TimeReading(from->type == CellType::kDate ? CellType::kDate : CellType::kTime, Holds::kTimes,
                    {from}) {
    keeps_order = from->type != CellType::kText;
  }

  bool is_surely_unequal(std::size_t /*row*/, const Scalar& /*other*/) const override { return true; }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const bool may_be_plain = !times().has_pattern();
    read_each(rows, [&, instants = values.times.data()](std::size_t row, std::string_view text) {
      if (may_be_plain && read_plain_time(text, instants[row])) [[likely]]
        return true;
      const std::optional<Instant> time = times().read(text);
      if (time) instants[row] = *time;
      return time.has_value();
    });
  }
};

}  // namespace

Node* number_reader(Nodes& nodes, Node* from) { return nodes.make<NumberReader>(from); }

bool reads_numbers_of(const Node& reader, const Node& text) {
  return dynamic_cast<const NumberReader*>(&reader) != nullptr && reader.operands[0] == &text;
}

Node* instant_reader(Nodes& nodes, Node* from) { return nodes.make<InstantReader>(from); }

}  // namespace rankfold::expression
