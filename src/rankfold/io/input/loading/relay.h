// Reads a rank's splits of compressed files. While one waits for its baton, the rank decodes its next.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "rankfold/io/input/hand_out.h"
#include "rankfold/io/input/loading/packed_split.h"

namespace rankfold {

// For one round.
class Relay {
 public:
  // `process` gets the blocks in order.
  Relay(World& world, const LoaderContext& context, const Splits& splits, const ReadRounds& round,
        HandOut& hand_out, std::function<void(LoadedBlock)> process);

  // Returns when the rank can take another split, which may be before this one is done.
  void add(const Split& split, Run run);
  // Does all that has been added. Other ranks wait for that, so it comes before any other work.
  void finish();

  // Collective.
  void close() { batons_.close(); }
  // Collective, after close(). For ReadRounds::baton.
  std::string baton_for(std::uint64_t next_split);

 private:
  std::shared_ptr<Members> members_for(std::size_t file);
  void ask_for_baton(const Split& split, Run run);
  void work_until(const std::function<bool()>& done);
  bool work();
  void decode(PackedSplit& split, void (PackedSplit::*action)());
  void serve();
  void serve_while_decoding();
  void pass_on_if_cut(PackedSplit& split);
  bool has_room() const;
  void note_position();

  World& world_;
  LoaderContext context_;
  const Splits& splits_;
  const ReadRounds& round_;
  HandOut& hand_out_;
  std::function<void(LoadedBlock)> process_;
  Batons batons_;
  std::size_t file_ = 0;
  std::shared_ptr<Members> members_;  // Of that file.
  std::deque<PackedSplit> in_hand_;
  const PackedSplit* decoding_ = nullptr;  // The one whose decoder is running.
  std::uint64_t cost_taken_ = 0;
};

}  // namespace rankfold
