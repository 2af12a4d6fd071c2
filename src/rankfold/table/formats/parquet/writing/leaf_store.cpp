#include "rankfold/table/formats/parquet/writing/leaf_store.h"

#include <algorithm>

namespace rankfold::parquet::writing {

LeafStore::LeafStore(PagePool& pool, std::size_t leaves)
    : pool_(pool),
      leaves_(leaves),
      most_held_(std::max({pool.memory().available() / 4, 2 * kMiB, leaves * kKiB})),
      lease_(pool.memory()),
      pages_(pool),
      fetched_(pool.memory()) {}

void LeafStore::grow(Entries& entries, std::size_t bytes) {
  constexpr std::size_t kLeast = 128;
  if (held_ + (2 * entries.held().size()) + bytes > most_held_) set_aside();
  const std::string_view held = entries.held();
  const std::size_t room = std::max((2 * held.size()) + bytes, kLeast);
  lease_.resize(held_ + room + (2 * pieces_ * sizeof(Piece)));
  auto larger = std::make_unique_for_overwrite<char[]>(room + kPadding);  // NOLINT(*-avoid-c-arrays)
  held_ += room - static_cast<std::size_t>(entries.limit - held.data());
  entries.end = copy_bytes(larger.get(), held);
  entries.limit = larger.get() + room;
  entries.latest = std::move(larger);
}

void LeafStore::set_aside() {
  for (Entries& entries : leaves_) {
    std::string_view rest = entries.held();
    if (!rest.empty()) {
      entries.earlier.push_back({pages_.bytes() + open_.size(), rest.size()});
      ++pieces_;
    }
    while (!rest.empty()) {
      if (open_.room() == 0) {
        pages_.push(std::move(open_));
        open_ = pool_.allocate();
      }
      const std::string_view part = rest.substr(0, open_.room());
      open_.append(part);
      rest.remove_prefix(part.size());
    }
    entries.latest.reset();
    entries.end = entries.limit = nullptr;
  }
  held_ = 0;
}

std::string_view LeafStore::fetch(const Piece& piece) {
  pages_.push(std::move(open_));
  fetched_.reserve(piece.size);
  for (std::size_t done = 0; done < piece.size;) {
    const std::uint64_t at = piece.offset + done;
    const Page page = pages_.read(at / pool_.page_room());
    done += page.bytes().substr(at % pool_.page_room()).copy(fetched_.data() + done, piece.size - done);
  }
  return {fetched_.data(), piece.size};
}

bool LeafStore::read(std::size_t leaf, const std::function<bool(std::string_view)>& use) {
  const Entries& entries = leaves_[leaf];
  return std::ranges::all_of(entries.earlier, [&](const Piece& piece) { return use(fetch(piece)); }) &&
         use(entries.held());
}

// The memory is kept for the next group, whose leaves are likely to have the same sizes.
void LeafStore::clear() {
  for (Entries& entries : leaves_) {
    entries.end = entries.latest.get();
    entries.values = 0;
    entries.earlier = {};
  }
  pieces_ = 0;
  pages_.clear();
  open_ = {};
}

}  // namespace rankfold::parquet::writing
