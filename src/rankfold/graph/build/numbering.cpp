#include "rankfold/graph/build/numbering.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <vector>

#include "rankfold/comm/post.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

using Batch = LinkCollector::Batch;
using CodedLink = LinkCollector::CodedLink;
using WeightedLink = LinkCollector::WeightedLink;

constexpr std::size_t kLinksAtOnce = 512;

// Tells a rank where one of its table's ids is among the names.
struct Reply {
  std::uint32_t batch;
  std::uint32_t code;
  std::uint32_t run;
  std::uint32_t place;
};

void add_integer(VertexNames::Run& run, std::uint64_t id) {
  std::array<char, 20> digits{};
  run.add({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), id).ptr});
}

void name_large_integers(const LargeIntegers& large, std::size_t first_run, VertexNames& names) {
  VertexNames::Run* run = nullptr;
  large.for_each_kept([&](std::size_t block, std::uint64_t id) {
    if (run == nullptr || run->index != first_run + block) run = &names.begin_run(first_run + block);
    add_integer(*run, id);
  });
}

class Numbering {
 public:
  Numbering(Context& context, std::unique_ptr<LinkCollector> collector, VertexNames& names)
      : context_(context), collector_(std::move(collector)) {
    std::unique_ptr<LargeIntegers> large = collector_->finish();
    name_small_integers(names);
    std::size_t runs = context.world.ranks();
    if (large) {
      has_large_integers_ = true;
      name_large_integers(*large, runs, names);
      runs += large->blocks();
      large.reset();
    }
    name_table_ids(runs, names);
    names.finish();
    for (std::size_t run = 0; run <= highest_run_; ++run) run_firsts_.push_back(names.first_of(run));
    count_links();
  }

  std::uint64_t links() const { return links_; }
  bool is_weighted() const { return is_weighted_; }

  // Passes the links of every `step`th Page, or with a step of 0 passes all and lets go of them.
  void feed(std::size_t step, const LinkSink& sink) {
    std::size_t seen = 0;
    for (std::size_t index = 0; index < replies_.size(); ++index) {
      Batch& batch = collector_->batches()[index];
      const Buffer numbers = table_numbers(index);
      const auto each_page = [&](Spool& spool, const auto& use) {
        while (step == 0 && !spool.empty()) use(spool.pop());
        for (std::size_t page = 0; page < spool.page_count(); ++page) {
          if (seen++ % step == 0) use(spool.read(page));
        }
      };
      each_page(batch.plain, [&](const Page& page) { translate<CodedLink>(page, numbers, sink); });
      each_page(batch.weighted, [&](const Page& page) { translate<WeightedLink>(page, numbers, sink); });
    }
    if (step > 0) return;
    collector_.reset();
    replies_.clear();
  }

 private:
  void count_links() {
    std::array<std::uint64_t, 2> counts{};
    auto& [plain, weighted] = counts;
    for (const Batch& batch : collector_->batches()) {
      plain += batch.plain.bytes() / sizeof(CodedLink);
      weighted += batch.weighted.bytes() / sizeof(WeightedLink);
    }
    context_.world.all_reduce(counts, World::Op::kSum);
    links_ = plain + weighted;
    is_weighted_ = weighted > 0;
  }

  void name_small_integers(VertexNames& names) const {
    const World& world = context_.world;
    const auto rank = static_cast<std::size_t>(world.rank());
    VertexNames::Run& run = names.begin_run(rank);
    const RankedBits integers = collector_->integers();
    integers.for_each(even_part(integers.size(), rank, world.ranks()),
                      [&](std::uint64_t id) { add_integer(run, id); });
  }

