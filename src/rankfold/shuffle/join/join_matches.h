// Pairs left records with their right records, and gives the pairs out in batches.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {

enum class JoinKind : std::uint8_t { kInner, kLeft, kSemi, kAnti, kOuter };

constexpr bool keeps_unmatched(JoinKind kind) { return kind != JoinKind::kInner && kind != JoinKind::kSemi; }

struct Match {
  Record left;             // Its value is null if an outer join has none.
  std::string_view right;  // The value of the right record; null if there is none.
};

// What it is given must last until flush().
class Matches {
 public:
  Matches(JoinKind kind, Outlet& outlet) : kind_(kind), outlet_(outlet) {}

  void add_unmatched(const Record& left) {
    if (keeps_unmatched(kind_)) add({left, {}});
  }
  void add_unmatched_right(const Record& right) { add({{right.key, {}}, right.value}); }
  // `rights` are framed records. A semi join has at most one a key.
  void add_matched(const Record& left, std::string_view rights) {
    if (kind_ == JoinKind::kAnti) return;
    framing::for_each(rights,
                      [&](const Record& right, std::string_view /*framed*/) { add({left, right.value}); });
  }
  void flush() {
    if (count_ > 0) outlet_.emit(std::span(batch_).first(std::exchange(count_, 0)));
  }

 private:
  void add(const Match& match) {
    batch_[count_++] = match;
    if (count_ == batch_.size()) flush();
  }

  JoinKind kind_;
  Outlet& outlet_;
  std::array<Match, 256> batch_{};
  std::size_t count_ = 0;
};

// Walks the sorted right side of a bucket, as left records come in order. A key's right records may spill.
class MergeMatcher {
 public:
  MergeMatcher(Context& context, Matches& matches)
      : pool_(context.pool),
        matches_(matches),
        rights_(context.world, context.pool),
        earlier_(context.pool) {}

  void start(std::unique_ptr<Spool> rights);
  // Returns whether `left` has any match here.
  bool match(const Record& left);
  // After the last left record.
  void finish() {
    if (owns_unmatched) pass_rights_before(std::nullopt);
  }

  // Set for an outer join: whether the right records of a key that has no left ones here are to be given out.
  std::function<bool(std::string_view key)> owns_unmatched;

 private:
  void load_group(std::string_view key);
  void pass_rights_before(std::optional<std::string_view> key);
  void advance_rights();

  PagePool& pool_;
  Matches& matches_;
  SortedCursor rights_;
  bool has_group_ = false;
  std::string key_;
  // The group is `earlier_`, then the end of `page_`. Small groups share the page, and so a batch of matches.
  Spool earlier_;
  Page page_;
  const char* group_start_ = nullptr;
};

}  // namespace rankfold
