#include "rankfold/table/formats/parquet/writing/table_columns.h"

#include <algorithm>

#include "rankfold/comm/world.h"

namespace rankfold::parquet::writing {
namespace {

// A block stays in the cache while it is made.
constexpr std::size_t kCellsInBlock = 3000;
constexpr std::size_t kFewestRowsInBlock = 32;
// A place takes up to 2 KiB, so those of all columns are among the 64 MiB beyond the budget.
constexpr std::size_t kPlacesInTable = 4000;
constexpr std::size_t kPlacesInColumn = 1000;

bool has_only_nested_cells(const LeafSurvey& survey) {
  return survey.types() == traits::of_type(CellType::kNested);
}

}  // namespace

TableColumns::TableColumns(World& world, Memory& memory, const TableOutput& output)
    : world_(world), block_(memory), parser_(memory), targets_(output.columns.size()) {
  for (const std::string& name : output.columns) {
    schema_.push_back(output.column(schema_.size()));
    schema_.back().name = name;
    surveys_.emplace_back(schema_.back());
  }
}

std::string_view TableColumns::take_block(std::string_view& rows) {
  const std::size_t width = surveys_.size();
  const std::size_t most_rows = std::max(kCellsInBlock / width, kFewestRowsInBlock);
  cells_.resize(std::max(cells_.size(), std::min(most_rows * width, rows.size())));
  const char* const start = rows.data();
  const char* const end = start + rows.size();
  const char* at = start;
  std::uint32_t count = 0;
  for (const char** cell = cells_.data(); count < most_rows && at != end; ++count) {
    for (const char** const row_end = cell + width; cell != row_end; take_tagged(at)) *cell++ = at;
  }
  rows = {at, end};
  block_.reserve(sizeof count + (2 * static_cast<std::size_t>(at - start)) + (width * StripMaker::kOverhead));
  char* out = store(block_.data(), count);
  for (std::size_t column = 0; column < width; ++column)
    out = strips_.make(&cells_[column], width, count, surveys_[column], out);
  return {block_.data(), out};
}

// Calls f(target, strip), which returns the strip's end. Returns the number of rows.
template <class F>
std::uint64_t TableColumns::for_each_strip(std::string_view blocks, F f) {
  std::uint64_t total = 0;
  for (const char *at = blocks.data(), *const end = at + blocks.size(); at != end;) {
    const auto rows = load<std::uint32_t>(at);
    at += sizeof rows;
    for (const Target& target : targets_) at = f(target, Strip(at, rows));
    total += rows;
  }
  return total;
}

void TableColumns::merge_surveys() {
  std::vector<std::uint64_t> all;
  for (const LeafSurvey& survey : surveys_) std::ranges::copy(survey.facts(), std::back_inserter(all));
  world_.all_reduce(all, World::Op::kOr);
  for (std::size_t column = 0; column < surveys_.size(); ++column) {
    LeafSurvey::Facts facts{};
    std::copy_n(&all[column * facts.size()], facts.size(), facts.begin());
    surveys_[column].add(facts);
  }
}

void TableColumns::survey_nested(const ReadBlocks& read) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(surveys_, has_only_nested_cells));
  if (count == 0) return;
  const std::size_t most_places = std::clamp<std::size_t>(kPlacesInTable / count, 2, kPlacesInColumn);
  for (std::size_t column = 0; column < targets_.size(); ++column) {
    if (has_only_nested_cells(surveys_[column]))
      targets_[column].nested = std::make_unique<NestedColumn>(parser_, most_places);
  }
  read([&](std::uint64_t group, std::string_view blocks) {
    for_each_strip(blocks, [&](const Target& target, const Strip& strip) {
      if (strip.has_values()) return strip.for_each_value([](Code, std::int64_t) {});
      return strip.for_each_cell([&](const TaggedCell& cell) {
        if (cell.type && target.nested) target.nested->survey(cell.bytes, group);
      });
    });
    world_.poll();
  });
}

Layout TableColumns::lay_out(const ReadBlocks& read) {
  merge_surveys();
  survey_nested(read);
  Layout layout;
  layout.nodes.reserve(schema_.size() + 1);
  SchemaNode& root = layout.nodes.emplace_back();
  root.name = "schema";
  root.__set_children(static_cast<std::int32_t>(schema_.size()));
  for (std::size_t i = 0; i < schema_.size(); ++i) {
    const Column& column = schema_[i];
    targets_[i].leaf = layout.leaves.size();
    if (targets_[i].nested) {
      targets_[i].nested->lay_out(world_, column.name, layout);
      continue;
    }
    const LeafType type = surveys_[i].choose();
    layout.nodes.push_back(type.node(column.name));
    layout.leaves.push_back(
        {.number = targets_[i].leaf, .path = {column.name}, .type = type, .spelling = spelling_of(column)});
  }
  return layout;
}

std::uint64_t TableColumns::write(std::string_view blocks, LeafWriter& leaves) {
  return for_each_strip(blocks, [&](const Target& target, const Strip& strip) {
    if (!target.nested) return leaves.add(target.leaf, strip);
    return strip.for_each_cell([&](const TaggedCell& cell) { target.nested->write(cell, leaves); });
  });
}

}  // namespace rankfold::parquet::writing
