#include "rankfold/table/keys/batch_keys.h"

#include <algorithm>

#include "rankfold/table/keys/key_text.h"

namespace rankfold {
namespace {

// With more, too many rows of a dictionary would be the first of their code.
constexpr std::size_t kMostCodes = 32 * kKiB;

// Each of these writes a key, if it needs no more than `room` bytes, and returns the bytes that it needs.
struct StagedKey {
  char* field;
  std::size_t room;
  SlotKey& key;

  std::size_t put(std::string_view text) const {
    if (text.size() - 1 < SlotKey::kLongestShort && may_read_past(text.data(), sizeof(SlotKey))) [[likely]] {
      key = SlotKey::from_short(opaque(text.data()), text.size());
      return 0;
    }
    const std::size_t size = SlotKey::kSizeField + text.size();
    if (size > room) return size;
    copy_bytes(field + SlotKey::kSizeField, text);
    key = SlotKey::unsettled(field, text.size());
    return size;
  }

  std::size_t put(std::span<const std::string_view> cells) const {
    std::size_t size = SlotKey::kSizeField + cells.size();
    for (const std::string_view cell : cells) size += cell.size();
    if (size > room) return size;
    char* out = field + SlotKey::kSizeField;
    for (const std::string_view cell : cells) out = put_key_text(out, cell);
    key = SlotKey::unsettled(field, size - SlotKey::kSizeField);
    return size;
  }
};

}  // namespace

// make(row) gives the key's text or its cells.
template <class Make>
void BatchKeys::make_keys(const RowInputs& inputs, const Take& take, Make make) {
  const Rows rows = *inputs.rows;
  const char* const first = inputs.first;
  const std::size_t stride = inputs.stride;
  keys_.resize(std::max(keys_.size(), inputs.chosen.size()));
  KeyedBytes* const keys = keys_.data();
  for (std::span<const std::uint32_t> left = inputs.chosen; !left.empty();) {
    char* field = staging_.data();
    std::size_t room = staging_.size();
    std::size_t count = 0;
    std::size_t needed = 0;
    bool is_bad = false;
    try {
      for (; count < left.size(); ++count) {
        needed = StagedKey{field, room, keys[count].key}.put(make(rows[left[count]]));
        if (needed > room) break;
        field += needed;
        room -= std::exchange(needed, 0);
        keys[count].bytes = first + (left[count] * stride);
      }
    } catch (const BadRecord& cause) {
      rows.reject(left[count], cause);
      is_bad = true;
    }
    if (count > 0) take({keys, count}, left.data());
    left = left.subspan(count + (is_bad ? 1 : 0));
    if (needed > room) staging_.reserve(std::max(needed, usual_staging_));
  }
}

void BatchKeys::for_each(const RowInputs& inputs, const Take& take) {
  const std::size_t first = source_.first;
  const std::size_t cells = source_.cells;
  if (source_.function) {
    make_keys(inputs, take, std::ref(source_.function));
  } else if (cells == 1) {
    make_keys(inputs, take, [first](const Row& row) { return row[first]; });
  } else if (cells == 2) {
    make_keys(inputs, take, [first](const Row& row) { return row.cells().subspan(first, 2); });
  } else {
    make_keys(inputs, take, [first, cells](const Row& row) { return row.cells().subspan(first, cells); });
  }
}

bool BatchKeys::take_dictionaries(const Rows& rows) {
  if (source_.function) return false;
  const auto dictionaries = std::span(rows.batch->dictionaries).subspan(source_.first, source_.cells);
  std::size_t combinations = 1;
  for (const CellDictionary& dictionary : dictionaries) {
    combinations *= dictionary.size;
    if (dictionary.id == 0 || combinations > kMostCodes) return false;
  }
  const auto is_same = [](CellDictionary a, CellDictionary b) { return a.id == b.id && a.size == b.size; };
  if (!std::ranges::equal(dictionaries, dictionaries_, is_same)) {
    forget();
    dictionaries_.assign(dictionaries.begin(), dictionaries.end());
  }
  states_.resize(std::max(states_.size(), combinations));
  return true;
}

std::size_t BatchKeys::code_of(const std::string_view* cells) const {
  std::size_t code = 0;
  for (const CellDictionary& dictionary : dictionaries_)
    code = (code * dictionary.size) + CellDictionary::index_of(*cells++);
  return code;
}

template <class Code>
Folder::Updates BatchKeys::divide_rows(RowInputs& inputs, Code code_of) {
  const char* const first = inputs.first;
  const std::size_t stride = inputs.stride;
  const std::string_view* const cells = inputs.rows->cells + source_.first;
  const std::size_t width = inputs.rows->stride;
  char* const* const states = states_.data();
  Folder::Update* known = known_.data();
  std::uint32_t* unknown = unknown_rows_.data();
  for (const std::uint32_t row : inputs.chosen) {
    if (char* const state = states[code_of(cells + (row * width))]) [[likely]] {
      *known++ = {state, first + (row * stride)};
    } else {
      *unknown++ = row;
    }
  }
  inputs.chosen = {unknown_rows_.data(), unknown};
  return {known_.data(), known};
}

Folder::Updates BatchKeys::take_known(RowInputs& inputs, const KeyTable& table) {
  follow(table);
  known_.resize(std::max(known_.size(), inputs.chosen.size()));
  unknown_rows_.resize(known_.size());
  if (dictionaries_.size() == 1)
    return divide_rows(inputs,
                       [](const std::string_view* cells) { return CellDictionary::index_of(cells[0]); });
  if (dictionaries_.size() == 2) {
    return divide_rows(inputs, [size = dictionaries_[1].size](const std::string_view* cells) {
      return (CellDictionary::index_of(cells[0]) * size) + CellDictionary::index_of(cells[1]);
    });
  }
  return divide_rows(inputs, [this](const std::string_view* cells) { return code_of(cells); });
}

void BatchKeys::remember(const Rows& rows, std::span<const KeyedBytes> keys, const std::uint32_t* chosen,
                         const KeyTable& table) {
  follow(table);
  for (const KeyedBytes& keyed : keys) {
    const auto code = static_cast<std::uint32_t>(code_of(rows[*chosen++].cells().data() + source_.first));
    if (states_[code] != nullptr) continue;
    states_[code] = table.find(keyed.key);
    if (states_[code] != nullptr) known_codes_.push_back(code);
  }
}

void BatchKeys::follow(const KeyTable& table) {
  if (std::exchange(table_moves_, table.moves()) != table.moves()) forget();
}

void BatchKeys::forget() {
  for (const std::uint32_t code : known_codes_) states_[code] = nullptr;
  known_codes_.clear();
}

}  // namespace rankfold
