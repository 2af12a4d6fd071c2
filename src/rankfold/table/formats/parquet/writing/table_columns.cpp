#include "rankfold/table/formats/parquet/writing/table_columns.h"

#include <algorithm>

namespace rankfold::parquet::writing {
namespace {

// A place takes up to 2 KiB, so those of all columns are among the 64 MiB beyond the budget.
constexpr std::size_t kPlacesInTable = 4000;
constexpr std::size_t kPlacesInColumn = 1000;

bool has_only_nested_cells(const LeafSurvey& survey) {
  return survey.types() == traits::of_type(CellType::kNested);
}

}  // namespace

TableColumns::TableColumns(World& world, Memory& memory, const TableOutput& output)
    : world_(world), parser_(memory), targets_(output.columns.size()) {
  for (const std::string& name : output.columns) {
    schema_.push_back(output.column(schema_.size()));
    schema_.back().name = name;
    surveys_.emplace_back(schema_.back());
  }
}

void TableColumns::survey(std::string_view rows) {
  LeafSurvey* const surveys = surveys_.data();
  for_each_tagged(rows, surveys_.size(),
                  [&](std::size_t column, const TaggedCell& cell) { surveys[column].add(cell); });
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

void TableColumns::survey_nested(Dealer::Groups& groups) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(surveys_, has_only_nested_cells));
  if (count == 0) return;
  const std::size_t most_places = std::clamp<std::size_t>(kPlacesInTable / count, 2, kPlacesInColumn);
  for (std::size_t column = 0; column < targets_.size(); ++column) {
    if (has_only_nested_cells(surveys_[column]))
      targets_[column].nested = std::make_unique<NestedColumn>(parser_, most_places);
  }
  for (auto& entry : groups) {
    entry.second.rows.for_each([&](const Page& rows) {
      for_each_tagged(rows.bytes(), targets_.size(), [&](std::size_t column, const TaggedCell& cell) {
        if (cell.type && targets_[column].nested) targets_[column].nested->survey(cell.bytes, entry.first);
      });
      world_.poll();
    });
  }
}

Layout TableColumns::lay_out(Dealer::Groups& groups) {
  merge_surveys();
  survey_nested(groups);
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

std::uint64_t TableColumns::write(std::string_view rows, LeafWriter& leaves) {
  std::uint64_t cells = 0;
  const Target* const targets = targets_.data();
  for_each_tagged(rows, targets_.size(), [&](std::size_t column, const TaggedCell& cell) {
    const Target& target = targets[column];
    target.nested ? target.nested->write(cell, leaves) : leaves.add(target.leaf, 0, cell);
    ++cells;
  });
  return cells / targets_.size();
}

}  // namespace rankfold::parquet::writing
