// Reads a compressed file from its middle.
//
// A *member* is a part that can be decoded alone: a member of gzip, a frame of zstd, a block of bzip2 or xz.
// Places are counted in bits, since bzip2's blocks start anywhere.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "rankfold/io/compression.h"

namespace rankfold {

// What some consecutive members leave to those after them.
struct MembersEnd {
  std::uint64_t next = 0;  // The place of the next member, or the file's end.
  // bzip2 ends a stream with a checksum of all its blocks. This is what the members add to it.
  std::uint32_t checksum = 0;
  int rotation = 0;
  std::optional<std::uint32_t> required{};  // If they end a stream: what it must have been before them.

  // Nothing if the file is damaged.
  std::optional<std::uint32_t> checksum_after(std::uint32_t before) const {
    if (!required) return std::rotl(before, rotation) ^ checksum;
    return before == *required ? std::optional(checksum) : std::nullopt;
  }
};

class MemberStream : public ByteStream {
 public:
  // Once the stream has ended.
  virtual MembersEnd end() const = 0;
};

struct PackedFile {
  File file;
  std::uint64_t size;
  Memory& memory;
  std::function<void()> on_read;  // Called before each read, so about every millisecond. May throw.

  // Fewer bytes only at the file's end.
  std::string read(std::uint64_t offset, std::uint64_t count) const;
};

class Members {
 public:
  virtual ~Members() = default;

  // The first place from `from` and before `end` that looks like a member's start. Such bytes may occur by
  // chance, so only the end of the member before it proves that it is one.
  virtual std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) = 0;
  // The text of the members that start from `start` and before `end`. `start` is 0 or the place of a member,
  // and is less than `end`. The stream must not outlive this object.
  virtual std::unique_ptr<MemberStream> read(std::uint64_t start, std::uint64_t end) = 0;
};

std::unique_ptr<Members> members_of(PackedFile file, Compression compression);

[[noreturn]] void throw_damaged(const std::string& name, const char* format);
[[noreturn]] void throw_cut_short(const std::string& name, const char* format);

}  // namespace rankfold
