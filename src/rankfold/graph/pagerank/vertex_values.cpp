#include "rankfold/graph/pagerank/vertex_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "rankfold/comm/post.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/graph/link_rows.h"
#include "rankfold/graph/pagerank/sums.h"
#include "rankfold/graph/vertex_lists.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

constexpr double kNotListed = -1;

// For a whole line whose end was taken for a weight. It must not be a vertex.
constexpr double kRivalReading = -2;

// Matches values, given by id, with the vertices.
class VertexValues {
 public:
  explicit VertexValues(Context& context) : context_(context), grouping_(context) {}

  void add(std::string_view id, double value) {
    grouping_.add(id, Entry{true, std::bit_cast<std::uint64_t>(value)});
  }

  // Collective. Each vertex gets the sum of its values, or kNotListed. A misfit is a listed id that is no
  // vertex, or a rival reading that is one.
  void assign(VertexNames& names, const Partition& partition, std::span<double> vector,
              const std::function<void(std::string_view id, bool is_vertex)>& on_misfit) {
    names.for_each([&](std::uint64_t vertex, std::span<const std::string_view> ids) {
      for (const std::string_view id : ids) grouping_.add(id, Entry{false, vertex++});
    });
    std::ranges::fill(vector, kNotListed);
    Post<Assignment> post(context_.world, context_.pool,
                          [&](int /*sender*/, std::span<const Assignment> arrived) {
                            for (const auto [vertex, value] : arrived)
                              vector[vertex - partition.owned().first] = value;
                          });
    const auto entry_at = [](const SortedCursor& cursor) {
      Decoder in(cursor.record().value);
      return decode<Form::kKeyTail, Entry>(in);
    };
    std::string key;
    grouping_.for_each_bucket([&](std::size_t /*bucket*/, SortedCursor& cursor) {
      while (!cursor.at_end()) {
        key = cursor.record().key;
        const auto [is_unknown, vertex] = entry_at(cursor);
        if (!is_unknown) cursor.advance();
        if (!cursor.is_at(key)) continue;
        ExactSum sum;
        for (; cursor.is_at(key); cursor.advance()) {
          const auto value = std::bit_cast<double>(entry_at(cursor).second);
          if (is_unknown != (value == kRivalReading)) {
            Decoder id(cursor.record().key);
            on_misfit(decode<Form::kKey, std::string_view>(id), !is_unknown);
          }
          sum += value;
        }
        if (!is_unknown) post.send(partition.owner(vertex), {vertex, sum.value()});
      }
    });
    post.deliver();
  }

 private:
  // A vertex's number, which sorts first, or the bits of a value.
  using Entry = std::pair<bool, std::uint64_t>;
  struct Assignment {
    std::uint64_t vertex;
    double value;
  };

  Context& context_;
  Grouping grouping_;
};

double total_of(World& world, std::span<const double> vector) {
  ExactSum sum;
  for (const double value : vector) sum += std::max(value, 0.0);
  return sum_over_ranks(world, {&sum, 1}).front();
}

void normalize(World& world, const Inputs& file, std::span<double> vector) {
  const double total = total_of(world, vector);
  if (total == 0) {
    throw Error(file.files().front().name() +
                ": it gives no weight to any page of the graph. Check its ids and numbers.");
  }
  for (double& value : vector) value = std::max(value, 0.0) / total;
}

// The weight follows a tab, or is a number after the last space, comma or semicolon.
std::pair<std::string_view, std::string_view> id_and_weight(std::string_view line) {
  const std::size_t tab = line.find('\t');
  const std::size_t mark =
      tab != std::string_view::npos ? tab : std::min(line.rfind(';'), line.find_last_of(" ,"));
  if (mark == std::string_view::npos) return {line, "1"};
  std::string_view id = trim(line.substr(0, mark));
  const std::string_view weight = trim(line.substr(mark + 1));
  Decimal number;
  if (tab == std::string_view::npos && read_number(weight, {}, number) == NumberStatus::kNotANumber &&
      !equal_ignoring_case(weight, "weight")) {
    return {line, "1"};
  }
  if (line[mark] == ' ' && id.ends_with(',')) id.remove_suffix(1);
  return {id, weight};
}

}  // namespace

void read_teleport(Context& context, const Inputs& file, VertexNames& names, const Partition& partition,
                   std::span<double> vector) {
  VertexValues values(context);
  if (const std::optional<ListTable> table =
          list_as_table(file, vertex_headings(), {"weight", "rank", "count"})) {
    for_each_listed_row(context, file, *table, [&](const Row& row) {
      values.add(trim(row[0]), row.size() > 1 ? read_weight(row[1], row.shape().values[1].numbers) : 1);
    });
  } else {
    for_each_listed_line(context, file, [&](std::string_view line, std::string_view whole) {
      // A tab that ends the line announces a weight too.
      const bool lacks_weight = line.find('\t') == std::string_view::npos &&
                                whole.find('\t', whole.find(line.front())) != std::string_view::npos;
      const auto [id, weight] = lacks_weight ? std::pair(line, std::string_view()) : id_and_weight(line);
      if (equal_ignoring_case(weight, "weight") || equal_ignoring_case(weight, "rank")) return;
      values.add(id, read_weight(weight));
      if (id != line) values.add(line, kRivalReading);
    });
  }
  values.assign(names, partition, vector, [&](std::string_view id, bool is_vertex) {
    if (is_vertex) {
      throw Error(fmt::format(
          "{}: the line {} may be one page, or another and its weight. Put a tab before a weight; "
          "for the one page, add a tab and 1.",
          file.files().front().name(), excerpt(id)));
    }
    throw Error(fmt::format(
        "{}: {} is not a page of the graph. Fix its line (a tab sets a weight apart from any id), or "
        "add the page with --vertices.",
        file.files().front().name(), excerpt(id)));
  });
  normalize(context.world, file, vector);
}

void read_start(Context& context, const Inputs& file, VertexNames& names, const Partition& partition,
                std::span<double> vector) {
  World& world = context.world;
  VertexValues values(context);
  for_each_listed_row(context, file, {{}, {"page", "rank"}}, [&](const Row& row) {
    values.add(row[0], read_weight(row[1], row.shape().values[1].numbers, "rank"));
  });
  values.assign(names, partition, vector, [](std::string_view /*id*/, bool /*is_vertex*/) {});
  const std::uint64_t listed =
      names.vertices() - world.sum(static_cast<std::uint64_t>(std::ranges::count(vector, kNotListed)));
  std::ranges::replace(vector, kNotListed,
                       total_of(world, vector) / static_cast<double>(std::max<std::uint64_t>(listed, 1)));
  normalize(world, file, vector);
}

}  // namespace rankfold
