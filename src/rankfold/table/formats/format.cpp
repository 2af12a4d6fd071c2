#include "rankfold/table/formats/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/base/error.h"
#include "rankfold/io/compression.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/table/formats/hdf5/hdf5_format.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/formats/lines/lines.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/table/formats/parquet/parquet.h"
#include "rankfold/table/writing/table_output.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

using enum TableFormat;

std::optional<TableLayout> refuse_pages(const TableHead& head, std::size_t /*start*/,
                                        const TableOptions& /*options*/) {
  throw UsageError(fmt::format("{}: pages are not a table. Make one of their links with links.", head.path));
}

// A file whose name says nothing has the first of these that recognises it.
const std::vector<Format>& formats() {
  static const std::vector<Format> kFormats{
      {.id = kText, .name = "text", .text = {nullptr, detect_lines, make_line_parser}},
      {.id = kJsonl,
       .name = "jsonl",
       .endings = {"jsonl", "ndjson", "json"},
       .text = {is_json_line, detect_jsonl, make_jsonl_parser, nullptr, kJsonParserCopies},
       .sink = {jsonl_rows, open_text_output},
       .fidelity = Fidelity::kRecords},
      {.id = kAccessLog,
       .name = "access-log",
       .text = {is_access_log_line, detect_access_log, make_access_log_parser}},
      {.id = kMatrixMarket,
       .name = "mtx",
       .endings = {"mtx"},
       .text = {is_matrix_line, detect_matrix, make_edge_parser}},
      {.id = kTsv,
       .name = "tsv",
       .endings = {"tsv", "tab"},
       .text = {is_tsv_line, detect_tsv, make_delimited_parser, delimited_quoting},
       .sink = {tsv_rows, open_text_output}},
      {.id = kCsv,
       .name = "csv",
       .endings = {"csv"},
       .text = {nullptr, detect_csv, make_delimited_parser, delimited_quoting},
       .sink = {csv_rows, open_text_output}},
      {.id = kHdf5,
       .name = "h5",
       .title = "HDF5",
       .endings = {"h5", "hdf5", "nc"},
       .open_file = open_hdf5_table,
       .sink = {hdf5_rows, open_hdf5_output},
       .fidelity = Fidelity::kTypes},
      {.id = kParquet,
       .name = "parquet",
       .title = "Parquet",
       .endings = {"parquet", "pq", "parq"},
       .open_file = open_parquet_table,
       .sink = {parquet_rows, open_parquet_output},
       .fidelity = Fidelity::kTypes},
      {.id = kMediaWiki,
       .name = "mediawiki",
       .text = {nullptr, detect_dump, make_dump_parser, nullptr, kDumpParserCopies, &kDumpOutline},
       .fidelity = Fidelity::kTypes},
      {.id = kEdges, .name = "edges", .text = {nullptr, detect_edges, make_edge_parser}},
      {.id = kAdjacency, .name = "adjacency", .text = {nullptr, detect_adjacency, make_edge_parser}},
      {.id = kPages, .name = "pages", .text = {nullptr, refuse_pages}},
      {.id = kDataset, .name = ""},
  };
  return kFormats;
}

// A result under one of these endings would be taken for what it is not.
constexpr std::array<std::string_view, 22> kForeignEndings{
    "arrow", "avro", "db",  "dta", "duckdb",   "feather", "mat",    "mtx", "nc",  "npy",  "npz",
    "ods",   "orc",  "pkl", "rds", "sas7bdat", "sav",     "sqlite", "tar", "xls", "xlsx", "zip"};

[[noreturn]] void refuse_ending(std::string_view path, std::string_view ending) {
  throw UsageError(fmt::format(
      "{}: rankfold does not write .{} files. End the name in .tsv, .csv, .jsonl, .parquet or .h5.", path,
      ending));
}

// Plain lines may be XML, as those of `generate wiki` are. A table never is.
RowFormat xml_rows(const TableOutput& output) {
  if (!output.columns.empty()) refuse_ending(output.path, "xml");
  return tsv_rows(output);
}

