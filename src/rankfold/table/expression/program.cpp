#include "rankfold/table/expression/program.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/readers.h"

namespace rankfold::expression {
namespace {

// A dictionary that is larger has too few rows for each entry.
constexpr std::uint32_t kMostVerdicts = 1 << 18;
enum Verdict : std::uint8_t { kDropped, kKept, kUndecided };

std::size_t position_of(const Node* node) { return node->id - kFirstFailure; }

}  // namespace

Program::Program(ValueReader computed, InputTable table, std::span<const Step> steps)
    : nodes_(std::move(computed)), checker_(nodes_, std::move(table), steps) {
  // Each part of an "and" is a test of its own.
  Operands pending(checker_.tests().rbegin(), checker_.tests().rend());
  std::unordered_set<const Node*> seen;
  while (!pending.empty()) {
    Node* const test = pending.back();
    pending.pop_back();
    if (!seen.insert(test).second) continue;
    const Operands parts = conjuncts_of(*test);
    if (parts.empty()) tests_.push_back({test});
    pending.insert(pending.end(), parts.rbegin(), parts.rend());
  }
}

void Program::add_result(std::size_t slot, Node* cells, std::string_view missing) {
  results_.push_back({slot, cells, missing});
}

Node* Program::numbers_read_from(const Node& text) {
  const auto all = nodes_.all();
  if (is_certain_.empty()) {
    is_certain_.resize(all.size());
    for (const Result& result : results_) is_certain_[position_of(result.node)] = true;
    for (const Test& test : tests_) is_certain_[position_of(test.node)] = true;
    for (const auto& node : all | std::views::reverse) {
      if (!is_certain_[position_of(node.get())] || !node->fails_with_operands()) continue;
      for (const Node* const operand : node->operands) is_certain_[position_of(operand)] = true;
    }
  }
  for (std::size_t at = position_of(&text); at < is_certain_.size(); ++at) {
    if (is_certain_[at] && reads_numbers_of(*all[at], text)) return all[at].get();
  }
  return nullptr;
}

std::vector<Input*> Program::link() {
  for (const Test& test : tests_) ++test.node->users;
  for (const Result& result : results_) ++result.node->users;
  std::vector<Input*> used;
  for (const auto& node : nodes_.all() | std::views::reverse) {
    if (node->users == 0) continue;
    for (Node* const operand : node->operands) ++operand->users;
    if (Input* const input = as_input(node.get())) used.push_back(input);
  }
  std::ranges::reverse(used);
  inputs_.assign(used.begin(), used.end());
  find_only_inputs();
  return used;
}

void Program::find_only_inputs() {
  // For each node, the one input that it reads; or itself if it reads several, and null if none.
  std::vector<Node*> read(nodes_.all().size());
  for (const auto& node : nodes_.all()) {
    Node*& own = read[position_of(node.get())];
    own = as_input(node.get());
    for (const Node* const operand : node->operands) {
      if (Node* const other = read[position_of(operand)])
        own = own == nullptr || own == other ? other : node.get();
    }
  }
  for (Test& test : tests_) test.only_input = as_input(read[position_of(test.node)]);
}

void Program::make_room(std::size_t rows) {
  for (const auto& node : nodes_.all()) {
    if (node->users > 0) node->make_room(rows);
  }
  for (const Input* const input : inputs_) input_slots_.push_back(input->slot);
  all_rows_.resize(rows);
  std::iota(all_rows_.begin(), all_rows_.end(), std::uint16_t{0});
  live_.resize(rows);
  undecided_.resize(rows);
}

void Program::reject(Frame& frame, State failure, std::size_t row) {
  try {
    nodes_.explain(frame, failure, row);
  } catch (const BadRecord& cause) {
    frame.batch->faults.push_back({frame.batch->record(row).data(), cause});
  }
}

// Moves the rows that pass to the front of live_, and returns their number.
std::size_t Program::apply(Test& test, Frame& frame) {
  if (test.only_input != nullptr) {
    const CellDictionary dictionary = frame.batch->dictionaries[test.only_input->slot];
    if (dictionary.id != 0 && dictionary.size <= kMostVerdicts)
      return apply_by_entry(test, frame, dictionary);
  }
  const Values& values = test.node->get(frame, frame.live);
  const std::int64_t* const truths = values.integers.data();
  const bool has_gaps = values.has_gaps;
  std::uint16_t* const live = live_.data();
  std::size_t kept = 0;
  for (const std::uint16_t row : frame.live) {
    if (has_gaps && values.states[row] != kValue) {
      if (values.states[row] != kNull) reject(frame, values.states[row], row);
      continue;
    }
    live[kept] = row;
    kept += static_cast<std::size_t>(truths[row]);
  }
  return kept;
}

std::size_t Program::apply_by_entry(Test& test, Frame& frame, CellDictionary dictionary) {
  if (std::exchange(test.dictionary, dictionary.id) != dictionary.id) test.verdicts.clear();
  test.verdicts.resize(std::max<std::size_t>(dictionary.size, test.verdicts.size()), kUndecided);
  const auto verdict_on = [verdicts = test.verdicts.data(),
                           cells = frame.batch->cells(0) + test.only_input->slot,
                           stride = frame.batch->width()](std::size_t row) -> std::uint8_t& {
    return verdicts[CellDictionary::index_of(cells[row * stride])];
  };
  // Soon all entries are decided, and then one pass does it.
  std::uint16_t* const passing = undecided_.data();
  std::size_t kept = 0;
  unsigned met = 0;
  for (const std::uint16_t row : frame.live) {
    const unsigned verdict = verdict_on(row);
    met |= verdict;
    passing[kept] = row;
    kept += verdict & kKept;
  }
  if ((met & kUndecided) == 0) {
    live_.swap(undecided_);
    return kept;
  }

  const RowSet undecided(undecided_.begin(),
                         std::ranges::copy_if(frame.live, undecided_.begin(), [&](std::size_t row) {
                           return verdict_on(row) == kUndecided;
                         }).out);
  const Values& values = test.node->get(frame, undecided);
  for (const std::size_t row : undecided) {
    const State state = values.states[row];
    if (state >= kFirstFailure) {
      reject(frame, state, row);
    } else {
      verdict_on(row) = state == kValue && values.at<bool>(row) ? kKept : kDropped;
    }
  }
  kept = 0;
  for (const std::uint16_t row : frame.live) {
    live_[kept] = row;
    kept += verdict_on(row) == kKept ? 1 : 0;
  }
  return kept;
}

std::span<std::uint16_t> Program::run(RowBatch& batch) {
  std::copy_n(all_rows_.begin(), batch.size(), live_.begin());
  Frame& frame = nodes_.begin(batch, {live_.data(), batch.size()}, input_slots_);
  for (Test& test : tests_) {
    if (frame.live.empty()) return {};
    const std::size_t kept = apply(test, frame);
    frame.live = {live_.data(), kept};
  }
  for (const Result& result : results_) {
    if (frame.live.empty()) return {};
    const Values& values = result.node->get(frame, frame.live);
    if (!values.has_gaps) continue;
    std::size_t kept = 0;
    for (const std::uint16_t row : frame.live) {
      if (values.states[row] >= kFirstFailure) {
        reject(frame, values.states[row], row);
      } else {
        live_[kept++] = row;
      }
    }
    frame.live = {live_.data(), kept};
  }
  // The caller is about to change and move the cells that these views lie in.
  for (const Result& result : results_) {
    Values& values = result.node->values;
    if (frame.live.empty() || values.texts == values.own_texts.data()) continue;
    for (const std::size_t row : frame.live) values.own_texts[row] = values.at<std::string_view>(row);
    values.texts = values.own_texts.data();
    values.stride = 1;
  }
  return {live_.data(), frame.live.size()};
}

void Program::write(RowBatch& batch, RowSet rows) const {
  const std::size_t stride = batch.width();
  for (const Result& result : results_) {
    const Values& values = result.node->values;
    const std::string_view* const texts = values.own_texts.data();
    std::string_view* const cells = batch.cells(0) + result.slot;
    for (std::size_t i = 0; i < rows.size(); ++i) cells[i * stride] = texts[rows[i]];
    for (std::size_t i = 0; values.has_gaps && i < rows.size(); ++i) {
      if (values.states[rows[i]] == kNull) cells[i * stride] = result.missing;
    }
    batch.dictionaries[result.slot] = {};
  }
}

bool Program::may_pass(std::function<Range(std::size_t field)> range_of) {
  if (tests_.empty()) return true;
  Forecast forecast(nodes_.begin_trial(), std::move(range_of));
  return std::ranges::all_of(tests_, [&](const Test& test) { return forecast.may_be(*test.node, true); });
}

}  // namespace rankfold::expression
