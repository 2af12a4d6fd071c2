// Formats cells as TSV, CSV or JSONL, into pages of whole rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/base/cell_type.h"
#include "rankfold/base/pages.h"
#include "rankfold/io/output/row_format.h"

namespace rankfold {

class RowWriter {
 public:
  // `columns` name the fields of JSONL.
  RowWriter(PagePool& pool, RowFormat format, const std::vector<std::string>& columns,
            std::function<void(Page)> take_page);

  void text(std::string_view cell);
  // A number that is already spelled as JSON allows.
  void number(std::string_view cell) { cell.empty() ? null() : spelled(CellType::kDecimal, cell); }
  void integer(std::int64_t cell);
  void integer(std::uint64_t cell);
  void real(double cell);
  void real(float cell);
  void boolean(bool cell) { spelled(CellType::kBoolean, cell ? "true" : "false"); }
  void null();
  // A cell of a type that is held as text, as table/cell.h describes.
  void spelled(CellType type, std::string_view cell);
  // For JSONL: the members of a whole object, as they are written. They count as one column.
  void members(std::string_view object);
  void end_row();

  // Adds `count` rows that a writer with the same first format handed on while it had `format`.
  void append(RowFormat format, std::string_view rows, std::uint64_t count);
  // Hands on the rows so far.
  void flush();

  RowFormat format() const { return format_; }
  // Whether any JSON value can be spelled as it is.
  bool keeps_json() const { return format_ == RowFormat::kJsonl; }
  std::uint64_t rows() const { return rows_; }
  // How many bytes were handed on as kTsv.
  std::uint64_t plain_bytes() const { return plain_bytes_; }

 private:
  char* begin_cell(std::size_t bound);
  void end_cell(char* end);
  void make_room(std::size_t bound);
  void start_quoting();
  bool is_odd_start(const char* row) const;
  void guard_row();
  void any_text(std::string_view cell);
  void awkward_text(std::string_view cell);
  void put_tagged(char tag, std::string_view cell);
  void put_bare(std::string_view cell);
  template <class Float>
  void put_real(Float cell);

  PagePool& pool_;
  RowFormat format_;
  std::array<char, 16> separators_{};  // The separator, as often as vector code compares at once.
  bool is_delimited_;                  // A cell without special bytes is written as it is.
  std::size_t columns_;
  std::vector<std::string> json_names_;  // With the punctuation around them.
  std::string header_;                   // Without its line end.
  // For a row's first and second byte, a bit for each kind of row that guard_row() looks for.
  std::array<std::array<std::uint8_t, 256>, 2> odd_starts_{};
  std::function<void(Page)> take_page_;
  Page page_;
  std::size_t row_start_ = 0;
  std::size_t column_ = 0;
  bool starts_plainly_ = false;  // The open row is known to need no guard.
  struct {
    std::pair<std::uint64_t, std::size_t> identity;  // Its bits as a double, and the size of its type.
    std::array<char, 32> text{};
    std::size_t size = 0;
  } last_real_;
  std::uint64_t rows_ = 0;
  std::uint64_t plain_bytes_ = 0;
};

}  // namespace rankfold
