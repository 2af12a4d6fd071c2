#include "rankfold/table/reading/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "rankfold/base/units.h"
#include "rankfold/io/compression.h"
#include "rankfold/io/input/hand_out.h"
#include "rankfold/record/codec.h"
#include "rankfold/shuffle/numbering/second_look.h"
#include "rankfold/table/formats/jsonl/json_documents.h"
#include "rankfold/table/formats/jsonl/json_search.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/table/formats/row_splits.h"
#include "rankfold/table/reading/type_search.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

static_assert(kPadding >= kParserPadding);
constexpr std::size_t kFirstHead = 64 * kKiB;
constexpr std::size_t kMostRecentFiles = 8;
constexpr std::size_t kMostRecentBytes = 4 * kMiB;

// What the steps of a job hold for columns of these names, by measurement. Each has its own copies of a
// name, and JSON's parser has a node for each of its dotted parts.
std::size_t bytes_for_columns(const std::vector<std::string>& names) {
  constexpr std::size_t kForEachColumn = 2 * kKiB;
  constexpr std::size_t kCopiesOfName = 24;
  constexpr std::size_t kForEachDot = 192;
  std::size_t bytes = 0;
  for (const std::string& name : names) {
    bytes += kForEachColumn + (kCopiesOfName * name.size()) +
             (kForEachDot * static_cast<std::size_t>(std::ranges::count(name, '.')));
  }
  return bytes;
}

void require_columns(const Memory& memory, std::string_view path, const std::vector<std::string>& names) {
  memory.require(bytes_for_columns(names),
                 fmt::format("{}: a table of {}", path, format_count(names.size(), "column")));
}

class BlockAdapter final : public BlockHandler {
 public:
  BlockAdapter(const RowHandler& rows, const std::function<void(const Block&)>& use)
      : rows_(rows), use_(use) {}

  void begin_segment(Segment segment, double fraction) override { rows_.begin_segment(segment, fraction); }
  void handle(const Block& block) override { use_(block); }
  void end_segment() override { rows_.end_segment(); }

 private:
  const RowHandler& rows_;
  const std::function<void(const Block&)>& use_;
};

// Null for text.
const Format* binary_format(const std::string& path, const TableOptions& options) {
  const std::optional<TableFormat> named = named_format(path, options);
  return named && format_of(*named).open_file != nullptr ? &format_of(*named) : nullptr;
}

// An empty file has no splits, so no rank would open it and find that it is a dump that is cut off.
void check_empty_dumps(const Inputs& inputs, const TableOptions& options) {
  for (std::size_t file = 0; file < inputs.files().size(); ++file) {
    const InputFile& input = inputs.files()[file];
    if (input.size == 0 && !input.is_pipe &&
        (options.format == TableFormat::kMediaWiki || has_xml_name(input.path)))
      layout_of_file(inputs, file, options);
  }
}

}  // namespace

TableLayout layout_of_file(const Inputs& inputs, std::size_t file, const TableOptions& options) {
  const std::string& path = inputs.files()[file].path;
  if (const Format* const format = binary_format(path, options))
    return format->open_file(path, options, inputs.memory())->layout();
  const std::string name = inputs.files()[file].name();
  const TextFilter filter = json_document_filter(inputs, file, options);
  for (std::size_t size = kFirstHead;; size = inputs.larger_head(file, size, filter)) {
    // A long head's rows are copied as the layout is sought.
    const Lease lease(inputs.memory(), size > kFirstHead ? 3 * size : 0);
    const std::string text = inputs.head(file, size, filter);
    refuse_binary(name, text);
    if (auto layout = detect_layout({.path = name, .text = text, .whole = text.size() < size}, options)) {
      return std::move(*layout);
    }
  }
}

TableReader::TableReader(World& world, PagePool& pool, const Inputs& inputs, TableQuery query)
    : world_(world),
      pool_(pool),
      inputs_(inputs),
      options_(query.options),
      query_(std::move(query)),
      wanted_(query_.wanted()) {}

// Collective. If the first file's name says nothing and its first bytes say Parquet, all files are read so.
void TableReader::recognise_parquet() {
  const InputFile& first = inputs_.files().front();
  if (options_.format || !has_no_ending(first.path) || inputs_.is_stream(0)) return;
  std::string head;
  if (world_.is_root()) head = inputs_.head(0, 5);
  world_.broadcast(head);
  if (head == "PAR1\x15") options_.format = TableFormat::kParquet;
}

