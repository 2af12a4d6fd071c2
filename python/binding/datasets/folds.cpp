#include "binding/datasets/folds.h"

#include <cmath>
#include <deque>
#include <new>
#include <unordered_map>

#include "binding/datasets/states.h"
#include "binding/datasets/sums.h"

namespace rankfold::python {
namespace {

// The keys of a hash table need no order, so a string is its UTF-8 alone. Any other key follows this byte,
// which UTF-8 never has.
constexpr char kNotText = '\xFF';

class HashKeyEncoder {
 public:
  explicit HashKeyEncoder(const Memory& memory) : memory_(&memory), encoder_(Purpose::kKey, &memory) {}

  [[gnu::always_inline]] Encoding operator()(PyObject* key) {
    if (PyUnicode_CheckExact(key) && PyUnicode_IS_COMPACT_ASCII(key) && ascii_of(key).size() < kKiB)
      return {ascii_of(key), {}};
    return of_other(key);
  }

 private:
  Encoding of_other(PyObject* key) {
    bytes_.shorten(0);
    if (PyUnicode_Check(key)) {
      bytes_.append(view_of_bytes(utf8_of(key).ptr()));
      check_record_size(*memory_, bytes_.size());
      return {bytes_.view(), PyUnicode_CheckExact(key) ? "" : encoder_(key).notes};
    }
    const Encoding encoding = encoder_(key);
    bytes_.append({&kNotText, 1});
    bytes_.append(encoding.ordered);
    return {bytes_.view(), encoding.notes};
  }

  const Memory* memory_;
  ValueEncoder encoder_;
  ByteString bytes_;
};

py::object decode_hash_key(std::string_view key, std::string_view notes) {
  if (key.starts_with(kNotText)) return decode_value({key.substr(1), notes});
  if (notes.empty()) return text_from(key);
  // A subclass of str comes from its pickle, whatever the ordered part says.
  static constexpr std::array<char, kPadding> kPlaceholder{static_cast<char>(Tag::kNone)};
  return decode_value({{kPlaceholder.data(), 1}, notes});
}

// The notes of a table's keys. Of keys that are equal but differ in type, the one with the least notes comes
// out, whatever the order in which they meet.
class KeyNotes {
 public:
  std::string_view operator[](std::uint32_t number) const {
    return number == 0 ? std::string_view() : notes_[number - 1];
  }

  std::uint32_t number_of(std::string_view notes) {
    if (notes.empty()) return 0;
    if (const auto found = numbers_.find(notes); found != numbers_.end()) return found->second;
    constexpr std::size_t kOverhead = 112;
    bytes_ += kOverhead + notes.size();
    const std::string_view kept = notes_.emplace_back(notes);
    return numbers_[kept] = static_cast<std::uint32_t>(notes_.size());
  }

  void keep_least(FoldState& state, std::string_view notes) {
    if (state.key_notes != 0 && notes < (*this)[state.key_notes]) state.key_notes = number_of(notes);
  }

  std::size_t bytes() const { return bytes_; }
  void clear() {
    if (!notes_.empty()) *this = {};
  }

 private:
  std::deque<std::string> notes_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::size_t bytes_ = 0;
};

// Rules has start(state, input), add(state, input), resume(state, another state), merge(state, another
// state), term(state), bytes() and clear().
template <class Rules>
class ValueFolder final : public Folder {
 public:
  template <class... Arguments>
  explicit ValueFolder(Context& context, const Arguments&... arguments)
      : Folder(sizeof(FoldState)), rules_(context, arguments...), lease_(context.memory) {}

  void fold_inputs(Updates starts, Updates adds) override { fold<&Rules::start, &Rules::add>(starts, adds); }
  void merge_states(Updates starts, Updates adds) override {
    fold<&Rules::resume, &Rules::merge>(starts, adds);
  }

  std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) override {
    std::array<std::size_t, KeyTable::kLargestBatch + 1> ends;
    ends[0] = 0;
    std::size_t count = 0;
    on_batch([&] {
      for (; count < states.size() && ends[count] < 256 * kKiB; ++count) {
        const FoldState& state = state_at(states[count]);
        Term term = rules_.term(state);
        term.key_notes = key_notes_[state.key_notes];
        bytes.reserve(ends[count] + encoded_bound(term));
        const char* const end = rankfold::encode<Form::kValue>(bytes.data() + ends[count], term);
        ends[count + 1] = static_cast<std::size_t>(end - bytes.data());
      }
    });
    for (std::size_t i = 0; i < count; ++i)
      records[i].value = {bytes.data() + ends[i], bytes.data() + ends[i + 1]};
    return count;
  }

  std::size_t leased_bytes() const override { return lease_.size(); }
  void forget_states() override {
    rules_.clear();
    key_notes_.clear();
    lease_.resize(0);
  }

