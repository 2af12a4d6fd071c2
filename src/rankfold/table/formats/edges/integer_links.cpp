#include "rankfold/table/formats/edges/integer_links.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/text/integer_ids.h"
#include "rankfold/text/scan.h"

namespace rankfold {
namespace {

template <bool kWeighted>
std::size_t parse_integers(std::string_view lines, char mark, MatrixTally* matrix, std::uint64_t limit,
                           const IntegerLinkSink& sink) {
  constexpr std::size_t kFields = kWeighted ? 3 : 2;
  constexpr std::size_t kMostRows = scan::kWindow / (2 * kFields);
  // Rows that a matrix must refuse, such as any with a 0, are left to the general parser.
  const std::uint64_t lowest = matrix != nullptr ? 1 : 0;
  const std::uint64_t span = (matrix != nullptr ? std::min(limit, matrix->size + 1) : limit) - lowest;
  scan::Offsets ends;
  std::array<IntegerLink, kMostRows> links;               // NOLINT(*-member-init)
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
    if (matrix != nullptr) {
      for (const auto& link : std::span(links).first(count)) matrix->note_place(link.source, link.target);
      matrix->entries += count;
    }
    sink(std::span(links).first(count), std::span<const double>(weights).first(kWeighted ? count : 0));
    taken += start;
    going = going && count > 0;
  }
  return taken;
}

}  // namespace

double plain_weight(std::string_view text) {
  double weight = -1;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), weight);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(weight) ? weight : -1;
}

bool may_have_integer_links(const TableLayout& layout, const TableOptions& options) {
  const bool takes_all_rows_as_they_are = options.where.empty() && options.let.empty() &&
                                          options.filter.empty() && options.na.empty() &&
                                          options.types.empty() && count_leading_digits(layout.comment) == 0;
  const bool has_plain_weights =
      options.decimal_mark
          ? options.decimal_mark == '.'
          : layout.numbers.size() < 3 || (layout.numbers[2].mark == '.' && !layout.numbers[2].doubted);
  return layout.edges && layout.format != TableFormat::kAdjacency && !layout.has_row_names &&
         takes_all_rows_as_they_are &&
         (layout.names.size() == 2 || (layout.names.size() == 3 && has_plain_weights));
}

std::size_t parse_integer_links(std::string_view lines, const TableLayout& layout, std::uint32_t limit,
                                const IntegerLinkSink& sink) {
  const auto parse = layout.names.size() == 3 ? parse_integers<true> : parse_integers<false>;
  return parse(lines, layout.dialect.separator, layout.edges->matrix.get(), limit, sink);
}

}  // namespace rankfold
