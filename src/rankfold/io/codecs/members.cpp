#include "rankfold/io/codecs/members.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/error.h"

namespace rankfold {

std::string PackedFile::read(std::uint64_t offset, std::uint64_t count) const {
  on_read();
  std::string bytes(std::min(count, size - std::min(offset, size)), '\0');
  file.read_exactly(bytes.data(), bytes.size(), offset);
  return bytes;
}

void throw_damaged(const std::string& name, const char* format) {
  throw Error(fmt::format(
      "{}: the data is damaged, or is not {}. Fetch the file again, or correct its ending.", name, format));
}

void throw_cut_short(const std::string& name, const char* format) {
  throw Error(fmt::format("{}: the {} data is cut short. Fetch or copy the file again.", name, format));
}

}  // namespace rankfold
