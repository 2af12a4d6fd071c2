// The CSV parser and its quoting state machine must agree with a byte-by-byte reading.
#include <cstdlib>

#include "../support/table_checks.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  if (size < 2) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  const Dialect dialect{.separator = ',',
                        .quoted = (choice & 1) != 0,
                        .backslash = (choice & 8) != 0,
                        .leading_spaces = (choice & 2) != 0};
  // A first line of chosen length moves the input across the end of a window.
  const std::size_t shift = (choice & 4) != 0 ? scan::kWindow - static_cast<unsigned char>(data[1]) : 0;
  const std::string text = std::string(shift, 'x') + '\n' + std::string(data + 2, size - 2);
  if (find_invalid_utf8(text) != std::string_view::npos) return 0;
  if (!checks::parser_agrees(text, dialect, 1 + (choice >> 6))) std::abort();
  if (dialect.quoted && !checks::quoting_agrees(text, dialect)) std::abort();
  return 0;
}
