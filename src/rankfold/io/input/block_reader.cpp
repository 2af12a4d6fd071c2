#include "rankfold/io/input/block_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "rankfold/base/units.h"
#include "rankfold/comm/sequencer.h"
#include "rankfold/io/input/hand_out.h"
#include "rankfold/io/input/loading/block_sharing.h"
#include "rankfold/io/input/loading/packed_files.h"
#include "rankfold/io/input/loading/relay.h"
#include "rankfold/io/input/loading/split_loader.h"
#include "rankfold/io/input/loading/stream_loader.h"
#include "rankfold/record/codec.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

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
  BlockReader(World& world, const LoaderContext& context, const Splits& splits, BlockHandler& handler,
              ReadRounds& round, Streams& streams)
      : world_(world),
        context_(context),
        splits_(splits),
        handler_(handler),
        round_(round),
        streams_(streams),
        hand_out_(world, context.pool, splits, round, [this](Run run) { chain(run); }),
        loader_(context),
        sharing_(world, context.pool) {
    for (const int reader : streams.readers) hand_out_.add_stream_reader(reader);
    if (splits.has_packed()) {
      relay_.emplace(world, context, splits, round, hand_out_, [this](LoadedBlock loaded) {
        fraction_ = hand_out_.fraction_done();
        process(std::move(loaded));
      });
    }
    if (!context.framing.layout) return;
    states_.emplace(world, context.pool, round.next_split, SplitState::of(round.quoting_state),
                    [](SplitState state, const RunEffect& run, int /*rank*/) { return run.after(state); });
  }

  void run() {
    while (!streams_.own.empty() && !has_paused_stream_) read_stream(splits_[streams_.own.begin()->first]);
    hand_out_.for_each([&](const Split& split, Run run) {
      if (split.is_packed) return relay_.value().add(split, run);
      if (relay_) relay_->finish();
      if (split.is_stream) {
        read_stream(split);
      } else {
        read_split(split, run);
      }
    });
    if (relay_) relay_->finish();
    sharing_.stop_offering();
    while (const std::optional<int> reader = hand_out_.find_stream_reader()) {
      sharing_.help(*reader, [&](LoadedBlock loaded) {
        process(std::move(loaded));
        world_.set_position(World::kNowhere);
      });
    }
    hand_out_.close();
    sharing_.close();
    if (relay_) relay_->close();
    if (states_) states_->close();
  }

  // Collective, after run(). Whether anything is left, and if so where the next round starts.
  bool find_next_round() {
    const std::uint64_t next_split = hand_out_.next_split();
    if (relay_) round_.baton = relay_->baton_for(next_split);
    round_.next_split = next_split;
    if (!world_.any(!streams_.own.empty()) && round_.next_split >= splits_.count()) return false;
    round_.quoting_state = world_.max(world_.is_root() && states_ ? states_->total().number() : 0);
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
  static SegmentRange range_of(Run run) { return {{run.first}, {run.end}}; }

  // Later runs on other ranks wait for this, so it is done as soon as a run arrives.
  void chain(Run run) {
    if (!states_) return;
    states_->submit(range_of(run), loader_.effect(splits_[run.first], splits_[run.end - 1], world_));
  }

  void read_split(const Split& split, Run run) {
    if (split.number == run.first && loader_.depends_on_state(split))
      loader_.start_from(split, states_->take(range_of(run)));
    fraction_ = hand_out_.fraction_done();
    LoadedBlock loaded = loader_.load(split);
    const Split last = splits_[run.end - 1];
    loader_.read_ahead(split, last.file == split.file ? last.end : context_.inputs.files()[split.file].size);
    process(std::move(loaded));
  }

  void read_stream(const Split& split) {
    Streams::Own& own = streams_.own[split.number];
    // One that pauses keeps the others shut, since each open stream holds its decoder's window.
    if (has_paused_stream_) return;
    StreamLoader& stream = own.loader ? *own.loader : own.loader.emplace(context_, split);
    // What an earlier run has done must still be decompressed.
    for (; stream.parts_given() < own.blocks_done; world_.poll()) stream.next();
    for (;;) {
      LoadedBlock loaded = stream.next();
      const bool is_last = loaded.block.segment.last_part;
      fraction_ = hand_out_.fraction_done(static_cast<double>(std::min(stream.raw_offset(), split.end)) /
                                          static_cast<double>(split.end + 1));
      world_.set_position(position_of(loaded.block.segment));
      if (!sharing_.offer(loaded)) process(std::move(loaded));
      ++own.blocks_done;
      hand_out_.accept_runs();
      if (is_last) break;
      has_paused_stream_ = round_.should_pause && round_.should_pause(++stream_blocks_);
      if (has_paused_stream_) return hand_out_.end_early();
    }
    streams_.own.erase(split.number);
  }

  void process(LoadedBlock loaded) {
    Block& block = loaded.block;
    block.bad_records = &context_.bad_records;
    if (loaded.heading) block.heading = loaded.heading->bytes();
    world_.set_position(position_of(block.segment));
    handler_.begin_segment(block.segment, fraction_);
    reject_orphans(block);
    for (std::size_t invalid = 0; !context_.framing.is_valid_text &&
                                  (invalid = find_invalid_utf8(block.text)) != std::string_view::npos;) {
      reject_record_at(invalid, block);
      reject_orphans(block);
    }
    if (!block.text.empty()) handler_.handle(block);
    handler_.end_segment();
    world_.poll();
  }

  // Hands on the records before the invalid one, and leaves in `block` those after it.
  void reject_record_at(std::size_t invalid, Block& block) {
    // Skipping may pass over a stray file among others, but leaves nothing of worth from a lone one.
    if (const Inputs& inputs = context_.inputs;
        !inputs.options().skip_bad || (inputs.files().size() == 1 && !std::exchange(has_seen_head_, true)))
      refuse_binary(inputs.files()[block.file].name(), inputs.head(block.file, 8));
    RecordCutter cutter = cutter_for(block, 0);
    const Cut last{block.text.size(), block.text.size()};
    Cut before{0, 0};
    Cut after = cutter.next(block.text).value_or(last);
    while (after.end <= invalid) before = std::exchange(after, cutter.next(block.text).value_or(last));
    if (before.end > 0) {
      Block valid = block;
      valid.text = block.text.substr(0, before.end);
      valid.last_separator = before.end - before.begin;
      valid.next_mark = Outline::Mark::kNone;
      valid.ends_file = false;
      handler_.handle(valid);
    }
    reject_up_to(after.end, invalid, "the text is not valid UTF-8", block);
  }

  // The entries under a heading that was rejected go with it.
  void reject_orphans(Block& block) {
    if (block.heading.empty() || find_invalid_utf8(block.heading) == std::string_view::npos) return;
    const Outline& outline = *context_.framing.layout_of(block.file).outline;
    while (block.text.starts_with(outline.entry)) {
      const std::optional<Cut> cut = cutter_for(block, 1).next(block.text);
      reject_up_to(cut ? cut->end : block.text.size(), 0, "its heading is not valid UTF-8", block);
    }
    block.heading = {};
  }

  // Rejects the record at `where`, which ends at `end`, and leaves in `block` what follows it.
  void reject_up_to(std::size_t end, std::size_t where, const char* cause, Block& block) {
    const std::string_view passed = block.text.substr(0, end);
    block.reject(passed.data() + where,
                 BadRecord(cause, "Name the file's encoding, as in --encoding latin1 or --encoding utf-16"));
    if (const Outline* const outline = context_.framing.layout_of(block.file).outline) {
      // Only the format can tell whether the file is whole, so its end is not skipped unseen.
      if (block.ends_file && end == block.text.size()) {
        context_.bad_records.fail(
            block, passed.data() + where,
            fmt::format(
                "{} in the last record, so the file may be cut short. Fetch it again, or fix the text.",
                cause));
      }
      if (const std::string_view heading = last_heading(*outline, passed); !heading.empty())
        block.heading = heading;
    }
    if (block.line != 0) block.line += count_line_ends(passed);
    block.offset += end;
    block.text.remove_prefix(end);
  }

  RecordCutter cutter_for(const Block& block, std::size_t from) const {
    const Framing& framing = context_.framing;
    return {framing.separators_after(framing.filter_of(block.file)), framing.layout_of(block.file), from};
  }

  World& world_;
  LoaderContext context_;
  const Splits& splits_;
  BlockHandler& handler_;
  ReadRounds& round_;
  Streams& streams_;
  HandOut hand_out_;
  SplitLoader loader_;
  BlockSharing sharing_;
  std::optional<Relay> relay_;
  // The state at the start of each run.
  std::optional<Sequencer<RunEffect, SplitState>> states_;
  std::uint64_t stream_blocks_ = 0;
  bool has_paused_stream_ = false;
  bool has_seen_head_ = false;
  double fraction_ = 0;
};