 private:
  static FoldState& state_at(char* state) { return *std::launder(reinterpret_cast<FoldState*>(state)); }

  [[gnu::always_inline]] static Term term_at(const char* bytes) {
    Decoder in(std::string_view(bytes, bytes));  // A term marks its own end.
    return Codec<Term>::get<Form::kValue>(in);
  }

  template <auto kStart, auto kAdd>
  void fold(Updates starts, Updates adds) {
    on_batch([&] {
      for (const Update& update : starts) {
        const Term term = term_at(update.bytes);
        (rules_.*kStart)(*new (update.state) FoldState{.key_notes = key_notes_.number_of(term.key_notes)},
                         term);
      }
      for (const Update& update : adds) {
        const Term term = term_at(update.bytes);
        key_notes_.keep_least(state_at(update.state), term.key_notes);
        (rules_.*kAdd)(state_at(update.state), term);
      }
    });
    lease_.resize(rules_.bytes() + key_notes_.bytes());
  }

  Rules rules_;
  KeyNotes key_notes_;
  Lease lease_;
};

// The rules of distinct(), and the base of those whose state is a value.
class ShelfRules {
 public:
  explicit ShelfRules(Context& context) : shelf_(context.memory) {}

  void start(FoldState& state, const Term& term) { shelf_.start(state, term); }
  void resume(FoldState& state, const Term& term) { shelf_.start(state, term); }
  void add(FoldState& /*state*/, const Term& /*term*/) {}
  void merge(FoldState& /*state*/, const Term& /*term*/) {}
  Term term(const FoldState& state) { return shelf_.term(state); }
  std::size_t bytes() const { return shelf_.bytes(); }
  void clear() { shelf_.clear(); }

 protected:
  Shelf& shelf() { return shelf_; }

 private:
  Shelf shelf_;
};

class FunctionRules : public ShelfRules {
 public:
  FunctionRules(Context& context, const py::object& function)
      : ShelfRules(context), function_(context.world, function) {}

  void add(FoldState& state, const Term& term) {
    shelf().set(state, function_(shelf().get(state).ptr(), value_of(term).ptr()), term);
  }
  void merge(FoldState& state, const Term& term) { add(state, term); }

 private:
  UserFunction function_;
};

// min for kAscending, and max for kDescending.
class ExtremeRules : public ShelfRules {
 public:
  ExtremeRules(Context& context, Direction direction)
      : ShelfRules(context),
        wants_least_(direction == Direction::kAscending),
        first_(Purpose::kSortedValue, nullptr),
        second_(Purpose::kSortedValue, nullptr) {}

  void add(FoldState& state, const Term& term) {
    if (state.held == Held::kInteger && term.held == Held::kInteger) {
      if ((term.word < state.word) == wants_least_) state.word = term.word;
    } else if (state.held == Held::kFloat && term.held == Held::kFloat &&
               std::islessgreater(state.real(), term.real())) {
      if ((term.real() < state.real()) == wants_least_) state.word = term.word;
    } else if (py::object value = value_of(term); is_less(value, shelf().get(state)) == wants_least_) {
      shelf().set(state, std::move(value), term);
    }
  }
  void merge(FoldState& state, const Term& term) { add(state, term); }

 private:
  // Where Python would take whichever came first, as of 1 and 1.0 or with a NaN, the encodings decide.
  bool is_less(const py::object& a, const py::object& b) {
    if (b < a) return false;
    if (a < b) return true;
    const Encoding first = first_(a.ptr());
    const Encoding second = second_(b.ptr());
    return std::pair(first.ordered, first.notes) < std::pair(second.ordered, second.notes);
  }

  bool wants_least_;
  ValueEncoder first_;
  ValueEncoder second_;
};

class AggregatingRules : public ShelfRules {
 public:
  AggregatingRules(Context& context, const py::object& initial, const py::object& add,
                   const py::object& merge)
      : ShelfRules(context),
        encoder_(Purpose::kValue, &context.memory),
        initial_(term_of(initial.ptr(), encoder_)),
        add_(context.world, add),
        merge_(context.world, merge) {}

  // Each key gets its own copy of the initial state.
  void start(FoldState& state, const Term& term) { apply(add_, state, value_of(initial_), term); }
  void add(FoldState& state, const Term& term) { apply(add_, state, shelf().get(state), term); }
  void merge(FoldState& state, const Term& term) { apply(merge_, state, shelf().get(state), term); }

 private:
  // A function that returns None has changed the state in place, as list.append does, if that is possible.
  void apply(UserFunction& function, FoldState& state, py::object before, const Term& term) {
    py::object after = function(before.ptr(), value_of(term).ptr());
    if (after.is_none()) {
      PyObject* const old = before.ptr();
      if (!PyLong_Check(old) && !PyFloat_Check(old) && !PyUnicode_Check(old) && !PyBytes_Check(old))
        after = std::move(before);
    }
    shelf().set(state, std::move(after), term);
  }

