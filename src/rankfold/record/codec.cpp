#include "rankfold/record/codec.h"

namespace rankfold::detail {

char* put_escaped(char* out, std::string_view text) {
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
