#include "rankfold/dataset/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/base/units.h"
#include "rankfold/runtime/report/outcome.h"

namespace rankfold {
namespace {

constexpr std::size_t kPassage = 128 * kKiB;

void emit_each_line(const Passage& passage, Outlet& outlet) {
  std::array<Passage, 256> batch;
  std::size_t count = 0;
  for_each_line(passage.text, [&](std::string_view line) {
    batch[count++] = {Text(line, passage.text.file), passage.block, true};
    if (count == batch.size()) outlet.emit(std::span(batch).first(std::exchange(count, 0)));
  });
  outlet.emit(std::span(batch).first(count));
}

}  // namespace

BlockStep::BlockStep(Context& context, const std::string& verb, std::shared_ptr<const Inputs> files,
                     Framing framing)
    : Step(context, verb + " " + files->describe()), files_(std::move(files)), framing_(std::move(framing)) {}

void BlockStep::produce(Outlet& outlet) {
  struct Handler final : BlockHandler {
    Handler(BlockStep& block_step, Outlet& step_outlet) : step(block_step), outlet(step_outlet) {}
    void begin_segment(Segment segment, double fraction) override { outlet.begin_segment(segment, fraction); }
    void handle(const Block& block) override {
      bytes += block.text.size();
      step.parse(block, outlet);
    }
    void end_segment() override { outlet.end_segment(); }

    BlockStep& step;
    Outlet& outlet;
    std::uint64_t bytes = 0;
  };
  Handler handler(*this, outlet);
  BadRecords bad_records(*files_);
  World& world = context().world;
  read_blocks(world, {context().pool, *files_, framing_, bad_records}, handler, outlet.rounds());
  context().progress.note(
      fmt::format("read {} from {}", format_bytes(world.sum(handler.bytes)), files_->describe()));
  note_skipped(context(), bad_records);
}

void TextStep::parse(const Block& block, Outlet& outlet) {
  const std::string_view file = files().files()[block.file].path;
  for (std::size_t start = 0; start < block.text.size();) {
    const Cut cut = RecordCutter(framing().separator_length, {}, start + kPassage)
                        .next(block.text)
                        .value_or(Cut{block.text.size() - block.last_separator, block.text.size()});
    emit_passage({Text(block.text.substr(start, cut.begin - start), file), &block}, outlet);
    start = cut.end;
  }
}

void TextStep::emit_passage(const Passage& passage, Outlet& outlet) const {
  if (unit_ == Unit::kLine) return emit_each_line(passage, outlet);
  try {
    outlet.emit(std::span(&passage, 1));
  } catch (const BadRecord& error) {
    // The job fails, so no harm is done by giving the text out again to find the line that is to blame.
    emit_each_line(passage, outlet);
    passage.block->bad_records->fail(
        *passage.block, passage.text.data(),
        fmt::format("{}. The fault is on this line or a later one.", error.what()));
  }
}

void CountingStep::produce(Outlet& outlet) {
  const World& world = context().world;
  // Consecutive segments share their message to the root when they are written.
  const std::uint64_t run = std::clamp<std::uint64_t>(segments_ / (16 * world.ranks()), 1, 8);
  for (std::uint64_t first = run * static_cast<std::uint64_t>(world.rank()); first < segments_;
       first += run * world.ranks()) {
    for (std::uint64_t segment = first; segment < std::min(first + run, segments_); ++segment) {
      outlet.begin_segment({segment}, static_cast<double>(segment) / static_cast<double>(segments_));
      outlet.emit(std::span(&segment, 1));
      outlet.end_segment();
    }
  }
}

}  // namespace rankfold
