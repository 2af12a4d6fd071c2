#include "rankfold/table/expression/values/node.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/bytes.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/expression/syntax/syntax.h"

namespace rankfold::expression {
namespace {

constexpr std::array<std::uint16_t, 1> kFirstRow{0};

bool is_nan(const Scalar& value) {
  return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value));
}

// The range of no rows.
Range empty_range() { return {.may_be_null = false, .may_have_values = false, .may_be_nan = false}; }

void widen(Range& range, const Scalar& value) {
  if (value.index() == 0) {
    range.may_be_null = true;
    return;
  }
  range.may_have_values = true;
  if (is_nan(value)) {
    range.may_be_nan = true;
    return;
  }
  if (range.least.index() == 0 || value < range.least) range.least = value;
  if (range.greatest.index() == 0 || value > range.greatest) range.greatest = value;
}

class Constant final : public Node {
 public:
  Constant(CellType result, Holds held, Scalar value) : Node(result, held, {}), value_(std::move(value)) {}

  void make_room(std::size_t rows) override {
    Node::make_room(rows);
    values.fill(value_, rows);
  }
  const Scalar* constant() const override { return &value_; }
  Range range(Forecast& /*forecast*/) override {
    Range only = empty_range();
    widen(only, value_);
    return only;
  }

 private:
  void compute(Frame& /*frame*/, RowSet /*rows*/) override {}

  Scalar value_;
};

}  // namespace

const Range& Forecast::of(Node& node) {
  if (const auto found = known_.find(&node); found != known_.end()) return found->second;
  Range range = node.range(*this);
  range.may_be_nan = range.may_be_nan && range.may_have_values && node.type == CellType::kDouble;
  return known_.emplace(&node, std::move(range)).first->second;
}

bool Forecast::may_be(Node& test, bool truth) {
  const Range& range = of(test);
  return range.may_have_values && (truth ? range.greatest : range.least) != Scalar(!truth);
}

Range Forecast::of_truths(bool may_be_false, bool may_be_true) {
  return {.least = !may_be_false, .greatest = may_be_true, .may_have_values = may_be_false || may_be_true};
}

void Node::gather(Frame& frame, RowSet rows) {
  values.clear_gaps();
  for (Node* const node : operands) values.add_gaps_of(node->get(frame, rows), rows);
}

std::optional<Scalar> Node::try_on(Frame& frame, Node& varying, const Scalar& value) {
  varying.values.fill(value, 1);
  varying.computed_in_ = ++frame.number;
  compute(frame, kFirstRow);
  return values.states[0] < kFirstFailure ? std::optional(values.scalar_at(holds, 0)) : std::nullopt;
}

// The node is tried on its operand's bounds, if it keeps their order or they are one value.
Range Node::range(Forecast& forecast) {
  const auto varies = [](const Node* node) { return node->constant() == nullptr; };
  if (holds == Holds::kCells || std::ranges::count_if(operands, varies) != 1) return {};
  Node& varying = **std::ranges::find_if(operands, varies);
  const Range& from = forecast.of(varying);
  // Equal doubles may differ in the sign of zero.
  const bool is_one =
      from.least.index() != 0 && from.least == from.greatest && varying.type != CellType::kDouble;
  if (from.may_have_values && !keeps_order && !is_one) return {};

  std::vector<Scalar> samples;
  if (from.may_be_null) samples.emplace_back();
  for (const Scalar& bound : {from.least, from.greatest}) {
    if (from.may_have_values && bound.index() != 0) samples.push_back(bound);
  }
  if (const double nan = std::nan(""); from.may_be_nan) {
    const std::string cell(bytes_of_one(nan));
    samples.push_back(varying.holds == Holds::kCells ? Scalar(cell) : Scalar(nan));
  }
  Range to = empty_range();
  for (const Scalar& sample : samples) {
    const std::optional<Scalar> result = try_on(forecast.frame(), varying, sample);
    if (!result) return {};
    widen(to, *result);
  }
  if (from.may_have_values && !is_one) {
    to.may_have_values = true;
    if (from.least.index() == 0) to.least = {};
    if (from.greatest.index() == 0) to.greatest = {};
  }
  return to;
}

Node* Nodes::add(std::unique_ptr<Node> node) {
  const Operands& from = node->operands;
  if (node->type == CellType::kDecimal && std::ranges::any_of(from, &Node::has_declared_fraction))
    node->has_declared_fraction = true;
  if (!from.empty() && std::ranges::all_of(from, &Node::constant)) {
    for (Node* const operand : from) operand->make_room(1);
    node->make_room(1);
    node->id = kFirstFailure;
    if (const Values& result = node->get(begin_trial(), kFirstRow); result.states[0] < kFirstFailure) {
      auto folded = std::make_unique<Constant>(node->type, node->holds, result.scalar_at(node->holds, 0));
      folded->has_declared_fraction = node->has_declared_fraction;
      node = std::move(folded);
    }
  }
  node->id = static_cast<State>(kFirstFailure + nodes_.size());
  node->spelling = computed_;
  if (holds_times(node->type)) node->spelling.times = &plain_times();
  if (node->type != CellType::kText && node->type != CellType::kNested)
    node->spelling.numbers = {.stated = true};
  return nodes_.emplace_back(std::move(node)).get();
}

Node* Nodes::constant(CellType type, Scalar value) {
  return make<Constant>(type, holds_for(type), std::move(value));
}

Node* Nodes::once(std::string name, Operands operands, const std::function<Node*()>& make) {
  std::pair key(std::move(name), std::move(operands));
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  Node* const node = make();
  made_.emplace(std::move(key), node);
  return node;
}

void Nodes::explain(Frame& frame, State failure, std::size_t row) const {
  Node& node = *nodes_.at(failure - kFirstFailure);
  try {
    node.explain(frame, row);
  } catch (const BadRecord& cause) {
    if (node.source == nullptr) throw;
    throw BadRecord(fmt::format("{}, in {}", cause.what(), node.source->title()), cause.remedy());
  }
  throw std::logic_error("a row of an expression failed without a cause");
}

Frame& Nodes::begin(RowBatch& batch, RowSet rows, std::span<const std::size_t> input_slots) {
  return frame_ = {.batch = &batch, .live = rows, .number = frame_.number + 1, .input_slots = input_slots};
}

Frame& Nodes::begin_trial() {
  if (!scratch_) scratch_.emplace();
  scratch_->flush();
  return begin(*scratch_, kFirstRow, {});
}

Holds holds_for(CellType type) {
  switch (type) {
    case CellType::kInteger:
    case CellType::kDecimal:
      return Holds::kExact;
    case CellType::kDouble:
      return Holds::kDoubles;
    case CellType::kBoolean:
      return Holds::kTruths;
    case CellType::kDate:
    case CellType::kTime:
      return Holds::kTimes;
    case CellType::kNested:
      return Holds::kCells;
    default:
      return Holds::kTexts;
  }
}

}  // namespace rankfold::expression
