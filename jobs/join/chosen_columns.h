// The columns of a join's result, where they are not simply LEFT's and then RIGHT's: with --columns, and in
// an outer join, whose key may come from either side.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/api/table.h"
#include "rankfold/jobs/join.h"

namespace rankfold {

struct JoinSide {
  Table table;
  std::vector<std::string> keys;
};

class ChosenColumns {
 public:
  using Names = std::vector<std::string>;

  // Collective. `wanted` are names in the result, and stand for all if there are none.
  ChosenColumns(const JoinSide& left, const JoinSide& right, JoinOptions::How how, const Names& wanted,
                Fidelity fidelity);

  // What must be read of each side, after its keys. None stand for all.
  const Names& of_left() const { return read_[kLeft]; }
  const Names& of_right() const { return read_[kRight]; }
  const Schema& schema() const { return schema_; }

  // Each side's cells are those that were read, and none if it has no row here.
  void write(RowWriter& row, std::string_view key, std::span<const std::string_view> left,
             std::span<const std::string_view> right);

 private:
  static constexpr std::size_t kLeft = 0;
  static constexpr std::size_t kRight = 1;

  struct Cell {
    std::size_t place;
    CellType type;
  };
  struct Source {
    std::array<std::optional<Cell>, 2> sides{};  // The first that has a row counts.
    std::optional<std::size_t> key_cell{};       // If set, the column is the text of this cell of the key.
  };

  Cell read(std::size_t side, std::size_t column);
  void add(const std::string& name, std::size_t side, std::size_t column);
  void share_with_right(std::size_t key_cell, std::optional<std::size_t> right_column);

  bool reads_all_;
  std::array<Schema, 2> columns_;  // Each side's own, and then the functions of them that are wanted.
  std::array<Names, 2> read_;
  Schema schema_;
  std::vector<Source> sources_;
  RowKey key_;
};

// A right row's key if it must match nothing. It comes after every other.
std::string_view unmatchable(std::string_view key, std::string& room);

}  // namespace rankfold
