#include "rankfold/table/measures/measures.h"

#include <fmt/core.h>

#include <array>
#include <new>
#include <utility>

#include "rankfold/base/decimal_sum.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

using Kind = Measure::Kind;

// One cell's value; also the accumulator of a minimum or maximum. A time is the number YYYYMMDDhhmmss.
struct Term {
  enum Type : std::int32_t { kEmpty, kNumber, kMonth, kDate, kSecond };

  // A Decimal's members, without the padding that its alignment asks for.
  std::uint64_t low = 0;
  std::int64_t high = 0;
  std::int32_t exponent = 0;
  Type type = kEmpty;

  static Term of(const Decimal& number, Type type) {
    return {static_cast<std::uint64_t>(number.coefficient),
            static_cast<std::int64_t>(number.coefficient >> 64), number.exponent, type};
  }
  // A member at a time: copying the whole would wait for the stores that made it.
  char* put(char* out) const { return store(store(store(store(out, low), high), exponent), type); }
  Decimal number() const {
    return {.coefficient = (static_cast<__int128_t>(high) << 64) | low, .exponent = exponent};
  }
};

struct Sum {
  std::uint64_t count = 0;
  DecimalSum total;
};

bool is_sum(Kind kind) { return kind == Kind::kSum || kind == Kind::kMean; }

std::size_t accumulator_size(Kind kind) { return is_sum(kind) ? sizeof(Sum) : sizeof(Term); }

Term time_term(std::string_view utc, std::string_view cell) {
  Decimal digits;
  for (const char c : utc)
    digits.coefficient = is_digit(c) ? (digits.coefficient * 10) + (c - '0') : digits.coefficient;
  // What is written as 2004-05 or as a date stays so.
  if (trim(cell) == utc.substr(0, 7)) return Term::of(digits, Term::kMonth);
  return Term::of(digits, utc.ends_with("T00:00:00Z") && cell.find(':') == std::string_view::npos
                              ? Term::kDate
                              : Term::kSecond);
}

[[gnu::noinline]] void keep_any_extreme(Term& kept, const Term& term, const Measure& measure) {
  if (term.type == Term::kEmpty) return;
  if (kept.type == Term::kEmpty) {
    kept = term;
    return;
  }
  if ((kept.type == Term::kNumber) != (term.type == Term::kNumber)) {
    throw Error(fmt::format("column {0} holds both numbers and times. If all are times, ask for second({0}).",
                            measure.column));
  }
  const std::weak_ordering order = term.number() <=> kept.number();
  // Of equal times, the one with the longer form wins, whichever came first.
  if (std::is_eq(order) ? term.type > kept.type : std::is_lt(order) == (measure.kind == Kind::kMin))
    kept = term;
}

inline void keep_extreme(Term& kept, const Term& term, const Measure& measure) {
  if (term.type != kept.type || term.exponent != kept.exponent || term.high != kept.high)
    return keep_any_extreme(kept, term, measure);
  kept.low = measure.kind == Kind::kMin ? std::min(kept.low, term.low) : std::max(kept.low, term.low);
}

void write_extreme(RowWriter& row, const Term& term) {
  if (term.type == Term::kEmpty) {
    row.null();
  } else if (term.type == Term::kNumber) {
    row.number(term.number().to_string());
  } else {
    constexpr std::array<std::size_t, 3> kLengths = {7, 10, 20};
    const auto part = [&](int power) {
      return term.low / static_cast<std::uint64_t>(power_of_ten(power)) % 100;
    };
    const std::string text = fmt::format("{:02}{:02}-{:02}-{:02}T{:02}:{:02}:{:02}Z", part(12), part(10),
                                         part(8), part(6), part(4), part(2), part(0));
    row.spelled(
        term.type == Term::kSecond ? CellType::kTime
        : term.type == Term::kDate ? CellType::kDate
                                   : CellType::kText,
        std::string_view(text).substr(0, kLengths.at(static_cast<std::size_t>(term.type - Term::kMonth))));
  }
}

// A state is the count, then an accumulator for each measure.
class MeasureFolder final : public Folder {
 public:
  MeasureFolder(std::vector<Measure> list, std::vector<std::size_t> offsets)
      : Folder(sizeof(std::uint64_t) + offsets.back(), false),
        list_(std::move(list)),
        offsets_(std::move(offsets)) {}

  void fold_inputs(Updates starts, Updates adds) override {
    for (const Update& update : starts) count_of(update) = 1;
    for (const Update& update : adds) ++count_of(update);
    for (std::size_t i = 0; i < list_.size(); ++i) {
      const auto term_of = [i](const Update& update) {
        return load<Term>(update.bytes + (i * sizeof(Term)));
      };
      if (is_sum(list_[i].kind)) {
        for (const Update& update : starts) add(*new (address(update, i)) Sum(), term_of(update));
        for (const Update& update : adds) add(at<Sum>(update, i), term_of(update));
      } else {
        for (const Update& update : starts) new (address(update, i)) Term(term_of(update));
        for (const Update& update : adds) keep_extreme(at<Term>(update, i), term_of(update), list_[i]);
      }
    }
  }

