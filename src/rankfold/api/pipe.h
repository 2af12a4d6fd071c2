// Lines through other programs, as in Hadoop Streaming. docs/pipe.md has the contract.
//
// A line's key is what comes before its first tab, or all of it.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/dataset/dataset.h"
#include "rankfold/dataset/sources.h"
#include "rankfold/shuffle/partition.h"

namespace rankfold {
namespace detail {

// One run of a command for each segment that has lines.
class LineCommand {
 public:
  // Gets whole lines, each with its LF.
  using Take = std::function<void(std::string_view)>;

  LineCommand(Context& context, std::string role, std::string command);
  LineCommand(const LineCommand& other);
  LineCommand(LineCommand&& other) noexcept;
  LineCommand& operator=(const LineCommand&) = delete;
  ~LineCommand();

  template <class Emit>
  void operator()(const Text& line, Emit& emit) {
    if (line.size() >= static_cast<std::size_t>(end_ - at_)) [[unlikely]]
      make_room(line, lines_to(emit));
    at_ = store(copy_bytes(at_, line), '\n');
  }

  template <class Emit>
  void finish(Emit& emit) {
    if (at_ != nullptr) end_run(lines_to(emit));
  }

 private:
  struct State;

  template <class Emit>
  static Take lines_to(Emit& emit) {
    return [&emit](std::string_view lines) {
      while (!lines.empty()) {
        const std::size_t size = lines.find('\n');
        emit(Text(lines.substr(0, size)));
        lines.remove_prefix(size + 1);
      }
    };
  }

  void make_room(const Text& line, const Take& take);
  void end_run(const Take& take);

  std::unique_ptr<State> state_;
  // The free part of the input's buffer; null between runs.
  char* at_ = nullptr;
  char* end_ = nullptr;
};

inline std::string_view key_of(std::string_view line) { return line.substr(0, line.find('\t')); }

// Sorts the lines of each segment by key, and spills if it must.
class SegmentSorter {
 public:
  explicit SegmentSorter(Context& context) : context_(context) {}

  template <class Emit>
  void operator()(const Text& line, Emit& /*emit*/) {
    if (!store_) {
      store_ = std::make_shared<RecordStore>(context_.pool);
      store_->reset();
    }
    store_->add(std::pair(key_of(line), store_->count()), line);
  }

  template <class Emit>
  void finish(Emit& emit) {
    if (!store_) return;
    SortedCursor cursor(context_.world, context_.pool);
    for (cursor.start(store_->take_pages()); !cursor.at_end(); cursor.advance())
      emit(Text(cursor.record().value));
  }

 private:
  Context& context_;
  std::shared_ptr<RecordStore> store_;
};

struct PartitionedLines : Root<Record> {
  std::string line;

  template <class Emit>
  void operator()(const Record& record, Emit& emit) {
    PartitionStep::unpack(record, [&](std::string_view key, std::string_view rest) {
      emit(Text(rest.empty() ? key : std::string_view(line.assign(key).append(rest))));
    });
  }
};

}  // namespace detail

// The lines that `sh -c command` prints, run once for each split or partition of `lines` that is not empty.
// Messages and the plan call it `role`.
template <class Chain>
auto through(const Pipeline<Chain, Text>& lines, const std::string& role, const std::string& command) {
  lines.context().listings.add_command(command);
  return lines.template then<Text>(role + " " + command, detail::LineCommand(lines.context(), role, command));
}

// Each split's lines by key, and then as they came: what a combiner reads.
template <class Chain>
auto sort_each_split(const Pipeline<Chain, Text>& lines) {
  return lines.template then<Text>("sort each split", detail::SegmentSorter(lines.context()));
}

// The lines in `count` partitions by the hash of their keys, each by key and then in input order.
template <class Chain>
Pipeline<detail::PartitionedLines, Text> partition(const Pipeline<Chain, Text>& lines, std::uint32_t count) {
  if (count == 0) throw Error("lines cannot go into 0 partitions. Ask for 1 or more.");
  auto step = std::make_shared<PartitionStep>(lines.context(), "partition " + std::to_string(count), count);
  lines.feed_in_order(*step, [to = step.get()](const Text& line) {
    const std::string_view key = detail::key_of(line);
    to->add(key, line.substr(key.size()));
  });
  return {lines.plan(), std::move(step), {}};
}

}  // namespace rankfold
