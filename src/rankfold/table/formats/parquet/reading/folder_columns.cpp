#include "rankfold/table/formats/parquet/reading/folder_columns.h"

#include "rankfold/text/percent.h"
#include "rankfold/text/utf8.h"

namespace rankfold::parquet::reading {
namespace {

// Undoes %XX, unless that gives no UTF-8.
std::string unescaped(std::string_view text) {
  std::string plain = percent_decoded(text);
  return find_invalid_utf8(plain) == std::string_view::npos ? plain : std::string(text);
}

}  // namespace

std::vector<FolderColumn> folder_columns(std::string_view path) {
  std::vector<FolderColumn> columns;
  for (std::size_t slash = path.rfind('/'); slash != std::string_view::npos;) {
    path = path.substr(0, slash);
    slash = path.rfind('/');
    const std::string_view folder = path.substr(slash + 1);
    if (folder.empty() || folder == ".") continue;
    const std::size_t sign = folder.find('=');
    if (sign == 0 || sign == std::string_view::npos || find_invalid_utf8(folder) != std::string_view::npos)
      break;
    FolderColumn column{unescaped(folder.substr(0, sign)), unescaped(folder.substr(sign + 1))};
    if (column.text == "__HIVE_DEFAULT_PARTITION__") column.text.reset();
    columns.insert(columns.begin(), std::move(column));
  }
  return columns;
}

}  // namespace rankfold::parquet::reading
