#include "rankfold/io/output/dealer.h"

namespace rankfold {

Dealer::Place& Dealer::Place::operator+=(const Place& later) {
  return *this = {file + later.file, group + later.group,
                  (later.file > 0 ? 0 : group_in_file) + later.group_in_file, page + later.page};
}

Dealer::Dealer(World& world, PagePool& pool)
    : world_(world),
      pool_(pool),
      pages_(pool),
      stretches_(
          world, pool, Place{},
          [](Place before, const Place& length, int /*rank*/) { return before += length; },
          [this](const Placed& stretch) { send(stretch); }),
      channel_(world, pool, [this](int /*sender*/, Page page) { collect(std::move(page)); }) {
  if (world.is_root()) groups_.try_emplace(0, Place{}, pool);
}

Dealer::Place Dealer::length_of(Entry entry) {
  if (entry == Entry::kPage) return {.page = 1};
  return entry == Entry::kFile ? Place{.file = 1, .group = 1} : Place{.group = 1, .group_in_file = 1};
}

void Dealer::append(Page page) {
  if (page.empty()) return;
  pages_.push(std::move(page));
  add(Entry::kPage);
}

void Dealer::add(Entry entry) {
  entries_.push_back(entry);
  stretches_.add_page(length_of(entry));
}

std::uint64_t Dealer::finish() {
  const std::uint64_t files = world_.max(stretches_.finish().file + 1);
  channel_.close();
  return files;
}

void Dealer::send(const Placed& stretch) {
  Place at = stretch.place;
  for (std::size_t count = 0; count < stretch.pages; ++count, entries_.pop_front()) {
    if (entries_.front() == Entry::kPage) {
      Page page = pages_.pop();
      push_trailer(page, at);
      channel_.send(static_cast<int>(at.group % world_.ranks()), std::move(page));
    }
    at += length_of(entries_.front());
  }
}

void Dealer::collect(Page page) {
  const auto place = pop_trailer<Place>(page);
  groups_.try_emplace(place.group, place, pool_).first->second.rows.add(place.page, std::move(page));
}

}  // namespace rankfold
