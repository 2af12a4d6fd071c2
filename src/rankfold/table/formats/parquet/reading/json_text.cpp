#include "rankfold/table/formats/parquet/reading/json_text.h"

#include <algorithm>
#include <string>

#include "rankfold/table/cell.h"
#include "rankfold/table/writing/cell_traits.h"
#include "rankfold/text/utf8.h"

namespace rankfold::parquet::reading {
namespace {

constexpr std::string_view kJsonSpaces = " \t\r\n";

bool is_bare_value(std::string_view word) {
  return word == "true" || word == "false" || word == "null" || word == "NaN" || word == "Infinity" ||
         word == "-Infinity" ||
         (word.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
          word.find_first_of("0123456789") != std::string_view::npos);
}

// The length of the string that starts `text`, or npos.
std::size_t string_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && static_cast<unsigned char>(text[at]) >= ' '; ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\' && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) >= ' ') ++at;
  }
  return std::string_view::npos;
}

// As in JSONL, the inside of an array or object needs only its brackets and quotes to match.
bool is_one_value(std::string_view text) {
  if (text.starts_with('"')) return string_length(text) == text.size();
  if (!text.starts_with('[') && !text.starts_with('{')) return is_bare_value(text);
  std::string closers;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      const std::size_t length = string_length(text.substr(at));
      if (length == std::string_view::npos) return false;
      at += length - 1;
    } else if (c == '[' || c == '{') {
      closers.push_back(c == '[' ? ']' : '}');
    } else if (c == ']' || c == '}') {
      if (c != closers.back()) return false;
      closers.pop_back();
      if (closers.empty()) return at + 1 == text.size();
    }
  }
  return false;
}

}  // namespace

std::optional<std::string_view> json_on_one_line(std::string_view text, RowBatch& room) {
  text.remove_prefix(std::min(text.find_first_not_of(kJsonSpaces), text.size()));
  text = text.substr(0, text.find_last_not_of(kJsonSpaces) + 1);
  if (find_invalid_utf8(text) != std::string_view::npos || !is_one_value(text)) return std::nullopt;
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  if (std::ranges::none_of(text, is_line_end)) return text;
  char* const line = room.allocate(text.size());
  return std::string_view(line, std::ranges::remove_copy_if(text, line, is_line_end).out);
}

std::string_view json_item(CellType type, std::string_view cell, RowBatch& room) {
  if (cell == missing_cell(type)) return "null";
  const std::string_view json = json_or_infinity(type, cell, room);
  if (json.empty()) return "NaN";
  if (type != CellType::kDouble || json.find_first_of(".eI") != std::string_view::npos) return json;
  // Only its spelling tells the next reader that a whole number is a double.
  char* const out = room.allocate(json.size() + 2);
  return {out, copy_bytes(copy_bytes(out, json), ".0")};
}

}  // namespace rankfold::parquet::reading