// Collective. Null for text, whose formats can be mixed.
const Format* TableReader::format_of_files() {
  recognise_parquet();
  const auto& files = inputs_.files();
  const auto found =
      std::ranges::find_if(files, [&](const InputFile& file) { return binary_format(file.path, options_); });
  if (found == files.end()) return nullptr;
  const Format* const format = binary_format(found->path, options_);
  for (const InputFile& file : files) {
    if (binary_format(file.path, options_) != format) {
      throw Error(fmt::format("{} is {} and {} is not. Convert one with select, or read them in two jobs.",
                              found->name(), format->title, file.name()));
    }
    if (file.is_pipe || compression_of(file.path) != Compression::kNone) {
      throw Error(
          fmt::format("{}: {} cannot be read from a pipe or a compressed file. Save it as a plain file.",
                      file.name(), format->title));
    }
  }
  return format;
}

std::unique_ptr<TableReader::OpenFile> TableReader::bind(std::size_t file, TableLayout layout) const {
  const std::string name = inputs_.files()[file].name();
  require_columns(pool_.memory(), name, layout.names);
  pool_.memory().require(query_.bytes_for_steps(), "computing the expressions of --let and --filter");
  FileRows rows = open_file_ ? open_file_(name, layout) : FileRows{query_, sink_.use};
  // NOLINTNEXTLINE(modernize-make-unique): it is an aggregate that cannot be moved.
  std::unique_ptr<OpenFile> bound(new OpenFile{
      file,
      Lease(pool_.memory(), bytes_for_columns(layout.has_any_column ? query_.slots() : layout.names) +
                                query_.bytes_for_steps()),
      std::move(layout),
      open_file_ ? TableQuery(options_, rows.selection) : query_,
      {std::move(rows.use), sink_.reject},
      std::move(rows.take_lines)});
  bound->scanner.emplace(bound->query, name, bound->layout, bound->sink);
  return bound;
}

TableReader::OpenFile& TableReader::open(std::size_t file) {
  if (const auto found = std::ranges::find(recent_, file, &OpenFile::file); found != recent_.end())
    return **found;
  const auto held = [&] {
    std::size_t bytes = 0;
    for (const auto& recent : recent_) bytes += recent->columns.size();
    return bytes;
  };
  while (recent_.size() == kMostRecentFiles || (recent_.size() > 1 && held() > kMostRecentBytes))
    recent_.pop_front();
  // Bound at once, so that a file without rows is checked for the columns too.
  OpenFile& opened = *recent_.emplace_back(bind(file, layout_of_file(inputs_, file, options_)));
  matrices_.watch(file, opened.layout);
  return opened;
}

TableLayout TableReader::first_layout() {
  format_of_files();  // Refuses files that cannot be read, before a layout is asked of them.
  TableLayout first;
  for (std::size_t file = 0; world_.is_root() && file < inputs_.files().size() && first.names.empty();
       ++file) {
    first = layout_of_file(inputs_, file, options_);
    require_columns(pool_.memory(), inputs_.files()[file].name(), first.names);
  }
  using Shared = std::tuple<TableFormat, std::vector<std::string>, std::vector<CellType>, CellType, bool,
                            std::vector<NumberStyle>>;
  std::string packed = pack(
      Shared(first.format, first.names, first.types, first.other_type, first.has_any_column, first.numbers));
  world_.broadcast(packed);
  TableLayout shared;
  std::tie(shared.format, shared.names, shared.types, shared.other_type, shared.has_any_column,
           shared.numbers) = unpack<Shared>(packed);
  return shared;
}

Schema TableReader::find_schema(Reach reach) {
  TableLayout first = first_layout();
  if (first.has_any_column && reach == Reach::kAllRows &&
      std::ranges::none_of(inputs_.files(), &InputFile::is_pipe))
    first.names = search_json_columns();
  if (first.has_any_column) require_columns(pool_.memory(), inputs_.describe(), first.names);
  Schema schema;
  for (const std::string& name : first.names) {
    const std::size_t field = schema.size();
    schema.push_back(
        {.name = name, .type = first.type_of(field), .origin = origin_of(first, field, options_)});
  }
  return schema;
}

void TableReader::report(Progress& progress) const { notes_.report(world_, inputs_, progress); }

