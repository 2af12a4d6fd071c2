#include "rankfold/comm/sequencer.h"

namespace rankfold {

Sequencer::Sequencer(World& world, PagePool& pool, std::uint64_t first_index, std::uint64_t initial,
                     Fold fold)
    : rank_(world.rank()),
      fold_(std::move(fold)),
      next_{first_index},
      total_(initial),
      channel_(world, pool, [this](int, Page message) { handle(load<Note>(message.data())); }) {}

void Sequencer::submit(Segment segment, std::uint64_t value, bool wants_total) {
  channel_.send_note(0, Note{segment, value, rank_, false, wants_total});
}

void Sequencer::handle(const Note& note) {
  if (note.is_reply) {
    known_.emplace(note.segment, note.value);
    return;
  }
  waiting_.emplace(note.segment, note);
  while (!waiting_.empty()) {
    const Note first = waiting_.begin()->second;
    const Segment& segment = first.segment;
    if (segment.index != next_.index || segment.part != next_.part) break;
    waiting_.erase(waiting_.begin());
    if (first.wants_total) channel_.send_note(first.rank, Note{segment, total_, rank_, true, false});
    total_ = fold_(total_, first.value);
    next_ = segment.last_part ? Segment{segment.index + 1, 0} : Segment{segment.index, segment.part + 1};
  }
}

}  // namespace rankfold
