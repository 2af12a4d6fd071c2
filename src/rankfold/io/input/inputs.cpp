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

void refuse_binary(const std::string& name, std::string_view head) {
  constexpr std::array<std::pair<std::string_view, const char*>, 6> kKinds{{
      {"\x1F\x8B", "gzip data. End its name in .gz, or unpack it"},
      {"\x28\xB5\x2F\xFD", "zstd data. End its name in .zst, or unpack it"},
      {"PK\x03\x04", "a workbook, a document or a zip archive. Save it as CSV or text, or unpack it"},
      {"\xD0\xCF\x11\xE0", "a workbook or a document. Save it as CSV or text"},
      {"PAR1\x15", "Parquet. Convert it to CSV"},
      {"\x89HDF", "HDF5. End its name in .h5, and name a column"},
  }};
  for (const auto& [start, advice] : kKinds) {
    if (head.starts_with(start)) throw Error(fmt::format("{}: this is not text, but {}.", name, advice));
  }
}

Inputs::Inputs(World& world, Memory& memory, const std::vector<std::string>& names, ReadOptions options,
               const FolderFilter& filter)
    : options_(std::move(options)), listing_(world, memory, names, filter) {}

std::string Inputs::describe() const {
  const std::size_t others = files().size() - 1;
  return files().front().name() + (others > 0 ? " and " + format_count(others, "more file") : "");
}

bool Inputs::is_stream(std::size_t file) const {
  return files()[file].is_pipe || !options_.encoding.empty() ||
         compression_of(files()[file].path) != Compression::kNone;
}

std::string Inputs::head(std::size_t file, std::size_t size, TextFilter filter) const {
  const InputFile& input = files()[file];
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
  return text.substr(bom_length(text), size);
}

std::unique_ptr<ByteStream> Inputs::open_stream(std::size_t file, TextFilter filter) const {
  if (!files()[file].is_pipe) return decoded(file, file_stream(open(file), {}), filter);
  return decoded(file, file_stream(listing_.take_pipe(file), listing_.pipe(file).head), filter);
}

std::unique_ptr<ByteStream> Inputs::decoded(std::size_t file, std::unique_ptr<ByteStream> raw,
                                            TextFilter filter) const {
  const InputFile& input = files()[file];
  auto stream = decompressed(std::move(raw), compression_of(input.path), input.name());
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
