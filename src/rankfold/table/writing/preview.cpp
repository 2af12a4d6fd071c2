#include "rankfold/table/writing/preview.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <map>

#include "rankfold/base/units.h"
#include "rankfold/dataset/first.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/table.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

// A text that is safe to print, and how many of a terminal's cells it takes.
struct Printable {
  std::string text{};
  std::size_t width = 0;
};

Printable printable_character(std::string_view bytes, unicode::Character character) {
  const auto escape = [](const std::string& text) { return Printable{text, text.size()}; };
  if (character.length == 0) return escape(fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0])));
  const auto code = static_cast<UChar32>(character.code);
  if (const std::size_t known = std::u32string_view(U"\t\n\r").find(character.code); known != bytes.npos)
    return escape({'\\', "tnr"[known]});
  const std::uint32_t category = U_GET_GC_MASK(code);
  if ((category & U_GC_CC_MASK) != 0) return escape(fmt::format("\\x{:02x}", code));
  if ((category & (U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 || u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0)
    return escape(fmt::format("\\u{:04x}", code));
  const std::string text(bytes.substr(0, character.length));
  if ((category & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return {text, 0};
  const int shape = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return {text, shape == U_EA_WIDE || shape == U_EA_FULLWIDTH ? 2U : 1U};
}

Printable printable(std::string_view cell, std::uint64_t most_width) {
  Printable all;
  std::pair<std::size_t, std::size_t> cut;  // The size and width that leave room for an ellipsis.
  while (!cell.empty()) {
    const unicode::Character character = unicode::decode(cell);
    const Printable next = printable_character(cell, character);
    cell.remove_prefix(std::max<std::size_t>(character.length, 1));
    all.text += next.text;
    all.width += next.width;
    if (all.width < most_width) cut = {all.text.size(), all.width};
    if (most_width > 0 && all.width > most_width)
      return {all.text.substr(0, cut.first) + "…", cut.second + 1};
  }
  return all;
}

class PreviewGrid {
 public:
  PreviewGrid(const Schema& schema, std::uint64_t most_width) : schema_(schema), most_width_(most_width) {
    for (const Column& column : schema) {
      if (!column.is_record) add_column(column.name);
    }
    named_ = columns_.size();
  }

  void add_row(const Cells& cells) {
    ++rows_;
    RowBatch texts;
    std::size_t place = 0;
    cells.for_each([&, column = schema_.begin()](std::string_view cell) mutable {
      if (column->is_record) {
        add_members(cell, "", texts);
      } else {
        set(columns_[place++], text_of(column->type, cell, texts));
      }
      ++column;
    });
  }

  std::string text() && {
    // A record comes before the columns that were added to it.
    std::ranges::rotate(columns_, columns_.begin() + static_cast<std::ptrdiff_t>(named_));
    if (columns_.empty()) return "";
    std::string all = line([](const Aligned& column) { return column.cells[0]; });
    all +=
        line([](const Aligned& column) { return Printable{std::string(column.width, '-'), column.width}; });
    for (std::size_t row = 1; row <= rows_; ++row)
      all += line([row](const Aligned& column) {
        return row < column.cells.size() ? column.cells[row] : Printable();
      });
    return all;
  }

 private:
  struct Aligned {
    std::vector<Printable> cells;  // The name, and then the rows up to the last that has this column.
    std::size_t width;
    bool has_numbers = false;
    bool has_text = false;
  };

  void add_column(std::string_view name) {
    const Printable shown = printable(name, most_width_);
    columns_.push_back({{shown}, std::max<std::size_t>(shown.width, 1)});
  }

  // As a table names them, the keys of an inner object follow the outer key and a dot.
  void add_members(std::string_view object, const std::string& prefix, RowBatch& texts) {
    for_each_json_member(object, [&](std::string_view key, std::string_view value) {
      const std::string name = prefix + std::string(text_of(CellType::kNested, key, texts));
      if (value.starts_with('{') && value.find(':') != std::string_view::npos)
        return add_members(value, name + ".", texts);
      const auto [known, is_new] = keys_.try_emplace(name, columns_.size());
      if (is_new) add_column(name);
      set(columns_[known->second], text_of(CellType::kNested, value, texts));
    });
  }

  void set(Aligned& column, std::string_view text) const {
    column.cells.resize(rows_ + 1);
    column.cells.back() = printable(text, most_width_);
    column.width = std::max(column.width, column.cells.back().width);
    if (!text.empty()) (is_json_number(text) ? column.has_numbers : column.has_text) = true;
  }

  std::string line(const auto& cell_of) const {
    std::string text;
    for (const Aligned& column : columns_) {
      const Printable cell = cell_of(column);
      const std::string padding(column.width - cell.width, ' ');
      text += (column.has_numbers && !column.has_text ? padding + cell.text : cell.text + padding) + "  ";
    }
    return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  }

  const Schema& schema_;
  std::uint64_t most_width_;
  std::vector<Aligned> columns_;  // Those of the schema, and then the keys of records.
  std::size_t named_ = 0;
  std::map<std::string, std::size_t> keys_;
  std::size_t rows_ = 0;
};

}  // namespace

std::string preview(const Table& table, const PreviewOptions& options) {
  // JSONL stays in records, since all its columns are known only once it has been read through.
  const WholeTable whole = table.whole({}, Fidelity::kRecords);
  const std::uint64_t one_more = std::min(options.rows, kAll - 1) + 1;
  const auto rows = first(whole.rows.map(whole.cells()), one_more).collect();
  PreviewGrid grid(whole.schema, options.width);
  for (std::size_t row = 0; row < std::min<std::uint64_t>(rows.size(), options.rows); ++row)
    grid.add_row(rows[row]);
  const std::string text = std::move(grid).text();
  if (rows.size() > options.rows)
    return fmt::format("{}(more than {})\n", text, format_count(options.rows, "row"));
  return rows.empty() ? text + "(no rows)\n" : text;
}

}  // namespace rankfold
