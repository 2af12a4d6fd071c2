// Reads an ordered dataset again once its segments have been counted, so that each record has its number, and
// passes on those that are chosen. The records stay on the ranks that read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/shuffle/numbering/directory.h"
#include "rankfold/shuffle/numbering/number_set.h"

namespace rankfold {

// Which records are passed on: all of them, unless a member says otherwise.
struct Choice {
  enum class Members : std::uint8_t { kKept, kDropped };

  std::shared_ptr<NumberSetStep> set{};
  Members members = Members::kKept;
  std::function<bool(std::uint64_t number)> test{};
};

// Follows the records of a pass through their segments.
class RecordCursor {
 public:
  // Collective, as close() is. `name` is that of the source, for messages.
  RecordCursor(World& world, RecordDirectory& directory, const Choice& choice, std::string name);
  void close();

  // Both throw if the segment is not as it was at the first look.
  void begin_segment(Segment segment);
  void end_segment() const;
  // How much of the dataset comes before the segment.
  double fraction() const { return static_cast<double>(first_) / static_cast<double>(count_ + 1); }

  // Moves to the record that has come, and says whether it is chosen.
  bool advance() {
    while (next_ < end_) {
      if (is_chosen(next_++)) return true;
      if (!gets_only_chosen_) return false;
    }
    refuse_change();
  }
  std::uint64_t number() const { return next_ - 1; }

  // The rest are for a source that can leave records out, before it has given any of the segment.
  std::uint64_t segment_size() const { return end_ - first_; }
  bool chooses(std::uint64_t place) { return is_chosen(first_ + place); }
  bool chooses_any();
  // The source will give just the chosen records of this segment.
  void expect_only_chosen() { gets_only_chosen_ = true; }

 private:
  bool is_chosen(std::uint64_t number) {
    if (choice_.test && !choice_.test(number)) return false;
    if (!choice_.set) return true;
    if (number - bits_first_ >= bits_count_) [[unlikely]]
      fetch_bits(number);
    const bool is_member = !bits_.empty() && ((bits_[(number - bits_first_) / 8] >> (number % 8)) & 1) != 0;
    return is_member == (choice_.members == Choice::Members::kKept);
  }
  void fetch_bits(std::uint64_t number);
  [[noreturn]] void refuse_change() const;

  const Choice& choice_;
  std::string name_;
  std::uint64_t count_;
  SpreadPages::Fetcher directory_;
  std::optional<SpreadPages::Fetcher> set_;
  std::uint64_t first_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  bool gets_only_chosen_ = false;
  std::string_view bits_;
  std::uint64_t bits_first_ = 0;
  std::uint64_t bits_count_ = 0;
};

// What a second look tells a source of rows, so that it need not parse what would be dropped.
struct Sparing {
  RecordCursor* cursor = nullptr;
  std::size_t unused_cells = 0;  // So many at the start of each row may be left unset.
};

class SparingSource {
 public:
  virtual ~SparingSource() = default;
  // Step::produce(), for rows that an earlier pass has checked and reported.
  virtual void produce_again(Outlet& outlet, Sparing sparing) = 0;
};

// Where the records go that a second look passes on.
struct ChosenRecords {
  RecordCursor* cursor = nullptr;
  Feeder* feeder = nullptr;
};

// What a checkpoint does for an output or a cache that takes the records of a second look at files. A
// reduction or a sort saves them either way.
enum class OnResuming : std::uint8_t { kRestore, kReadAgain };

struct SecondLook {
  // Makes an edge from the dataset. Its feeder advances the cursor for each record, and gives the chosen ones
  // to the feeder as items. Both are set while the pass runs.
  std::function<Edge(const ChosenRecords& to)> connect;
  std::shared_ptr<RecordDirectory> directory;
  Choice choice{};
  // Set if each row of the source is one record, with nothing in between.
  std::optional<std::size_t> unused_cells{};
  OnResuming on_resuming = OnResuming::kRestore;
};

// Whether the step gives the same records in the same segments whenever it is asked.
bool can_look_again(const Context& context, Step& source);
std::shared_ptr<Step> second_look_step(Context& context, SecondLook look);

}  // namespace rankfold
