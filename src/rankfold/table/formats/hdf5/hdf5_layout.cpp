#include "rankfold/table/formats/hdf5/hdf5_layout.h"

#include <algorithm>
#include <array>
#include <utility>

namespace rankfold {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kEscapes = {
    {{"%", "%25"}, {"/", "%2F"}, {".", "%2E"}}};

}  // namespace

std::string hdf5_column_name(std::string_view column) {
  if (column == ".") return "%2E";
  std::string name;
  for (; !column.empty(); column.remove_prefix(1)) {
    const auto starts = [&](const auto& entry) { return column.starts_with(entry.second); };
    if (column[0] == '/' || std::ranges::any_of(kEscapes, starts)) {
      name += column[0] == '/' ? "%2F" : "%25";
    } else {
      name += column[0];
    }
  }
  return name;
}

std::string column_name_of_hdf5(std::string_view stored) {
  std::string name;
  while (!stored.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& entry) { return stored.starts_with(entry.second); });
    name += escape == kEscapes.end() ? stored.substr(0, 1) : escape->first;
    stored.remove_prefix(escape == kEscapes.end() ? 1 : escape->second.size());
  }
  return name;
}

}  // namespace rankfold
