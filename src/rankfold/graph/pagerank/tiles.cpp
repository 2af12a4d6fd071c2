#include "rankfold/graph/pagerank/tiles.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace rankfold {
namespace {

constexpr unsigned kBlockBits = 32 - kStripeBits;

// In a Page, a header is followed by the fractions and the links, and padded to eight bytes.
struct TileHeader {
  std::uint64_t first_slot;
  std::uint32_t stripe;
  std::uint32_t count;
};

std::size_t padded(std::size_t bytes) { return divide_up(bytes, 8) * 8; }

// Sources are sorted in runs of 2^bits. Runs under 64 gain nothing in a pass, and counters that outnumber
// the links or leave the cache make the sort slow.
unsigned run_bits(std::uint64_t slots, std::size_t links) {
  const std::uint64_t counters = std::clamp<std::uint64_t>(links / 2, 1, std::uint64_t{1} << 16);
  return std::clamp(static_cast<unsigned>(std::bit_width(slots / counters)), 6U, kBlockBits);
}

}  // namespace

Tiles::Tiles(PagePool& pool, bool weighted, std::uint64_t slots, std::size_t resident_bytes)
    : pool_(pool),
      weighted_(weighted),
      slots_(slots),
      resident_bytes_(resident_bytes),
      starts_(pool.memory()),
      sorted_links_(pool.memory()),
      sorted_fractions_(pool.memory()),
      overflow_(pool) {}

void Tiles::add(std::size_t stripe, std::span<const std::uint64_t> links,
                std::span<const std::int64_t> fractions) {
  link_count_ += links.size();
  const unsigned bits = run_bits(slots_, links.size());
  const unsigned shift = bits + kStripeBits;
  const std::size_t runs = (slots_ >> bits) + 1;
  starts_.reserve(runs * sizeof(std::uint32_t));
  sorted_links_.reserve(links.size() * sizeof(std::uint32_t));
  sorted_fractions_.reserve(fractions.size_bytes());
  const auto starts = starts_.as<std::uint32_t>().first(runs);
  const auto sorted_links = sorted_links_.as<std::uint32_t>();
  const auto sorted_fractions = sorted_fractions_.as<std::int64_t>();

  std::ranges::fill(starts, 0);
  for (const std::uint64_t link : links) ++starts[link >> shift];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
  for (std::size_t i = 0; i < links.size(); ++i) {
    const std::uint32_t to = starts[links[i] >> shift]++;
    sorted_links[to] = static_cast<std::uint32_t>(links[i]);
    if (!fractions.empty()) sorted_fractions[to] = fractions[i];
  }

  // Each counter now holds the end of its run.
  const std::size_t runs_in_block = std::size_t{1} << (kBlockBits - bits);
  std::size_t first = 0;
  for (std::size_t run = 0; run < runs; run += runs_in_block) {
    const std::size_t count = starts[std::min(run + runs_in_block, runs) - 1] - first;
    append({stripe, run << bits, sorted_links.subspan(first, count),
            weighted_ ? sorted_fractions.subspan(first, count) : std::span<std::int64_t>()});
    first += count;
  }
}

// A tile that crosses the end of a Page becomes two.
void Tiles::append(LinkTile tile) {
  const std::size_t link_bytes = sizeof(std::uint32_t) + (weighted_ ? sizeof(std::int64_t) : 0);
  while (!tile.links.empty()) {
    if (open_.room() < sizeof(TileHeader) + padded(link_bytes)) {
      close_page();
      open_ = pool_.allocate();
    }
    const std::size_t count = std::min(tile.links.size(), (open_.room() - sizeof(TileHeader)) / link_bytes);
    char* const body = store(open_.end(), TileHeader{tile.first_slot, static_cast<std::uint32_t>(tile.stripe),
                                                     static_cast<std::uint32_t>(count)});
    const std::size_t fractions = weighted_ ? count : 0;
    std::copy_n(tile.fractions.data(), fractions, reinterpret_cast<std::int64_t*>(body));
    std::copy_n(tile.links.data(), count,
                reinterpret_cast<std::uint32_t*>(body + (fractions * sizeof(std::int64_t))));
    open_.set_end(body + padded(count * link_bytes));
    tile.links = tile.links.subspan(count);
    tile.fractions = tile.fractions.subspan(fractions);
  }
}

void Tiles::close_page() {
  if (open_.empty()) return;
  if ((resident_.size() + 1) * open_.footprint() <= resident_bytes_) {
    resident_.push_back(std::move(open_));
  } else {
    overflow_.push(std::move(open_));
  }
}

void Tiles::finish() {
  close_page();
  starts_ = Buffer();
  sorted_links_ = Buffer();
  sorted_fractions_ = Buffer();
}

void Tiles::for_each(const std::function<void(const LinkTile&)>& visit) {
  for (const Page& page : resident_) visit_page(page, visit);
  for (std::size_t index = 0; index < overflow_.page_count(); ++index)
    visit_page(overflow_.read(index), visit);
}

void Tiles::visit_page(const Page& page, const std::function<void(const LinkTile&)>& visit) const {
  for (const char* at = page.data(); at < page.end();) {
    const auto header = load<TileHeader>(at);
    at += sizeof header;
    const std::span fractions(reinterpret_cast<const std::int64_t*>(at), weighted_ ? header.count : 0);
    const std::span links(reinterpret_cast<const std::uint32_t*>(at + fractions.size_bytes()), header.count);
    visit({header.stripe, header.first_slot, links, fractions});
    at += padded(fractions.size_bytes() + links.size_bytes());
  }
}

}  // namespace rankfold
