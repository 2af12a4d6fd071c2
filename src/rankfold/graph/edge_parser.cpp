#include "rankfold/graph/edge_parser.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "rankfold/graph/build/integer_ids.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

// A weight as programs write it, or a negative number for anything else.
double plain_weight(std::string_view text) {
  double weight = -1;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), weight);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(weight) ? weight : -1;
}

void check_ids(std::string_view source, std::string_view target) {
  if (source.empty() || target.empty())
    throw BadRecord(fmt::format("the {} is empty", source.empty() ? "source" : "target"));
}

}  // namespace

double read_weight(std::string_view text, NumberStyle style, std::string_view noun) {
  double weight = style.mark == '.' && !style.doubted ? plain_weight(text) : -1;
  if (weight >= 0) return weight;
  Decimal number;
  const NumberStatus status = read_number(text, style, number);
  if (status == NumberStatus::kEmpty) throw BadRecord(fmt::format("the {} is missing", noun));
  if (status == NumberStatus::kNotANumber)
    throw BadRecord(fmt::format("the {} {} is not a number", noun, excerpt(text)));
  if (status != NumberStatus::kNumber) throw_bad_number(status, text, noun);
  weight = number.to_double();
  if (weight < 0 || !std::isfinite(weight)) {
    throw BadRecord(
        fmt::format("the {} {} is {}", noun, excerpt(text), weight < 0 ? "negative" : "too large"));
  }
  return weight;
}

EdgeParser::EdgeParser(std::string_view path, EdgeLayout layout, LinkCollector& collector, Reject reject)
    : layout_(std::move(layout)),
      collector_(collector),
      reject_(std::move(reject)),
      may_be_integers_(layout_.kind != EdgeLayout::Kind::kAdjacency && layout_.source + layout_.target == 1 &&
                       layout_.names.size() == (layout_.weight ? 3 : 2) && layout_.weight.value_or(2) == 2 &&
                       (!layout_.weight || layout_.decimal_mark != ',')) {
  if (layout_.kind != EdgeLayout::Kind::kTable) return;
  std::vector<std::string> columns{layout_.names[layout_.source], layout_.names[layout_.target]};
  if (layout_.weight) columns.push_back(layout_.names[*layout_.weight]);
  query_.emplace(TableOptions{}, std::move(columns));
  query_->options.decimal_mark = layout_.decimal_mark;
  query_->with_record = !layout_.has_header;
  row_sink_.use = [this](const Rows& rows) { use_table_rows(rows); };
  row_sink_.reject = [this](const char* row, const BadRecord& cause) {
    if (layout_.has_header || !is_comment({row, 1})) reject_(row, cause);
  };
  scanner_.emplace(*query_, path, layout_.table, row_sink_);
  may_be_integers_ = may_be_integers_ && layout_.table.format == TableFormat::kCsv &&
                     (!layout_.weight || layout_.table.numbers[*layout_.weight] == NumberStyle());
  layout_.separator = Separator(layout_.table.dialect.separator);
}

void EdgeParser::parse(std::string_view lines, std::size_t last_line_end) {
  if (layout_.kind == EdgeLayout::Kind::kEmpty) return;
  // Twice as much is left to the general parser each time that the fast one gets nowhere.
  for (std::size_t stretch = 0; !lines.empty(); stretch = std::max<std::size_t>(2 * stretch, 16)) {
    if (may_be_integers_) {
      const std::size_t taken = layout_.weight ? parse_integers<true>(lines) : parse_integers<false>(lines);
      lines.remove_prefix(taken);
      const bool may_be_texts = taken < scan::kWindow && !layout_.weight && !layout_.matrix && !scanner_;
      const std::size_t texts = may_be_texts ? parse_texts(lines) : 0;
      lines.remove_prefix(texts);
      if (lines.empty()) break;
      if (taken + texts > scan::kWindow) stretch = 0;
    }
    std::size_t end = lines.size() - last_line_end;
    if (scanner_) {
      scanner_->scan(lines.substr(0, end));
      break;
    }
    if (may_be_integers_) end = std::min(end, lines.find_first_of("\r\n", stretch));
    for_each_line(lines.substr(0, end), [&](std::string_view row) { parse_row(row); });
    lines.remove_prefix(end + scan::break_length(lines, end));
  }
  flush();
}

// Takes the leading lines that hold two small integers, and a weight, and nothing else. Returns their length.
template <bool kWeighted>
std::size_t EdgeParser::parse_integers(std::string_view lines) {
  constexpr std::size_t kFields = kWeighted ? 3 : 2;
  constexpr std::size_t kMostRows = scan::kWindow / (2 * kFields);
  const char mark = layout_.separator.mark();
  const bool reversed = layout_.source == 1;
  // Rows that a matrix must check, such as any with a 0, are left to the general parser.
  const std::uint64_t lowest = layout_.matrix ? 1 : 0;
  const std::uint64_t limit = collector_.integer_limit();
  const std::uint64_t span = (layout_.matrix ? std::min(limit, layout_.matrix->size + 1) : limit) - lowest;
  scan::Offsets ends;
  std::array<LinkCollector::CodedLink, kMostRows> links;  // NOLINT(*-member-init)
  std::array<double, kWeighted ? kMostRows : 0> weights;  // NOLINT(*-member-init)

  std::size_t taken = 0;
  for (bool going = true; going && taken < lines.size();) {
    const std::string_view rest = lines.substr(taken);
    const char* const text = rest.data();
    const std::size_t breaks = scan::find_breaks(rest.substr(0, scan::kWindow), mark, ends.data());
    std::size_t start = 0;
    std::size_t count = 0;
    for (const scan::Offset* at = ends.data(); at + kFields <= ends.data() + breaks; at += kFields) {
      const std::size_t last = at[kFields - 1];
      const std::uint64_t first = small_integer_padded(text + start, at[0] - start);
      const std::uint64_t second = small_integer_padded(text + at[0] + 1, std::size_t{at[1]} - at[0] - 1);
      going = first - lowest < span && second - lowest < span && text[at[0]] == mark && text[last] != mark;
      if constexpr (kWeighted) {
        if (going) weights[count] = plain_weight({text + at[1] + 1, text + last});
        going = going && text[at[1]] == mark && weights[count] >= 0;
      }
      if (!going) break;
      links[count++] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)};
      start = last + scan::break_length(rest, last);
    }
    if (layout_.matrix) {
      for (const auto& link : std::span(links).first(count)) note_entry(link.source, link.target);
    }
    if (reversed) {
      for (auto& link : std::span(links).first(count)) std::swap(link.source, link.target);
    }
    collector_.add(std::span(links).first(count),
                   std::span<const double>(weights).first(kWeighted ? count : 0), layout_.undirected);
    rows_ += count;
    taken += start;
    going = going && count > 0;
  }
  return taken;
}

