#include "rankfold/io/input/line_numbers.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/base/file.h"
#include "rankfold/text/utf8.h"

namespace rankfold {

std::uint64_t count_line_ends(World& world, const FilePlace& end, std::uint64_t begin) {
  constexpr std::uint64_t kPiece = 256 * kKiB;
  const std::uint64_t share = divide_up(end.offset - begin, world.ranks());
  const std::uint64_t first = begin + (share * static_cast<std::uint64_t>(world.rank()));
  const std::uint64_t last = std::min(end.offset, first + share);
  const File file = first < last ? File(end.path, O_RDONLY) : File();
  std::uint64_t count = 0;
  std::string text;
  for (std::uint64_t at = first; at < last; at += kPiece) {
    // The byte before the piece tells whether it starts within a CRLF.
    const std::size_t before = at > 0 ? 1 : 0;
    text.resize(before + std::min(kPiece, last - at));
    file.read_exactly(text.data(), text.size(), at - before);
    count += count_line_ends(text) - count_line_ends(std::string_view(text).substr(0, before));
    world.poll();
  }
  return world.sum(count);
}

Error with_line_number(MPI_Comm communicator, const Error& error) {
  if (!error.place()) return error;
  std::uint64_t line = 1;
  World world(communicator);
  world.run([&] { line += count_line_ends(world, *error.place()); });
  const std::string& path = error.place()->path;
  return Error(fmt::format("{}:{}{}", path, line, error.what() + path.size()), error.code(),
               error.position());
}

}  // namespace rankfold
