// Runs a library's decoder over one member after another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/base/memory.h"
#include "rankfold/io/input/byte_stream.h"

namespace rankfold {

class Decompressor : public FilterStream {
 public:
  Decompressor(std::unique_ptr<ByteStream> source, std::string name, const char* format, Memory& memory)
      : FilterStream(std::move(source)),
        name_(std::move(name)),
        format_(format),
        memory_(memory),
        lease_(memory),
        claim_(memory) {}
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() override = default;

  // Ends the text before the first member that starts at `offset` or later in the source, with `first_byte`.
  void stop_from(std::uint64_t offset, char first_byte) {
    stop_from_ = offset;
    first_byte_ = first_byte;
  }
  // That member's offset, once it is reached.
  std::optional<std::uint64_t> stopped_at() const { return stopped_at_; }

 protected:
  enum class Outcome : std::uint8_t { kMore, kMemberEnded, kDamaged, kNoMemory, kWindowTooLarge };

  virtual void start_member() = 0;
  virtual Outcome decode(std::span<char>& in, std::span<char>& out) = 0;
  // How much of its output the decoder keeps for the current member. It touches no more than it has decoded.
  virtual std::uint64_t window() const = 0;
  // Whether the file of the current member must end with an empty one.
  virtual bool ends_with_empty_member() const { return false; }

  // For the libraries whose state has zlib's four fields.
  template <class State, class Call>
  static auto run(State& state, std::span<char>& in, std::span<char>& out, Call call) {
    const auto room = static_cast<std::uint32_t>(std::min(out.size(), kGiB));
    state.next_in = reinterpret_cast<decltype(state.next_in)>(in.data());
    state.avail_in = static_cast<std::uint32_t>(in.size());
    state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
    state.avail_out = room;
    const auto result = call();
    in = in.last(state.avail_in);
    out = out.subspan(room - state.avail_out);
    return result;
  }

 private:
  // The most that is decoded between two looks at the window.
  static constexpr std::size_t kPiece = kMiB;

  void step(std::span<char>& in, std::span<char>& out) final;
  void lease_window();
  void check_end(std::span<const char> unused) const final;

  std::string name_;
  const char* format_;
  Memory& memory_;
  Lease lease_;
  WholeClaim claim_;
  std::uint64_t decoded_ = 0;  // Of the current member.
  bool in_member_ = false;
  bool any_member_ = false;
  std::uint64_t stop_from_ = UINT64_MAX;
  char first_byte_ = 0;
  std::optional<std::uint64_t> stopped_at_;
};

}  // namespace rankfold
