// Holds a rank's records until all are in, and samples them for a sort.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/base/segment.h"
#include "rankfold/record/codec.h"
#include "rankfold/record/record.h"
#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/shuffle/sort/sample.h"

namespace rankfold {

class SortedRuns;
class World;

// A record is its key in Form::kKey, then its position in the input if that is ordered, then its fields in
// Form::kKeyTail. So records with equal keys sort in input order where there is one, and else by their
// fields.
class RecordStore {
 public:
  static constexpr std::uint64_t kAnyPrefix = ~std::uint64_t{0};

  explicit RecordStore(PagePool& pool);
  ~RecordStore();

  // Empties the store. It will keep its records in the order they come.
  void reset();
  // Empties the store. It will sample its records, and sort them into a run whenever memory fills. Adding a
  // record may then poll.
  void reset_for_sorting(World& world);
  // Whether the records that are added get positions. A reset turns it off.
  void set_with_positions(bool with_positions) { with_positions_ = with_positions; }
  void begin_segment(Segment segment);

  template <class Key, class... Fields>
  void add(const Key& key, const Fields&... fields) {
    add_ranked(key, std::tuple(), fields...);
  }
  // The value begins with `rank`, in Form::kKey, which so orders the records of one key.
  template <class Key, class Rank, class... Fields>
  void add_ranked(const Key& key, const Rank& rank, const Fields&... fields) {
    const std::size_t bound = encoded_bound(key, rank, fields...) + kPositionBound;
    char* const start = make_room(framing::framed_bound(bound));
    if (last_prefix != kAnyPrefix && is_past_last_prefix(start, encode<Form::kKey>(start, key))) return;
    char* const end = framing::put(
        start, bound, [&](char* out) { return encode<Form::kKey>(out, key); },
        [&](char* out) {
          return encode<Form::kKeyTail>(put_position(encode<Form::kKey>(out, rank)), fields...);
        });
    if (commit(start, end) && journal != nullptr) journal->add(framing::get(start));
  }
  void add_encoded(const Record& record) {
    char* const start = make_room(framing::framed_bound(record));
    commit(start, framing::put(start, record));
  }
  // The position with which a stored value begins.
  static std::string_view position_in(std::string_view value) {
    const char* end = value.data();
    for (int number = 0; number < 3; ++number) get_unsigned(end);
    return {value.data(), end};
  }
  // Reads a stored value. Several fields are read as a tuple.
  template <class Fields>
  static Fields decode_fields(Decoder& in, bool has_position) {
    if (has_position) in.take(position_in({in.at, in.end}).size());
    return decode<Form::kKeyTail, Fields>(in);
  }

  // If set, gets the records that add() keeps.
  Journal* journal = nullptr;
  // If set, a record is kept only if this says so.
  std::function<bool(const Record&)> filter;
  // add() drops a record whose key has a greater order_prefix(), without encoding its fields.
  std::uint64_t last_prefix = kAnyPrefix;
  // If set, called before each new page is begun. It may take the pages.
  std::function<void()> on_new_page;

  std::uint64_t count() const { return count_; }
  std::uint64_t bytes() const { return bytes_in_runs_ + pinned_bytes_ + pages_->bytes() + page_.size(); }
  const std::vector<Sample>& samples() const { return samples_; }
  // Calls f(framed records) until it has seen all.
  void for_each(const std::function<void(std::string_view)>& f);

  bool has_runs() const { return runs_ != nullptr; }
  // Null if there are none. take_pages() follows.
  std::unique_ptr<SortedRuns> take_runs();
  // The records that are in no run. Ends the open page.
  Spool& pages();
  // Likewise, and leaves the store empty, but in its segment.
  std::unique_ptr<Spool> take_pages();

 private:
  static constexpr std::size_t kPositionBound = 3 * kIntegerBound;

  char* make_room(std::size_t size) {
    if (page_.room() < size) [[unlikely]]
      turn_page(size);
    return page_.end();
  }
  bool is_past_last_prefix(const char* key, const char* end) const {
    return order_prefix(key, static_cast<std::size_t>(end - key)) > last_prefix;
  }
  char* put_position(char* out) {
    if (!with_positions_) return out;
    store(out, segment_bytes_);
    return put_unsigned(out + segment_size_, ordinal_++);
  }
  bool commit(const char* start, char* end) {
    if (filter && !filter(framing::get(start))) return false;
    page_.set_end(end);
    ++count_;
    until_sample_ -= end - start;
    if (until_sample_ < 0) [[unlikely]]
      take_sample(framing::get(start));
    return true;
  }
  void turn_page(std::size_t size);
  bool is_time_for_run() const;
  void make_run();
  void take_sample(const Record& record);
  void halve_samples();

  PagePool& pool_;
  Page page_;
  std::unique_ptr<Spool> pages_;
  std::uint64_t count_ = 0;

  World* world_ = nullptr;  // Set if the store is for sorting.
  // The first pages of the next run are in no spool, or they would spill as they come whenever the blocks of
  // input fill a small budget.
  std::vector<Page> pinned_;
  std::size_t pinned_bytes_ = 0;
  std::unique_ptr<SortedRuns> runs_;
  std::uint64_t bytes_in_runs_ = 0;

  bool with_positions_ = false;
  std::array<char, 2 * kIntegerBound> segment_bytes_{};
  std::size_t segment_size_ = 0;
  std::uint64_t ordinal_ = 0;

  std::vector<Sample> samples_;
  std::size_t sampled_bytes_ = 0;
  Lease samples_lease_;
  std::size_t wanted_samples_ = 0;  // Between this many and twice as many are kept, unless they are long.
  std::uint64_t stride_ = 0;
  std::int64_t until_sample_ = 0;
};

}  // namespace rankfold