void TableReader::for_each_block(BadRecords& bad_records, const RowHandler& handler,
                                 const std::function<void(const Block&)>& use) {
  Framing framing;
  framing.record_noun = "record";
  framing.is_valid_text = handler.sparing != nullptr && !inputs_.options().skip_bad;
  framing.layout = [&](std::size_t file) {
    const TableLayout& layout = open(file).layout;
    const TextSource& text = format_of(layout.format).text;
    return FileLayout{.quoting = text.quoting != nullptr ? text.quoting(layout) : nullptr,
                      .data_start = layout.data_start,
                      .outline = text.outline};
  };
  framing.filter = [&](std::size_t file) { return json_document_filter(inputs_, file, options_); };
  const std::function<void(const Block&)> use_within_budget = [&](const Block& block) {
    // The buffers for a block of the usual size are among the 64 MiB beyond the budget.
    const std::size_t longest = std::min(block.text.size(), pool_.memory().longest_record());
    const std::size_t copies = format_of(open(block.file).layout.format).text.parser_copies;
    const Lease parser(pool_.memory(), longest > 2 * kMiB ? copies * longest : 0);
    use(block);
  };
  BlockAdapter adapter(handler, use_within_budget);
  read_blocks(world_, {pool_, inputs_, framing, bad_records}, adapter, handler.rounds);
}

std::vector<std::string> TableReader::search_json_columns() {
  JsonColumnSearch search;
  BadRecords reported_later(inputs_);
  for_each_block(reported_later, {[](Segment, double) {}, [] {}, {}}, [&](const Block& block) {
    if (open(block.file).layout.format == TableFormat::kJsonl) search.add(block);
  });
  return search.finish(world_, inputs_.files()[0].name());
}

void TableReader::read(BadRecords& bad_records, const RowHandler& handler) {
  sink_.use = handler.use;
  open_file_ = handler.open_file;
  recent_.clear();
  matrices_ = {};
  if (const Format* const format = format_of_files()) {
    read_files(*format, bad_records, handler);
  } else {
    read_text(bad_records, handler);
  }
  recent_.clear();
}

// Scans only the chosen rows of a block, if they can be found without parsing the others. A line of JSON
// holds one row at most, so they can if the block has as many lines as it had rows.
bool TableReader::scan_chosen(const Block& block, OpenFile& file, const Sparing& sparing) const {
  RecordCursor& cursor = *sparing.cursor;
  // Records that are skipped may cut a segment into several blocks.
  if (inputs_.options().skip_bad) return false;
  // Whether the job fails must not depend on which rows share a block.
  if (file.scanner->may_find_more_faults()) return false;
  if (!cursor.chooses_any()) {
    cursor.expect_only_chosen();
    return true;
  }
  if (file.layout.format != TableFormat::kJsonl) return false;
  // Only a stream, whose blocks know their line, can have passed through a filter.
  if (block.line != 0 && block.text.find(kRecordMark) != std::string_view::npos) return false;
  const Lease lease(pool_.memory(), cursor.segment_size() * sizeof(std::string_view));
  std::vector<std::string_view> chosen;
  chosen.reserve(cursor.segment_size());
  std::uint64_t lines = 0;
  for_each_line(block.without_last_separator(), [&](std::string_view line) {
    if (lines < cursor.segment_size() && cursor.chooses(lines)) chosen.push_back(line);
    ++lines;
  });
  if (lines != cursor.segment_size()) return false;
  cursor.expect_only_chosen();
  file.scanner->scan_good_lines(chosen, sparing.unused_cells);
  return true;
}

void TableReader::read_text(BadRecords& bad_records, const RowHandler& handler) {
  if (world_.is_root()) check_empty_dumps(inputs_, options_);
  const Block* current = nullptr;
  sink_.reject = [&](const char* record, const BadRecord& cause) { current->reject(record, cause); };
  // A JSON row may lack any column, but a name that no row has is a mistake.
  // A resumed or sparing read cannot tell, since the rows that it skips may have the name.
  const bool is_partial =
      handler.sparing != nullptr || (handler.rounds != nullptr && handler.rounds->next_split > 0);
  std::vector<std::uint64_t> seen(wanted_.size(), is_partial ? 1 : 0);
  std::uint64_t first_with_rows = World::kNowhere;
  for_each_block(bad_records, handler, [&](const Block& block) {
    current = &block;
    OpenFile& file = open(block.file);
    const std::size_t taken = file.take_lines ? file.take_lines(block.text) : 0;
    file.scanner->begin_block(block);
    if (handler.sparing != nullptr && scan_chosen(block, file, *handler.sparing)) return;
    if (taken < block.text.size()) file.scanner->scan(block.without_last_separator().substr(taken));
    notes_.add(block, file.layout, file.scanner->batch());
    if (!file.layout.names.empty()) first_with_rows = std::min<std::uint64_t>(first_with_rows, block.file);
    // A file's own columns come before those of the tests.
    const std::size_t first = file.query.columns.size() - query_.columns.size();
    for (std::size_t i = 0; i < seen.size(); ++i) seen[i] |= file.scanner->has_seen(first + i) ? 1U : 0U;
  });
  if (handler.rounds != nullptr && handler.rounds->has_enough) return;
  if (!is_partial) matrices_.check(world_, inputs_);
  world_.all_reduce(seen, World::Op::kOr);
  first_with_rows = world_.min(first_with_rows);
  const auto unseen = static_cast<std::size_t>(std::ranges::find(seen, 0U) - seen.begin());
  if (unseen < seen.size() && first_with_rows != World::kNowhere) {
    const std::vector<std::string>& names = open(first_with_rows).layout.names;
    throw_no_column(inputs_.files()[first_with_rows].name(), parse_column(wanted_[unseen], names).name,
                    names);
  }
}

