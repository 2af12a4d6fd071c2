#include "rankfold/io/split_queue.h"

#include <algorithm>

#include "rankfold/io/block.h"

namespace rankfold {

SplitQueue::SplitQueue(World& world, PagePool& pool, const Inputs& inputs, std::uint64_t first,
                       std::function<bool(std::uint64_t)> should_end)
    : world_(world),
      inputs_(inputs),
      splits_before_{0},
      bytes_before_{0},
      first_(first),
      next_(first),
      should_end_(std::move(should_end)),
      channel_(world, pool,
               [this](int sender, Page message) { handle(sender, load<Note>(message.data())); }) {
  for (std::size_t file = 0; file < inputs.files().size(); ++file) {
    const std::uint64_t size = inputs.files()[file].size;
    const bool is_stream = inputs.is_stream(file);
    any_stream_ |= is_stream;
    splits_before_.push_back(splits_before_.back() +
                             (is_stream ? 1 : divide_up(size, inputs.options().split_size)));
    bytes_before_.push_back(bytes_before_.back() + size);
  }
}

void SplitQueue::request() {
  if (awaited_ == 0 && !exhausted_) ask(Kind::kWantSplit);
}

void SplitQueue::request_ahead(std::size_t count) {
  const std::uint64_t share = (splits_before_.back() - latest_) / (4 * world_.ranks());
  count = any_stream_ ? 1 : std::clamp<std::uint64_t>(share, 1, count);
  while (awaited_ + arrived_.size() < count && !exhausted_) ask(Kind::kWantSplit);
}

void SplitQueue::ask(Kind kind) {
  ++awaited_;
  channel_.send_note(0, Note{kind, 0});
}

Split SplitQueue::take() {
  const Split split = split_of(arrived_.front());
  arrived_.pop_front();
  return split;
}

std::optional<int> SplitQueue::find_stream_reader() {
  if (!any_stream_) return std::nullopt;
  ask(Kind::kWantReader);
  world_.wait_until([&] { return awaited_ == 0; });
  return reader_;
}

double SplitQueue::fraction_before(const Split& split, std::uint64_t offset) const {
  return static_cast<double>(bytes_before_[split.file] + offset) /
         static_cast<double>(bytes_before_.back() + 1);
}

Split SplitQueue::split_of(std::uint64_t number) const {
  const auto file =
      static_cast<std::size_t>(std::ranges::upper_bound(splits_before_, number) - splits_before_.begin() - 1);
  const std::uint64_t size = inputs_.files()[file].size;
  if (inputs_.is_stream(file)) return {number, file, 0, size, true};
  const std::uint64_t step = inputs_.options().split_size;
  const std::uint64_t begin = (number - splits_before_[file]) * step;
  return {number, file, begin, std::min(begin + step, size), false};
}

void SplitQueue::handle(int sender, Note note) {
  switch (note.kind) {
    case Kind::kWantSplit:
      hand_out(sender);
      return;
    case Kind::kEnd:
      has_ended_ = true;
      return;
    case Kind::kWantReader: {
      stream_readers_.erase(sender);
      if (stream_readers_.empty()) {
        channel_.send_note(sender, Note{Kind::kNoReader, 0});
        return;
      }
      const auto after = stream_readers_.upper_bound(last_named_reader_);
      last_named_reader_ = after != stream_readers_.end() ? *after : *stream_readers_.begin();
      channel_.send_note(sender, Note{Kind::kReader, static_cast<std::uint64_t>(last_named_reader_)});
      return;
    }
    case Kind::kSplit:
      if (std::exchange(is_idle_, false)) world_.set_position(position_of({note.value}));
      arrived_.push_back(note.value);
      latest_ = note.value;
      break;
    case Kind::kNoSplit:
      exhausted_ = true;
      break;
    case Kind::kReader:
      reader_ = static_cast<int>(note.value);
      break;
    case Kind::kNoReader:
      reader_.reset();
      break;
  }
  --awaited_;
}

void SplitQueue::hand_out(int rank) {
  has_ended_ = has_ended_ || (should_end_ && next_ > first_ && should_end_(next_ - first_));
  while (!has_ended_ && !has_handed_out_all()) {
    const Split split = split_of(next_++);
    const int taker = inputs_.files()[split.file].is_pipe ? 0 : rank;
    if (split.is_stream) stream_readers_.insert(taker);
    if (taker == rank) {
      channel_.send_note(rank, Note{Kind::kSplit, split.number});
      return;
    }
    arrived_.push_back(split.number);
  }
  channel_.send_note(rank, Note{Kind::kNoSplit, 0});
}

}  // namespace rankfold
