#include "binding/datasets/states.h"

#include "binding/datasets/weight.h"

namespace rankfold::python {

void Shelf::set(FoldState& state, py::object value, const Term& cause) {
  if (state.held != Held::kObject) {
    int overflow = 0;
    if (PyLong_CheckExact(value.ptr())) {
      const std::int64_t word = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
      if (overflow == 0) return start(state, {Held::kInteger, word});
    } else if (PyFloat_CheckExact(value.ptr())) {
      return start(state, term_of(value.ptr(), encoder_));
    }
    state.held = Held::kObject;
    state.word = std::ssize(objects_);
    objects_.emplace_back();
    bytes_ += sizeof(Object);
  }
  Object& object = objects_[static_cast<std::size_t>(state.word)];
  object.value = std::move(value);
  // Weighing takes time in proportion to the weight, so it waits until that may have grown by a good part.
  constexpr std::size_t kLeastGain = 64;
  constexpr std::size_t kExpansion = 8;
  constexpr std::size_t kLeastDoubt = 2 * kKiB;
  const std::size_t gain = kLeastGain + (kExpansion * cause.encoding.size());
  if (!std::has_single_bit(++object.changes) &&
      object.gained + gain < std::max(object.weight / 2, kLeastDoubt)) {
    object.gained += gain;
    bytes_ += gain;
    return;
  }
  bytes_ -= object.weight + std::exchange(object.gained, 0);
  object.weight = weight_of(object.value.ptr());
  bytes_ += object.weight;
}

}  // namespace rankfold::python
