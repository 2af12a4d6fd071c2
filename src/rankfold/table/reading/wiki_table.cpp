#include "rankfold/table/reading/wiki_table.h"

#include <algorithm>

#include "rankfold/table/formats/mediawiki/mediawiki.h"

namespace rankfold {
namespace {

bool is_dump(const Inputs& inputs, std::size_t file, const TableOptions& options) {
  const std::string name = inputs.files()[file].name();
  const std::optional<TableFormat> named = named_format(name, options);
  if (named && format_of(*named).open_file != nullptr) return false;
  const std::string text = inputs.head(file, kDumpSignLength);
  return is_read_as_dump({.path = name, .text = text, .whole = text.size() < kDumpSignLength}, 0, options);
}

Table with_wiki_rows(const Table& table, TableOptions::WikiRows rows) {
  const std::vector<std::string>* const inputs = table.source().inputs();
  if (inputs == nullptr)
    throw UsageError("the pages of a wiki are read from its dump, and this table is computed.");
  // Redirects pass the tests of the reading options, so the table's own go there if they can.
  const auto files = table.as_files();
  if (!files && rows == TableOptions::WikiRows::kPages) {
    throw UsageError(
        "the pages of a wiki are taken from a table that has all its columns, and no let() that replaces a "
        "column after a test of it. Give such a column another name, and leave out select().");
  }
  TableOptions options = files ? files->second : table.options();
  options.format = TableFormat::kMediaWiki;
  options.wiki_rows = rows;
  std::shared_ptr<TableSource> source = file_source(table.job(), *inputs, std::move(options));
  return files ? Table(std::move(source)) : table.with_source(std::move(source));
}

}  // namespace

// A folder of dumps may start with notes or an empty file, so the first XML file is asked too.
bool has_dumps(World& world, const Inputs& inputs, const TableOptions& options) {
  if (options.format) return options.format == TableFormat::kMediaWiki;
  const std::vector<InputFile>& files = inputs.files();
  const auto xml = static_cast<std::size_t>(
      std::ranges::find_if(files,
                           [](const InputFile& file) { return file.size > 0 && has_xml_name(file.path); }) -
      files.begin());
  return world.any(
      world.is_root() && !files.empty() &&
      (is_dump(inputs, 0, options) || (xml > 0 && xml < files.size() && is_dump(inputs, xml, options))));
}

bool is_wiki(const Table& table) {
  const std::vector<std::string>* const inputs = table.source().inputs();
  Context& context = table.job().context();
  return inputs != nullptr && has_dumps(context.world, *context.listings.list(*inputs), table.options());
}

Table wiki_pages(const Table& table) { return with_wiki_rows(table, TableOptions::WikiRows::kPages); }
Table wiki_articles(const Table& table) { return with_wiki_rows(table, TableOptions::WikiRows::kArticles); }

}  // namespace rankfold
