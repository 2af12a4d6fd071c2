#include "rankfold/graph/build/link_collector.h"

#include <algorithm>
#include <array>

#include "rankfold/graph/build/record_spool.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

// The integers that `bitmaps` bitmaps may cover together, for `input_bytes` of links. A bitmap takes a
// quarter of a byte for each integer, and may have a sixteenth of the budget.
std::uint32_t choose_limit(World& world, const Memory& memory, std::size_t bitmaps,
                           std::uint64_t input_bytes) {
  const std::uint64_t worthwhile = std::max<std::uint64_t>(16 * input_bytes, 1 << 22);
  const std::uint64_t each = std::min<std::uint64_t>(memory.limit() / 4, LinkCollector::kFirstTableCode);
  return static_cast<std::uint32_t>(
      world.min(std::min<std::uint64_t>({each * bitmaps, worthwhile, LinkCollector::kFirstTableCode})));
}

// Calls f(code) for both ends of each link in a vertex.
template <class Stored, class F>
void for_each_code(const Page& page, F f) {
  for (Stored& stored : records_of<Stored>(page)) {
    if constexpr (std::is_same_v<Stored, LinkCollector::WeightedLink>) {
      f(stored.link.source);
      f(stored.link.target);
    } else {
      f(stored.source);
      f(stored.target);
    }
  }
}

}  // namespace

LinkCollector::LinkCollector(World& world, PagePool& pool, std::uint64_t input_bytes)
    : LinkReceiver(choose_limit(world, pool.memory(), world.ranks(), input_bytes)),
      world_(world),
      pool_(pool),
      // Every rank works through the whole of this bitmap, so it must stay in proportion to a rank's input.
      small_limit_(choose_limit(world, pool.memory(), 1, input_bytes / divide_up(world.ranks(), 2))),
      // The table briefly needs three times its slots while it grows.
      table_limit_(std::clamp(pool.memory().available() / 2, 16 * kKiB, IdTable::kMostBytes)),
      bitmap_(pool.memory(), RankedBits::bytes_for(0)),
      table_(pool.memory()),
      lone_(pool) {
  batches_.emplace_back(pool);
}

void LinkCollector::add(std::span<const CodedLink> integers, std::span<const double> weights, Ways ways) {
  std::uint32_t highest = 0;
  for (const auto [source, target] : integers) highest = std::max({highest, source, target});
  if (highest < small_limit_) {
    bitmap_.reserve(RankedBits::bytes_for(highest));
    const RankedBits seen = this->integers();
    for (const auto [source, target] : integers) {
      seen.insert(source);
      seen.insert(target);
    }
  } else {
    for (const auto [source, target] : integers) {
      note_integer(source);
      note_integer(target);
    }
  }
  keep(integers, weights, ways);
}

void LinkCollector::add(std::span<const std::string_view> ends, std::span<const double> weights, Ways ways) {
  std::array<std::uint32_t, IdTable::kBatch> codes;  // NOLINT(*-member-init)
  encode(ends, codes);
  std::array<CodedLink, kMostLinks> links;  // NOLINT(*-member-init)
  for (std::size_t i = 0; i < ends.size() / 2; ++i) links[i] = {codes[2 * i], codes[(2 * i) + 1]};
  keep(std::span(links).first(ends.size() / 2), weights, ways);
  end_batch_if_full();
}

void LinkCollector::add_vertex(std::string_view id) {
  std::uint32_t code = 0;
  encode({&id, 1}, {&code, 1});
  if (is_large(code)) append_record(pool_, open_lone_, lone_, code);
  end_batch_if_full();
}

void LinkCollector::note_integer(std::uint32_t id) {
  if (id < small_limit_) {
    bitmap_.reserve(RankedBits::bytes_for(id));
    integers().insert(id);
  } else {
    large_ids_ = {std::min<std::uint64_t>(large_ids_.first, id),
                  std::max<std::uint64_t>(large_ids_.end, id + 1)};
  }
}

