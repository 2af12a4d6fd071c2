#include "rankfold/io/codecs/decompressor.h"

#include <fmt/core.h>

#include "rankfold/base/error.h"
#include "rankfold/base/units.h"
#include "rankfold/io/codecs/members.h"

namespace rankfold {

void Decompressor::step(std::span<char>& in, std::span<char>& out) {
  if (!in_member_) {
    // Tapes and xz pad with zeros between and after members.
    while (any_member_ && !in.empty() && in.front() == 0) in = in.subspan(1);
    if (in.empty()) return;
    if (const std::uint64_t offset = raw_offset() - in.size();
        offset >= stop_from_ && in.front() == first_byte_) {
      stopped_at_ = offset;
      return;
    }
    start_member();
    any_member_ = true;
    decoded_ = 0;
  }
  std::span<char> piece = out.first(std::min(out.size(), kPiece));
  const Outcome outcome = decode(in, piece);
  const auto count = static_cast<std::size_t>(piece.data() - out.data());
  out = out.subspan(count);
  decoded_ += count;
  if (outcome == Outcome::kNoMemory) {
    throw Error(
        fmt::format("{}: the system has no memory for its {} window of {}. Run fewer ranks on a host.", name_,
                    format_, format_bytes(window())));
  }
  if (outcome == Outcome::kWindowTooLarge) {
    throw Error(fmt::format("{}: its {} window of {} is too large to read. Compress it with a smaller one.",
                            name_, format_, format_bytes(window())));
  }
  if (outcome == Outcome::kDamaged) throw_damaged(name_, format_);
  in_member_ = outcome == Outcome::kMore;
  lease_window();
}

// A look at a file's head makes nothing spill. Longer reading takes the whole window at once, so that the
// job's tables do not count on it.
void Decompressor::lease_window() {
  const std::uint64_t touched = std::min(window(), decoded_);
  // The window must not count against itself.
  claim_.resize(0);
  const std::size_t largest = memory_.largest_whole();
  if (touched > largest) memory_.require(window(), fmt::format("{}: its {} window", name_, format_));
  claim_.resize(touched);
  const std::uint64_t held = decoded_ < kPiece ? touched : std::min<std::uint64_t>(window(), largest);
  if (held > lease_.size()) lease_.resize(held);
}

void Decompressor::check_end(std::span<const char> /*unused*/) const {
  if (in_member_ || !any_member_) throw_cut_short(name_, format_);
  if (!stopped_at_ && ends_with_empty_member() && decoded_ > 0) {
    throw Error(
        name_ +
        ": the file is cut short, since it lacks the empty block that ends BGZF. Fetch it again, or if "
        "it is whole, unpack it.");
  }
}

}  // namespace rankfold
