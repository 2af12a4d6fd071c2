#include "rankfold/jobs/sort/top_numbers.h"

#include <cmath>
#include <limits>
#include <memory>

#include "rankfold/dataset/first.h"

namespace rankfold {
namespace {

// A row's estimate is the double nearest to its number, and is negated if the order is descending. Estimates
// order as the rows do, but for more ties.
using Rank = std::pair<double, std::string_view>;

class EstimatingFeeder final : public Feeder {
 public:
  EstimatingFeeder(GroupTopStep& step, std::size_t key_count, RowKey key, RowKey group)
      : step_(step),
        key_count_(key_count),
        sign_(key.order_of(0).descending ? -1 : 1),
        key_(std::move(key)),
        group_(std::move(group)) {}

  void consume(const void* items, std::size_t count) override {
    for (const Rows& rows : std::span(static_cast<const Rows*>(items), count)) {
      for (std::size_t first = 0; first < rows.size; first += kAtOnce)
        take(rows, first, std::min(kAtOnce, rows.size - first));
    }
  }
  void end_segment() override {}

 private:
  static constexpr std::size_t kAtOnce = Sieve::kAtOnce;
  static constexpr std::size_t kLongestGroup = 200;
  // Of a cell that the exact key must judge. No row is dropped for it.
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  static constexpr double kLast = std::numeric_limits<double>::infinity();

  // A float counts as its shortest digits, so only a double is its own estimate.
  static std::optional<double> double_in(const Row& row) {
    if (row.shape().types[0] != CellType::kDouble || row[0].size() != sizeof(double)) return std::nullopt;
    return load<double>(row[0].data());
  }

  double estimate(const Row& row) const {
    if (const std::optional<double> value = double_in(row); value && std::isfinite(*value))
      return sign_ * *value;
    Decimal number;
    const NumberStatus status = row.read_number(0, number);
    if (status == NumberStatus::kNumber) return sign_ * number.to_double();
    return status == NumberStatus::kEmpty ? kLast : kUnknown;
  }

  // What has a key but is no number is an infinity, or else NaN, which is missing.
  double estimate_of_other(const Row& row) const {
    const double value = double_in(row) ? load<double>(row[0].data()) : load<float>(row[0].data());
    return std::isnan(value) ? kLast : sign_ * value;
  }

  std::string_view group_of(const Row& row) {
    return group_.columns().empty() ? "" : group_(Row(&row.cells()[key_.columns().size()], row.shape()));
  }

  void take(const Rows& rows, std::size_t first, std::size_t count) {
    char* out = bytes_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const Row row = rows[first + i];
      const std::string_view group = group_of(row);
      estimates_[i] = estimate(row);
      starts_[i] = {{out, out}, {out, out}};
      if (std::isnan(estimates_[i]) || group.size() > kLongestGroup) continue;
      char* const value = encode<Form::kKey>(out, group);
      char* const end = encode<Form::kKey>(value, estimates_[i]);
      starts_[i] = {{std::exchange(out, end), value}, {value, end}};
    }
    for (std::uint64_t left = step_.sieve().screen(std::span(starts_).first(count)); left != 0;
         left &= left - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(left));
      try {
        add(rows[first + i], estimates_[i]);
      } catch (const BadRecord& cause) {
        rows.reject(first + i, cause);
      }
    }
  }

  void add(const Row& row, double estimate) {
    const std::string_view key = key_(row);
    step_.arrivals().add_ranked(group_of(row),
                                Rank(std::isnan(estimate) ? estimate_of_other(row) : estimate, key),
                                Cells(row.cells().subspan(key_count_)));
  }

  GroupTopStep& step_;
  std::size_t key_count_;
  double sign_;
  RowKey key_;
  RowKey group_;
  std::array<double, kAtOnce> estimates_{};
  std::array<Record, kAtOnce> starts_{};
  std::vector<char> bytes_ = std::vector<char>((kAtOnce * (2 * (kLongestGroup + kIntegerBound))) + kPadding);
};

}  // namespace

bool prepare_top_by_number(const RowKey& key, std::vector<CellForm>& forms) {
  using enum CellType;
  // A later key that could make a row bad must be read in every row, or the ranks would decide the outcome.
  for (std::size_t cell = 1; cell < forms.size(); ++cell) {
    if (!key.is_text(cell)) return false;
  }
  CellForm& form = forms.front();
  if (key.order_of(0).by != RowKey::By::kNumber)
    return form.type == kInteger || form.type == kDecimal || form.type == kDouble;
  form.kind = CellForm::Kind::kNumber;
  return true;
}

RowFeed top_by_number(const WholeTable& table, const RowKey& key, const RowKey& group, std::uint64_t count) {
  using Bytes = std::string_view;
  const auto rows = std::make_shared<Table>(table.rows);
  auto step = std::make_shared<GroupTopStep>(rows->context(), count);
  step->add_input(rows->step().edge_to({rows, &rows->step()},
                                       std::make_unique<EstimatingFeeder>(*step, table.key_count, key, group),
                                       "estimate"));
  const Pipeline<detail::RankedRecords<Bytes, Rank, Cells>, Bytes, Rank, Cells> top(
      rows->plan(), std::move(step), {{}, rows->is_ordered()});
  return feed_of(top, table.schema,
                 [write = table.writer()](RowWriter& row, Bytes, const Rank&, const Cells& cells) {
                   write(row, cells);
                 });
}

}  // namespace rankfold
