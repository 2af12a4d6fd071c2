// The two ways to read each format: as one stream, and by its members.
#pragma once

#include <memory>
#include <string>

#include "rankfold/io/codecs/decompressor.h"
#include "rankfold/io/codecs/members.h"

namespace rankfold {

using OpenDecompressor = std::unique_ptr<Decompressor>(std::unique_ptr<ByteStream> source,
                                                       const std::string& name, Memory& memory);
using OpenMembers = std::unique_ptr<Members>(PackedFile file);

OpenDecompressor gzip_decompressor, zstd_decompressor, bzip2_decompressor, xz_decompressor;
OpenMembers gzip_members, zstd_members, bzip2_members, xz_members;

// For a format whose members follow one another, and start with `magic`, which outlives the result.
std::unique_ptr<Members> joined_members(PackedFile file, std::string_view magic, OpenDecompressor* open);

}  // namespace rankfold
