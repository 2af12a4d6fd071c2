// Finds the values at given places in the order of a list, however long it is, without sorting it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/table/measures/ordinal.h"

namespace rankfold {

// Calls f(the address of the first word) for each of the ordinals that fill `bytes`.
template <class F>
void for_each_ordinal(std::string_view bytes, F f) {
  for (const char *at = bytes.data(), *end = at + bytes.size(); at != end; at += sizeof(std::uint64_t)) {
    f(at);
    if (Ordinal::words_from(load<std::uint64_t>(at)) > 1) [[unlikely]]
      at = opaque(at + sizeof(Ordinal) - sizeof(std::uint64_t));
  }
}

inline std::string_view bytes_of_ordinal(const char* at) {
  return {at, Ordinal::words_from(load<std::uint64_t>(at)) * sizeof(std::uint64_t)};
}

// Ordinals in no order, which may spill.
class OrdinalList {
 public:
  explicit OrdinalList(PagePool& pool) : pool_(pool), pages_(pool) {}

  // Takes whole ordinals.
  void add(std::string_view bytes) {
    if (open_.room() < bytes.size()) [[unlikely]] {
      pages();
      open_ = pool_.allocate(bytes.size());
    }
    open_.append(bytes);
  }
  Spool& pages() {
    pages_.push(std::exchange(open_, {}));
    return pages_;
  }

 private:
  PagePool& pool_;
  Page open_;
  Spool pages_;
};

struct WantedOrdinal {
  std::uint64_t place = 0;  // How many come before it.
  Ordinal value{};
};

struct OrdinalSearch {
  std::unique_ptr<OrdinalList> list;  // It is used up.
  std::vector<WantedOrdinal*> wanted;
};

enum class ListsAre : std::uint8_t { kWhole, kSpreadOverRanks };

// Sets the wanted values. Collective if the lists are spread: the ranks then ask the same, and each gets the
// answers.
void find_ordinals(World& world, PagePool& pool, std::vector<OrdinalSearch> searches, ListsAre lists);

}  // namespace rankfold
