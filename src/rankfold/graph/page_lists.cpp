#include "rankfold/graph/page_lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "rankfold/comm/post.h"
#include "rankfold/graph/edge_parser.h"
#include "rankfold/graph/grouping.h"
#include "rankfold/graph/sums.h"
#include "rankfold/io/table_reader.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

constexpr double kNotListed = -1;

void note_skipped(Context& context, const BadRecords& bad_records) {
  for (std::string& line : bad_records.summary(context.world)) context.progress.note(std::move(line));
}

// "#tag" may be an id, so here a comment has a space after its mark.
bool is_remark(std::string_view line) { return is_comment(line) && (line.size() == 1 || line[1] == ' '); }

void for_each_listed(Context& context, const Inputs& file, const std::function<void(std::string_view)>& use) {
  struct Handler final : BlockHandler {
    Handler(World& ranks, const std::function<void(std::string_view)>& use_line)
        : world(ranks), use(use_line) {}
    void begin_segment(Segment /*segment*/, double /*fraction*/) override {}
    void end_segment() override { world.poll(); }
    void handle(const Block& block) override {
      for_each_line(block.without_last_separator(), [&](std::string_view line) {
        try {
          if (!trim(line).empty() && !is_remark(trim(line))) use(trim(line));
        } catch (const BadRecord& cause) {
          block.reject(line.data(), cause);
        }
      });
    }
    World& world;
    const std::function<void(std::string_view)>& use;
  };
  Handler handler(context.world, use);
  BadRecords bad_records(file);
  read_blocks(context.world, {context.pool, file, Framing(), bad_records}, handler);
  note_skipped(context, bad_records);
}

// Matches values, given by id, with the pages.
class PageValues {
 public:
  explicit PageValues(Context& context) : context_(context), grouping_(context) {}

  void add(std::string_view id, double value) {
    grouping_.add(id, Entry{true, std::bit_cast<std::uint64_t>(value)});
  }

  // Collective. Each page gets the sum of its values, or kNotListed.
  void assign(PageNames& names, const Partition& partition, std::span<double> vector,
              const std::function<void(std::string_view)>& on_unknown) {
    names.for_each([&](std::uint64_t page, std::span<const std::string_view> ids) {
      for (const std::string_view id : ids) grouping_.add(id, Entry{false, page++});
    });
    std::ranges::fill(vector, kNotListed);
    Post<Assignment> post(context_.world, context_.pool,
                          [&](int /*sender*/, std::span<const Assignment> arrived) {
                            for (const auto [page, value] : arrived)
                              vector[page - partition.owned().first] = value;
                          });
    const auto entry_at = [](const SortedCursor& cursor) {
      Decoder in(cursor.record().value);
      return decode<Form::kKeyTail, Entry>(in);
    };
    std::string key;
    grouping_.for_each_bucket([&](std::size_t /*bucket*/, SortedCursor& cursor) {
      while (!cursor.at_end()) {
        key = cursor.record().key;
        const auto [is_unknown, page] = entry_at(cursor);
        if (is_unknown) {
          Decoder id(cursor.record().key);
          on_unknown(decode<Form::kKey, std::string_view>(id));
        } else {
          cursor.advance();
        }
        if (!cursor.is_at(key)) continue;
        ExactSum sum;
        for (; cursor.is_at(key); cursor.advance()) sum += std::bit_cast<double>(entry_at(cursor).second);
        if (!is_unknown) post.send(partition.owner(page), {page, sum.value()});
      }
    });
    post.deliver();
  }

 private:
  // A page's number, which sorts first, or the bits of a value.
  using Entry = std::pair<bool, std::uint64_t>;
  struct Assignment {
    std::uint64_t page;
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

void read_vertices(Context& context, const Inputs& file, LinkCollector& collector) {
  for_each_listed(context, file, [&](std::string_view id) {
    if (id.find('\t') != std::string_view::npos) throw BadRecord("expected one id, found several fields");
    collector.add_page(id);
  });
}

void read_teleport(Context& context, const Inputs& file, PageNames& names, const Partition& partition,
                   std::span<double> vector) {
  PageValues values(context);
  for_each_listed(context, file, [&](std::string_view line) {
    const auto [id, weight] = id_and_weight(line);
    const bool is_header = equal_ignoring_case(weight, "weight") || equal_ignoring_case(weight, "rank");
    if (!is_header) values.add(id, read_weight(weight));
  });
  values.assign(names, partition, vector, [&](std::string_view id) {
    throw Error(fmt::format(
        "{}: {} is not a page of the graph. Fix its line (a tab sets a weight apart from any id), or "
        "add the page with --vertices.",
        file.files().front().name(), excerpt(id)));
  });
  normalize(context.world, file, vector);
}

void read_start(Context& context, const Inputs& file, PageNames& names, const Partition& partition,
                std::span<double> vector) {
  World& world = context.world;
  PageValues values(context);
  const auto use = [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      try {
        values.add(rows[row][0], read_weight(rows[row][1], rows.shape->numbers[1]));
      } catch (const BadRecord& cause) {
        rows.reject(row, cause);
      }
    }
  };
  const RowHandler handler{.begin_segment = [](Segment, double) {}, .end_segment = [] {}, .use = use};
  BadRecords bad_records(file);
  TableReader(world, context.pool, file, {}, TableQuery({}, {"page", "rank"})).read(bad_records, handler);
  note_skipped(context, bad_records);
  values.assign(names, partition, vector, [](std::string_view /*id*/) {});
  const std::uint64_t listed =
      names.pages() - world.sum(static_cast<std::uint64_t>(std::ranges::count(vector, kNotListed)));
  std::ranges::replace(vector, kNotListed,
                       total_of(world, vector) / static_cast<double>(std::max<std::uint64_t>(listed, 1)));
  normalize(world, file, vector);
}

}  // namespace rankfold
