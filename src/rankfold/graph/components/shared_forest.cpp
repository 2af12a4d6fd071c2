#include "rankfold/graph/components/shared_forest.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "rankfold/comm/post.h"
#include "rankfold/graph/build/record_spool.h"
#include "rankfold/graph/components/components.h"

namespace rankfold {
namespace {

// The rows are dealt to the ranks in stretches of this many, so that they can be written as they are made.
constexpr std::uint32_t kStretchRows = 1 << 16;

struct PageRow {
  std::uint32_t page;
  std::uint32_t component;
};

// Until a component has its number, `next_row` is its size.
struct ComponentRows {
  std::uint32_t number;
  std::uint32_t next_row;
};

std::uint64_t most_own_rows(std::uint64_t pages, std::size_t ranks) {
  return std::min(pages, divide_up(divide_up(pages, kStretchRows), ranks) * kStretchRows);
}

// Calls f(number) for those below `limit`, in order of their decimal digits: 0, 1, 10, 100, 101, and so on.
template <class F>
void for_each_in_text_order(std::uint64_t limit, F f) {
  if (limit > 0) f(0);
  for (std::uint64_t number = 1; number < limit; ++number) {
    for (; number * 10 < limit; number *= 10) f(number);
    // The rest of these ten are no prefix of any other.
    const std::uint64_t end = std::min(limit, ((number / 10) + 1) * 10);
    for (; number < end; ++number) f(number);
    for (number = (number - 1) / 10; number % 10 == 9;) number /= 10;
    if (number == 0) return;
  }
}

void merge_forests(Context& context, DisjointSets& sets) {
  World& world = context.world;
  if (world.size() == 1) return;
  sets.grow(world.max(sets.limit()));
  Spool own(context.pool);
  Page open;
  sets.for_each([&](std::uint32_t member, std::uint32_t root) {
    append_record(context.pool, open, own, IntegerLink{member, root});
  });
  own.push(std::move(open));

  Channel channel(world, context.pool, [&](int /*sender*/, Page page) {
    unite_all(sets, records_of<const IntegerLink>(page), [](IntegerLink /*link*/) {});
  });
  while (!own.empty()) {
    Page page = own.pop();
    for (int step = 2; step < world.size(); ++step)
      channel.send((world.rank() + step) % world.size(), context.pool.copy_of(page.bytes()));
    channel.send((world.rank() + 1) % world.size(), std::move(page));
  }
  channel.close();
}

class SharedForestStep final : public Step {
 public:
  explicit SharedForestStep(Context& context) : Step(context, "pages in order") {}

  // It is a counting sort. Pages come in their order, so a component's first is met before any later one's.
  std::uint64_t place_pages(DisjointSets sets) {
    const DisjointSets::Numbered numbered = std::move(sets).number_sets();
    const auto set_of = numbered.sets.as<const std::uint32_t>();
    const Buffer buffer(context().memory, (std::size_t{numbered.count} + 1) * sizeof(ComponentRows));
    const auto components = buffer.as<ComponentRows>();
    for (const std::uint32_t set : set_of) ++components[set].next_row;
    NextOfSize next_of_size = count_pages(components.subspan(1));
    context().progress.note(describe_components(numbered.count));

    const std::vector<PageRow*> stretches = make_stretches();
    for_each_in_text_order(set_of.size(), [&](std::uint64_t page) {
      if (set_of[page] == 0) return;
      ComponentRows& component = components[set_of[page]];
      if (component.number == 0) {
        ComponentRows& next = next_of_size[component.next_row];
        component = std::exchange(next, {next.number + 1, next.next_row + component.next_row});
      }
      const std::uint32_t row = component.next_row++;
      if (PageRow* const stretch = stretches[row / kStretchRows])
        stretch[row % kStretchRows] = {static_cast<std::uint32_t>(page), component.number};
    });
    return pages_;
  }

