#include "rankfold/runtime/outlet.h"

#include <algorithm>

#include "rankfold/runtime/step.h"

namespace rankfold {

Edge& Outlet::Reader::edge() const { return step->inputs()[input]; }

bool Outlet::waits_for_earlier_segments() const {
  return std::ranges::any_of(readers_, [](const Reader& r) { return r.step->waits_for_earlier_segments(); });
}

void Outlet::begin_segment(Segment segment, double fraction) {
  segment_ = segment;
  context_.progress.set_fraction(fraction);
  for (const Reader& reader : readers_) reader.step->begin_segment(reader.input, segment);
}

void Outlet::emit(const void* items, std::size_t count) {
  for (const Reader& reader : readers_) reader.edge().feeder->consume(items, count);
  items_ += count;
  context_.world.poll();
}

void Outlet::end_segment() {
  for (const Reader& reader : readers_) {
    reader.edge().feeder->end_segment();
    reader.step->end_segment(reader.input, segment_);
  }
}

}  // namespace rankfold
