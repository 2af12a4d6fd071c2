#include "rankfold/io/block_reader.h"

#include <algorithm>
#include <deque>
#include <map>

#include "rankfold/comm/sequencer.h"
#include "rankfold/comm/traffic.h"
#include "rankfold/io/block_sharing.h"
#include "rankfold/record/codec.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// A rank that waits for the quoting state of its next split loads further ones meanwhile, up to this many.
constexpr std::size_t kMostHeld = 6;
// Outside a chain, splits are asked for this far ahead, and loaded only when their turn comes.
constexpr std::size_t kMostAhead = 24;

// The streams that have been begun, from round to round.
struct Streams {
  struct Own {
    std::uint64_t blocks_done = 0;
    std::optional<StreamLoader> loader;
  };
  std::map<std::uint64_t, Own> own;  // By split.
  std::vector<int> readers;
};

class BlockReader {
 public:
  BlockReader(World& world, const LoaderContext& context, BlockHandler& handler, ReadRounds& round,
              Streams& streams)
      : world_(world),
        context_(context),
        handler_(handler),
        round_(round),
        streams_(streams),
        queue_(world, context.pool, context.inputs, round.next_split, round.should_pause),
        loader_(context),
        sharing_(world, context.pool) {
    for (const int reader : streams.readers) queue_.add_stream_reader(reader);
    if (!context.framing.layout) return;
    states_.emplace(
        world, context.pool, round.next_split, round.quoting_state,
        [](std::uint64_t state, std::uint64_t transitions) { return (transitions >> (8 * state)) & 0xFF; });
  }

  void run() {
    for (auto next = streams_.own.begin(); next != streams_.own.end();)
      read_stream(queue_.split_of(next++->first));
    while (wait_for_split()) {
      SplitLoader::Bytes bytes = std::move(held_.front());
      held_.pop_front();
      const Split split = bytes.split;
      if (split.is_stream) {
        read_stream(split);
        continue;
      }
      const auto state = static_cast<Quoting::State>(bytes.is_chained ? states_->take({split.number}) : 0);
      if (!holds_stream()) queue_.request_ahead(splits_ahead());
      fraction_ = queue_.fraction_before(split, split.begin);
      process(loader_.complete(std::move(bytes), state));
    }
    sharing_.stop_offering();
    while (const std::optional<int> reader = queue_.find_stream_reader()) {
      sharing_.help(*reader, [&](LoadedBlock loaded) { process(std::move(loaded)); });
    }
    queue_.close();
    sharing_.close();
    if (states_) states_->close();
  }

  // Collective, after run(). Whether anything is left, and if so where the next round starts.
  bool find_next_round() {
    if (!world_.any(!streams_.own.empty() || (world_.is_root() && !queue_.has_handed_out_all())))
      return false;
    round_.next_split = world_.max(queue_.next_split());
    round_.quoting_state = world_.max(world_.is_root() && states_ ? states_->total() : 0);
    std::vector<BegunStream> own;
    for (const auto& [split, stream] : streams_.own) own.push_back({split, stream.blocks_done});
    round_.streams.clear();
    streams_.readers.clear();
    for (int rank = 0; const std::string& bytes : world_.all_gather(pack(own))) {
      std::ranges::copy(unpack<std::vector<BegunStream>>(bytes), std::back_inserter(round_.streams));
      streams_.readers.resize(round_.streams.size(), rank++);
    }
    return true;
  }

 private:
  // A stream takes long, so a rank that has one asks for nothing more until it is read.
  bool holds_stream() const {
    return std::ranges::any_of(held_, [](const SplitLoader::Bytes& bytes) { return bytes.split.is_stream; });
  }

  bool is_front_ready() const {
    return !held_.empty() && (!held_.front().is_chained || states_->is_known({held_.front().split.number}));
  }

  // Chained splits are loaded as they arrive, because later ones on other ranks wait for their quoting.
  bool should_load() const {
    return queue_.has_arrived() && (held_.empty() || (is_in_chain_ && held_.size() < kMostHeld));
  }

  // A split that is loaded early leaves the cache, which is worth it only if the root is slow to answer.
  std::size_t splits_ahead() const {
    if (!is_in_chain_) return kMostAhead;
    const bool is_root_near = host_leaders(world_)[static_cast<std::size_t>(world_.rank())] == 0;
    return is_root_near ? 1 : kMostHeld - held_.size();
  }

  bool wait_for_split() {
    for (;;) {
      while (should_load()) {
        const Split split = queue_.take();
        const SplitLoader::Bytes& bytes =
            held_.emplace_back(split.is_stream ? SplitLoader::Bytes{split, {}} : loader_.load(split));
        is_in_chain_ = bytes.is_chained;
        if (states_) states_->submit({split.number}, bytes.transitions, bytes.is_chained);
      }
      world_.set_position(held_.empty() ? World::kNowhere : position_of({held_.front().split.number}));
      queue_.set_idle(held_.empty());
      if (is_front_ready()) return true;
      if (held_.empty() && queue_.is_exhausted()) return false;
      if (held_.size() < kMostHeld && !holds_stream() && !queue_.has_arrived()) queue_.request();
      world_.wait_until(
          [&] { return should_load() || is_front_ready() || (held_.empty() && queue_.is_exhausted()); });
    }
  }

  void read_stream(const Split& split) {
    Streams::Own& own = streams_.own[split.number];
    StreamLoader& stream = own.loader ? *own.loader : own.loader.emplace(context_, split);
    // What an earlier run has done must still be decompressed.
    for (; stream.parts_given() < own.blocks_done; world_.poll()) stream.next();
    for (;;) {
      LoadedBlock loaded = stream.next();
      const bool is_last = loaded.block.segment.last_part;
      fraction_ = queue_.fraction_before(split, std::min(stream.raw_offset(), split.end));
      world_.set_position(position_of(loaded.block.segment));
      if (!sharing_.offer(loaded)) process(std::move(loaded));
      ++own.blocks_done;
      if (is_last) break;
      if (round_.should_pause && round_.should_pause(++stream_blocks_)) return queue_.end_early();
    }
    streams_.own.erase(split.number);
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
    if (const Inputs& inputs = context_.inputs; !inputs.options().skip_bad)
      refuse_binary(inputs.files()[block.file].name(), inputs.head(block.file, 8));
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
  ReadRounds& round_;
  Streams& streams_;
  SplitQueue queue_;
  SplitLoader loader_;
  BlockSharing sharing_;
  std::optional<Sequencer> states_;  // The quoting state at the start of each split.
  std::deque<SplitLoader::Bytes> held_;
  bool is_in_chain_ = false;
  std::uint64_t stream_blocks_ = 0;
  double fraction_ = 0;
};

}  // namespace

void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler, ReadRounds* rounds) {
  ReadRounds only;
  ReadRounds& round = rounds != nullptr ? *rounds : only;
  Streams streams;
  for (const BegunStream& begun : round.streams) {
    const int reader = streams.readers.emplace_back(static_cast<int>(streams.readers.size() % world.ranks()));
    if (reader == world.rank()) streams.own[begun.split].blocks_done = begun.blocks;
  }
  for (;; round.pause()) {
    BlockReader reader(world, context, handler, round, streams);
    reader.run();
    if (rounds == nullptr || !reader.find_next_round()) return;
  }
}

}  // namespace rankfold
