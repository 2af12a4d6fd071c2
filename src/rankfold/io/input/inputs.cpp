#include "rankfold/io/input/inputs.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "rankfold/base/units.h"
#include "rankfold/io/compression.h"
#include "rankfold/io/input/file_status.h"

namespace rankfold {
namespace {

struct LongLine {
  std::uint64_t number = 1;
  std::uint64_t length = 0;
};

// The longest of the lines that start in the first `size` bytes, or the first that is longer than `limit`.
LongLine longest_line(ByteStream& text, std::uint64_t size, std::uint64_t limit) {
  LongLine longest;
  LongLine line;
  std::uint64_t offset = 0;
  char last = '\n';
  std::string piece(64 * kKiB, '\0');
  while (longest.length <= limit) {
    const std::size_t count = text.read(piece);
    if (count == 0) break;
    for (const char c : std::string_view(piece).substr(0, count)) {
      ++offset;
      if (c == '\n' || c == '\r' || c == kRecordMark) {
        if (offset > size) return longest;
        line = {line.number + (c == '\r' || (c == '\n' && last != '\r') ? 1 : 0), 0};
      } else if (++line.length > longest.length) {
        longest = line;
      }
      last = c;
    }
  }
  return longest;
}

// A job looks at a file's head several times, and bzip2 decodes a whole block to give its first byte. So the
// process keeps the last such head, with room for a BOM.
constexpr std::size_t kKeptHead = 64 * kKiB;

const std::string& kept_head(const Inputs& inputs, std::size_t file) {
  static std::string kept_of;
  static std::string kept;
  const InputFile& input = inputs.files()[file];
  std::string key = fmt::format("{} {} {}", input.size, input.modified, input.name());
  if (key == kept_of) return kept;
  std::string text(kKeptHead + 3, '\0');
  text.resize(inputs.open_stream(file)->read(text));
  kept = text.substr(bom_length(text));
  kept_of = std::move(key);
  return kept;
}

}  // namespace

void refuse_binary(const std::string& name, std::string_view head) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kKinds{{
      {"\x1F\x8B", "gzip data. End its name in .gz, or unpack it"},
      {"\x28\xB5\x2F\xFD", "zstd data. End its name in .zst, or unpack it"},
      {"BZh?1AY&", "bzip2 data. End its name in .bz2, or unpack it"},
      {"\xFD\x37zXZ", "xz data. End its name in .xz, or unpack it"},
      {"PK\x03\x04", "a workbook, a document or a zip archive. Save it as CSV or text, or unpack it"},
      {"\xD0\xCF\x11\xE0", "a workbook or a document. Save it as CSV or text"},
      {"PAR1\x15", "Parquet. End its name in .parquet, and name a column"},
      {"\x89HDF", "HDF5. End its name in .h5, and name a column"},
  }};
  for (const auto& [start, advice] : kKinds) {
    const auto fits = [](char wanted, char byte) { return wanted == '?' || wanted == byte; };
    if (std::ranges::equal(start, head.substr(0, start.size()), fits))
      throw Error(fmt::format("{}: this is not text, but {}.", name, advice));
  }
}

std::string ReadOptions::describe() const {
  return fmt::format("{} {} {} {}", encoding, skip_bad, max_record, split_size);
}

Inputs::Inputs(World& world, Memory& memory, const std::vector<std::string>& names, ReadOptions options,
               const FolderFilter& filter)
    : memory_(&memory), options_(std::move(options)), listing_(world, memory, names, filter) {}

std::string Inputs::describe() const {
  const std::size_t others = files().size() - 1;
  return files().front().name() + (others > 0 ? " and " + format_count(others, "more file") : "");
}

std::uint64_t Inputs::longest_record() const {
  return std::min<std::uint64_t>(options_.max_record, memory_->longest_record());
}

std::string Inputs::record_refusal(std::uint64_t length, std::string_view advice) const {
  if (length <= options_.max_record) return memory_->record_refusal(length);
  return fmt::format("is longer than {}. {}, or raise --max-record.", format_bytes(options_.max_record),
                     advice);
}

