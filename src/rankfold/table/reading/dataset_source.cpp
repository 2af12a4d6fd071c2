// A table that the job computes. Its records become batches of rows on their way to the next step, so a chain
// of commands holds nothing between them.
#include "rankfold/table/reading/dataset_source.h"

#include <map>

#include "rankfold/dataset/job.h"
#include "rankfold/io/output/tagged_cells.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {
namespace {

constexpr const char* kName = "the computed table";

TableLayout layout_of(const Schema& schema) {
  TableLayout layout;
  layout.format = TableFormat::kDataset;
  for (const Column& column : schema) {
    layout.names.push_back(column.name);
    layout.types.push_back(column.type);
    layout.empty_texts.push_back(column.origin.has_empty_texts);
    const bool has_texts = column.type == CellType::kText || column.type == CellType::kNested;
    layout.numbers.push_back(has_texts ? column.origin.numbers : NumberStyle());
  }
  return layout;
}

// Runs a dataset's functions, and then those that take its records as Rows.
class RowsFeeder final : public Feeder {
 public:
  RowsFeeder(PagePool& pool, const Schema& schema, const TableOptions& options, const Selection& selection,
             std::unique_ptr<Feeder> next)
      : schema_(schema),
        query_(options, selection),
        next_(std::move(next)),
        sink_{[this](const Rows& rows) { next_->consume(&rows, 1); },
              [](const char* /*record*/, const BadRecord& cause) {
                throw Error(std::string(kName) + ": " + cause.what() + ". Filter out such rows before.");
              }},
        scanner_(query_, kName, layout_of(schema), sink_),
        cells_(schema.size()),
        writer_(pool, RowFormat::kTagged, names_of(schema),
                [this](const Page& rows) { scan(rows.bytes()); }) {}

  RowWriter& writer() { return writer_; }
  void take_from(std::unique_ptr<Feeder> previous) { previous_ = std::move(previous); }

  void consume(const void* items, std::size_t count) override { previous_->consume(items, count); }
  void end_segment() override {
    previous_->end_segment();
    writer_.flush();
    next_->end_segment();
  }

 private:
  void scan(std::string_view rows) {
    RowBatch& batch = scanner_.batch();
    for (const char* at = rows.data(); at != rows.data() + rows.size();) {
      const char* const start = at;
      for (TaggedCell& cell : cells_) cell = take_tagged(at);
      for (const CellSource& source : scanner_.sources())
        batch.cells(batch.size())[source.slot] = cell_for(source, batch);
      batch.commit(query_.with_record ? record_text(batch) : std::string_view(start, at));
    }
    batch.flush();
  }

  // A dataset may write a cell as another type than its column's, such as a sum that is whole.
  std::string_view cell_for(const CellSource& source, RowBatch& batch) const {
    const auto [type, bytes] = cells_[source.field];
    const Column& column = schema_[source.field];
    if (!type) return source.is_typed ? missing_cell(column.type) : "";
    if (!source.is_typed) return text_of(*type, bytes, batch);
    if (type == column.type) return bytes;
    if (column.type == CellType::kNested) return json_of(*type, bytes, batch);
    return read_cell(column.type, text_of(*type, bytes, batch), {column.name, {.stated = true}, query_.times},
                     batch);
  }

  // The cells' texts between tabs, as a line of TSV has them.
  std::string_view record_text(RowBatch& batch) const {
    std::string text;
    for (const auto& [type, bytes] : cells_)
      text.append(type ? text_of(*type, bytes, batch) : "").push_back('\t');
    text.pop_back();
    return batch.keep(text);
  }

  Schema schema_;
  TableQuery query_;
  std::unique_ptr<Feeder> previous_;
  std::unique_ptr<Feeder> next_;
  RowSink sink_;
  TableScanner scanner_;
  std::vector<TaggedCell> cells_;
  RowWriter writer_;
};

// It is no step of the plan: those that read it are connected to the dataset's own last step.
class DatasetRows final : public Step {
 public:
  DatasetRows(Context& context, RowFeed feed, TableOptions options, Selection selection)
      : Step(context, "rows"),
        feed_(std::move(feed)),
        options_(std::move(options)),
        selection_(std::move(selection)) {}

  Edge edge_to(std::shared_ptr<Step> /*self*/, std::unique_ptr<Feeder> feeder,
               const std::string& label) override {
    auto rows =
        std::make_unique<RowsFeeder>(context().pool, feed_.schema, options_, selection_, std::move(feeder));
    Edge edge = feed_.edge_to(&rows->writer());
    rows->take_from(std::move(edge.feeder));
    edge.feeder = std::move(rows);
    edge.label = joined_labels(joined_labels(edge.label, "rows"), label);
    return edge;
  }

 private:
  RowFeed feed_;
  TableOptions options_;
  Selection selection_;
};

class DatasetSource final : public TableSource {
 public:
  DatasetSource(Job& job, std::function<RowFeed(Fidelity)> make, TableOptions options)
      : TableSource(job, std::move(options)), make_(std::move(make)) {}

  const Schema& schema(const std::vector<std::string>& /*wanted*/) override {
    return feed(Fidelity::kTypes)->schema;
  }

  Schema schema_of(const std::vector<std::string>& columns) override {
    return select_columns(schema({}), columns);
  }

  std::shared_ptr<Step> scan(Selection selection) override {
    return std::make_shared<DatasetRows>(job().context(), *feed(Fidelity::kTypes), options(),
                                         std::move(selection));
  }

  const RowFeed* feed(Fidelity fidelity) override {
    if (!feeds_.contains(fidelity)) feeds_.emplace(fidelity, make_(fidelity));
    return &feeds_.at(fidelity);
  }

 private:
  std::function<RowFeed(Fidelity)> make_;
  std::map<Fidelity, RowFeed> feeds_;
};

}  // namespace

std::shared_ptr<TableSource> dataset_source(Job& job, std::function<RowFeed(Fidelity)> make) {
  return dataset_source(job, std::move(make), {});
}

std::shared_ptr<TableSource> dataset_source(Job& job, std::function<RowFeed(Fidelity)> make,
                                            TableOptions options) {
  return std::make_shared<DatasetSource>(job, std::move(make), std::move(options));
}

}  // namespace rankfold