  void name_table_ids(std::size_t first_run, VertexNames& names) {
    World& world = context_.world;
    Grouping ids(context_);
    std::uint64_t count = 0;
    for (Batch& batch : collector_->batches()) {
      std::uint32_t code = 0;
      for (; !batch.ids.empty(); world.poll()) {
        for_each_text(batch.ids.pop(), [&](std::string_view id) {
          ids.add(id_key(id), static_cast<std::uint32_t>(world.rank()),
                  static_cast<std::uint32_t>(replies_.size()), code++);
        });
      }
      count += code;
      replies_.emplace_back(context_.pool);
    }
    if (!world.any(count > 0)) return;

    Spool arrived(context_.pool);
    Post<Reply> post(world, context_.pool, [&](int /*sender*/, std::span<const Reply> replies) {
      arrived.push(context_.pool.copy_of(bytes_of(replies)));
    });
    std::string key;
    ids.for_each_bucket([&](std::size_t bucket, SortedCursor& cursor) {
      VertexNames::Run& run = names.begin_run(first_run + bucket);
      while (!cursor.at_end()) {
        key = cursor.record().key;
        Decoder id(cursor.record().key);
        const auto place = static_cast<std::uint32_t>(run.count);
        run.add(decode<Form::kKey, IdKey>(id).second);
        for (; cursor.is_at(key); cursor.advance()) {
          Decoder in(cursor.record().value);
          const auto [rank, batch, code] =
              decode<Form::kKeyTail, std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>>(in);
          post.send(static_cast<int>(rank), {batch, code, static_cast<std::uint32_t>(run.index), place});
        }
      }
    });
    post.deliver();
    sort_by_batch(arrived);
  }

  // Takes as many passes as it must to keep an open Page for each batch within the budget.
  void sort_by_batch(Spool& arrived) {
    PagePool& pool = context_.pool;
    const std::size_t at_once = std::max<std::size_t>(pool.memory().limit() / 4 / pool.page_size(), 1);
    for (std::size_t first = 0; first < replies_.size(); first += at_once) {
      std::vector<Page> open(std::min(at_once, replies_.size() - first));
      const bool is_last = first + at_once >= replies_.size();
      for (std::size_t index = 0; index < arrived.page_count(); context_.world.poll()) {
        const Page page = is_last ? arrived.pop() : arrived.read(index++);
        for (const Reply& reply : records_of<const Reply>(page)) {
          highest_run_ = std::max<std::size_t>(highest_run_, reply.run);
          if (reply.batch - first < open.size())
            append_record(pool, open[reply.batch - first], replies_[reply.batch], reply);
        }
      }
      for (std::size_t i = 0; i < open.size(); ++i) replies_[first + i].push(std::move(open[i]));
    }
  }

  // The vertex number for each code of a batch's table.
  Buffer table_numbers(std::size_t batch) {
    Buffer buffer(context_.memory, collector_->batches()[batch].id_count * sizeof(std::uint64_t));
    const auto numbers = buffer.as<std::uint64_t>();
    for (std::size_t index = 0; index < replies_[batch].page_count(); ++index) {
      const Page page = replies_[batch].read(index);
      for (const Reply& reply : records_of<const Reply>(page))
        numbers[reply.code] = run_firsts_[reply.run] + reply.place;
    }
    return buffer;
  }