// Likewise for lines of two ids of any kind, with nothing to trim.
std::size_t EdgeParser::parse_texts(std::string_view lines) {
  const char mark = layout_.separator.mark();
  const auto is_bare = [](std::string_view id) { return !id.empty() && trim(id).size() == id.size(); };
  scan::Offsets ends;
  std::size_t taken = 0;
  for (std::size_t start = 1; start > 0 && taken < lines.size(); taken += start) {
    const std::string_view rest = lines.substr(taken);
    const std::string_view window = rest.substr(0, scan::kWindow);
    if (mark == ' ' && window.find('\t') != std::string_view::npos) break;
    const std::size_t breaks = scan::find_breaks(window, mark, ends.data());
    start = 0;
    for (const scan::Offset* at = ends.data(); at + 2 <= ends.data() + breaks; at += 2) {
      const std::string_view first(rest.data() + start, rest.data() + at[0]);
      const std::string_view second(rest.data() + at[0] + 1, rest.data() + at[1]);
      if (rest[at[0]] != mark || rest[at[1]] == mark || !is_bare(first) || !is_bare(second) ||
          is_comment(first)) {
        return taken + start;
      }
      layout_.source == 0 ? add(first, second, 1) : add(second, first, 1);
      start = at[1] + scan::break_length(rest, at[1]);
    }
  }
  return taken;
}

void EdgeParser::parse_row(std::string_view row) {
  if (!layout_.has_header && is_comment(trim(row))) return;
  layout_.separator.split(row, fields_);
  if (fields_.empty()) return;
  ++rows_;
  try {
    if (layout_.kind == EdgeLayout::Kind::kAdjacency) {
      parse_adjacency();
    } else {
      parse_edge();
    }
  } catch (const BadRecord& cause) {
    reject_(row.data(), cause);
  }
}

void EdgeParser::parse_edge() {
  const std::size_t width = layout_.names.size();
  const std::size_t needed = std::max({layout_.source, layout_.target, layout_.weight.value_or(0)}) + 1;
  // Where runs of spaces separate, a missing field may be any of them.
  const bool may_be_short = layout_.separator.mark() != ' ' || layout_.ignores_extra_fields;
  if (fields_.size() < (may_be_short ? needed : width) ||
      (fields_.size() > width && !layout_.ignores_extra_fields)) {
    throw BadRecord(fmt::format("expected {} fields, found {}", width, fields_.size()));
  }
  std::string_view source = fields_[layout_.source];
  std::string_view target = fields_[layout_.target];
  check_ids(source, target);
  if (layout_.matrix) {
    for (std::string_view* id : {&source, &target}) {
      *id = plain_index(*id);
      if (small_integer(*id) - 1 >= layout_.matrix->size)
        throw BadRecord(fmt::format("{} is not a number from 1 to {}", excerpt(*id), layout_.matrix->size));
    }
    note_entry(small_integer(source), small_integer(target));
  }
  const NumberStyle style{.mark = layout_.decimal_mark.value_or(layout_.separator.mark() == ';' ? ',' : '.'),
                          .stated = layout_.decimal_mark.has_value()};
  add(source, target, layout_.weight ? read_weight(fields_[*layout_.weight], style) : 1);
}

void EdgeParser::parse_adjacency() {
  if (fields_[0].empty()) throw BadRecord("the page is empty");
  if (fields_.size() == 1) collector_.add_page(fields_[0]);
  for (const std::string_view target : std::span(fields_).subspan(1)) {
    if (!target.empty()) add(fields_[0], target, 1);
  }
}

// The cells last only as long as the call.
void EdgeParser::use_table_rows(const Rows& rows) {
  for (std::size_t index = 0; index < rows.size; ++index) {
    const Row row = rows[index];
    if (!layout_.has_header && is_comment(row.cells().back())) continue;
    try {
      check_ids(trim(row[0]), trim(row[1]));
      add(trim(row[0]), trim(row[1]), layout_.weight ? read_weight(row[2], row.shape().numbers[2]) : 1);
    } catch (const BadRecord& cause) {
      rows.reject(index, cause);
    }
  }
  flush();
}

void EdgeParser::add(std::string_view source, std::string_view target, double weight) {
  ends_[2 * waiting_] = source;
  ends_[(2 * waiting_) + 1] = target;
  weights_[waiting_] = weight;
  if (++waiting_ == weights_.size()) flush();
}

void EdgeParser::flush() {
  const std::size_t count = std::exchange(waiting_, 0);
  if (count == 0) return;
  collector_.add(std::span(ends_).first(2 * count), std::span(weights_).first(layout_.weight ? count : 0),
                 layout_.undirected);
}

}  // namespace rankfold
