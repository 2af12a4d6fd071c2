// Makes commands of functions that give a table. The command line only reads, calls the function, and writes.
//
//   const Registered<OnTable<SortOptions, sort>> kSort("sort", summary, example);
//
// `Options` has `void declare(Arguments&)`, the one declaration from which help, completion and Python's
// keywords come.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/api/table.h"
#include "rankfold/cli/command.h"

namespace rankfold {

// What a command's function is called with: tables, or else the names of files and how they are read.
// kFilesOrTable may get both: files, and a cache of all that they say.
struct Operands {
  std::vector<Table> tables{};
  std::vector<std::string> files{};
  TableOptions reading{};
};

// A command without its reading and writing, for a caller that chains commands.
struct TableFunction {
  enum class Takes : std::uint8_t {
    kNothing,
    kFiles,         // They are not read as a table.
    kReadFiles,     // Files, and how they are read.
    kFilesOrTable,  // Likewise, or a table that is not simply files.
    kTable,
    kOneOrTwoTables,
    kTwoTables,
  };
  using Call = std::function<Table(Job&, const Operands&)>;

  Takes takes;
  // Declares the command's own options, and returns the function that uses them.
  Call (*declare)(Arguments&);
  const char* second_table = "other";  // What the caller calls it.
};

// A TableFunction's `declare`.
template <class Options, Table (*kCall)(Job&, const Operands&, const Options&)>
TableFunction::Call declare_call(Arguments& add) {
  const auto options = std::make_shared<Options>();
  options->declare(add);
  return [options](Job& job, const Operands& operands) { return kCall(job, operands, *options); };
}

// What `more` says overrules what `reading` says, but computed columns and tests add up.
TableOptions combined(TableOptions reading, const TableOptions& more);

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

  static Table call(Job& /*job*/, const Operands& operands, const Options& given) {
    return kFunction(operands.tables[0], given);
  }
  static constexpr TableFunction kTableFunction{TableFunction::Takes::kTable, declare_call<Options, call>};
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

  static Table call(Job& /*job*/, const Operands& operands, const Options& given) {
    return kFunction(operands.tables[0], operands.tables[1], given);
  }
  static constexpr TableFunction kTableFunction{TableFunction::Takes::kTwoTables,
                                                declare_call<Options, call>};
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

  static constexpr bool kHasReading = requires(Options given) { TableOptions{given.reading}; };
  static Table call(Job& job, const Operands& operands, const Options& given) {
    if constexpr (kHasReading) {
      Options all = given;
      all.reading = combined(operands.reading, given.reading);
      return kFunction(job, operands.files, all);
    } else {
      return kFunction(job, operands.files, given);
    }
  }
  static constexpr TableFunction kTableFunction{
      kHasReading ? TableFunction::Takes::kReadFiles : TableFunction::Takes::kFiles,
      declare_call<Options, call>};
};

// The options say all.
template <class Options, Table (*kFunction)(Job&, const Options&)>
struct OnOptions {
  Options options;

  void declare(Arguments& add) { options.declare(add); }
  void run(Job& job) const { kFunction(job, options).write(); }

  static Table call(Job& job, const Operands& /*operands*/, const Options& given) {
    return kFunction(job, given);
  }
  static constexpr TableFunction kTableFunction{TableFunction::Takes::kNothing, declare_call<Options, call>};
};

}  // namespace rankfold
