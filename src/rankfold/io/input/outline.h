// What the block reader needs to know of a format whose records span lines, and stand under headings.
#pragma once

#include <cstdint>
#include <string_view>

namespace rankfold {

// A record starts wherever one of the two marks does, and ends where the next starts. Neither mark can occur
// within a record, so a split is cut without knowing what comes before it. A record that starts with
// `heading` applies to all those up to the next heading, however far that is, so the reader gives each block
// the last one.
struct Outline {
  std::string_view heading;
  std::string_view entry;

  enum class Mark : std::uint8_t { kNone, kHeading, kEntry };
  Mark mark_at(std::string_view text) const {
    return text.starts_with(heading) ? Mark::kHeading : text.starts_with(entry) ? Mark::kEntry : Mark::kNone;
  }
};

}  // namespace rankfold
