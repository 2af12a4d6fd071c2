#include "rankfold/table/reading/read_notes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/units.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/report/progress.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/row_marks.h"

namespace rankfold {
namespace {

// The first cell of TSV that starts and ends with a quote, or nothing.
std::string_view first_quoted_cell(std::string_view text) {
  for (std::size_t open = text.find('"'); open != std::string_view::npos;) {
    std::size_t end = open + 1;
    if (open == 0 || text[open - 1] == '\t' || is_line_break(text[open - 1])) {
      while (end < text.size() && text[end] != '\t' && !is_line_break(text[end])) ++end;
      if (end - open > 1 && text[end - 1] == '"') return text.substr(open, end - open);
    }
    open = text.find('"', end);
  }
  return {};
}

}  // namespace

void ReadNotes::add(const Block& block, const TableLayout& layout, RowBatch& batch) {
  if (layout.header_line != 0 && block.segment.index == 0) header_line_ = layout.header_line;
  if (layout.above.lines != PassedOver().lines) above_[block.file] = layout.above;
  if (layout.has_header && layout.header.empty() && layout.names.size() == 2 && layout.names[1] == "2" &&
      is_text_cell(layout.names[0]))
    half_named_ = std::min<std::uint64_t>(half_named_, block.file);
  passed_over_.add(std::exchange(batch.passed_over, {}));
  QuotedCell here(block.segment.index, block.segment.part, block.file, "");
  if (layout.doubts_quotes && here < quoted_cell_) {
    const std::string_view cell = first_quoted_cell(block.text);
    std::get<std::string>(here) = excerpt(cell);
    if (!cell.empty()) quoted_cell_ = here;
  }
}

// Several ranks may have met a file, and its first lines count once.
PassedOver ReadNotes::sum(World& world, std::size_t files) const {
  PassedOver all = passed_over_;
  world.all_reduce(all.lines, World::Op::kSum);
  if (!world.any(!above_.empty())) return all;
  std::vector<std::uint64_t> above(files * PassedOver::kKinds);
  for (const auto& [file, counts] : above_)
    std::ranges::copy(counts.lines, &above[file * PassedOver::kKinds]);
  world.all_reduce(above, World::Op::kOr);
  for (std::size_t i = 0; i < above.size(); ++i) all.lines[i % PassedOver::kKinds] += above[i];
  return all;
}

void ReadNotes::report(World& world, const Inputs& inputs, Progress& progress) const {
  if (const std::uint64_t line = world.max(header_line_); line != 0) {
    progress.note(fmt::format("took line {} of {} for the header, and what is above for titles", line,
                              inputs.files().front().name()));
  }
  constexpr std::array<const char*, PassedOver::kKinds> kNouns{"title line", "comment", "blank line",
                                                               "repeated header", "totals row"};
  const PassedOver all = sum(world, inputs.files().size());
  std::vector<std::string> counts;
  for (std::size_t kind = 0; kind < kNouns.size(); ++kind) {
    if (all.lines[kind] > 0) counts.push_back(format_count(all.lines[kind], kNouns[kind]));
  }
  if (!counts.empty()) progress.note(fmt::format("passed over {}", fmt::join(counts, ", ")));

  if (const std::uint64_t file = world.min(half_named_); file != World::kNowhere) {
    progress.warn(fmt::format(
        "{}: the header has no name for its second column. If that row is a title, pass --skip-lines.",
        inputs.files()[file].name()));
  }
  if (!world.any(std::get<0>(quoted_cell_) != World::kNowhere)) return;
  QuotedCell first = quoted_cell_;
  for (const std::string& packed : world.all_gather(pack(quoted_cell_)))
    first = std::min(first, unpack<QuotedCell>(packed));
  progress.warn(
      fmt::format("{}: the cell {} is read with its quotes. Pass --quote double if they are not part of "
                  "the value, or --quote none if they are.",
                  inputs.files()[std::get<2>(first)].name(), std::get<std::string>(first)));
}

}  // namespace rankfold
