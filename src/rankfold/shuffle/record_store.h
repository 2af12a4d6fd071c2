// Holds a rank's records until all are in, and samples them for a sort.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/base/segment.h"
#include "rankfold/record/codec.h"
#include "rankfold/record/record.h"
#include "rankfold/runtime/journal.h"

namespace rankfold {

// The start of a record, which stands for `weight` bytes of records like it.
struct Sample {
  std::string bytes;
  std::uint64_t key_size;
  std::uint64_t weight;
};

// A record is its key in Form::kKey, then its position in the input if that is ordered, then its fields in
// Form::kKeyTail. So records with equal keys sort in input order where there is one, and else by their
// fields.
class RecordStore {
 public:
  explicit RecordStore(PagePool& pool) : pool_(pool) {}

  // Empties the store. It will keep between `samples` and twice as many, if it has that many records.
  void reset(bool with_positions, std::size_t samples);
  void begin_segment(Segment segment);

  template <class Key, class... Fields>
  void add(const Key& key, const Fields&... fields) {
    const std::size_t bound = encoded_bound(key, fields...) + kPositionBound;
    char* const start = make_room(framing::framed_bound(bound));
    char* const end = framing::put(
        start, bound, [&](char* out) { return encode<Form::kKey>(out, key); },
        [&](char* out) { return encode<Form::kKeyTail>(put_position(out), fields...); });
    if (commit(start, end) && journal != nullptr) journal->add(framing::get(start));
  }
  void add_encoded(const Record& record) {
    char* const start = make_room(framing::framed_bound(record));
    commit(start, framing::put(start, record));
  }
  // Reads a stored value. Several fields are read as a tuple.
  template <class Fields>
  static Fields decode_fields(Decoder& in, bool has_position) {
    for (int number = 0; has_position && number < 3; ++number) get_unsigned(in.at);
    return decode<Form::kKeyTail, Fields>(in);
  }

  // If set, gets the records that add() keeps.
  Journal* journal = nullptr;
  // If set, a record is kept only if this says so.
  std::function<bool(const Record&)> filter;
  // If set, called before each new page is begun. It may take the pages.
  std::function<void()> on_new_page;

  std::uint64_t count() const { return count_; }
  std::uint64_t bytes() const { return pages_->bytes() + page_.size(); }
  const std::vector<Sample>& samples() const { return samples_; }
  // Ends the open page.
  Spool& pages();
  // Leaves the store empty, but in its segment.
  std::unique_ptr<Spool> take_pages();

 private:
  static constexpr std::size_t kPositionBound = 3 * kIntegerBound;

  char* make_room(std::size_t size) {
    if (page_.room() < size) [[unlikely]]
      turn_page(size);
    return page_.end();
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
  void take_sample(const Record& record);

  PagePool& pool_;
  Page page_;
  std::unique_ptr<Spool> pages_;
  std::uint64_t count_ = 0;

  bool with_positions_ = false;
  std::array<char, 2 * kIntegerBound> segment_bytes_{};
  std::size_t segment_size_ = 0;
  std::uint64_t ordinal_ = 0;

  std::vector<Sample> samples_;
  std::size_t wanted_samples_ = 0;
  std::uint64_t stride_ = 0;
  std::int64_t until_sample_ = 0;
};

}  // namespace rankfold
