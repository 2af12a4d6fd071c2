#include "rankfold/table/expression/values/conversions.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/cell.h"
#include "rankfold/table/expression/values/exact.h"
#include "rankfold/table/expression/values/input.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/table/expression/values/time_reading.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/plain_times.h"

namespace rankfold::expression {
namespace {

using enum CellType;

// Reads text, or the cells of integers or decimals. A failure costs nothing until it is explained.
class NumberReader final : public Node {
 public:
  explicit NumberReader(Node* from)
      : Node(from->type == kInteger ? kInteger : kDecimal, Holds::kExact, {from}) {
    // A year always has four digits.
    keeps_order = from->type != kText || (from->part && from->part->first == 0 && !from->part->is_a_time());
  }

  void explain(Frame& frame, std::size_t row) override {
    const Node& from = *operands[0];
    throw_bad_number(status_at(row), text_of(from.type, cell_at(row), *frame.batch), from.spelling.column);
  }

  // Text is unequal to every number, but neither less nor greater.
  bool is_surely_unequal(std::size_t row, const Scalar& other) const override {
    if (status_at(row) != NumberStatus::kAmbiguous) return true;
    const auto equal_with = [&](char mark) {
      Decimal number;
      return read_number(cell_at(row), {.mark = mark, .stated = true}, number) == NumberStatus::kNumber &&
             Scalar(number) == other;
    };
    return std::holds_alternative<Decimal>(other) && !equal_with('.') && !equal_with(',');
  }

 private:
  std::string_view cell_at(std::size_t row) const { return operand(0).at<std::string_view>(row); }

  NumberStatus status_at(std::size_t row) const {
    const Node& from = *operands[0];
    Decimal number;
    return from.type == kText ? from.spelling.read_number(cell_at(row), number)
                              : number_of(from.type, cell_at(row), number);
  }

  // `quickly` gives the int64 of a usual cell, which has the scale that the earlier rows have.
  template <class Quick, class Read>
  void read_all(RowSet rows, Quick quickly, Read read) {
    Writer out(values, rows);
    const std::string_view* const cells = operand(0).texts;
    const std::size_t stride = operand(0).stride;
    const State* const states = values.states.data();
    std::int64_t* const integers = values.integers.data();
    int scale = 0;
    for (const std::size_t row : rows) {
      if (states[row] != kValue) continue;
      const std::string_view cell = cells[row * stride];
      if (quickly(cell, scale, integers[row])) continue;
      Decimal number;
      if (const NumberStatus status = read(cell, number); status == NumberStatus::kNumber) [[likely]] {
        out.put(row, number);
        scale = values.is_wide ? -1 : values.scale;
      } else {
        values.set_gap(row, status == NumberStatus::kEmpty ? kNull : id);
      }
    }
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Node& from = *operands[0];
    const auto read_typed = [&](std::string_view cell, Decimal& number) {
      return number_of(type, cell, number);
    };
    if (from.type == kText) {
      const auto quickly = [style = from.spelling.numbers](std::string_view text, int scale,
                                                           std::int64_t& integer) {
        ShortNumber number;
        const bool is_short = text.size() <= 8 ? read_short_number<8>(text, style.mark, number)
                                               : read_short_number<16>(text, style.mark, number);
        const int shift = scale - static_cast<int>(number.scale);
        return is_short && shift >= 0 && !(style.doubted && number.scale == 3) &&
               !__builtin_mul_overflow(number.coefficient, kPowersOfTen[static_cast<std::size_t>(shift)],
                                       &integer);
      };
      read_all(rows, quickly, [&](std::string_view text, Decimal& number) {
        return from.spelling.read_number(text, number);
      });
    } else if (from.type == kInteger) {
      const auto quickly = [](std::string_view cell, int scale, std::int64_t& integer) {
        if (cell.size() != sizeof integer || scale != 0) return false;
        integer = load<std::int64_t>(cell.data());
        return true;
      };
      read_all(rows, quickly, read_typed);
    } else {
      const auto quickly = [](std::string_view cell, int scale, std::int64_t& integer) {
        if (!is_packed_decimal(cell) || unpack_decimal(cell).scale != scale) return false;
        integer = unpack_decimal(cell).coefficient;
        return true;
      };
      read_all(rows, quickly, read_typed);
    }
  }
};

// Reads text, or the cells of dates or times.
class InstantReader final : public TimeReading {
 public:
  explicit InstantReader(Node* from)
      : TimeReading(from->type == kDate ? kDate : kTime, Holds::kTimes, {from}) {
    keeps_order = from->type != kText;
  }

