// Remembers where in an aggregation's table the states of keys lie, for keys whose cells come in
// dictionaries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rankfold/shuffle/aggregate/key_table.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/row.h"

namespace rankfold {

// Some rows of a batch, each with the bytes that it adds to its key's state.
struct RowInputs {
  const Rows* rows;
  std::span<const std::uint32_t> chosen;
  const char* first;  // Those of row 0.
  std::size_t stride;
};

// Each text of a key's column gets a small number, which lasts from one dictionary to the next. The numbers
// of a row's cells are the digits of its code, and an array has the state of each code. No text is then read
// or hashed for a row whose entries and code have been seen.
class KnownStates {
 public:
  // The key is `cells` cells of a row, from `first` on.
  KnownStates(Memory& memory, std::size_t first, std::size_t cells)
      : memory_(memory), first_(first), columns_(cells), lease_(memory) {}

  // Whether the other two may be called for this batch.
  bool suits(const Rows& rows);
  // The rows whose states are known. It leaves the others in `inputs`.
  Folder::Updates take_known(RowInputs& inputs, const KeyTable& table);
  // For those others, once their keys are in the table.
  void remember(const Rows& rows, std::span<const KeyedBytes> keys, const std::uint32_t* chosen,
                const KeyTable& table);

 private:
  struct Column {
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::size_t most_numbers = 0;
    std::uint32_t weight = 0;  // Of its digit.
    std::uint64_t dictionary = 0;
    std::vector<std::uint32_t> parts;  // For each entry: its number times the weight, or more than any code.
  };

  bool start_numbering(std::span<const CellDictionary> dictionaries);
  std::uint32_t part_of(Column& column, std::string_view cell);
  template <class Code>
  Folder::Updates divide_rows(RowInputs& inputs, Code code_of);
  void follow(const KeyTable& table);

  Memory& memory_;
  std::size_t first_;
  std::vector<Column> columns_;
  bool needs_numbering_ = true;
  std::vector<char*> states_;               // Of each code, or null. The last stands for no code.
  std::vector<std::uint32_t> known_codes_;  // Those that have a state.
  std::uint64_t table_moves_ = 0;
  Lease lease_;

  // Rows that are known earn it, and the others spend it. When it runs out, there is a pause.
  static constexpr std::int64_t kFullCredit = 1 << 19;
  std::int64_t credit_ = kFullCredit;
  std::int64_t rows_of_pause_ = 0;

  std::vector<Folder::Update> known_;
  std::vector<std::uint32_t> unknown_rows_;
};

}  // namespace rankfold