  template <class Stored>
  void translate(const Page& page, const Buffer& table, const LinkSink& sink) const {
    const RankedBits integers = collector_->integers();
    const auto numbers = table.as<const std::uint64_t>();
    const std::uint32_t small_limit = collector_->small_limit();
    const std::uint64_t small_count = integers.size();
    const auto number_of = [&](std::uint32_t code) {
      if (code >= LinkCollector::kFirstTableCode) return numbers[code - LinkCollector::kFirstTableCode];
      return code < small_limit ? integers.rank(code) : small_count + (code - small_limit);
    };
    std::array<Link, kLinksAtOnce> links;      // NOLINT(*-member-init)
    std::array<double, kLinksAtOnce> weights;  // NOLINT(*-member-init)
    if (is_weighted_) weights.fill(1);
    for (auto rest = records_of<const Stored>(page); !rest.empty();) {
      const std::size_t count = std::min(rest.size(), kLinksAtOnce);
      if (std::is_same_v<Stored, CodedLink> && numbers.empty() && !has_large_integers_) {
        integers.rank({reinterpret_cast<const std::uint32_t*>(rest.data()), 2 * count},
                      reinterpret_cast<std::uint64_t*>(links.data()));
      } else {
        for (std::size_t i = 0; i < count; ++i) {
          if constexpr (std::is_same_v<Stored, WeightedLink>) {
            links[i] = {number_of(rest[i].link.source), number_of(rest[i].link.target)};
            weights[i] = rest[i].weight;
          } else {
            links[i] = {number_of(rest[i].source), number_of(rest[i].target)};
          }
        }
      }
      sink(std::span(links).first(count), std::span(weights).first(is_weighted_ ? count : 0));
      rest = rest.subspan(count);
    }
    context_.world.poll();
  }

  Context& context_;
  std::unique_ptr<LinkCollector> collector_;
  std::deque<Spool> replies_;  // By batch.
  std::uint64_t links_ = 0;    // Of all ranks.
  bool is_weighted_ = false;
  bool has_large_integers_ = false;
  std::size_t highest_run_ = 0;
  std::vector<std::uint64_t> run_firsts_;
};

}  // namespace

IdKey id_key(std::string_view id) {
  // Of two integers the shorter is the smaller.
  constexpr std::size_t kText = 200;
  return {static_cast<std::uint8_t>(is_integer_id(id) ? std::min(id.size(), kText) : kText), id};
}

// Each rank's sample is a few hundred Pages. The step is the same on all, or the sample would not be fair.
std::size_t sampling_step(const Context& context, std::uint64_t bytes) {
  return 1 + (bytes / context.pool.page_size() / context.world.ranks() / 256);
}

LinkSupply number_vertices(Context& context, std::unique_ptr<LinkCollector> collector, VertexNames& names) {
  const auto numbering = std::make_shared<Numbering>(context, std::move(collector), names);
  const std::size_t step = sampling_step(context, numbering->links() * sizeof(CodedLink));
  return {.vertices = names.vertices(),
          .links = numbering->links(),
          .weights = numbering->is_weighted() ? LinkSupply::Weights::kAsGiven : LinkSupply::Weights::kNone,
          .sample = [=](const LinkSink& sink) { numbering->feed(step, sink); },
          .all = [=](const LinkSink& sink) { numbering->feed(0, sink); }};
}

LinkSupply simplified(Context& context, LinkSupply supply) {
  const bool weighted = supply.weights != LinkSupply::Weights::kNone;
  supply.all = [&context, weighted, all = std::move(supply.all)](const LinkSink& sink) {
    using Key = std::pair<std::uint64_t, std::uint64_t>;
    Grouping sorted(context);
    all([&](std::span<const Link> links, std::span<const double> weights) {
      for (std::size_t i = 0; i < links.size(); ++i) {
        const Key key{links[i].source, links[i].target};
        if (key.first == key.second) continue;
        weighted ? sorted.add(key, Descending(weights[i])) : sorted.add(key);
      }
    });
    std::vector<Link> links;
    std::vector<double> weights;
    const auto flush = [&] {
      sink(links, weights);
      links.clear();
      weights.clear();
    };
    sorted.for_each_bucket([&](std::size_t /*bucket*/, SortedCursor& cursor) {
      for (std::optional<Key> previous; !cursor.at_end(); cursor.advance()) {
        Decoder in(framing::joined(cursor.record()));
        const auto key = decode<Form::kKey, Key>(in);
        if (std::exchange(previous, key) == key) continue;
        links.push_back({key.first, key.second});
        if (weighted) weights.push_back(decode<Form::kKeyTail, Descending<double>>(in).value());
        if (links.size() == kLinksAtOnce) flush();
      }
    });
    flush();
  };
  return supply;
}

}  // namespace rankfold