std::size_t Inputs::larger_head(std::size_t file, std::size_t size, TextFilter filter) const {
  constexpr std::size_t kSlack = 64 * kKiB;
  if (size > 2 * longest_record()) {
    const std::string name = files()[file].name();
    const LongLine line = files()[file].is_pipe
                              ? LongLine()
                              : longest_line(*open_stream(file, filter), size, options_.max_record);
    if (line.length > longest_record()) {
      throw Error(fmt::format("{}:{}: a line {}", name, line.number,
                              record_refusal(line.length, "Check that the file is text")));
    }
    throw Error(fmt::format(
        "{}: its first {} bytes hold no whole row. Look for a quote that is never closed, or {}.", name, size,
        size > 2 * options_.max_record
            ? "raise --max-record"
            : fmt::format("pass --memory {}M", Memory::mebibytes_for_record(options_.max_record))));
  }
  return std::min(8 * size, (2 * longest_record()) + kSlack);
}

bool Inputs::is_stream(std::size_t file) const {
  return files()[file].is_pipe || !options_.encoding.empty() ||
         compression_of(files()[file].path) != Compression::kNone;
}

std::string Inputs::head(std::size_t file, std::size_t size, TextFilter filter) const {
  const InputFile& input = files()[file];
  if (size <= kKeptHead && filter == nullptr && !input.is_pipe && options_.encoding.empty() &&
      compression_of(input.path) == Compression::kBzip2) {
    return kept_head(*this, file).substr(0, size);
  }
  const std::unique_ptr<ByteStream> stream =
      input.is_pipe ? decoded(file, file_stream(File(), listing_.pipe(file).head), filter)
                    : open_stream(file, filter);
  const bool is_whole = !input.is_pipe || !listing_.pipe(file).has_more;
  if (!is_stream(file) && filter == nullptr) size = std::min<std::uint64_t>(size, input.size);
  std::string text(size + 3, '\0');
  std::size_t filled = 0;
  try {
    while (const std::size_t count = stream->read_some(std::span(text).subspan(filled))) {
      filled += count;
      if (filled == text.size()) break;
    }
  } catch (const Error&) {
    // The copy of a pipe's head may end within a character or a compressed block.
    if (is_whole) throw;
  }
  text.resize(filled);
  if (filter != nullptr) std::ranges::replace(text, kRecordMark, '\n');
  text.erase(0, bom_length(text));
  text.resize(std::min(text.size(), size));
  return text;
}

std::unique_ptr<ByteStream> Inputs::open_stream(std::size_t file, TextFilter filter) const {
  if (!files()[file].is_pipe) return decoded(file, file_stream(open(file), {}), filter);
  return decoded(file, file_stream(listing_.take_pipe(file), listing_.pipe(file).head), filter);
}

std::unique_ptr<ByteStream> Inputs::decoded(std::size_t file, std::unique_ptr<ByteStream> raw,
                                            TextFilter filter) const {
  const InputFile& input = files()[file];
  auto stream = decompressed(std::move(raw), compression_of(input.path), input.name(), *memory_);
  if (!options_.encoding.empty()) stream = converted(std::move(stream), options_.encoding, input.name());
  return filter != nullptr ? filter(std::move(stream), input.name()) : std::move(stream);
}

File Inputs::open(std::size_t file) const {
  const std::string path = files()[file].path;
  File opened(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (!opened.is_open()) {
    throw_system_error(path, "open",
                       "Check its permissions, and that it stays in place and every host can see it.");
  }
  check_unchanged(file, opened);
  return opened;
}

void Inputs::check_unchanged(std::size_t file, const File& opened) const {
  const InputFile& input = files()[file];
  FileStatus status{};
  if (fstat(opened.descriptor(), &status) != 0)
    throw_system_error(input.path, "read", "Check the file and its disk.");
  if (static_cast<std::uint64_t>(status.st_size) != input.size || modified(status) != input.modified) {
    throw Error(input.path +
                ": the file changed during the job, or the hosts see different files by this name. "
                "Run again on a file that is at rest and shared by all hosts.");
  }
}

}  // namespace rankfold
