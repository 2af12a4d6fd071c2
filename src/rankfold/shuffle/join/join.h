// Joins two datasets by key. A small right side is broadcast; otherwise both are shuffled into the same
// ranges of keys and merged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/join/join_matches.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

enum class JoinOrder : std::uint8_t {
  kAny,
  kByKey,   // Then by the left side's order, then by the right side's.
  kByLeft,  // Then by the right side's order. An outer join's other right records come last.
};

// Its first input is the right side, whose size decides the strategy. Gives out Matches.
class JoinStep final : public Step, public Savable {
 public:
  class Strategy {
   public:
    virtual ~Strategy() = default;
    virtual bool sorts_left() const { return true; }
    // Gives out the matches of the left records so far, and forgets those. Only if sorts_left() is false.
    virtual void match_stored(Outlet& /*outlet*/) {}
    // The rest are collective.
    virtual void open_left() {}
    virtual void close_left() = 0;
    virtual void produce(Outlet& outlet) = 0;
  };

  struct Sides {
    Context& context;
    JoinKind kind;
    JoinOrder order;
    bool is_reported = true;
    RecordStore left{context.pool};
    RecordStore right{context.pool};

    // Collective. Tells the user the strategy, and the bytes that it kept from the exchange.
    void report(const std::string& strategy, std::uint64_t own_bytes_saved) const;
  };

  JoinStep(Context& context, std::string label, JoinKind kind, JoinOrder order)
      : Step(context, std::move(label)), sides_{context, kind, order} {}

  RecordStore& left() { return sides_.left; }
  RecordStore& right() { return sides_.right; }
  // For a join that is only a means to something else, and that the user has not asked for.
  void keep_out_of_summary() { sides_.is_reported = false; }
  // If set, called on every rank once an input is in.
  std::function<void(std::size_t input)> on_close;

  bool is_ordered() const override { return sides_.order != JoinOrder::kAny; }
  bool can_open(std::size_t input) const override { return input == 0 || strategy_ != nullptr; }
  void open(std::size_t input) override;
  void begin_segment(std::size_t input, Segment segment) override;
  void end_segment(std::size_t input, Segment segment) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  void set_journal(std::size_t input, Journal* journal) override { store(input).journal = journal; }
  void restore(std::size_t input, const Record& record) override { store(input).add_encoded(record); }

 private:
  RecordStore& store(std::size_t input) { return input == 0 ? right() : left(); }
  void stream_left(Outlet& outlet);

  Sides sides_;
  std::unique_ptr<Strategy> strategy_;
  Outlet* streaming_to_ = nullptr;  // While produce() reads the left side itself.
  bool streams_left_ = false;
};

// All are collective, and are called once the right side is in.
std::unique_ptr<JoinStep::Strategy> choose_strategy(JoinStep::Sides& sides);
std::unique_ptr<JoinStep::Strategy> broadcast_join(JoinStep::Sides& sides);
std::unique_ptr<JoinStep::Strategy> shuffle_join(JoinStep::Sides& sides);
// Sorts the matches of `inner` into JoinOrder::kByLeft.
std::unique_ptr<JoinStep::Strategy> in_left_order(JoinStep::Sides& sides,
                                                  std::unique_ptr<JoinStep::Strategy> inner);

}  // namespace rankfold