  bool keeps_data() const override { return true; }
  void produce(Outlet& outlet) override {
    const World& world = context().world;
    const PageRow* rows = rows_.as<const PageRow>().data();
    for (auto stretch = static_cast<std::uint64_t>(world.rank()); stretch * kStretchRows < pages_;
         stretch += world.ranks()) {
      const std::uint64_t first = stretch * kStretchRows;
      const std::uint64_t count = std::min<std::uint64_t>(kStretchRows, pages_ - first);
      outlet.begin_segment({stretch}, static_cast<double>(first) / static_cast<double>(pages_));
      emit_rows({std::exchange(rows, rows + count), count}, outlet);
      outlet.end_segment();
    }
  }

 private:
  // For each size, the number and the first row of the next component that has it.
  using NextOfSize = std::map<std::uint32_t, ComponentRows, std::greater<>>;

  NextOfSize count_pages(std::span<const ComponentRows> components) {
    NextOfSize sizes;
    for (const ComponentRows& component : components) ++sizes[component.next_row].number;
    ComponentRows next{1, 0};
    for (auto& [size, entry] : sizes) {
      const std::uint32_t count = std::exchange(entry, next).number;
      next = {next.number + count, next.next_row + (count * size)};
    }
    pages_ = next.next_row;
    return sizes;
  }

  // Where each stretch lies in this rank's rows. Those of other ranks are null.
  std::vector<PageRow*> make_stretches() {
    const World& world = context().world;
    rows_ = Buffer(context().memory, most_own_rows(pages_, world.ranks()) * sizeof(PageRow));
    std::vector<PageRow*> stretches(divide_up(pages_, kStretchRows));
    for (auto stretch = static_cast<std::size_t>(world.rank()); stretch < stretches.size();
         stretch += world.ranks())
      stretches[stretch] = &rows_.as<PageRow>()[stretch / world.ranks() * kStretchRows];
    return stretches;
  }

  static void emit_rows(std::span<const PageRow> rows, Outlet& outlet) {
    constexpr std::size_t kBatch = 512;
    constexpr std::size_t kMostDigits = 10;
    std::array<PageInComponent, kBatch> items;
    std::array<char, (kBatch * kMostDigits) + kPadding> digits{};
    while (!rows.empty()) {
      const std::size_t count = std::min(rows.size(), kBatch);
      char* end = digits.data();
      for (std::size_t i = 0; i < count; ++i) {
        char* const start = end;
        end = fmt::format_to(start, FMT_COMPILE("{}"), rows[i].page);
        items[i] = {{start, end}, rows[i].component};
      }
      outlet.emit(std::span(items).first(count));
      rows = rows.subspan(count);
    }
  }

  std::uint64_t pages_ = 0;
  Buffer rows_;
};

}  // namespace

bool can_share_forest(Context& context, DenseForest& forest) {
  // Up to about here, a rank is quicker to merge all forests than to take its share of the rounds and sorts.
  constexpr std::uint64_t kMembersForEachLink = 16;
  constexpr std::uint64_t kFewMembers = 1 << 16;
  World& world = context.world;
  if (world.any(!forest.is_all_dense())) return false;
  DisjointSets& sets = forest.sets();
  const DisjointSets::Counts own = sets.count();
  const std::uint64_t members = world.sum(own.members);
  const std::uint64_t own_links = world.sum(forest.links_added()) / world.ranks();
  if (world.size() > 1 && members > std::max(kMembersForEachLink * own_links, kFewMembers)) return false;

  const std::uint64_t limit = world.max(sets.limit());
  const std::uint64_t pages = std::min(members, limit);
  const std::uint64_t rows = most_own_rows(pages, world.ranks()) * sizeof(PageRow);
  const std::uint64_t more = ((limit - sets.limit()) * sizeof(std::uint32_t)) + rows +
                             (std::min(world.sum(own.sets), pages) * sizeof(ComponentRows));
  // The rows stay in memory while later steps run.
  return !world.any(more > context.memory.available() || rows > context.memory.limit() / 4);
}

std::shared_ptr<Step> share_forest(Plan& plan, DisjointSets sets) {
  auto step = std::make_shared<SharedForestStep>(plan.context());
  plan.run_stage("merge forests", [&] {
    merge_forests(plan.context(), sets);
    return step->place_pages(std::move(sets));
  });
  return step;
}

}  // namespace rankfold
