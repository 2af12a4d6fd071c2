#include "rankfold/shuffle/cache.h"

#include <algorithm>
#include <array>

namespace rankfold {
namespace {

// Gives out no more than `left`, and counts that down.
void emit_framed(std::string_view bytes, std::uint64_t& left, Outlet& outlet) {
  std::array<Record, 256> batch;
  std::size_t count = 0;
  framing::for_each(bytes, [&](const Record& record, std::string_view /*framed*/) {
    if (left == 0) return;
    --left;
    batch[count++] = record;
    if (count == batch.size()) outlet.emit(std::span(batch).first(std::exchange(count, 0)));
  });
  outlet.emit(std::span(batch).first(count));
}

}  // namespace

void CacheStep::open(std::size_t input) {
  if (input == 0) store_.reset();
}

void CacheStep::begin_segment(std::size_t /*input*/, Segment segment) {
  if (store_.journal != nullptr) store_.journal->begin_segment(segment);
}

void CacheStep::end_segment(std::size_t /*input*/, Segment segment) {
  if (store_.journal != nullptr) store_.journal->end_segment(segment);
  segment.index += segments_;
  stretches_.push_back({segment, store_.bytes() - bytes_ended_, store_.count() - records_ended_});
  records_ended_ = store_.count();
  bytes_ended_ = store_.bytes();
}

void CacheStep::close(std::size_t /*input*/) {
  for (const Stretch& stretch : stretches_) segments_ = std::max(segments_, stretch.segment.index + 1);
  segments_ = context().world.max(segments_);
  store_.pages();
  ++closed_inputs_;
}

template <class Begin, class Take, class End>
void CacheStep::replay(Begin begin, Take take, End end) {
  Page page;
  std::string_view rest;
  std::size_t next_page = 0;
  for (const Stretch& stretch : stretches_) {
    if (!stretch.is_dropped) begin(stretch);
    for (std::uint64_t left = stretch.bytes; left > 0;) {
      if (rest.empty()) {
        page = store_.pages().read(next_page++);
        rest = page.bytes();
      }
      const std::string_view piece = rest.substr(0, left);
      if (!stretch.is_dropped) take(piece);
      rest.remove_prefix(piece.size());
      left -= piece.size();
    }
    if (!stretch.is_dropped) end();
  }
}

void CacheStep::produce(Outlet& outlet) {
  std::uint64_t left = 0;
  replay(
      [&](const Stretch& stretch) {
        left = stretch.records;
        outlet.begin_segment(stretch.segment,
                             static_cast<double>(stretch.segment.index) / static_cast<double>(segments_));
      },
      [&](std::string_view records) { emit_framed(records, left, outlet); }, [&] { outlet.end_segment(); });
}

std::string CacheStep::collect() {
  using Pieces = std::vector<std::pair<Segment, std::string>>;
  constexpr std::size_t kCopies = 3;
  const std::uint64_t total = context().world.sum(bytes_ended_);
  mpi_count(total);
  context().memory.require(kCopies * total, "a dataset that every rank collects");
  const Lease lease(context().memory, kCopies * total);
  Pieces pieces;
  replay(
      [&](const Stretch& stretch) { pieces.emplace_back(stretch.segment, "").second.reserve(stretch.bytes); },
      [&](std::string_view records) { pieces.back().second += records; }, [] {});
  std::erase_if(pieces, [](const auto& piece) { return piece.second.empty(); });
  const std::vector<std::string> packed = context().world.all_gather(pack(std::exchange(pieces, {})));
  for (const std::string& bytes : packed)
    std::ranges::move(unpack<Pieces>(bytes), std::back_inserter(pieces));
  std::ranges::sort(pieces, {}, &Pieces::value_type::first);
  std::string all;
  all.reserve(total + kPadding);
  for (const auto& piece : pieces) all += piece.second;
  return all.append(kPadding, '\0');
}

}  // namespace rankfold
