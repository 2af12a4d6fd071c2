#include "rankfold/io/block_reader.h"

#include <algorithm>
#include <deque>

#include "rankfold/comm/sequencer.h"
#include "rankfold/io/block_sharing.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// A rank that waits for the quoting state of its next split loads further ones meanwhile, up to this many.
constexpr std::size_t kMostHeld = 6;
// Without quoting, splits are asked for this far ahead, and loaded only when their turn comes.
constexpr std::size_t kMostAhead = 8;

class BlockReader {
 public:
  BlockReader(World& world, const LoaderContext& context, BlockHandler& handler, const ReadRounds& round)
      : world_(world),
        context_(context),
        handler_(handler),
        queue_(world, context.pool, context.inputs, round.next_split, round.should_pause),
        loader_(context),
        sharing_(world, context.pool) {
    if (!context.framing.layout) return;
    states_.emplace(
        world, context.pool, round.next_split, round.quoting_state,
        [](std::uint64_t state, std::uint64_t transitions) { return (transitions >> (8 * state)) & 0xFF; });
  }

  void run() {
    while (wait_for_split()) {
      SplitLoader::Bytes bytes = std::move(held_.front());
      held_.pop_front();
      const Split split = bytes.split;
      const auto state = static_cast<Quoting::State>(states_ ? states_->take({split.number}) : 0);
      if (split.is_stream) {
        read_stream(split);
      } else {
        if (!holds_stream()) queue_.request_ahead(states_ ? 1 : kMostAhead);
        fraction_ = queue_.fraction_before(split, split.begin);
        process(loader_.complete(std::move(bytes), state));
      }
    }
    sharing_.stop_offering();
    while (const std::optional<int> reader = queue_.find_stream_reader()) {
      sharing_.help(*reader, [&](LoadedBlock loaded) { process(std::move(loaded)); });
    }
    queue_.close();
    sharing_.close();
    if (states_) states_->close();
  }

  // Collective, after run(). Whether splits are left, and if so where the next round starts.
  bool find_next_round(ReadRounds& round) {
    if (!world_.any(world_.is_root() && !queue_.has_handed_out_all())) return false;
    round.next_split = world_.max(queue_.next_split());
    round.quoting_state = world_.max(world_.is_root() && states_ ? states_->total() : 0);
    return true;
  }

 private:
  // A stream takes long, so a rank that has one asks for nothing more until it is read.
  bool holds_stream() const {
    return std::ranges::any_of(held_, [](const SplitLoader::Bytes& bytes) { return bytes.split.is_stream; });
  }

  bool is_front_ready() const {
    return !held_.empty() && (!states_ || states_->is_known({held_.front().split.number}));
  }

  // Splits are loaded as they arrive, because later ones on other ranks wait for their quoting.
  bool wait_for_split() {
    for (;;) {
      while (queue_.has_arrived() && (states_ || held_.empty())) {
        const Split split = queue_.take();
        held_.push_back(split.is_stream ? SplitLoader::Bytes{split, {}} : loader_.load(split));
        if (states_) states_->submit({split.number}, held_.back().transitions);
      }
      world_.set_position(held_.empty() ? World::kNowhere : position_of({held_.front().split.number}));
      queue_.set_idle(held_.empty());
      if (is_front_ready()) return true;
      if (held_.empty() && queue_.is_exhausted()) return false;
      if (held_.size() < kMostHeld && !holds_stream()) queue_.request();
      world_.wait_until([&] {
        return queue_.has_arrived() || is_front_ready() || (held_.empty() && queue_.is_exhausted());
      });
    }
  }

  void read_stream(const Split& split) {
    StreamLoader stream(context_, split);
    for (bool more = true; more;) {
      LoadedBlock loaded = stream.next();
      more = !loaded.block.segment.last_part;
      fraction_ = queue_.fraction_before(split, std::min(stream.raw_offset(), split.end));
      world_.set_position(position_of(loaded.block.segment));
      if (!sharing_.offer(loaded)) process(std::move(loaded));
    }
  }

  void process(LoadedBlock loaded) {
    Block& block = loaded.block;
    block.bad_records = &context_.bad_records;
    world_.set_position(position_of(block.segment));
    handler_.begin_segment(block.segment, fraction_);
    for (std::size_t invalid = 0; (invalid = find_invalid_utf8(block.text)) != std::string_view::npos;) {
      reject_record_at(invalid, block);
    }
    if (!block.text.empty()) handler_.handle(block);
    handler_.end_segment();
    world_.poll();
    world_.set_position(World::kNowhere);
  }

  // Hands on the records before the invalid one, and leaves in `block` those after it.
  void reject_record_at(std::size_t invalid, Block& block) {
    RecordCutter cutter(context_.framing.separator_length, context_.framing.layout_of(block.file).quoting, 0);
    const Cut last{block.text.size(), block.text.size()};
    Cut before{0, 0};
    Cut after = cutter.next(block.text, true).value_or(last);
    while (after.end <= invalid) before = std::exchange(after, cutter.next(block.text, true).value_or(last));
    if (before.end > 0) {
      Block valid = block;
      valid.text = block.text.substr(0, before.end);
      valid.last_separator = before.end - before.begin;
      handler_.handle(valid);
    }
    block.reject(block.text.data() + invalid,
                 BadRecord("the text is not valid UTF-8",
                           "Name the file's encoding, as in --encoding latin1 or "
                           "--encoding utf-16"));
    if (block.line != 0) block.line += count_line_ends(block.text.substr(0, after.end));
    block.offset += after.end;
    block.text.remove_prefix(after.end);
  }

  World& world_;
  LoaderContext context_;
  BlockHandler& handler_;
  SplitQueue queue_;
  SplitLoader loader_;
  BlockSharing sharing_;
  std::optional<Sequencer> states_;  // The quoting state at the start of each split.
  std::deque<SplitLoader::Bytes> held_;
  double fraction_ = 0;
};

}  // namespace

void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler, ReadRounds* rounds) {
  for (;; rounds->pause()) {
    BlockReader reader(world, context, handler, rounds != nullptr ? *rounds : ReadRounds());
    reader.run();
    if (rounds == nullptr || !reader.find_next_round(*rounds)) return;
  }
}

}  // namespace rankfold
