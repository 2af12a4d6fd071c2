// Reads times as tables and logs spell them, and gives each in one form: 2004-05-29T06:20:10Z, in UTC.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rankfold {

using UtcText = std::array<char, 20>;

// A time from the year 0 to 9999.
struct Instant {
  std::int64_t seconds = 0;  // Since 1970.
  std::int32_t nanoseconds = 0;

  // As UtcText, with any fraction of a second before the Z.
  std::string to_string() const;

  auto operator<=>(const Instant&) const = default;
};

class TimeReader {
 public:
  // For seconds, milli-, micro- and nanoseconds: the least Unix time whose size showed that unit, or kNone.
  using UnitsSeen = std::array<std::uint64_t, 4>;
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  // `format` is unix, unix-ms, unix-us, unix-ns, or a pattern for strptime with %f for a fraction of a
  // second. It is tried first, and replaces the reading of bare numbers by their size. Throws UsageError if
  // it is none of those.
  explicit TimeReader(std::string format = {});

  // Nothing if `text` is not a time. A time without a zone is in UTC.
  std::optional<Instant> read(std::string_view text) const;
  // The time's 20 characters, in `text` itself if it has that form and otherwise in `scratch`; empty if
  // `text` is not a time. Fractions of a second are dropped.
  std::string_view to_utc(std::string_view text, UtcText& scratch) const;

  // Without one, a time that is spelled as rankfold writes it is read so.
  bool has_pattern() const { return !pattern_.empty(); }

  // Throws the BadRecord that says why a cell of `column` is not a time.
  [[noreturn]] void throw_bad_time(std::string_view text, std::string_view column) const;

  // A column has one unit, which no single cell can show. So each column gets a reader of its own, and what
  // all ranks have seen is checked after the read.
  const UnitsSeen& units_seen() const { return units_seen_; }
  // Throws Error if there are several.
  static void require_one_unit(const UnitsSeen& seen, std::string_view path, std::string_view column);

 private:
  std::optional<Instant> parse(std::string_view text) const;

  std::string pattern_;
  std::optional<std::size_t> unit_;
  mutable UnitsSeen units_seen_{kNone, kNone, kNone, kNone};
};

}  // namespace rankfold
