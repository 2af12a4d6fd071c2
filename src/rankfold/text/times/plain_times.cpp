#include "rankfold/text/times/plain_times.h"

#include <fmt/core.h>

#include "rankfold/text/ascii.h"

namespace rankfold {

bool is_written_time(std::string_view text) {
  if (!leading_seconds(text)) return false;
  std::string_view fraction = text.substr(kUtcForm.size() - 1, text.size() - kUtcForm.size());
  return fraction.empty() || (consume(fraction, ".") && fraction.size() - 1 < 9 &&
                              count_leading_digits(fraction) == fraction.size());
}

char* detail::put_signed_year(char* out, std::int64_t year) { return fmt::format_to(out, "{:+05}", year); }

}  // namespace rankfold
