#include "rankfold/shuffle/numbering/spread_pages.h"

#include <algorithm>

namespace rankfold {

void SpreadPages::add(Key key, std::string_view bytes) {
  if (bytes.empty()) return;
  places_.emplace(key, pages_.page_count());
  pages_.push(pool_.copy_of(bytes));
}

Page SpreadPages::read(Key key) {
  const auto place = places_.find(key);
  return place != places_.end() ? pages_.read(place->second) : pool_.allocate();
}

SpreadPages::Fetcher::Fetcher(World& world, SpreadPages& pages)
    : world_(world),
      pages_(pages),
      requests_(world, pages.pool_,
                [this](int sender, Page note) { asked_.emplace_back(sender, load<Key>(note.data())); }),
      answers_(
          world, pages.pool_,
          [this](int /*sender*/, Page page) {
            pop_trailer<char>(page);
            answer_ = std::move(page);
          },
          [this] { answer_requests(); }) {}

void SpreadPages::Fetcher::answer_requests() {
  for (; !asked_.empty() && answers_.has_room(); asked_.pop_front()) {
    Page page = pages_.read(asked_.front().second);
    push_trailer(page, '\0');  // So that no message is empty.
    answers_.post(asked_.front().first, std::move(page));
  }
}

std::string_view SpreadPages::Fetcher::get(Key key) {
  constexpr std::size_t kMostRecent = 2;
  const auto known = std::ranges::find(recent_, key, &std::pair<Key, Page>::first);
  if (known != recent_.end()) return known->second.bytes();
  if (recent_.size() == kMostRecent) recent_.pop_front();
  const auto owner = static_cast<int>(key.home % world_.ranks());
  if (owner == world_.rank()) return recent_.emplace_back(key, pages_.read(key)).second.bytes();
  answer_.reset();
  requests_.send_note(owner, key);
  world_.wait_until([&] { return answer_.has_value(); });
  return recent_.emplace_back(key, std::move(answer_).value()).second.bytes();
}

}  // namespace rankfold
