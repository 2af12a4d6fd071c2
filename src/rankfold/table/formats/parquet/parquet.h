// Parquet files.
#pragma once

#include "rankfold/table/formats/format.h"

namespace rankfold {

std::unique_ptr<TableFile> open_parquet_table(const std::string& path, const TableOptions& options,
                                              Memory& memory);

RowFormat parquet_rows(const TableOutput& output);
std::unique_ptr<Destination> open_parquet_output(World& world, PagePool& pool, const TableOutput& output,
                                                 RowFormat rows);

}  // namespace rankfold
