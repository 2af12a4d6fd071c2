#include "rankfold/table/expression/values/conversions.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/cell.h"
#include "rankfold/table/expression/values/exact.h"
#include "rankfold/table/expression/values/input.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/table/expression/values/number_cells.h"
#include "rankfold/table/expression/values/readers.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::expression {
namespace {

using enum CellType;

// Gives its operand's own views. With kNull, an empty one becomes null; with kValue, null becomes empty.
class Blanks final : public Node {
 public:
  Blanks(Node* from, State blank) : Node(kText, Holds::kTexts, {from}), blank_(blank) {
    keeps_order = blank == kValue;
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Values& from = operand(0);
    if (blank_ == kNull) {
      values.texts = from.texts;
      values.stride = from.stride;
      for (const std::size_t row : rows) {
        if (from.at<std::string_view>(row).empty() && values.states[row] == kValue)
          values.set_gap(row, kNull);
      }
      return;
    }
    Writer out(values, rows);
    for (const std::size_t row : rows) {
      State& state = values.states[row];
      out.put(row, state == kValue ? from.at<std::string_view>(row) : std::string_view(""));
      if (state == kNull) state = kValue;
    }
  }

  State blank_;
};

[[noreturn]] void refuse_type(const Node* node, std::string_view needed) {
  throw Mistake(node,
                fmt::format("{} is needed here, and this has the type {}.", needed, name_of(node->type)));
}

// A literal that cannot be converted would fail in every row.
Node* checked(Node* from, Node* converted, std::string_view needed) {
  if (from->constant() == nullptr || converted->constant() != nullptr) return converted;
  const auto* const text = std::get_if<std::string>(from->constant());
  throw Mistake(from, text == nullptr
                          ? fmt::format("{} is needed here.", needed)
                          : fmt::format("{} is needed here, and {} is not one. A column's name goes "
                                        "in double quotes, or in none.",
                                        needed, excerpt(*text)));
}

Node* keeping_order(Node* node) {
  node->keeps_order = true;
  return node;
}

// The text that is read as a number or time, in which a missing cell is null or empty.
Node* readable(Nodes& nodes, Node* node) {
  const Input* const input = as_input(node);
  return input != nullptr && !input->is_stated ? input->written : as_text(nodes, node);
}

std::optional<double> double_in(std::string_view cell) {
  if (cell.size() == sizeof(double)) return load<double>(cell.data());
  if (cell.empty()) return std::nullopt;
  // A float counts as its shortest digits, as it does in a sum.
  Decimal digits;
  return number_of(kDouble, cell, digits) == NumberStatus::kNumber ? digits.to_double()
                                                                   : load<float>(cell.data());
}

// Cells of the node's own type.
Node* own_cells(Nodes& nodes, Node* node, Digits digits) {
  if (node->holds == Holds::kCells) return node;
  if (node->holds == Holds::kTexts) return node->type == kText ? as_text(nodes, node) : node;
  return nodes.once(digits == Digits::kAny ? "as any cells" : "as cells", {node}, [&] {
    if (is_number(node)) {
      Node* const cells = number_cells(nodes, node, digits);
      cells->source = node->source;
      return cells;
    }
    if (node->type == kBoolean) {
      return map_to_cells<bool>(nodes, kBoolean, {node},
                                [](bool truth) { return std::string_view(truth ? "true" : "false"); });
    }
    const std::size_t size = node->type == kDate ? kPlainDateSize : std::string::npos;
    return map_to_cells<Instant>(nodes, node->type, {node}, [size](TextRoom room, Instant time) {
      return room.keep(std::string_view(time.to_string()).substr(0, size));
    });
  });
}

}  // namespace

Node* spelled_as(Node* text, const Node* from) {
  text->spelling = from->spelling;
  text->has_point = from->has_point;
  return text;
}

