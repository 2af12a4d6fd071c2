#include "binding/datasets/sources.h"

#include <algorithm>

#include "binding/script/script.h"
#include "binding/tables/values.h"
#include "rankfold/table/table.h"

namespace rankfold::python {
namespace {

py::handle& bad_record_type() {
  static py::handle type;
  return type;
}

// Passes on a record that a reader has in hand, so that a failure gets its file and line.
void take_from_reader(Receiver& next, const py::object& record) {
  try {
    next.take(record.ptr());
  } catch (const BatchError&) {
    throw;
  } catch (const py::error_already_set& error) {
    if (error.matches(bad_record_type())) {
      std::string cause(
          view_of_bytes(py::str(error.value()).attr("encode")("utf-8", "backslashreplace").ptr()));
      if (cause.ends_with('.')) cause.pop_back();
      throw BadRecord(cause.empty() ? "a function refused the record" : cause);
    }
    if (error.matches(PyExc_Exception)) blame_record(error);
    throw;
  }
}

template <class Make>
struct ReaderWorker {
  Make make;
  std::shared_ptr<Receiver> next;

  // A chain inlines all that it calls. With pybind11's code that takes minutes to compile, and gains nothing.
  [[gnu::noinline]] void operator()(const auto& item, auto& /*emit*/) const {
    take_from_reader(*next, make(item));
  }
  void finish(auto& /*emit*/) const { next->end_segment(); }
};

// The records that make(item) makes of those of a reader.
template <class Pipeline, class Make>
Flow flow_of_reader(Job& job, const Pipeline& items, const Make& make) {
  return {
      job,
      [items, make](std::unique_ptr<Receiver> next) {
        Step holder(items.context(), "");
        items.template then<>("", ReaderWorker<Make>{make, std::move(next)}).feed(holder, detail::Nowhere());
        return std::move(holder.inputs().front());
      },
      true};
}

}  // namespace

Flow lines_of(Job& job, const std::vector<std::string>& names, const ReadOptions& options) {
  job.context().listings.read_as(names, options);
  return flow_of_reader(job, job.read_lines(names), [](const Text& line) { return text_from(line); });
}

Flow rows_of(const Table& table) {
  const WholeTable whole = table.whole({}, Fidelity::kTypes);
  return flow_of_reader(table.job(), whole.rows,
                        [make = RowMaker(whole.schema)](const Row& row) { return make(row.cells()); });
}

Flow numbers_of(Job& job, std::int64_t start, std::int64_t step, std::uint64_t count) {
  // A few numbers may each stand for long work, so they too are spread over the ranks.
  constexpr std::uint64_t kWantedSegments = 4096;
  constexpr std::uint64_t kLongestSegment = 16384;
  const std::uint64_t length = std::clamp<std::uint64_t>(count / kWantedSegments, 1, kLongestSegment);
  return Flow::of_step<std::uint64_t>(
      job,
      std::make_shared<CountingStep>(job.context(), "range", divide_up(count, length),
                                     CountingStep::Of::kSegments),
      [=](std::uint64_t segment, Receiver& next) {
        for (std::uint64_t i = segment * length; i < std::min(count, (segment + 1) * length); ++i) {
          const std::uint64_t number =
              static_cast<std::uint64_t>(start) + (i * static_cast<std::uint64_t>(step));
          next.take(owned(PyLong_FromLongLong(static_cast<std::int64_t>(number))).ptr());
        }
      });
}

OwnRecords::OwnRecords(py::object iterable) : iterable_(std::move(iterable)) {
  if (!is_iterable(iterable_))
    throw py::type_error("from_ranks() takes an iterable of this rank's records, not " +
                         type_name(iterable_.ptr()) + ".");
}

Flow OwnRecords::operator()(Job& job) const {
  World& world = job.context().world;
  return Flow::of_step<std::uint64_t>(
      job,
      std::make_shared<CountingStep>(job.context(), "from_ranks", world.ranks(), CountingStep::Of::kRanks),
      [*this, &world](std::uint64_t /*rank*/, Receiver& next) {
        if (PyIter_Check(iterable_.ptr()) != 0 && std::exchange(*is_used_up_, true)) {
          throw_python(
              PyExc_RuntimeError,
              "from_ranks() was given an iterator, which has been read already. Give it a list. A cache() "
              "of the dataset can also be used twice, until a failure drops it.");
        }
        Pulse pulse(world);
        for_each_item(iterable_.ptr(), [&](PyObject* record) {
          pulse.beat();
          next.take(record);
        });
      });
}

void bind_bad_record(py::module_& module) {
  bad_record_type() =
      owned(PyErr_NewExceptionWithDoc(
                "rankfold.BadRecord",
                "A function raises it for a line or row that it cannot use. The job then fails with "
                "the file and line, or skips the record under skip_bad=True.",
                PyExc_ValueError, nullptr))
          .release();
  module.attr("BadRecord") = bad_record_type();
}

}  // namespace rankfold::python
