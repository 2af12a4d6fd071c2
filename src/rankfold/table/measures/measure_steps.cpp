// The steps that work out measures. One aggregation keeps each key's totals. Quantiles and distinct values
// cannot be kept in a few words, so each have a step of their own, which reads the same batches and adds its
// results to those totals afterwards.
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/table/keys/batch_keys.h"
#include "rankfold/table/measures/quantile_step.h"
#include "rankfold/table/measures/term_reader.h"
#include "rankfold/table/measures/totals_folder.h"

namespace rankfold {
namespace {

// A value of one column among the rows of one key.
struct KeyedValue {
  std::uint64_t accumulator;
  std::string_view key;
  std::string_view value;
};

}  // namespace

// It is only hashed, so its key needs no escapes.
template <>
struct Codec<KeyedValue> {
  static std::size_t bound(const KeyedValue& keyed) {
    return (2 * kIntegerBound) + keyed.key.size() + keyed.value.size();
  }
  template <Form>
  static char* put(char* out, const KeyedValue& keyed) {
    return copy_bytes(encode<Form::kValue>(out, keyed.accumulator, keyed.key), keyed.value);
  }
  template <Form>
  static KeyedValue get(Decoder& in) {
    return {decode<Form::kValue, std::uint64_t>(in), decode<Form::kValue, std::string_view>(in),
            in.take_rest()};
  }
};

namespace {

// Calls use(keys, inputs) for each batch of a table.
template <class Use>
class BatchFeeder final : public Feeder {
 public:
  BatchFeeder(BatchKeys keys, std::shared_ptr<TermReader> reader, TermReader::Client client, Use use)
      : keys_(std::move(keys)), reader_(std::move(reader)), client_(client), use_(std::move(use)) {}

  void consume(const void* items, std::size_t count) override {
    for (const Rows& rows : std::span(static_cast<const Rows*>(items), count)) {
      if (rows.size > 0) use_(keys_, reader_->read(rows, client_));
    }
  }
  void end_segment() override { reader_->end_segment(); }

 private:
  BatchKeys keys_;
  std::shared_ptr<TermReader> reader_;
  TermReader::Client client_;
  Use use_;
};

class MeasurePlanner {
 public:
  MeasurePlanner(const Table& table, const KeySource& key, std::shared_ptr<const MeasureLayout> layout)
      : table_(std::make_shared<Table>(table)),
        key_(key),
        layout_(std::move(layout)),
        reader_(std::make_shared<TermReader>(layout_)),
        totals_(std::make_shared<AggregateStep>(table.context(),
                                                layout_->measures.empty() ? "count by key" : "measure by key",
                                                make_totals_folder(table.context().memory, layout_))) {}

  Measures::ByKey plan() const {
    feed_terms(*totals_, TermReader::kTotals);
    if (!layout_->ranked_columns.empty()) add_quantiles();
    if (!layout_->distinct_columns.empty()) add_distinct_values();
    if (!key_.function && key_.cells == 0) add_the_empty_key();
    return {table_->plan(), totals_, {}};
  }

 private:
  template <class Use>
  void feed(Step& step, TermReader::Client client, const Use& use) const {
    auto feeder =
        std::make_unique<BatchFeeder<Use>>(BatchKeys(table_->context().memory, key_), reader_, client, use);
    step.add_input(table_->step().edge_to({table_, &table_->step()}, std::move(feeder), ""));
  }

  template <class KeyedStep>
  void feed_terms(KeyedStep& step, TermReader::Client client) const {
    feed(step, client, [&step](BatchKeys& keys, const RowInputs& inputs) { keys.feed(inputs, step); });
  }

  template <class Partials>
  void add_to_totals(const Partials& partials) const {
    partials.feed(*totals_, AggregateStep::Sink{totals_.get()});
  }

  void add_quantiles() const {
    auto step = std::make_shared<QuantileStep>(table_->context(), layout_);
    feed_terms(*step, TermReader::kQuantiles);
    using Chain = detail::KeysAndStates<std::string_view, PartialTotal>;
    add_to_totals(Pipeline<Chain, std::string_view, PartialTotal>(table_->plan(), std::move(step), {}));
  }

  // Values are spread over the ranks by their own hash, so one key's are too.
  void add_distinct_values() const {
    using detail::Nothing;
    const auto first = [](Nothing, Nothing) { return Nothing(); };
    using Rules = detail::ReduceRules<Nothing, decltype(first)>;
    auto step =
        std::make_shared<AggregateStep>(table_->context(), "distinct by key",
                                        std::make_unique<TypedFolder<Nothing, Nothing, Rules>>(Rules{first}));
    feed(*step, TermReader::kDistinct,
         [&step = *step, layout = layout_](BatchKeys& keys, const RowInputs& inputs) {
           keys.for_each(inputs, [&](std::span<KeyedBytes> made, const std::uint32_t* rows) {
             add_values(step, *layout, *inputs.rows, made, rows);
           });
         });
    add_to_totals(
        Pipeline<detail::KeysAndStates<KeyedValue, Nothing>, KeyedValue, Nothing>(table_->plan(),
                                                                                  std::move(step), {})
            .then<std::string_view, PartialTotal>("", [](const KeyedValue& keyed, Nothing, auto& emit) {
              const Term one = Term::of(1, Term::kWhole);
              emit(keyed.key, PartialTotal{keyed.accumulator, bytes_of_one(one)});
            }));
  }

  static void add_values(AggregateStep& step, const MeasureLayout& layout, const Rows& rows,
                         std::span<const KeyedBytes> keys, const std::uint32_t* chosen) {
    AggregateStep::Adder add(step);
    std::size_t cell =
        rows.shape->names.size() - layout.number_columns.size() - layout.distinct_columns.size();
    for (const MeasureLayout::DistinctColumn& column : layout.distinct_columns) {
      const CellType type = rows.shape->types[cell];
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const std::string_view bytes = rows[chosen[i]][cell];
        const std::string_view text = type == CellType::kText ? bytes : text_of(type, bytes, *rows.batch);
        if (!text.empty()) add(KeyedValue{column.accumulator, keys[i].key.bytes(), text}, detail::Nothing());
      }
      ++cell;
    }
  }

  void add_the_empty_key() const {
    add_to_totals(table_->job().range(1).then<std::string_view, PartialTotal>(
        "", [](std::uint64_t /*number*/, auto& emit) { emit("", PartialTotal()); }));
  }

  std::shared_ptr<Table> table_;  // It keeps its step alive.
  const KeySource& key_;
  std::shared_ptr<const MeasureLayout> layout_;
  std::shared_ptr<TermReader> reader_;
  std::shared_ptr<AggregateStep> totals_;
};

}  // namespace

Measures::ByKey Measures::by_key(const Table& table, const KeySource& key) const {
  return MeasurePlanner(table, key, layout_).plan();
}

}  // namespace rankfold
