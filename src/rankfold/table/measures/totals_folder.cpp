#include "rankfold/table/measures/totals_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "rankfold/table/measures/old_totals.h"
#include "rankfold/table/measures/term.h"

namespace rankfold {
namespace {

// GCC lays a loop out straight only if each test of a condition has its own hint.
[[gnu::always_inline]] inline bool is_usual(bool holds) {
  return __builtin_expect_with_probability(holds ? 1 : 0, 1, 0.999) != 0;
}

// A state is the count, then a Term for each accumulator. One that outgrows its word points into `held_`.
class TotalsFolder final : public Folder {
  using Accumulator = MeasureLayout::Accumulator;
  using Merge = Accumulator::Merge;
  static constexpr std::uint32_t kUnwanted = MeasureLayout::kUnwanted;

 public:
  TotalsFolder(Memory& memory, std::shared_ptr<const MeasureLayout> layout)
      : Folder(sizeof(std::uint64_t) + (layout->accumulators.size() * sizeof(Term))),
        layout_(std::move(layout)),
        width_(layout_->accumulators.size()),
        old_size_(size_of_old_totals(layout_->output_bytes())),
        lease_(memory) {}

  void begin_dataset(std::size_t index) override { takes_partials_ = index > 0; }

  void fold_inputs(Updates starts, Updates adds) override {
    clear(starts);
    for (const Updates updates : {starts, adds}) {
      if (!updates.empty()) takes_partials_ ? add_partials(updates) : add_rows(updates);
    }
    update_lease();
  }

  void merge_states(Updates starts, Updates adds) override {
    for (const Update& update : starts) {
      const Totals other = decoded<Totals>(update);
      if (other.accumulators.size() == width_ * sizeof(Term)) [[likely]] {
        copy_bytes(store(update.state, other.count), other.accumulators);
      } else {
        clear({&update, 1});
        merge(update.state, other);
      }
    }
    for (const Update& update : adds) merge(update.state, decoded<Totals>(update));
    update_lease();
  }

  std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) override {
    const std::size_t words = width_ * sizeof(Term);
    std::size_t count = 0;
    std::size_t bound = 0;
    for (; count < states.size() && bound < 256 * kKiB; ++count)
      bound += (2 * kIntegerBound) + words + (held_.empty() ? 0 : trailing_bound(states[count]));
    bytes.reserve(bound);
    char* out = bytes.data();
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view accumulators = held_.empty()
                                                ? std::string_view(states[i] + sizeof(std::uint64_t), words)
                                                : with_trailing(states[i]);
      char* const end = rankfold::encode<Form::kValue>(out, Totals{count_of(states[i]), accumulators});
      records[i].value = {std::exchange(out, end), end};
    }
    return count;
  }

  std::size_t leased_bytes() const override { return lease_.size(); }
  void forget_states() override {
    if (held_.empty()) return;
    held_.clear();
    heap_bytes_ = 0;
    update_lease();
  }

 private:
  static std::uint64_t& count_of(char* state) { return *reinterpret_cast<std::uint64_t*>(state); }
  static Term& at(char* state, std::size_t accumulator) {
    return reinterpret_cast<Term*>(state + sizeof(std::uint64_t))[accumulator];
  }
  template <class T>
  static T decoded(const Update& update) {
    Decoder in(std::string_view(update.bytes, update.bytes));  // A value marks its own end.
    return decode<Form::kValue, T>(in);
  }

