#include "rankfold/table/keys/batch_keys.h"

#include <algorithm>

#include "rankfold/table/keys/key_text.h"

namespace rankfold {
namespace {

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

}  // namespace rankfold
