// Pages that are spread over the ranks, and that any rank can fetch. A pass hands its splits to whichever
// rank is free, so what is known of a split cannot be sent to its reader beforehand.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "rankfold/comm/channel.h"

namespace rankfold {

class SpreadPages {
 public:
  // The page lies on rank `home` modulo the number of ranks.
  struct Key {
    std::uint64_t home = 0;
    std::uint64_t part = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  // While one lives, its rank answers the others whenever it polls. Making and closing it are collective.
  class Fetcher {
   public:
    Fetcher(World& world, SpreadPages& pages);

    // Waits for the page, unless it is one of the last few. It is empty if there is none, and valid until the
    // next call.
    std::string_view get(Key key);
    void close() { answers_.close(); }

   private:
    void answer_requests();

    World& world_;
    SpreadPages& pages_;
    std::deque<std::pair<Key, Page>> recent_;
    std::deque<std::pair<int, Key>> asked_;
    std::optional<Page> answer_;
    Channel requests_;
    Channel answers_;
  };

  explicit SpreadPages(PagePool& pool) : pool_(pool), pages_(pool) {}

  // Both are for the key's own rank.
  void add(Key key, std::string_view bytes);
  Page read(Key key);

 private:
  PagePool& pool_;
  Spool pages_;
  std::map<Key, std::size_t> places_;
};

}  // namespace rankfold