// Collective. A bit for each file, which is set if only its filter makes it a stream. The ranks share the
// looking.
std::vector<std::uint64_t> find_filtered_files(World& world, const LoaderContext& context) {
  const std::size_t count = context.inputs.files().size();
  std::vector<std::uint64_t> bits(divide_up(count, 64));
  if (!context.framing.filter) return bits;
  for (auto file = static_cast<std::size_t>(world.rank()); file < count; file += world.ranks()) {
    if (!context.inputs.is_stream(file) && context.framing.filter(file) != nullptr)
      bits[file / 64] |= std::uint64_t{1} << (file % 64);
    world.poll();
  }
  world.all_reduce(bits, World::Op::kOr);
  return bits;
}

// A split is held whole. It is copied for a moment if its last record is long, and the ranks that help with a
// stream have several in hand. Returns the bytes that this takes.
std::size_t require_splits(const Inputs& inputs) {
  const std::uint64_t size = inputs.options().split_size;
  std::uint64_t bytes = 0;
  for (std::size_t file = 0; file < inputs.files().size(); ++file)
    bytes = std::max(bytes,
                     inputs.is_stream(file) ? 2 * size : std::min(size, inputs.files()[file].size) * 3 / 2);
  inputs.memory().require(bytes, "reading with a --split-size of " + format_bytes(size));
  return bytes;
}

}  // namespace

