// What the attributes of a dataset say about its values. Those of netCDF's CF conventions mark missing values
// and pack numbers, and rankfold's own gives the type of a column that is stored as another.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/cell_type.h"
#include "rankfold/io/hdf5/hdf5.h"

namespace rankfold {

struct Hdf5Decoding {
  // For values that have no attributes.
  explicit Hdf5Decoding(Hdf5Type stored);
  Hdf5Decoding(Hdf5Type stored, const Hdf5File& file, const std::string& object);

  CellType type;
  std::optional<std::string> missing_text;
  // These hold for numbers as they are stored, before any unpacking.
  std::vector<long double> missing_numbers;
  long double least = -std::numeric_limits<long double>::infinity();
  long double greatest = std::numeric_limits<long double>::infinity();
  // If not 0, the stored integers are signed and stand for unsigned ones of these bits.
  std::uint64_t unsigned_mask = 0;

  struct Packing {
    double scale;
    double offset;
    bool gives_floats;
  };
  std::optional<Packing> packing;
};

// Whether the dataset only gives the length of a netCDF dimension, and holds no data.
bool is_netcdf_dimension(const Hdf5File& file, const std::string& object);

}  // namespace rankfold
