// What the reader and the writer of HDF5 tables agree on. docs/typed-formats.md describes the layout.
//
// A column is a one-dimensional dataset. One of very uneven text is a group of `bytes` and `offsets`, in
// which value i is bytes[offsets[i]:offsets[i + 1]].
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold {

// An attribute of the file. Version 1 lacks it, and the two below.
inline constexpr const char* kHdf5VersionAttribute = "rankfold_table_version";
inline constexpr std::uint64_t kHdf5TableVersion = 2;
// Attributes of a column: the name of its CellType, where the dataset's type does not tell it, and the value
// that stands for a missing cell.
inline constexpr const char* kHdf5TypeAttribute = "rankfold_type";
inline constexpr const char* kHdf5FillAttribute = "_FillValue";

// The name under which a column is stored: HDF5 keeps '/' and "." for paths, so they are written as in URLs.
std::string hdf5_column_name(std::string_view column);
std::string column_name_of_hdf5(std::string_view stored);

}  // namespace rankfold