  void clear(Updates starts) const {
    for (const Update& update : starts) count_of(update.state) = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      for (const Update& update : starts) at(update.state, i) = {};
    }
  }

  // A pass over the batch for each column keeps its accumulators' places in registers. The first pass counts.
  void add_rows(Updates updates) {
    bool is_counted = false;
    for (std::size_t term = 0; term < layout_->number_columns.size(); ++term) {
      const MeasureLayout::NumberColumn& column = layout_->number_columns[term];
      const bool has_sum = column.sum != kUnwanted;
      const bool has_more = column.squares != kUnwanted || column.min != kUnwanted || column.max != kUnwanted;
      if (!has_sum && !has_more) continue;
      const bool counts = !std::exchange(is_counted, true);
      if (has_more) {
        counts ? add_column<true, true>(updates, term) : add_column<false, true>(updates, term);
      } else {
        counts ? add_column<true, false>(updates, term) : add_column<false, false>(updates, term);
      }
    }
    for (const MeasureLayout::Pair& pair : layout_->pairs) add_pair(updates, pair);
    if (is_counted) return;
    for (const Update& update : updates) ++count_of(update.state);
  }

  template <bool kCounts, bool kHasMoreThanSum>
  [[gnu::noinline]] void add_column(Updates updates, std::size_t index) {
    const MeasureLayout::NumberColumn& column = layout_->number_columns[index];
    const std::size_t sum = column.sum;
    const std::size_t squares = column.squares;
    const std::size_t min = column.min;
    const std::size_t max = column.max;
    for (const auto [state, row] : updates) {
      if constexpr (kCounts) ++count_of(state);
      const Term term = term_at(row, index);
      if (term.is_empty()) [[unlikely]] {
        if (column.missing != kUnwanted) count_missing(at(state, column.missing));
        continue;
      }
      if (!kHasMoreThanSum || sum != kUnwanted) add(at(state, sum), term, nullptr);
      if constexpr (kHasMoreThanSum) {
        if (min != kUnwanted) keep<Merge::kMin>(at(state, min), term, nullptr, min);
        if (max != kUnwanted) keep<Merge::kMax>(at(state, max), term, nullptr, max);
        if (squares != kUnwanted) add_product(at(state, squares), term, term);
      }
    }
  }

  [[gnu::noinline]] void add_pair(Updates updates, MeasureLayout::Pair pair) {
    using enum MeasureLayout::Output::Part;
    for (const auto [state, row] : updates) {
      Term* const parts = &at(state, pair.first);
      const Term x = term_at(row, pair.x);
      const Term y = term_at(row, pair.y);
      if (x.is_empty() || y.is_empty()) [[unlikely]] {
        count_missing(parts[kMissing]);
        continue;
      }
      add(parts[kValue], x, nullptr);
      add(parts[kOtherSum], y, nullptr);
      add_product(parts[kSquares], x, x);
      add_product(parts[kOtherSquares], y, y);
      add_product(parts[kProducts], x, y);
    }
  }

  static void count_missing(Term& missing) { missing.word += Term::of(1, Term::kEmpty).word; }

  void add_partials(Updates updates) {
    for (const Update& update : updates) {
      const auto [accumulator, term] = decoded<PartialTotal>(update);
      if (!term.empty()) add(at(update.state, accumulator), term_at(term.data(), 0), term.data());
    }
  }

  [[gnu::noinline]] const char* migrated(Totals old) {
    scratch_ = migrate_old_totals(layout_->output_bytes(), old);
    return scratch_.data();
  }

  void merge(char* state, Totals other) {
    count_of(state) += other.count;
    const char* const terms =
        is_usual(other.accumulators.size() != old_size_) ? other.accumulators.data() : migrated(other);
    for (std::size_t i = 0; i < width_; ++i) {
      const Merge how = layout_->accumulators[i].merge;
      if (how == Merge::kMin) {
        keep<Merge::kMin>(at(state, i), term_at(terms, i), terms, i);
      } else if (how == Merge::kMax) {
        keep<Merge::kMax>(at(state, i), term_at(terms, i), terms, i);
      } else {
        add(at(state, i), term_at(terms, i), terms);
      }
    }
  }

  // `term` is one of those at `terms`.
  [[gnu::always_inline]] void add(Term& sum, Term term, const char* terms) {
    std::int64_t total = 0;
    if (is_usual(sum.tag() == term.tag()) &&
        is_usual(!__builtin_add_overflow(sum.word, term.word - term.tag(), &total))) {
      sum.word = total;
    } else if (sum.is_empty() && term.is_short()) {
      sum = term;
    } else if (sum.tag() == Term::kHeld && term.is_short()) {
      add_to_held(sum.target<HeldTerm>(), term.decimal());
    } else if (!term.is_empty()) {
      add_any(sum, term, terms);
    }
  }

  [[gnu::always_inline]] void add_product(Term& sum, Term x, Term y) {
    if (!is_usual(x.is_short()) || !is_usual(y.is_short())) return add_any_product(sum, x, y);
    const unsigned scale = x.scale() + y.scale();
    std::int64_t total = 0;
    if (sum.tag() == Term::kHeld) {
      add_to_held(sum.target<HeldTerm>(),
                  Decimal{__int128_t{x.payload()} * y.payload(), -static_cast<std::int32_t>(scale)});
    } else if (is_usual(sum.scale() == scale) &&
               is_usual(!__builtin_mul_overflow(x.word - x.tag(), y.payload(), &total)) &&
               is_usual(!__builtin_add_overflow(sum.word, total, &total))) {
      sum.word = total;
    } else {
      add_any_product(sum, x, y);
    }
  }

  [[gnu::always_inline]] void add_to_held(HeldTerm& held, const Decimal& term) {
    if (!held.number.add_if_aligned(term)) [[unlikely]]
      add_unaligned(held, term.coefficient, term.exponent);
  }
  [[gnu::noinline]] void add_unaligned(HeldTerm& held, __int128_t coefficient, std::int32_t exponent) {
    add_to_held(held, BigDecimal(Decimal{coefficient, exponent}));
  }
  void add_to_held(HeldTerm& held, const BigDecimal& term) {
    heap_bytes_ -= held.number.heap_bytes();
    held.number += term;
    heap_bytes_ += held.number.heap_bytes();
  }

  [[gnu::noinline]] void add_any(Term& sum, Term term, const char* terms) {
    add_number(sum, number_of(term, terms));
  }
  [[gnu::noinline]] void add_any_product(Term& sum, Term x, Term y) {
    add_number(sum, number_of(x, nullptr) * number_of(y, nullptr));
  }

  void add_number(Term& sum, BigDecimal term) {
    if (sum.tag() == Term::kHeld) return add_to_held(sum.target<HeldTerm>(), term);
    if (!sum.is_empty()) term += sum.decimal();
    sum = term_for({std::move(term)});
  }

  Term term_for(HeldTerm value) {
    if (const std::optional<Term> narrow = value.narrow()) return *narrow;
    heap_bytes_ += value.number.heap_bytes();
    return Term::pointing_at(&held_.emplace_back(std::move(value)), Term::kHeld);
  }

  template <Merge kHow>
  [[gnu::always_inline]] void keep(Term& kept, Term term, const char* terms, std::size_t accumulator) {
    if (is_usual(kept.tag() == term.tag())) {
      kept.word = kHow == Merge::kMin ? std::min(kept.word, term.word) : std::max(kept.word, term.word);
    } else if (kept.is_empty() && term.tag() < Term::kOfCell) {
      kept = term;
    } else if (!term.is_empty()) {
      keep_any(kept, term, terms, layout_->accumulators[accumulator]);
    }
  }

  [[gnu::noinline]] void keep_any(Term& kept, Term term, const char* terms, const Accumulator& accumulator) {
    const WideTerm offered = widen(term, terms);
    if (kept.is_empty() || replaces(offered, widen(kept, nullptr), accumulator)) {
      HeldTerm value{BigDecimal(offered.number), offered.form};
      if (kept.tag() == Term::kHeld) {
        kept.target<HeldTerm>() = std::move(value);
      } else {
        kept = term_for(std::move(value));
      }
    }
    // The next terms are likely to have this one's scale.
    if (term.is_short()) kept = kept.at_scale(term.scale());
  }

  bool replaces(const WideTerm& offered, const WideTerm& kept, const Accumulator& accumulator) const {
    if ((kept.form == Term::kWhole) != (offered.form == Term::kWhole)) {
      throw Error(
          fmt::format("column {0} holds both numbers and times. If all are times, ask for second({0}).",
                      layout_->number_columns[accumulator.term].name));
    }
    const std::weak_ordering order = offered.number <=> kept.number;
    // Of equal times, the one with the longer form wins, whichever came first.
    return std::is_eq(order) ? offered.form > kept.form
                             : std::is_lt(order) == (accumulator.merge == Merge::kMin);
  }

  std::size_t trailing_bound(char* state) const {
    std::size_t bound = 1;  // For the padding.
    for (std::size_t i = 0; i < width_; ++i)
      bound += at(state, i).tag() == Term::kHeld ? at(state, i).target<HeldTerm>().encoded_bound() : 0;
    return bound;
  }

  // Valid until the next call.
  std::string_view with_trailing(char* state) {
    scratch_.resize(std::max(scratch_.size(), (width_ * sizeof(Term)) + trailing_bound(state)));
    char* const terms = scratch_.data();
    char* end = terms + (width_ * sizeof(Term));
    for (std::size_t i = 0; i < width_; ++i) {
      const Term term = at(state, i);
      const bool is_held = term.tag() == Term::kHeld;
      store(terms + (i * sizeof(Term)), is_held ? Term::of(end - terms, Term::kTrailing) : term);
      if (is_held) end = term.target<HeldTerm>().put(end);
    }
    // Padding keeps it from being taken for old totals.
    if (static_cast<std::size_t>(end - terms) == old_size_) *end++ = 0;
    return {terms, end};
  }

  void update_lease() {
    const std::size_t bytes = (held_.size() * (sizeof(HeldTerm) + sizeof(void*))) + heap_bytes_;
    if (bytes != lease_.size()) lease_.resize(bytes);
  }

  std::shared_ptr<const MeasureLayout> layout_;
  std::size_t width_;  // The number of accumulators.
  std::size_t old_size_;
  bool takes_partials_ = false;
  std::deque<HeldTerm> held_;
  std::size_t heap_bytes_ = 0;  // That those own.
  Lease lease_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<Folder> make_totals_folder(Memory& memory, std::shared_ptr<const MeasureLayout> layout) {
  return std::make_unique<TotalsFolder>(memory, std::move(layout));
}

}  // namespace rankfold