Node* as_number(Nodes& nodes, Node* node) {
  if (!is_number(node) && !is_untyped(node)) refuse_type(node, "a number");
  if (node->holds == Holds::kExact || node->holds == Holds::kDoubles) return node;
  if (node->type == kDouble) {
    return nodes.once("as number", {node}, [&] {
      return keeping_order(map<std::string_view>(nodes, kDouble, {node},
                                                 [](std::string_view cell) { return double_in(cell); }));
    });
  }
  Node* const from = has_mixed_marks(node) ? as_numerals(nodes, node)
                     : is_untyped(node)    ? readable(nodes, node)
                                           : node;
  return checked(node, nodes.once("as number", {from}, [&] { return number_reader(nodes, from); }),
                 "a number");
}

Node* as_double(Nodes& nodes, Node* node) {
  Node* const number = as_number(nodes, node);
  if (number->type == kDouble) return number;
  return nodes.once("as double", {number}, [&] {
    return keeping_order(
        map<Decimal>(nodes, kDouble, {number}, [](const Decimal& exact) { return exact.to_double(); }));
  });
}

Node* as_count(Nodes& nodes, Node* node) {
  constexpr std::int64_t kMost = std::int64_t{1} << 40;
  const auto refuse = [](const auto& number) {
    throw BadRecord(fmt::format("{} is not a whole number", number), "Round it");
  };
  Node* const number = as_number(nodes, node);
  Node* const count =
      number->type == kDouble
          ? map<double>(nodes, kInteger, {number},
                        [refuse](double real) {
                          if (real != std::trunc(real)) refuse(real);
                          return static_cast<std::int64_t>(std::clamp<double>(real, -kMost, kMost));
                        })
          : map<Decimal>(nodes, kInteger, {number}, [refuse](const Decimal& exact) {
              if (!is_whole(exact)) refuse(exact.to_string());
              const __int128_t whole = exact.to_integer().value_or(exact.coefficient < 0 ? -kMost : kMost);
              return static_cast<std::int64_t>(std::clamp<__int128_t>(whole, -kMost, kMost));
            });
  return checked(node, count, "a whole number");
}

Node* as_truth(Nodes& nodes, Node* node) {
  if (node->holds == Holds::kTruths) return node;
  if (node->type != kBoolean && !is_untyped(node)) refuse_type(node, "a test, such as a > 0,");
  Node* const from = node->type == kBoolean ? node : readable(nodes, node);
  const auto read = [from](std::string_view text) -> std::optional<bool> {
    for (const bool truth : {true, false}) {
      if (equal_ignoring_case(trim(text), truth ? "true" : "false")) return truth;
    }
    if (from->spelling.is_missing(text)) return std::nullopt;
    throw BadRecord(
        fmt::format("{} in column {} is neither true nor false", excerpt(text), from->spelling.column),
        "Compare the column with a value");
  };
  Node* const truth =
      nodes.once("as truth", {from}, [&] { return map<std::string_view>(nodes, kBoolean, {from}, read); });
  truth->keeps_order = node->type == kBoolean;
  return checked(node, truth, "a test, such as a > 0,");
}

Node* as_time(Nodes& nodes, Node* node) {
  if (node->holds == Holds::kTimes) return node;
  if (node->type == kBoolean || node->type == kBinary) refuse_type(node, "a time");
  Node* const from = is_time(node) ? node : readable(nodes, node);
  return checked(node, nodes.once("as time", {from}, [&] { return instant_reader(nodes, from); }), "a time");
}

Node* as_text(Nodes& nodes, Node* node) {
  if (node->holds == Holds::kTexts && as_input(node) == nullptr) return node;
  return nodes.once("as text", {node}, [&] {
    if (node->holds == Holds::kTexts) return spelled_as(nodes.make<Blanks>(node, kNull), node);
    const CellType type = node->type;
    const auto read = [type](TextRoom room, std::string_view cell) -> std::optional<std::string_view> {
      if (cell == missing_cell(type) || (type == kNested && cell == "null")) return std::nullopt;
      return type == kText ? cell : text_of(type, cell, room.batch());
    };
    Node* const text = map<std::string_view>(nodes, kText, {own_cells(nodes, node, Digits::kShortest)}, read);
    text->keeps_order = type == kText || type == kDate || type == kBoolean || type == kBinary;
    spelled_as(text, node);
    if (mixes_marks(type, node->spelling.numbers))
      text->has_point = map<std::string_view>(nodes, kBoolean, {node}, is_number_with_point);
    return text;
  });
}