void LinkCollector::encode(std::span<const std::string_view> ids, std::span<std::uint32_t> codes) {
  std::array<std::string_view, IdTable::kBatch> texts;
  std::array<std::uint32_t, IdTable::kBatch> found;  // NOLINT(*-member-init)
  std::size_t count = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (const std::uint64_t value = small_integer(ids[i]); value < integer_limit()) {
      codes[i] = static_cast<std::uint32_t>(value);
      note_integer(codes[i]);
    } else if (i >= 2 && i % 2 == 0 && ids[i] == ids[i - 2]) {
      codes[i] = codes[i - 2];  // A vertex's links often come in a row.
    } else {
      codes[i] = kFirstTableCode + static_cast<std::uint32_t>(count);
      texts[count++] = ids[i];
    }
  }
  table_.find_or_add(std::span(texts).first(count), found);
  for (std::uint32_t& code : codes.first(ids.size())) {
    if (code >= kFirstTableCode) code = kFirstTableCode + found[code - kFirstTableCode];
  }
}

void LinkCollector::keep(std::span<const CodedLink> links, std::span<const double> weights, Ways ways) {
  links_added_ += links.size();
  Batch& batch = batches_.back();
  if (weights.empty() && ways == Ways::kOne && links.size_bytes() <= open_plain_.room()) {
    open_plain_.append(bytes_of(links));
    return;
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    const CodedLink link = links[i];
    const CodedLink back{link.target, link.source};
    const bool mirrored = ways == Ways::kBoth && link.source != link.target;
    if (weights.empty()) {
      append_record(pool_, open_plain_, batch.plain, link);
      if (mirrored) append_record(pool_, open_plain_, batch.plain, back);
    } else {
      append_record(pool_, open_weighted_, batch.weighted, WeightedLink{link, weights[i]});
      if (mirrored) append_record(pool_, open_weighted_, batch.weighted, WeightedLink{back, weights[i]});
    }
  }
}

void LinkCollector::end_batch_if_full() {
  if (table_.bytes() <= table_limit_) return;
  end_batch();
  batches_.emplace_back(pool_);
}

void LinkCollector::end_batch() {
  Batch& batch = batches_.back();
  batch.plain.push(std::move(open_plain_));
  batch.weighted.push(std::move(open_weighted_));
  batch.id_count = table_.size();
  TextWriter ids(pool_, batch.ids);
  table_.for_each([&](std::string_view id) { ids.add(id); });
  ids.finish();
  table_ = IdTable(pool_.memory());
}

std::unique_ptr<LargeIntegers> LinkCollector::finish() {
  end_batch();
  bitmap_.resize(world_.max(divide_up(bitmap_.size(), sizeof(RankedBits::Word))) * sizeof(RankedBits::Word));
  world_.all_reduce(bitmap_.as<std::uint64_t>(), World::Op::kOr);
  integers().number_members();
  return number_large_integers();
}

std::unique_ptr<LargeIntegers> LinkCollector::number_large_integers() {
  const std::uint64_t end = world_.max(large_ids_.end);
  if (end == 0) return nullptr;
  auto large = std::make_unique<LargeIntegers>(world_, pool_, VertexRange{world_.min(large_ids_.first), end});
  const auto ask = [&](std::uint32_t code) {
    if (is_large(code)) large->ask(code);
  };
  for (Batch& batch : batches_) {
    for (std::size_t page = 0; page < batch.plain.page_count(); ++page, world_.poll())
      for_each_code<CodedLink>(batch.plain.read(page), ask);
    for (std::size_t page = 0; page < batch.weighted.page_count(); ++page, world_.poll())
      for_each_code<WeightedLink>(batch.weighted.read(page), ask);
  }
  // These come last, since their answers are not read.
  for (lone_.push(std::move(open_lone_)); !lone_.empty(); world_.poll()) {
    const Page page = lone_.pop();
    std::ranges::for_each(records_of<const std::uint32_t>(page), ask);
  }
  large->answer();

  const auto recode = [&]<class Stored>(Spool& spool, std::type_identity<Stored>) {
    for (std::size_t left = spool.page_count(); left > 0; --left, world_.poll()) {
      Page page = spool.pop();
      for_each_code<Stored>(page, [&](std::uint32_t& code) {
        if (is_large(code)) code = small_limit_ + large->number_of(code);
      });
      spool.push(std::move(page));
    }
  };
  for (Batch& batch : batches_) {
    recode(batch.plain, std::type_identity<CodedLink>());
    recode(batch.weighted, std::type_identity<WeightedLink>());
  }
  return large;
}

}  // namespace rankfold
