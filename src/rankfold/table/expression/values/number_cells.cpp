#include "rankfold/table/expression/values/number_cells.h"

#include <fmt/core.h>

#include "rankfold/table/expression/values/exact.h"
#include "rankfold/table/expression/values/mapped.h"

namespace rankfold::expression {
namespace {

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
    if (type == CellType::kDouble) {
      for (const std::size_t row : rows) cells[row] = bytes_of_one(from.doubles[row]);
    } else if (from.is_wide || (type == CellType::kInteger && from.scale != 0)) {
      for (const std::size_t row : rows) {
        if (values.states[row] == kValue) put_any(row, shortest(from.at<Decimal>(row)), *frame.batch);
      }
    } else if (type == CellType::kInteger) {
      for (const std::size_t row : rows) cells[row] = bytes_of_one(integers[row]);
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
    if (type == CellType::kDecimal) {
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

}  // namespace

Node* number_cells(Nodes& nodes, Node* from, Digits digits) { return nodes.make<NumberCells>(from, digits); }

}  // namespace rankfold::expression
