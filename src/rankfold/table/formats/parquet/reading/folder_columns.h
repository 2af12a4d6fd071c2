// The columns that a file has by its path, as Spark and Hive lay tables out: sales/year=2024/part-0.parquet.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold::parquet::reading {

struct FolderColumn {
  std::string name;
  std::optional<std::string> text;  // Nothing if it is missing.
};

// One for each of the folders NAME=VALUE that lead to the file without another kind between, the outermost
// first.
std::vector<FolderColumn> folder_columns(std::string_view path);

}  // namespace rankfold::parquet::reading
