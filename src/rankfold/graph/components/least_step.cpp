#include "rankfold/graph/components/least_step.h"

#include <tuple>
#include <utility>

#include "rankfold/graph/build/grouping.h"
#include "rankfold/graph/components/contraction.h"

namespace rankfold {

LeastStep::LeastStep(Context& context) : Step(context, "components"), answers_(context.pool) {}

LeastStep::~LeastStep() = default;

void LeastStep::enrol() {
  saved_ = std::make_unique<SavedRounds>(context(), *this, std::vector<std::string>());
}

void LeastStep::open(std::size_t /*input*/) {
  contraction_ = std::make_unique<Contraction>(context(), *saved_);
}

void LeastStep::add(std::uint64_t a, std::uint64_t b) {
  contraction_->add(a, b);
  if (journal_ == nullptr) return;
  journal_->add(
      encoded_bound(a, b), [&](char* out) { return encode<Form::kKey>(out, a); },
      [&](char* out) { return encode<Form::kKey>(out, b); });
}

void LeastStep::restore(std::size_t /*input*/, const Record& record) {
  Decoder in(framing::joined(record));
  const auto [a, b] = decode<Form::kKey, std::tuple<std::uint64_t, std::uint64_t>>(in);
  contraction_->add(a, b);
}

void LeastStep::produce(Outlet& outlet) {
  if (contraction_) {
    answers_.reset();
    std::exchange(contraction_, nullptr)->finish([&](std::uint64_t vertex, std::uint64_t least) {
      answers_.add(std::tuple(), vertex, least);
    });
  }
  emit_records(context().world, answers_, outlet);
}

}  // namespace rankfold
