#include "rankfold/record/codec.h"

namespace rankfold::detail {

namespace {

// For the texts of 4 to 32 bytes that most keys are, this costs less than a call of memchr.
bool is_short_without_zero(std::string_view text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto zeros = [](std::uint64_t word) { return (word - kOnes) & ~word & (kOnes * 0x80); };
  const char* const at = text.data();
  const std::size_t size = text.size();
  if (size < 4 || size > 32) return false;
  if (size < 8)
    return zeros((std::uint64_t{load<std::uint32_t>(at)} << 32) | load<std::uint32_t>(at + size - 4)) == 0;
  std::uint64_t found = 0;
  for (std::size_t start = 0; start < 32; start += 8)
    found |= zeros(load<std::uint64_t>(at + std::min(start, size - 8)));
  return found == 0;
}

}  // namespace

char* put_escaped(char* out, std::string_view text) {
  if (is_short_without_zero(text)) return store(copy_bytes(out, text), std::uint16_t{0});
  for (std::size_t zero = text.find('\0'); zero != std::string_view::npos; zero = text.find('\0')) {
    out = store(copy_bytes(out, text.substr(0, zero + 1)), '\xFF');
    text.remove_prefix(zero + 1);
  }
  return store(copy_bytes(out, text), std::uint16_t{0});
}

std::string_view get_escaped(Decoder& in) {
  bool ends = false;
  const auto next_piece = [&] {
    const std::string_view piece = in.take(std::strlen(in.at));
    ends = in.take(2)[1] == 0;
    return piece;
  };
  const std::string_view first = next_piece();
  if (ends) return first;
  std::string& text = in.unescaped.emplace_front(first);
  while (!ends) text.append(1, '\0').append(next_piece());
  return text;
}

}  // namespace rankfold::detail
