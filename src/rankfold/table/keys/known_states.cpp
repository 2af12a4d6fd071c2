#include "rankfold/table/keys/known_states.h"

#include <algorithm>
#include <utility>

namespace rankfold {
namespace {

// With more, the states leave the cache, and a hash table does as well.
constexpr std::size_t kMostCodes = 32 * kKiB;
constexpr std::uint32_t kNoCode = kMostCodes;
constexpr std::size_t kLongestNumberedText = 64;

// In rows that are known: what another row costs, what a new entry does, and how long a pause is.
constexpr std::int64_t kCostOfRow = 2;
constexpr std::int64_t kCostOfEntry = 12;
constexpr std::int64_t kPause = std::int64_t{1} << 23;

}  // namespace

bool KnownStates::suits(const Rows& rows) {
  if (credit_ < 0) {
    credit_ = kFullCredit;
    rows_of_pause_ = kPause;
  }
  if (rows_of_pause_ > 0) {
    rows_of_pause_ -= static_cast<std::int64_t>(rows.size);
    return false;
  }
  const auto dictionaries = std::span(rows.batch->dictionaries).subspan(first_, columns_.size());
  for (const CellDictionary& dictionary : dictionaries) {
    if (dictionary.id == 0 || dictionary.size == 0 || dictionary.size > kMostCodes) return false;
  }
  if (needs_numbering_ && !start_numbering(dictionaries)) return false;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    if (column.dictionary == dictionaries[i].id && column.parts.size() == dictionaries[i].size) continue;
    column.dictionary = dictionaries[i].id;
    column.parts.assign(dictionaries[i].size, kNoCode);
  }
  return true;
}

bool KnownStates::start_numbering(std::span<const CellDictionary> dictionaries) {
  // Later dictionaries may bring a few more texts.
  const auto room_for = [](CellDictionary dictionary) {
    return std::size_t{dictionary.size} + (dictionary.size / 8);
  };
  std::size_t codes = 1;
  std::size_t texts = 0;
  for (const CellDictionary dictionary : dictionaries) {
    codes *= room_for(dictionary);
    texts += room_for(dictionary);
    if (codes > kMostCodes) return false;
  }
  const std::size_t bytes = (codes * 2 * sizeof(char*)) + (texts * 3 * kLongestNumberedText);
  if (bytes > lease_.size() && bytes > memory_.available() / 8) return false;
  lease_.resize(std::max(bytes, lease_.size()));
  states_.assign(codes + 1, nullptr);
  known_codes_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    codes /= room_for(dictionaries[i]);
    columns_[i] = {{}, room_for(dictionaries[i]), static_cast<std::uint32_t>(codes), 0, {}};
  }
  needs_numbering_ = false;
  return true;
}

std::uint32_t KnownStates::part_of(Column& column, std::string_view cell) {
  std::uint32_t& part = column.parts[CellDictionary::index_of(cell)];
  if (part != kNoCode || cell.size() > kLongestNumberedText) return part;
  credit_ -= kCostOfEntry;
  const auto number = static_cast<std::uint32_t>(column.numbers.size());
  const std::uint32_t found = column.numbers.try_emplace(std::string(cell), number).first->second;
  if (found < column.most_numbers) return part = found * column.weight;
  needs_numbering_ = true;
  return kNoCode;
}

template <class Code>
Folder::Updates KnownStates::divide_rows(RowInputs& inputs, Code code_of) {
  const char* const first = inputs.first;
  const std::size_t stride = inputs.stride;
  const std::string_view* const cells = inputs.rows->cells + first_;
  const std::size_t width = inputs.rows->stride;
  char* const* const states = states_.data();
  const std::size_t no_code = states_.size() - 1;
  Folder::Update* known = known_.data();
  std::uint32_t* unknown = unknown_rows_.data();
#pragma GCC unroll 2
  for (const std::uint32_t row : inputs.chosen) {
    if (char* const state = states[std::min<std::size_t>(code_of(cells + (row * width)), no_code)])
        [[likely]] {
      __builtin_prefetch(state, 1);
      *known++ = {state, first + (row * stride)};
    } else {
      *unknown++ = row;
    }
  }
  inputs.chosen = {unknown_rows_.data(), unknown};
  credit_ =
      std::min(kFullCredit, credit_ + (known - known_.data()) - (kCostOfRow * std::ssize(inputs.chosen)));
  return {known_.data(), known};
}

Folder::Updates KnownStates::take_known(RowInputs& inputs, const KeyTable& table) {
  follow(table);
  known_.resize(std::max(known_.size(), inputs.chosen.size()));
  unknown_rows_.resize(known_.size());
  using KeyCells = const std::string_view*;
  if (columns_.size() == 1)
    return divide_rows(inputs, [parts = columns_[0].parts.data()](KeyCells cells) {
      return parts[CellDictionary::index_of(cells[0])];
    });
  if (columns_.size() == 2) {
    return divide_rows(
        inputs, [high = columns_[0].parts.data(), low = columns_[1].parts.data()](KeyCells cells) {
          return high[CellDictionary::index_of(cells[0])] + low[CellDictionary::index_of(cells[1])];
        });
  }
  return divide_rows(inputs, [this](KeyCells cells) {
    std::size_t code = 0;
    for (const Column& column : columns_) code += column.parts[CellDictionary::index_of(*cells++)];
    return code;
  });
}

void KnownStates::remember(const Rows& rows, std::span<const KeyedBytes> keys, const std::uint32_t* chosen,
                           const KeyTable& table) {
  follow(table);
  for (const KeyedBytes& keyed : keys) {
    const std::string_view* cell = rows[*chosen++].cells().data() + first_;
    std::size_t code = 0;
    for (Column& column : columns_) code += part_of(column, *cell++);
    if (code >= kNoCode || states_[code] != nullptr) continue;
    states_[code] = table.find(keyed.key);
    if (states_[code] != nullptr) known_codes_.push_back(static_cast<std::uint32_t>(code));
  }
}

void KnownStates::follow(const KeyTable& table) {
  if (std::exchange(table_moves_, table.moves()) == table.moves()) return;
  for (const std::uint32_t code : known_codes_) states_[code] = nullptr;
  known_codes_.clear();
}

}  // namespace rankfold
