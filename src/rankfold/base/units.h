// Amounts as messages show them.
#pragma once

#include <cstdint>
#include <string>

namespace rankfold {

// "512 bytes", "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);
// "0.25 s", "3 min 20 s", "2 h 5 min".
std::string format_seconds(double seconds);
// "1 rank", "12,000 ranks".
std::string format_count(std::uint64_t count, const char* noun);

}  // namespace rankfold
