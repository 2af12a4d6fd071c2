// Synthetic tables in the shapes of db-benchmark and of the One Billion Row Challenge. Each row is a function
// of the seed, the sizes and its number.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/jobs/generate.h"

namespace rankfold::synthetic {

Schema groups_schema();
void write_groups_row(const GenerateGroupsOptions& options, std::uint64_t number, RowWriter& row);

Schema joins_schema(const GenerateJoinsOptions& options);
std::uint64_t rows_of(const GenerateJoinsOptions& options);
void write_joins_row(const GenerateJoinsOptions& options, std::uint64_t number, RowWriter& row);

// Each view is valid until the next call.
class Weather {
 public:
  struct Reading {
    std::string_view station;
    std::string_view temperature;
  };

  explicit Weather(const GenerateWeatherOptions& options);

  Reading reading(std::uint64_t number);

 private:
  struct Station {
    std::string name;
    std::int64_t mean;  // In tenths of a degree.
  };

  std::uint64_t seed_;
  std::vector<Station> stations_;
  std::string temperature_;
};

}  // namespace rankfold::synthetic
