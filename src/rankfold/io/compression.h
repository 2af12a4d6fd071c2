// Compressed files, known by their endings.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/base/memory.h"
#include "rankfold/io/input/byte_stream.h"

namespace rankfold {

enum class Compression : std::uint8_t { kNone, kGzip, kZstd, kBzip2, kXz };

Compression compression_of(std::string_view path);
// `path` without the ending that names its compression.
std::string_view without_compression(std::string_view path);

// Reads any number of joined members. Data that is damaged or cut short is an error that names `name`.
// The decoder's window is leased from `memory`. One that is too large is refused once the data would fill
// more of it than the budget allows, so a small file can be read whatever window it declares.
std::unique_ptr<ByteStream> decompressed(std::unique_ptr<ByteStream> source, Compression compression,
                                         const std::string& name, Memory& memory);

// Output is compressed in members of so many plain bytes, so that its bytes do not depend on the ranks.
inline constexpr std::size_t kMemberSize = std::size_t{2} << 20;

// One whole gzip member or zstd frame, whose bytes do not depend on the instruction set.
std::string compress(std::string_view bytes, Compression compression);

}  // namespace rankfold
