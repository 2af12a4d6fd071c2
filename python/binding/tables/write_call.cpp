#include "binding/tables/write_call.h"

#include "binding/keywords/options.h"
#include "binding/script/script.h"
#include "rankfold/runtime/report/outcome.h"
#include "rankfold/table/table.h"

namespace rankfold::python {

WriteCall::WriteCall(const py::object& path, const py::dict& keywords)
    : options_(
          set_options("write", [&](Arguments& add) { declare_write_options(add, writing_); }, keywords)) {
  writing_.output = path_of(path);
  check_shards(writing_);
}

void WriteCall::run(std::shared_ptr<const Description> input, const std::string& columns,
                    const std::function<Table(Job&)>& build) const {
  const std::string arguments =
      joined_arguments(joined_arguments(literal(writing_.output), columns), options_);
  run_action({"write(" + arguments + ")", {std::move(input)}}, [&](Job& job) {
    // It comes first, so that a command refuses to give a file of its own the same name.
    job.context().settings.write_as(writing_);
    check_report_path(job.context());
    build(job).write();
  });
}

}  // namespace rankfold::python
