// A dataset of Python values within an action: a step of the plan, and the user's functions that follow it.
// Those pass objects to each other, and values are encoded only where they enter the next step.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "binding/datasets/encoding.h"
#include "rankfold/dataset/job.h"

namespace rankfold::python {

class Receiver {
 public:
  virtual ~Receiver() = default;
  // The caller holds the record during the call.
  virtual void take(PyObject* record) = 0;
  virtual void end_segment() {}
};

template <class Take>
std::unique_ptr<Receiver> receiver_of(Take take) {
  struct Typed final : Receiver {
    explicit Typed(Take&& moved) : function(std::move(moved)) {}
    void take(PyObject* record) override { function(record); }
    Take function;
  };
  return std::make_unique<Typed>(std::move(take));
}

enum class Narrow : std::uint8_t { kMap, kFilter, kFlatMap, kMapPartition };
const char* name_of(Narrow kind);

class Flow {
 public:
  // Makes an edge that brings the records to a receiver.
  using Source = std::function<Edge(std::unique_ptr<Receiver>)>;

  Flow(Job& job, Source source, bool is_ordered);

  // The records that read(item, receiver) makes of the items of `step`.
  template <class Item, class Read>
  static Flow of_step(Job& job, std::shared_ptr<Step> step, Read read);

  Job& job() const { return *job_; }
  Context& context() const { return job_->context(); }
  bool is_ordered() const { return is_ordered_; }

  Flow then(Narrow kind, py::object function) &&;

  Edge edge_to(std::unique_ptr<Receiver> sink) const;
  // Makes this the next input of `step`, through take(record).
  template <class Take>
  void feed(Step& step, Take take) const {
    step.add_input(edge_to(receiver_of(std::move(take))));
  }

  ValueEncoder encoder(Purpose purpose, Direction direction = Direction::kAscending) const {
    return {purpose, &context().memory, direction};
  }
  // For the values of a sort. They settle its ties unless the records have an order.
  ValueEncoder encoder_for_sort() const {
    return encoder(is_ordered_ ? Purpose::kValue : Purpose::kSortedValue);
  }

 private:
  Job* job_;
  Source source_;
  bool is_ordered_;
  std::vector<std::pair<Narrow, py::object>> functions_;
};

template <class Item, class Read>
Flow Flow::of_step(Job& job, std::shared_ptr<Step> step, Read read) {
  struct Reading final : Feeder {
    Reading(Read reader, std::unique_ptr<Receiver> receiver)
        : read(std::move(reader)), next(std::move(receiver)) {}
    void consume(const void* items, std::size_t count) override {
      for (const Item& item : std::span(static_cast<const Item*>(items), count)) read(item, *next);
    }
    void end_segment() override { next->end_segment(); }

    Read read;
    std::unique_ptr<Receiver> next;
  };
  const bool is_ordered = step->is_ordered();
  return {job,
          [step = std::move(step), read = std::move(read)](std::unique_ptr<Receiver> next) {
            return step->edge_to(step, std::make_unique<Reading>(read, std::move(next)), "");
          },
          is_ordered};
}

[[noreturn]] void refuse_shape(PyObject* record, const char* step, std::size_t size);

// The fields of a record that `step` needs to be a pair or a triple.
template <std::size_t kSize>
class Fields {
 public:
  Fields(PyObject* record, const char* step) : tuple_(record) {
    if (!PyTuple_Check(record)) [[unlikely]] {
      if (!PyList_Check(record)) refuse_shape(record, step, kSize);
      copy_ = owned(PyList_AsTuple(record));
      tuple_ = copy_.ptr();
    }
    if (Py_SIZE(tuple_) != kSize) refuse_shape(record, step, kSize);
  }
  PyObject* operator[](Py_ssize_t index) const {
    return reinterpret_cast<PyTupleObject*>(tuple_)->ob_item[index];
  }

 private:
  PyObject* tuple_;
  py::object copy_;
};

// A RecordStore's value without its position.
inline std::string_view stored_fields(std::string_view value, bool has_position) {
  Decoder in(value);
  RecordStore::decode_fields<std::tuple<>>(in, has_position);
  return in.take_rest();
}

// Likewise for a stored pair, and without the notes of its key. decode_stored() takes what is left.
inline std::string_view value_of_pair(std::string_view value, bool has_position) {
  value = stored_fields(value, has_position);
  TrailingNotes::take(value);
  return value;
}

}  // namespace rankfold::python