  void merge_states(Updates starts, Updates adds) override {
    for (const Update& update : starts) {
      const Totals other = totals_of(update);
      copy_bytes(store(update.state, other.count), other.accumulators);
    }
    for (const Update& update : adds) {
      const Totals other = totals_of(update);
      count_of(update) += other.count;
      for (std::size_t i = 0; i < list_.size(); ++i) {
        const char* const accumulator = &other.accumulators[offsets_[i]];
        if (is_sum(list_[i].kind)) {
          const auto sum = load<Sum>(accumulator);
          at<Sum>(update, i).total += sum.total;
          at<Sum>(update, i).count += sum.count;
        } else {
          keep_extreme(at<Term>(update, i), load<Term>(accumulator), list_[i]);
        }
      }
    }
  }

  std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) override {
    bytes.reserve(states.size() * (state_size() + (2 * kIntegerBound)));
    char* out = bytes.data();
    for (const char* state : states) {
      const Totals totals{load<std::uint64_t>(state), {state + sizeof(std::uint64_t), offsets_.back()}};
      char* const end = rankfold::encode<Form::kValue>(out, totals);
      records++->value = {std::exchange(out, end), end};
    }
    return states.size();
  }

 private:
  static std::uint64_t& count_of(const Update& update) {
    return *reinterpret_cast<std::uint64_t*>(update.state);
  }
  char* address(const Update& update, std::size_t measure) const {
    return update.state + sizeof(std::uint64_t) + offsets_[measure];
  }
  template <class T>
  T& at(const Update& update, std::size_t measure) const {
    return *std::launder(reinterpret_cast<T*>(address(update, measure)));
  }
  static Totals totals_of(const Update& update) {
    Decoder in(std::string_view(update.bytes, update.bytes));  // A value marks its own end.
    return decode<Form::kValue, Totals>(in);
  }
  static void add(Sum& sum, const Term& term) {
    if (term.type == Term::kEmpty) return;
    sum.total += term.number();
    ++sum.count;
  }

  std::vector<Measure> list_;
  std::vector<std::size_t> offsets_;
};

}  // namespace

std::string Measure::name() const {
  constexpr std::array kPrefixes = {"sum_", "min_", "max_", "mean_"};
  return kPrefixes.at(static_cast<std::size_t>(kind)) + column;
}

Measures::Measures(std::vector<Measure> measures)
    : list_(std::move(measures)), offsets_{0}, terms_size_(list_.size() * sizeof(Term)) {
  for (const Measure& measure : list_) {
    offsets_.push_back(offsets_.back() + accumulator_size(measure.kind));
    kinds_ += static_cast<char>(measure.kind);
  }
}

std::vector<std::string> Measures::columns_after(std::vector<std::string> before) const {
  for (const Measure& measure : list_) before.push_back(measure.column);
  return before;
}

std::vector<std::string> Measures::names_after(std::vector<std::string> before) const {
  for (const Measure& measure : list_) before.push_back(measure.name());
  return before;
}

Schema Measures::schema_after(Schema before) const {
  // A least or greatest value is a number or a time.
  constexpr std::array kTypes = {CellType::kDecimal, CellType::kNested, CellType::kNested, CellType::kDouble};
  for (const Measure& measure : list_)
    before.push_back({measure.name(), kTypes.at(static_cast<std::size_t>(measure.kind))});
  return before;
}

char* Measures::put_terms(char* out, const Row& row) const {
  std::size_t column = row.size() - list_.size();
  Decimal number;
  NumberStatus status = NumberStatus::kEmpty;
  std::string_view cell;
  for (const Measure& measure : list_) {
    // Measures of one column read it once.
    if (row[column].data() != cell.data() || row[column].size() != cell.size()) {
      cell = row[column];
      number = {};
      status = row.read_number(column, number);
    }
    if (status == NumberStatus::kNumber || status == NumberStatus::kEmpty) [[likely]] {
      out = Term::of(number, status == NumberStatus::kNumber ? Term::kNumber : Term::kEmpty).put(out);
    } else {
      UtcText scratch{};
      const bool may_be_time = !is_sum(measure.kind) && status == NumberStatus::kNotANumber &&
                               row.shape().types[column] == CellType::kText;
      const std::string_view utc =
          may_be_time ? row.shape().values[column].times->to_utc(row[column], scratch) : "";
      if (utc.empty()) row.throw_bad_number(status, column);
      out = time_term(utc, row[column]).put(out);
    }
    ++column;
  }
  return out;
}

std::unique_ptr<Folder> Measures::make_folder() const {
  return std::make_unique<MeasureFolder>(list_, offsets_);
}

Decimal Measures::sum(Totals totals, std::size_t measure) const {
  return load<Sum>(&totals.accumulators[offsets_[measure]]).total.to_decimal();
}

void Measures::Results::write_cells(RowWriter& row) const {
  Decoder in(accumulators);
  for (const char byte : kinds) {
    const auto kind = static_cast<Kind>(byte);
    const char* const accumulator = in.take(accumulator_size(kind)).data();
    if (!is_sum(kind)) {
      write_extreme(row, load<Term>(accumulator));
    } else if (const auto sum = load<Sum>(accumulator); sum.count == 0) {
      row.null();
    } else if (kind == Kind::kSum) {
      row.number(sum.total.to_string());
    } else {
      row.real(sum.total.divided_by(sum.count));
    }
  }
}

}  // namespace rankfold