// The ending that tells the format, in lower case: "log" for access.log.2.gz and access.log-20240131.
std::string ending_of(std::string_view path) {
  std::string name(path.substr(path.rfind('/') + 1));
  std::ranges::transform(name, name.begin(), to_lower);
  for (std::size_t dot = name.rfind('.'); dot != std::string_view::npos;
       name.resize(dot), dot = name.rfind('.')) {
    std::string ending = name.substr(dot + 1);
    if (compression_of(name) != Compression::kNone ||
        ending.find_first_not_of("0123456789-_") == std::string_view::npos) {
      continue;
    }
    ending.resize(std::min(ending.find_first_of("-_"), ending.size()));
    return ending;
  }
  return {};
}

const Format* format_with_ending(std::string_view ending) {
  const auto found = std::ranges::find_if(
      formats(), [&](const Format& format) { return std::ranges::count(format.endings, ending) > 0; });
  return found != formats().end() ? &*found : nullptr;
}

// CSV and TSV go to the format of edges too, which reads what their comments say of the graph.
TableFormat format_of_links(std::optional<TableFormat> named, std::string_view line) {
  if (named && named != kEdges && named != kCsv && named != kTsv) return *named;
  if (is_matrix_line(line)) return kMatrixMarket;
  return !named && line.starts_with("{\"") ? kJsonl : kEdges;
}

}  // namespace

std::span<const Format> all_formats() { return formats(); }

const Format& format_of(TableFormat id) { return *std::ranges::find(formats(), id, &Format::id); }

std::optional<TableFormat> named_format(std::string_view path, const TableOptions& options) {
  if (options.format) return options.format;
  if (const Format* const format = format_with_ending(ending_of(path))) return format->id;
  if (options.delimiter && options.unnamed_format != kEdges) return *options.delimiter == '\t' ? kTsv : kCsv;
  return std::nullopt;
}

bool has_no_ending(std::string_view path) {
  const std::string ending = ending_of(path);
  return ending.empty() || ending == "c000";
}

bool has_text_ending(std::string_view path) { return ending_of(path) == "txt"; }

bool is_read_as_dump(const TableHead& head, std::size_t start, const TableOptions& options) {
  if (options.format) return options.format == kMediaWiki;
  if (options.wiki_rows == TableOptions::WikiRows::kLines) return false;
  const std::string_view text = head.text.substr(start);
  return starts_as_dump(text) ||
         (head.whole && text.starts_with('<') && has_xml_name(head.path) && is_first_tag_cut_off(text));
}

const Format& input_format(const TableHead& head, std::size_t start, const TableOptions& options) {
  std::string_view text = head.text.substr(start);
  text.remove_prefix(std::min(text.find_first_not_of(" \r\n"), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const std::optional<TableFormat> named = named_format(head.path, options);
  if (options.unnamed_format == kEdges) return format_of(format_of_links(named, line));
  if (named) return format_of(*named);
  if (options.unnamed_format) return format_of(*options.unnamed_format);
  // It refuses other XML, and the empty file that a failed download leaves.
  if (starts_as_xml(head.path, line) || (head.text.empty() && has_xml_name(head.path)))
    return format_of(kMediaWiki);
  if (ending_of(head.path) == "log") return format_of(kAccessLog);
  const auto found = std::ranges::find_if(formats(), [&](const Format& format) {
    return format.text.recognises != nullptr && format.text.recognises(line);
  });
  return found != formats().end() ? *found : format_of(kCsv);
}

const Format& output_format(std::string_view path) {
  const std::string ending = ending_of(path);
  if (std::ranges::count(kForeignEndings, ending) > 0) refuse_ending(path, ending);
  static const Format kXmlLines{.id = kText, .name = "xml", .sink = {xml_rows, open_text_output}};
  if (ending == "xml") return kXmlLines;
  const Format* const format = format_with_ending(ending);
  return format != nullptr && format->sink.open != nullptr ? *format : format_of(kTsv);
}

}  // namespace rankfold
