// Where datasets of Python values begin.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "binding/datasets/flow.h"

namespace rankfold {
class Table;
}

namespace rankfold::python {

Flow lines_of(Job& job, const std::vector<std::string>& names, const ReadOptions& options);
// Named tuples.
Flow rows_of(const Table& table);
// `count` numbers, from `start` on.
Flow numbers_of(Job& job, std::int64_t start, std::int64_t step, std::uint64_t count);

// The argument of from_ranks(). It refuses to read an iterator twice, which would give no records.
class OwnRecords {
 public:
  explicit OwnRecords(py::object iterable);
  Flow operator()(Job& job) const;

 private:
  py::object iterable_;
  std::shared_ptr<bool> is_used_up_ = std::make_shared<bool>(false);
};

void bind_bad_record(py::module_& module);

}  // namespace rankfold::python
