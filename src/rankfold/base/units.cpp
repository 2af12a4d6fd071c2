#include "rankfold/base/units.h"

#include <fmt/core.h>

#include <array>

namespace rankfold {

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return format_count(bytes, "byte");
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1000; ++unit) amount /= 1024;
  return fmt::format("{:.3g} {}", amount, kUnits.at(unit));
}

std::string format_seconds(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole >= 3600) return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
  if (whole >= 60) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{:.{}f} s", seconds, whole >= 10 ? 0 : 2);
}

std::string format_count(std::uint64_t count, const char* noun) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace rankfold