  bool is_surely_unequal(std::size_t /*row*/, const Scalar& /*other*/) const override { return true; }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const bool may_be_plain = !times().has_pattern();
    read_each(rows, [&, instants = values.times.data()](std::size_t row, std::string_view text) {
      if (may_be_plain && read_plain_time(text, instants[row])) [[likely]]
        return true;
      const std::optional<Instant> time = times().read(text);
      if (time) instants[row] = *time;
      return time.has_value();
    });
  }
};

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

// Makes the cells of numbers, in memory of its own.
class NumberCells final : public Node {
 public:
  NumberCells(Node* from, Digits digits) : Node(from->type, Holds::kCells, {from}), digits_(digits) {}

  void make_room(std::size_t rows) override {
    Node::make_room(rows);
    rooms_.resize(rows + 1);
  }
  void explain(Frame& /*frame*/, std::size_t row) override {
    throw BadRecord(
        fmt::format("the integer {} has more than 64 bits", operand(0).at<Decimal>(row).to_string()),
        "Multiply by 1.0 to compute with decimals");
  }

 private:
  using Room = std::array<char, 16>;

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Writer resets(values, rows);
    const Values& from = operand(0);
    std::string_view* const cells = values.own_texts.data();
    const std::int64_t* const integers = from.integers.data();
    Room* const rooms = rooms_.data();
    const auto bytes_of = [](const auto& number) {
      return std::string_view(reinterpret_cast<const char*>(&number), sizeof number);
    };
    if (type == kDouble) {
      for (const std::size_t row : rows) cells[row] = bytes_of(from.doubles[row]);
    } else if (from.is_wide || (type == kInteger && from.scale != 0)) {
      for (const std::size_t row : rows) {
        if (values.states[row] == kValue) put_any(row, shortest(from.at<Decimal>(row)), *frame.batch);
      }
    } else if (type == kInteger) {
      for (const std::size_t row : rows) cells[row] = bytes_of(integers[row]);
    } else if (const auto common = static_cast<std::uint8_t>(from.scale); digits_ == Digits::kAny) {
      for (const std::size_t row : rows) cells[row] = pack_decimal(integers[row], common, rooms[row].data());
    } else {
      for (const std::size_t row : rows) {
        std::int64_t coefficient = integers[row];
        std::uint8_t scale = common;
        for (; scale > 0 && coefficient % 10 == 0; --scale) coefficient /= 10;
        cells[row] = pack_decimal(coefficient, scale, rooms[row].data());
      }
    }
  }

  void put_any(std::size_t row, const Decimal& number, RowBatch& batch) {
    std::string_view& cell = values.own_texts[row];
    char* const room = rooms_[row].data();
    if (type == kDecimal) {
      const auto low = static_cast<std::int64_t>(number.coefficient);
      const bool packs =
          low == number.coefficient && number.exponent <= 0 && number.exponent >= -kLargestScale;
      cell = packs ? pack_decimal(low, static_cast<std::uint8_t>(-number.exponent), room)
                   : batch.keep(number.to_string());
      return;
    }
    const std::optional<__int128_t> whole = number.to_integer();
    if (!whole || !fits_integer_cell(*whole)) return values.set_gap(row, id);
    cell = pack_integer(*whole, room);
  }

  Digits digits_;
  std::vector<Room> rooms_;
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
      Node* const cells = nodes.make<NumberCells>(node, digits);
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
  return checked(node, nodes.once("as number", {from}, [&] { return nodes.make<NumberReader>(from); }),
                 "a number");
}

bool reads_numbers_of(const Node& reader, const Node& text) {
  return dynamic_cast<const NumberReader*>(&reader) != nullptr && reader.operands[0] == &text;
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
  return checked(node, nodes.once("as time", {from}, [&] { return nodes.make<InstantReader>(from); }),
                 "a time");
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
