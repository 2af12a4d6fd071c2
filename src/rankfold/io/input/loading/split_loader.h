// Loads the splits of plain files into pages that end where a record does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "rankfold/io/input/loading/loaded_block.h"
#include "rankfold/io/input/splits.h"

namespace rankfold {

// What a split needs to know of those before it. Checkpoints store it as one number.
struct SplitState {
  Quoting::State quoting = Quoting::kRecordStart;
  std::uint64_t heading = 0;  // One more than the offset of the last heading, or 0.

  static SplitState of(std::uint64_t number) { return {static_cast<Quoting::State>(number), number >> 8}; }
  std::uint64_t number() const { return (heading << 8) | quoting; }
};

// What a run does to that state.
struct RunEffect {
  Transitions quoting = Transitions::always(Quoting::kRecordStart);
  std::optional<std::uint64_t> heading = 0;  // Unset if the one before the run still applies.

  SplitState after(SplitState state) const {
    return {quoting.from(state.quoting), heading.value_or(state.heading)};
  }
};

// A record belongs to the split in which the separator before it starts.
class SplitLoader {
 public:
  explicit SplitLoader(const LoaderContext& context) : context_(context) {}

  // Whether the state at the start of the split comes from earlier ones.
  bool depends_on_state(const Split& split);
  // For such a split, if the last one loaded is not the one before it.
  void start_from(const Split& split, SplitState state);
  // Drops the end of the previous split's last record, and reads on to the end of this one's.
  LoadedBlock load(const Split& split);
  // After load(): has the system fetch the next bytes of that file, up to `end`.
  void read_ahead(const Split& split, std::uint64_t end);
  // Of the splits from `first` to `last`. Reads nothing before them.
  RunEffect effect(const Split& first, const Split& last, World& world);

 private:
  void open(std::size_t file);
  std::uint64_t file_size() const { return context_.inputs.files()[file_number_].size; }
  RecordCutter cutter(std::size_t from, Quoting::State state) const {
    return {context_.framing.separator_length, layout_, from, state};
  }
  Supply read_more(Page& page, std::uint64_t begin, std::size_t count);
  std::size_t largest_piece() const;
  Transitions transitions(std::uint64_t begin, std::uint64_t end, World& world);
  std::optional<std::uint64_t> find_heading(std::uint64_t begin, std::uint64_t end, World& world);

  LoaderContext context_;
  std::size_t file_number_ = 0;
  File file_;
  FileLayout layout_;
  std::uint64_t origin_ = 0;      // Where the first record starts.
  std::uint64_t fetched_to_ = 0;  // How far read_ahead() has asked.
  // At the start of the next split.
  Quoting::State state_ = Quoting::kRecordStart;
  Heading heading_;
};

}  // namespace rankfold