// A split is a range of rows.
void TableReader::read_files(const Format& format, BadRecords& bad_records, const RowHandler& handler) {
  const std::vector<InputFile>& files = inputs_.files();
  const std::uint64_t split_size = inputs_.options().split_size;
  enum : std::uint8_t { kCount, kPerGroup, kCost, kFigures };
  const Lease lease(pool_.memory(), kFigures * files.size() * sizeof(std::uint64_t));
  std::vector<std::uint64_t> figures(kFigures * files.size());
  for (auto file = static_cast<std::size_t>(world_.rank()); file < files.size(); file += world_.ranks()) {
    const std::unique_ptr<TableFile> table = format.open_file(files[file].path, options_, pool_.memory());
    const RowSplits cuts(*table, split_size);
    std::ranges::copy(std::array{cuts.count(), cuts.per_group(), cuts.cost()}, &figures[kFigures * file]);
  }
  world_.all_reduce(figures, World::Op::kSum);
  Uint128 total_cost = 0;
  for (std::size_t file = 0; file < files.size(); ++file) total_cost += figures[(kFigures * file) + kCost];
  // Two ranks that share a row group both decompress its dictionaries and the pages at their border. So a
  // group goes to one rank, if it is a small part of a rank's work and of its budget.
  const Uint128 largest_whole_group =
      std::min<Uint128>(total_cost / (Uint128{4} * world_.ranks()), pool_.memory().limit() / 4);
  const Splits splits(pool_.memory(), files.size(), [&](std::size_t file) {
    const std::uint64_t* const own = &figures[kFigures * file];
    const bool keeps_groups =
        own[kPerGroup] > 0 && own[kCost] / (own[kCount] / own[kPerGroup]) <= largest_whole_group;
    return Splits::File{Splits::Kind::kSeekable, own[kCount], 1, own[kCost],
                        keeps_groups ? own[kPerGroup] : 1};
  });

  std::unique_ptr<TableFile> table;
  std::optional<RowSplits> cuts;
  std::unique_ptr<OpenFile> bound;
  Split current{};
  // A row's number, from 1, stands in for a line's.
  sink_.reject = [&](const char* record, const BadRecord& cause) {
    const Block block{.text = {record, 1},
                      .file = current.file,
                      .segment = {current.number},
                      .offset = table->row_of(record),
                      .line = table->row_of(record) + 1};
    bad_records.reject(block, record, cause);
  };
  ReadRounds only;
  for (ReadRounds& round = handler.rounds != nullptr ? *handler.rounds : only; !round.has_enough;
       round.pause()) {
    HandOut hand_out(world_, pool_, splits, round);
    hand_out.for_each([&](const Split& split, Run run) {
      if (!table || split.file != current.file) {
        table.reset();
        bound.reset();
        table = format.open_file(files[split.file].path, options_, pool_.memory());
        cuts.emplace(*table, split_size);
        bound = bind(split.file, table->layout());
      }
      current = split;
      handler.begin_segment({split.number}, hand_out.fraction_done());
      const RowRange rows{cuts->first_row(split.begin), cuts->first_row(split.end),
                          cuts->first_row(split.begin + (run.end - split.number))};
      table->scan(rows, *bound->scanner, pool_.memory());
      // Throws if the file is no longer that of the earlier pass.
      if (handler.sparing != nullptr) inputs_.open(split.file);
      handler.end_segment();
      world_.poll();
    });
    hand_out.close();
    if (round.next_split = hand_out.next_split(); round.next_split >= splits.count()) return;
  }
}

}  // namespace rankfold
