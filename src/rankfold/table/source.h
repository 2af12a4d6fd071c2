// Where the rows of a Table come from: files, or a dataset that the job computes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/runtime/step.h"
#include "rankfold/table/options.h"
#include "rankfold/table/schema.h"
#include "rankfold/table/selection.h"

namespace rankfold {

class Job;
class RowWriter;

// A dataset as rows, without its C++ types.
struct RowFeed {
  Schema schema;
  // Makes an edge that brings the records, in order, to a writer.
  std::function<Edge(RowWriter* rows)> edge_to;
  bool is_plain_lines = false;  // It is written without a header or quotes, whatever the file's ending.
};

// All functions that are not const are collective.
class TableSource {
 public:
  TableSource(Job& job, TableOptions options) : job_(job), options_(std::move(options)) {}
  TableSource(const TableSource&) = delete;
  TableSource& operator=(const TableSource&) = delete;
  virtual ~TableSource() = default;

  Job& job() const { return job_; }
  const TableOptions& options() const { return options_; }

  // For JSONL this reads the files through, since a key may first appear in any row. `wanted` are the columns
  // that the job names.
  virtual const Schema& schema(const std::vector<std::string>& wanted) = 0;
  // Of these columns or time functions. It reads no more than a header.
  virtual Schema schema_of(const std::vector<std::string>& columns) = 0;
  // A step that gives out Rows.
  virtual std::shared_ptr<Step> scan(Selection selection) = 0;

  // The names that the files were given by. Null for a dataset.
  virtual const std::vector<std::string>* inputs() const { return nullptr; }
  // Whether every row's own text is a JSON object.
  virtual bool has_json_records(const std::vector<std::string>& /*wanted*/) { return false; }
  // For a dataset: all its rows, for a writer that needs no batches in between.
  virtual const RowFeed* feed(Fidelity /*fidelity*/) { return nullptr; }

 private:
  Job& job_;
  TableOptions options_;
};

// Collective. Lists the files at once, and reads nothing yet.
std::shared_ptr<TableSource> file_source(Job& job, const std::vector<std::string>& inputs,
                                         TableOptions options);
// `make` is called when the rows are first needed, and at most once for each fidelity.
std::shared_ptr<TableSource> dataset_source(Job& job, std::function<RowFeed(Fidelity)> make);

}  // namespace rankfold