void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler, ReadRounds* rounds) {
  const WholeClaim splits_in_hand(context.pool.memory(), require_splits(context.inputs));
  ReadRounds only;
  ReadRounds& round = rounds != nullptr ? *rounds : only;
  Streams streams;
  for (const BegunStream& begun : round.streams) {
    const int reader = streams.readers.emplace_back(static_cast<int>(streams.readers.size() % world.ranks()));
    if (reader == world.rank()) streams.own[begun.split].blocks_done = begun.blocks;
  }
  const std::vector<std::uint64_t> filtered = find_filtered_files(world, context);
  std::map<std::size_t, std::uint64_t> packed;
  if (!round.keeps_compressed_whole) packed = find_packed_files(world, context);
  const Splits splits(context.pool.memory(), context.inputs.files().size(), [&](std::size_t file) {
    if (const auto step = packed.find(file); step != packed.end())
      return Splits::by_members(context.inputs.files()[file].size, step->second);
    return Splits::by_bytes(context.inputs, file, ((filtered[file / 64] >> (file % 64)) & 1) != 0);
  });
  for (; !round.has_enough; round.pause()) {
    BlockReader reader(world, context, splits, handler, round, streams);
    reader.run();
    if (!round.should_pause || !reader.find_next_round()) return;
  }
}

}  // namespace rankfold
