// Reads times as tables and logs spell them, and gives each in one form: 2004-05-29T06:20:10Z, in UTC.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace rankfold {

using UtcText = std::array<char, 20>;

class TimeReader {
 public:
  // `pattern` is for strptime, with %f for a fraction of a second. It is tried first, and replaces the
  // reading of bare numbers as Unix times. Throws UsageError if it holds no conversion.
  explicit TimeReader(std::string pattern = {});

  // The time's 20 characters, in `text` itself if it has that form and otherwise in `scratch`; empty if
  // `text` is not a time. A time without a zone is in UTC; fractions of a second are dropped.
  std::string_view to_utc(std::string_view text, UtcText& scratch) const;

  // Whether to_utc() would return `count` texts, `stride` apart, as they are.
  bool are_utc(const std::string_view* texts, std::size_t stride, std::size_t count) const;

  // Throws the BadRecord that says why a cell of `column` is not a time.
  [[noreturn]] void throw_bad_time(std::string_view text, std::string_view column) const;

 private:
  std::string pattern_;
};

}  // namespace rankfold
