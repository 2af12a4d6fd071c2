#include "rankfold/shuffle/numbering/second_look.h"

#include <algorithm>

namespace rankfold {
namespace {

// Reads the source for a pass of another outlet.
class SegmentRelay final : public Step {
 public:
  explicit SegmentRelay(Context& context) : Step(context, "") {}

  void begin_segment(std::size_t /*input*/, Segment segment) override {
    cursor->begin_segment(segment);
    outlet->begin_segment(segment, cursor->fraction());
  }
  void end_segment(std::size_t /*input*/, Segment /*segment*/) override {
    cursor->end_segment();
    outlet->end_segment();
  }

  RecordCursor* cursor = nullptr;
  Outlet* outlet = nullptr;
};

// One pass, for one reader. The plan sees it as a source, and knows nothing of the pass within it.
class SecondPass final : public Step {
 public:
  SecondPass(Context& context, SecondLook look, std::unique_ptr<ChosenRecords> to, Edge source)
      : Step(context, source.from->label() + ", again"),
        look_(std::move(look)),
        to_(std::move(to)),
        reads_in_rounds_(source.from->reads_in_rounds() && look_.on_resuming == OnResuming::kRestore),
        relay_(context) {
    if (!source.from->is_reproducible() || (look_.choice.set && !look_.choice.set->is_reproducible()))
      mark_irreproducible();
    relay_.add_input(std::move(source));
  }

  bool reads_in_rounds() const override { return reads_in_rounds_; }

  void produce(Outlet& outlet) override {
    Step& source = *relay_.inputs().front().from;
    RecordCursor cursor(context().world, *look_.directory, look_.choice, source.label());
    to_->cursor = relay_.cursor = &cursor;
    relay_.outlet = &outlet;
    Outlet inner(context(), {{&relay_, 0}}, outlet.rounds());
    if (auto* const sparing = dynamic_cast<SparingSource*>(&source);
        sparing != nullptr && look_.unused_cells) {
      sparing->produce_again(inner, {&cursor, *look_.unused_cells});
    } else {
      source.produce(inner);
    }
    cursor.close();
    outlet.count(inner.items());
  }

 private:
  SecondLook look_;
  std::unique_ptr<ChosenRecords> to_;
  bool reads_in_rounds_;
  SegmentRelay relay_;
};

// It is no step of the plan: each that reads it gets a pass of its own.
class SecondLookStep final : public Step {
 public:
  SecondLookStep(Context& context, SecondLook look) : Step(context, "numbered"), look_(std::move(look)) {}

  Edge edge_to(std::shared_ptr<Step> /*self*/, std::unique_ptr<Feeder> feeder,
               const std::string& label) override {
    auto to = std::make_unique<ChosenRecords>(ChosenRecords{.feeder = feeder.get()});
    Edge source = look_.connect(*to);
    const std::string functions = joined_labels(source.label, label);
    return {std::make_shared<SecondPass>(context(), look_, std::move(to), std::move(source)),
            std::move(feeder), functions};
  }

 private:
  SecondLook look_;
};

}  // namespace

RecordCursor::RecordCursor(World& world, RecordDirectory& directory, const Choice& choice, std::string name)
    : choice_(choice),
      name_(std::move(name)),
      count_(directory.count()),
      directory_(world, directory.pages()) {
  if (choice.set) set_.emplace(world, choice.set->pages());
}

void RecordCursor::close() {
  directory_.close();
  if (set_) set_->close();
}

void RecordCursor::begin_segment(Segment segment) {
  const std::optional<RecordDirectory::Entry> entry = RecordDirectory::find(directory_, segment);
  if (!entry) refuse_change();
  first_ = next_ = entry->first;
  end_ = first_ + entry->count;
  gets_only_chosen_ = false;
}

void RecordCursor::end_segment() const {
  if (!gets_only_chosen_ && next_ != end_) refuse_change();
}

bool RecordCursor::chooses_any() {
  for (std::uint64_t number = first_; number < end_; ++number) {
    if (is_chosen(number)) return true;
  }
  return false;
}

void RecordCursor::fetch_bits(std::uint64_t number) {
  const unsigned page_bits = choice_.set->page_bits();
  bits_ = set_.value().get({number >> page_bits});
  bits_first_ = number >> page_bits << page_bits;
  bits_count_ = std::uint64_t{1} << page_bits;
}

void RecordCursor::refuse_change() const {
  throw Error(name_ +
              ": the records changed between two passes of the job. Run again on files that are at rest.");
}

bool can_look_again(const Context& context, Step& source) {
  if (!source.inputs().empty() || !source.is_ordered()) return false;
  if (source.keeps_data() || dynamic_cast<SecondPass*>(&source) != nullptr) return true;
  return source.reads_in_rounds() && !context.listings.has_pipe();
}

std::shared_ptr<Step> second_look_step(Context& context, SecondLook look) {
  return std::make_shared<SecondLookStep>(context, std::move(look));
}

}  // namespace rankfold
