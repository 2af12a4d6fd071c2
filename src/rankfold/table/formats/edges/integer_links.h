// The kernel for the commonest lines of large graphs: two integers, perhaps a weight, and nothing else. It
// gives them as numbers, without making cells.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "rankfold/table/formats/layout.h"

namespace rankfold {

struct IntegerLink {
  std::uint32_t source;
  std::uint32_t target;
};

// `weights` has one for each link, or is empty.
using IntegerLinkSink = std::function<void(std::span<IntegerLink> links, std::span<const double> weights)>;

// Whether such a line is a row of this file, which means what it seems to. A third column is the weight.
bool may_have_integer_links(const TableLayout& layout, const TableOptions& options);

// Passes on the leading lines that are such, with ids below `limit`, and returns their length. `lines` are
// padded, and the last has its line end.
std::size_t parse_integer_links(std::string_view lines, const TableLayout& layout, std::uint32_t limit,
                                const IntegerLinkSink& sink);

// A weight as programs write it, or a negative number for anything else.
double plain_weight(std::string_view text);

}  // namespace rankfold