Node* as_written(Nodes& nodes, Node* node) {
  if (const Input* const input = as_input(node); input != nullptr && !input->is_stated) return input->written;
  return nodes.once("as written", {node},
                    [&] { return spelled_as(nodes.make<Blanks>(as_text(nodes, node), kValue), node); });
}

Node* as_prose(Nodes& nodes, Node* node) {
  if (node->type != kNested) return as_text(nodes, node);
  const auto read = [](TextRoom room, std::string_view json, std::string_view text) -> std::string_view {
    if (!json.starts_with('[') && !json.starts_with('{')) return text;
    char* const values = room.batch().allocate(json.size());
    return {values, put_json_values(values, json)};
  };
  return map<std::string_view, std::string_view>(nodes, kText, {node, as_written(nodes, node)}, read);
}

Node* as_numerals(Nodes& nodes, Node* node) {
  if (!has_mixed_marks(node)) return as_text(nodes, node);
  return nodes.once("as numerals", {node}, [&] {
    const auto of_json = [](TextRoom room, std::string_view cell) -> std::optional<std::string_view> {
      if (cell.empty() || cell == "null") return std::nullopt;
      return text_with_comma(cell, room.batch());
    };
    const auto of_text = [](TextRoom room, std::string_view text, bool has_point) {
      return has_point && plain_number(trim(text)) ? text_with_comma(text, room.batch()) : text;
    };
    Node* const numerals = node->has_point != nullptr
                               ? map<std::string_view, bool>(nodes, kText, {node, node->has_point}, of_text)
                               : map<std::string_view>(nodes, kText, {node}, of_json);
    numerals->spelling = node->spelling;
    return numerals;
  });
}

Node* as_value(Nodes& nodes, Node* node) {
  if (is_number(node)) return as_number(nodes, node);
  if (is_time(node)) return as_time(nodes, node);
  return node->type == kBoolean ? as_truth(nodes, node) : as_text(nodes, node);
}

Operands unified(Nodes& nodes, Operands operands) {
  const auto any = [&](auto test) { return std::ranges::any_of(operands, test); };
  const auto has = [&](CellType type) {
    return any([type](const Node* node) { return node->type == type; });
  };
  const bool is_json =
      has(kNested) && !any([](const Node* node) { return node->type != kNested && !node->is_null(); });
  const bool has_doubles = has(kDouble);
  const bool has_numbers = any(is_number);
  const bool has_times = any(is_time);
  const bool has_truths = has(kBoolean);
  const auto converted = [&](Node* node) {
    if (is_json) return node->is_null() ? nodes.constant(kNested, {}) : node;
    if (has_numbers) return has_doubles ? as_double(nodes, node) : as_number(nodes, node);
    if (has_times) return as_time(nodes, node);
    return has_truths ? as_truth(nodes, node) : as_text(nodes, node);
  };
  std::ranges::transform(operands, operands.begin(), converted);
  return operands;
}

Node* as_cells(Nodes& nodes, Node* node, CellType type, Digits digits) {
  if (type == kText) return as_text(nodes, node);
  const CellType own = node->type;
  if (own == type) return own_cells(nodes, node, digits);
  if (type == kNested) {
    return map_to_cells<std::string_view>(
        nodes, type, {own_cells(nodes, node, Digits::kShortest)},
        [own](TextRoom room, std::string_view cell) { return json_of(own, cell, room.batch()); });
  }
  Node* const from = as_numerals(nodes, node);
  return map_to_cells<std::string_view>(nodes, type, {from},
                                        [from, type](TextRoom room, std::string_view text) {
                                          return from->spelling.read_cell(type, text, room.batch());
                                        });
}

}  // namespace rankfold::expression
