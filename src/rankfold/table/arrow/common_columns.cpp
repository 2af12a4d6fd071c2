#include "rankfold/table/arrow/common_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "rankfold/comm/world.h"
#include "rankfold/record/codec.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/ascii.h"

namespace rankfold::arrow {
namespace {

std::string listed_names(const Imported::Columns& columns) {
  std::string list;
  for (const auto& column : columns) list.append(list.empty() ? "" : ", ").append(excerpt(column.first));
  return fmt::format("({})", list);
}

}  // namespace

void CommonColumns::refuse(const std::string& difference) const {
  throw Error(fmt::format("{}: {}. Give every {} the same columns, in one order and of the same types.",
                          subject_, difference, part_));
}

void CommonColumns::add(Segment place, const Imported& part) {
  add({part.rows() == 0, place, part.columns()});
}

void CommonColumns::add(Found later) {
  if (!found_ || (found_->is_empty && (!later.is_empty || found_->columns.empty()))) {
    found_ = std::move(later);
    return;
  }
  if (later.is_empty) return;
  Imported::Columns& columns = found_->columns;
  if (!std::ranges::equal(std::views::keys(columns), std::views::keys(later.columns)))
    refuse(fmt::format("one {} has the columns {}, and another {}", part_, listed_names(columns),
                       listed_names(later.columns)));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    auto& [name, type] = columns[i];
    const std::optional<CellType> other = later.columns[i].second;
    // pandas turns a column of integers into doubles where a cell is missing.
    const auto are = [&](CellType a, CellType b) { return columns[i].second == a && other == b; };
    if (are(CellType::kInteger, CellType::kDouble) || are(CellType::kDouble, CellType::kInteger))
      type = CellType::kDouble;
    else if (type && other && type != other)
      refuse(fmt::format("column {} is {} in one {}, and {} in another", excerpt(name), name_of(*type), part_,
                         name_of(*other)));
    if (!type) type = other;
  }
}

Schema CommonColumns::settle(World& world) {
  using Packed = std::optional<std::tuple<Segment, bool, Imported::Columns>>;
  const Packed own = found_ ? Packed({found_->place, found_->is_empty, found_->columns}) : Packed();
  std::vector<Found> all;
  for (const std::string& bytes : world.all_gather(pack(own))) {
    if (auto other = unpack<Packed>(bytes)) {
      auto& [place, is_empty, columns] = *other;
      all.push_back({is_empty, place, std::move(columns)});
    }
  }
  std::ranges::stable_sort(all, {}, &Found::place);
  found_.reset();
  for (Found& other : all) add(std::move(other));
  if (!found_ || found_->columns.empty())
    throw Error(subject_ + ": a table needs a column, and this has none. Give it one.");
  Schema schema;
  for (const auto& [name, stated] : found_->columns) {
    const CellType type = stated.value_or(CellType::kText);
    schema.push_back({.name = name, .type = type, .origin = {.type = type, .has_empty_texts = true}});
  }
  return schema;
}

}  // namespace rankfold::arrow
