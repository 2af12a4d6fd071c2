// Makes commands of functions that give a table. The command line only reads, calls the function, and writes.
//
//   const Registered<OnTable<SortOptions, sort>> kSort("sort", summary, example);
//
// `Options` has `void declare(Arguments&)`, the one declaration from which help and completion come.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/table.h"
#include "rankfold/cli/command.h"

namespace rankfold {

// INPUT... is one table.
template <class Options, Table (*kFunction)(const Table&, const Options&)>
struct OnTable {
  Options options;
  TableOptions reading;

  void declare(Arguments& add) {
    add.inputs();
    options.declare(add);
    add.where("--where", reading.where);
    add.table(reading);
  }
  void run(Job& job) const { kFunction(open_table(job, job.inputs(), reading), options).write(); }
};

// Two tables, with reading options for both and for each.
struct TwoTables {
  std::string left, right;
  TableOptions both, left_only, right_only;

  void declare_inputs(Arguments& add);
  void declare_reading(Arguments& add);
  std::pair<Table, Table> open(Job& job) const;
};

template <class Options, Table (*kFunction)(const Table&, const Table&, const Options&)>
struct OnTwoTables {
  Options options;
  TwoTables tables;

  void declare(Arguments& add) {
    tables.declare_inputs(add);
    options.declare(add);
    tables.declare_reading(add);
  }
  void run(Job& job) const {
    const auto [left, right] = tables.open(job);
    kFunction(left, right, options).write();
  }
};

// INPUT... is files that are not read as a table.
template <class Options, Table (*kFunction)(Job&, const std::vector<std::string>&, const Options&)>
struct OnFiles {
  Options options;

  void declare(Arguments& add) {
    if constexpr (requires { Options::kInputs; }) {
      add.inputs(Options::kInputs);
    } else {
      add.inputs();
    }
    options.declare(add);
  }
  void run(Job& job) const { kFunction(job, job.inputs(), options).write(); }
};

// The options say all.
template <class Options, Table (*kFunction)(Job&, const Options&)>
struct OnOptions {
  Options options;

  void declare(Arguments& add) { options.declare(add); }
  void run(Job& job) const { kFunction(job, options).write(); }
};

}  // namespace rankfold