  ValueEncoder encoder_;  // It holds the bytes of `initial_`.
  Term initial_;
  UserFunction add_;
  UserFunction merge_;
};

// Puts keys and terms into a step.
class FoldInput {
 public:
  FoldInput(AggregateStep& step, const Memory& memory) : step_(&step), keys_(memory) {}

  [[gnu::always_inline]] void operator()(PyObject* key, Term term) {
    const Encoding encoded = keys_(key);
    term.key_notes = encoded.notes;
    AggregateStep::Adder{*step_}(encoded.ordered, term);
  }

 private:
  AggregateStep* step_;
  HashKeyEncoder keys_;
};

// add(record, input) puts each record in, and finish(key, term) makes one of each key and its state.
template <class Rules, class Add, class Finish, class... Arguments>
Flow fold_records(const Flow& records, const char* label, Add add, Finish finish,
                  const Arguments&... arguments) {
  Context& context = records.context();
  auto step = std::make_shared<AggregateStep>(context, label,
                                              std::make_unique<ValueFolder<Rules>>(context, arguments...));
  records.feed(*step, [add = std::move(add), input = FoldInput(*step, context.memory)](
                          PyObject* record) mutable { add(record, input); });
  return Flow::of_step<Record>(records.job(), std::move(step),
                               [finish = std::move(finish)](const Record& record, Receiver& next) {
                                 Decoder in(record.value);
                                 const auto term = decode<Form::kValue, Term>(in);
                                 next.take(finish(decode_hash_key(record.key, term.key_notes), term).ptr());
                               });
}

template <class Rules, class... Arguments>
Flow fold_pairs(const Flow& pairs, const char* label, const Arguments&... arguments) {
  return fold_records<Rules>(
      pairs, label,
      [label, values = pairs.encoder(Purpose::kValue)](PyObject* record, FoldInput& input) mutable {
        const Fields<2> pair(record, label);
        input(pair[0], term_of(pair[1], values));
      },
      [](py::object key, const Term& term) { return tuple_of(std::move(key), value_of(term)); },
      arguments...);
}

template <class Add>
Flow fold_sums(const Flow& records, const char* label, Add add) {
  return fold_records<SumRules>(
      records, label, std::move(add),
      [rules = std::make_shared<SumRules>(records.context())](py::object key, const Term& term) {
        return tuple_of(std::move(key), rules->result(term));
      });
}

Flow fold_keys(const Flow& records, PyObject* (*key_of)(PyObject*)) {
  return fold_records<ShelfRules>(
      records, "distinct", [key_of](PyObject* record, FoldInput& input) { input(key_of(record), {}); },
      [](py::object key, const Term& /*term*/) { return key; });
}

}  // namespace

Flow reduce_by_key(const Flow& pairs, const py::object& function) {
  static constexpr const char* kLabel = "reduce_by_key";
  if (function.is(py::module_::import("operator").attr("add"))) {
    return fold_sums(pairs, kLabel,
                     [terms = SumInputs(pairs.context().memory)](PyObject* record, FoldInput& input) mutable {
                       const Fields<2> pair(record, kLabel);
                       input(pair[0], terms(pair[1]));
                     });
  }
  const py::module_ builtins = py::module_::import("builtins");
  if (function.is(builtins.attr("min")))
    return fold_pairs<ExtremeRules>(pairs, kLabel, Direction::kAscending);
  if (function.is(builtins.attr("max")))
    return fold_pairs<ExtremeRules>(pairs, kLabel, Direction::kDescending);
  return fold_pairs<FunctionRules>(pairs, kLabel, function);
}

Flow aggregate_by_key(const Flow& pairs, const py::object& initial, const py::object& add,
                      const py::object& merge) {
  return fold_pairs<AggregatingRules>(pairs, "aggregate_by_key", initial, add, merge);
}

Flow distinct(const Flow& records) {
  return fold_keys(records, [](PyObject* record) { return record; });
}

Flow distinct_keys(const Flow& records) {
  return fold_keys(records, [](PyObject* record) {
    const bool has_fields = (PyTuple_Check(record) || PyList_Check(record)) && Py_SIZE(record) > 0;
    return has_fields ? PySequence_Fast_GET_ITEM(record, 0) : record;
  });
}

Flow total(const Flow& records) {
  return fold_sums(records, "sum",
                   [key = py::none(), terms = SumInputs(records.context().memory)](
                       PyObject* record, FoldInput& input) mutable { input(key.ptr(), terms(record)); });
}

}  // namespace rankfold::python
