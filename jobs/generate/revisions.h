// A synthetic edit history and its users. Each row is a function of the seed, the sizes and its number.
#pragma once

#include <cstdint>
#include <string>

#include "rankfold/jobs/generate.h"

namespace rankfold::synthetic {

inline constexpr std::uint64_t kDaysOfEdits = 7305;  // 2001 to 2020.
inline constexpr std::uint64_t kSecondsOfDay = 86'400;

// `second` counts from the start of 2001.
void make_timestamp(std::uint64_t second, std::string& timestamp);

struct Revision {
  std::string title;        // One of ten million, some far more often than others.
  std::string timestamp;    // Any second from 2001 to 2020, so that most are distinct.
  std::string contributor;  // One of the first `users` users, by Zipf's law.
};

// With `punctuate`, one title in four has a comma and one in sixteen quotes, which CSV must quote.
void make_revision(const GenerateRevisionsOptions& options, std::uint64_t row, Revision& revision);

struct User {
  std::string name;       // No other user has it.
  std::uint64_t age = 0;  // 13 to 92, so each age has 1.25% of the users.
  std::string city;
};

User make_user(std::uint64_t seed, std::uint64_t row);

}  // namespace rankfold::synthetic
