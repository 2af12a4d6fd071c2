// Tables in HDF5 files, whose layout hdf5_table.h describes.
#pragma once

#include "rankfold/table/formats/format.h"

namespace rankfold {

std::unique_ptr<TableFile> open_hdf5_table(const std::string& path, const TableOptions& options,
                                           Memory& memory);

RowFormat hdf5_rows(const TableOutput& output);
std::unique_ptr<Destination> open_hdf5_output(World& world, PagePool& pool, const TableOutput& output,
                                              RowFormat rows);

}  // namespace rankfold
