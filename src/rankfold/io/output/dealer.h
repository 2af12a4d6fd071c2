// Deals a table's rows to the ranks in groups, for formats in which one rank must have a whole group.
#pragma once

#include <cstdint>
#include <deque>
#include <map>

#include "rankfold/io/output/numbered_pages.h"
#include "rankfold/io/output/stretches.h"

namespace rankfold {

// The groups are numbered through all files, and go to the ranks in turn. Each file begins a group.
class Dealer {
 public:
  // A number of files and groups that begin, and of pages; or a place, by those that come before it.
  struct Place {
    std::uint64_t file = 0;
    std::uint64_t group = 0;
    std::uint64_t group_in_file = 0;
    std::uint64_t page = 0;

    Place& operator+=(const Place& later);
  };
  struct Group {
    Place place;
    NumberedPages rows;

    Group(const Place& at, PagePool& pool) : place(at), rows(pool) {}
  };
  using Groups = std::map<std::uint64_t, Group>;

  // Collective.
  Dealer(World& world, PagePool& pool);

  // As for a FileDestination. Only the table's first group may be empty.
  void append(Page page);
  void begin_file() { add(Entry::kFile); }
  void begin_group() { add(Entry::kGroup); }
  void end_segments(SegmentRange range) { stretches_.end_stretch(range); }

  // Collective. Returns the number of files.
  std::uint64_t finish();
  // After finish(): this rank's, by their numbers. Erasing one frees its rows.
  Groups& groups() { return groups_; }

 private:
  using Placed = Stretches<Place, Place>::Placed;
  enum class Entry : std::uint8_t { kPage, kGroup, kFile };

  static Place length_of(Entry entry);
  void add(Entry entry);
  void send(const Placed& stretch);
  void collect(Page page);

  World& world_;
  PagePool& pool_;
  // What waits for its place.
  std::deque<Entry> entries_;
  Spool pages_;
  Groups groups_;
  Stretches<Place, Place> stretches_;
  Channel channel_;
};

}  // namespace rankfold
