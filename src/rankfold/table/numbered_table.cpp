#include "rankfold/table/numbered_table.h"

#include <utility>

#include "rankfold/table/reading/spelled_like.h"

namespace rankfold {
namespace {

// Which records are bad depends on the columns that are read. If they are skipped, every look must therefore
// read the same columns.
bool reads_whole_rows(const Context& context, const LookedAt& looked_at) {
  return looked_at.has_whole_row || context.listings.skips_bad_records();
}

// What is made of whole rows depends on the output's format, which may change when a job resumes.
std::string as_passed_on(Fidelity fidelity) {
  if (fidelity == Fidelity::kRecords) return " records";
  return fidelity == Fidelity::kTypes ? " typed rows" : " rows";
}

// Makes Rows of kept Cells again.
class KeptRow {
 public:
  KeptRow(const std::vector<std::string>& keys, const WholeTable& whole) : shape_{.names = keys, .file = ""} {
    shape_.types.resize(keys.size());
    for (const Column& column : whole.schema) {
      shape_.names.push_back(column.name);
      shape_.types.push_back(column.type);
    }
    for (const std::string& name : shape_.names) shape_.values.push_back({.column = name});
  }

  template <class Emit>
  void operator()(const Cells& cells, Emit& emit) {
    cells_.clear();
    cells.for_each([&](std::string_view cell) { cells_.push_back(cell); });
    emit(Row(cells_.data(), shape_));
  }

 private:
  RowShape shape_;
  std::vector<std::string_view> cells_;
};

// Writes lines of JSON with the blanks around their objects, which RowWriter would trim. From the first such
// line of a segment on, it gathers whole lines itself.
class VerbatimLines {
 public:
  explicit VerbatimLines(RowWriter* writer) : writer_(writer) {}

  template <class Emit>
  void operator()(std::uint64_t /*number*/, const Cells& cells, Emit& /*emit*/) {
    cells.for_each([this](std::string_view line) { write(line); });
  }
  template <class Emit>
  void finish(Emit& /*emit*/) {
    hand_on();
  }

 private:
  static constexpr std::size_t kMostGathered = 48 * kKiB;

  void write(std::string_view line) {
    if (count_ == 0 && line.starts_with('{') && line.ends_with('}')) {
      writer_->members(line);
      return writer_->end_row();
    }
    gathered_.append(line).push_back('\n');
    ++count_;
    if (gathered_.size() > kMostGathered) hand_on();
  }

  void hand_on() {
    if (count_ > 0) writer_->append(RowFormat::kJsonl, gathered_, std::exchange(count_, 0));
    gathered_.clear();
  }

  RowWriter* writer_;
  std::string gathered_;
  std::uint64_t count_ = 0;
};

Edge edge_of_chosen(NumberedTable& table, const Choice& choice, RowWriter* writer) {
  const auto rows = table.rows(choice);
  if (const Schema& schema = table.whole().schema; schema.size() == 1 && schema.front().is_record)
    return detail::edge_of(rows.then<bool>("", VerbatimLines(writer)), detail::Nowhere());
  return rows.edge_to_writer(
      writer, [write = table.whole().writer()](RowWriter& row, std::uint64_t, const Cells& cells) {
        write(row, cells);
      });
}

}  // namespace

NumberedTable::NumberedTable(const Table& table, LookedAt looked_at, Fidelity fidelity)
    : looked_at_(std::move(looked_at)),
      fidelity_(fidelity),
      whole_(table.whole(looked_at_.keys, fidelity)),
      wide_(looked_at_.forms.empty() ? whole_.rows
                                     : table.whole(looked_at_.keys, fidelity, {}, looked_at_.forms).rows),
      narrow_(table.as_files() && !reads_whole_rows(table.context(), looked_at_)
                  ? table.select_as(looked_at_.keys, looked_at_.forms)
                  : wide_) {}

// Keeps the rows now, if they cannot be read again.
bool NumberedTable::is_kept() {
  if (kept_ || directory_ || detail::can_read_again(wide_)) return kept_.has_value();
  const Numbered<Cells> cells = numbered_cache(wide_.map([](const Row& row) { return Cells(row.cells()); }),
                                               "keep" + as_passed_on(fidelity_));
  directory_ = cells.directory();
  const auto rows = cells.records().then<Row>(
      "", [row = KeptRow(looked_at_.keys, whole_)](std::uint64_t, const Cells& kept, auto& emit) mutable {
        row(kept, emit);
      });
  kept_.emplace(rows, directory_);
  return true;
}

Numbered<std::string_view> NumberedTable::summaries(const std::string& label,
                                                    std::function<std::string_view(const Row&)> summarize) {
  const std::string name =
      label + (reads_whole_rows(narrow_.context(), looked_at_) ? as_passed_on(fidelity_) : " keys");
  if (is_kept())
    return numbered_cache(keys().map([summarize](std::uint64_t, const Row& row) { return summarize(row); }),
                          name);
  Numbered<std::string_view> kept = numbered_cache(narrow_.map(std::move(summarize)), name);
  if (!directory_) directory_ = kept.directory();
  return kept;
}

std::uint64_t NumberedTable::count() {
  if (!is_kept() && !directory_) directory_ = detail::count_segments(narrow_);
  return directory_->count();
}

Numbered<Row> NumberedTable::counted(const Table& rows, std::size_t unused_cells) {
  count();
  if (kept_) return *kept_;
  const bool is_straight_from_files = rows.source().inputs() != nullptr;
  return {rows, directory_, is_straight_from_files ? std::optional(unused_cells) : std::nullopt};
}

NumberedRecords<Row> NumberedTable::keys(Choice choice) {
  return counted(narrow_, 0).records(std::move(choice));
}

NumberedRecords<Row> NumberedTable::whole_rows(Choice choice) {
  return counted(whole_.rows, looked_at_.keys.size()).records(std::move(choice), OnResuming::kReadAgain);
}

Table choose_rows(const Table& table, LookedAt looked_at, std::function<Choice(NumberedTable& rows)> choose) {
  return spelled_like(table, to_table(table.job(), [table, looked_at = std::move(looked_at),
                                                    choose = std::move(choose)](Fidelity fidelity) {
                        const auto rows = std::make_shared<NumberedTable>(table, looked_at, fidelity);
                        const auto choice = std::make_shared<std::optional<Choice>>();
                        return RowFeed{rows->whole().schema, [=](RowWriter* writer) {
                                         if (!*choice) *choice = choose(*rows);
                                         return edge_of_chosen(*rows, **choice, writer);
                                       }};
                      }));
}

}  // namespace rankfold
