#include "rankfold/table/arrow/slots.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <ranges>

#include "rankfold/base/hash.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/parquet/reading/json_text.h"
#include "rankfold/table/value_reader.h"
#include "rankfold/text/ascii.h"

namespace rankfold::arrow {
namespace {

bool bit_at(const char* bits, std::int64_t place) { return ((bits[place / 8] >> (place % 8)) & 1) != 0; }

std::int64_t integer_at(const Type& type, const void* numbers, std::int64_t place) {
  const char* const at = static_cast<const char*>(numbers) + (static_cast<std::size_t>(place) * type.width);
  switch (type.width) {
    case 1:
      return type.is_signed ? std::int64_t{load<std::int8_t>(at)} : load<std::uint8_t>(at);
    case 2:
      return type.is_signed ? std::int64_t{load<std::int16_t>(at)} : load<std::uint16_t>(at);
    case 4:
      return type.is_signed ? std::int64_t{load<std::int32_t>(at)} : load<std::uint32_t>(at);
    default:
      return load<std::int64_t>(at);
  }
}

std::string cause_of(const parquet::reading::Leaf& leaf) {
  switch (leaf.sense) {
    case parquet::reading::Sense::kText:
      return "has text that is not UTF-8. Repair it, or cast the column to binary";
    case parquet::reading::Sense::kJson:
      return "has a value that is not JSON. Repair it, or cast the column to text";
    case parquet::reading::Sense::kTimeOfDay:
      return "has a time that is not within a day. Repair it, or cast the column to integers";
    default:
      return "has a year that is not from 0 to 9999. Repair it, or cast the column to integers";
  }
}

}  // namespace

Slots::Slots(const Type& type, const ArrowArray& array, std::span<std::int64_t> indices, RowBatch& room)
    : type_(&type), array_(&array), places_(indices), room_(room) {
  for (;; type_ = &type_->children.back()) {
    skip_nulls();
    if (type_->layout == Type::Layout::kRunEnds) {
      find_runs();
      array_ = array_->children[1];
    } else if (type_->layout == Type::Layout::kDictionary) {
      // An index of -1 must not pass for a null.
      for (std::int64_t& place : places_) {
        if (place == kNull) continue;
        place = integer(1, place);
        if (place < 0) place = array_->dictionary->length;
      }
      array_ = array_->dictionary;
    } else {
      return;
    }
  }
}

std::int64_t Slots::integer(std::size_t buffer_number, std::int64_t place) const {
  return integer_at(*type_, buffer(buffer_number), place);
}

// Also adds the array's offset.
void Slots::skip_nulls() {
  if (type_->layout == Type::Layout::kNull) return static_cast<void>(std::ranges::fill(places_, kNull));
  const char* const validity =
      type_->layout != Type::Layout::kRunEnds && array_->null_count != 0 ? buffer(0) : nullptr;
  const auto length = static_cast<std::uint64_t>(array_->length);
  const std::int64_t offset = array_->offset;
  for (std::int64_t& place : places_) {
    if (place == kNull) continue;
    if (static_cast<std::uint64_t>(place) >= length) [[unlikely]]
      throw BadSlot{static_cast<std::size_t>(&place - places_.data()),
                    "has an index beyond its values. Make the array again"};
    place += offset;
    if (validity != nullptr && !bit_at(validity, place)) place = kNull;
  }
}

void Slots::find_runs() {
  const ArrowArray& ends = *array_->children[0];
  const auto runs = std::views::iota(std::int64_t{0}, ends.length);
  const auto end_of = [&](std::int64_t run) {
    return integer_at(type_->children[0], ends.buffers[1], ends.offset + run);
  };
  for (std::int64_t& place : places_) {
    if (place != kNull) place = *std::ranges::upper_bound(runs, place, {}, end_of);
  }
}

std::string_view Slots::bytes_at(std::int64_t place) const {
  constexpr std::size_t kLongestInline = 12;
  if (type_->layout == Type::Layout::kBytes) {
    const std::int64_t start = integer(1, place);
    const std::int64_t end = integer(1, place + 1);
    return end > start ? std::string_view(buffer(2) + start, buffer(2) + end) : "";
  }
  // A view is a length, and then either the bytes, or four of them, a buffer's number and an offset.
  const char* const view = buffer(1) + (static_cast<std::size_t>(place) * type_->width);
  const std::size_t size = load<std::uint32_t>(view);
  if (size <= kLongestInline) return {view + 4, size};
  return {buffer(2 + load<std::uint32_t>(view + 8)) + load<std::uint32_t>(view + 12), size};
}

// A time that is out of range stays so.
void Slots::put_value(std::int64_t place, char* out) const {
  constexpr std::int64_t kMillisecondsInDay = 86'400'000;
  constexpr std::int64_t kMostSeconds = std::numeric_limits<std::int64_t>::max() / 1000;
  if (type_->leaf.type == CellType::kBoolean) {
    const bool is_true =
        type_->layout == Type::Layout::kBits ? bit_at(buffer(1), place) : integer(1, place) != 0;
    store(out, std::uint32_t{is_true});
    return;
  }
  const std::string_view stored(buffer(1) + (static_cast<std::size_t>(place) * type_->width), type_->width);
  switch (type_->change) {
    case Type::Change::kNone:
      copy_bytes(out, stored);
      break;
    case Type::Change::kReverse:
      std::ranges::reverse_copy(stored, out);
      break;
    case Type::Change::kWiden:
      store(out, integer(1, place));
      break;
    case Type::Change::kToMilliseconds:
      store(out, 1000 * std::clamp(integer(1, place), -kMostSeconds, kMostSeconds));
      break;
    case Type::Change::kToDays: {
      const std::int64_t time = integer(1, place);
      const std::int64_t days = (time / kMillisecondsInDay) - (time % kMillisecondsInDay < 0 ? 1 : 0);
      store(out, static_cast<std::int32_t>(std::clamp<std::int64_t>(days, INT32_MIN, INT32_MAX)));
    }
  }
}

// A null is zero, or has no bytes.
parquet::reading::Values Slots::values() const {
  const std::size_t count = places_.size();
  if (type_->layout == Type::Layout::kBytes || type_->layout == Type::Layout::kViews) {
    std::size_t room = (count + 1) * sizeof(std::string_view);
    void* start = room_.allocate(room);
    auto* const strings =
        static_cast<std::string_view*>(std::align(alignof(std::string_view), 0, start, room));
    for (std::size_t i = 0; i < count; ++i)
      std::construct_at(strings + i, places_[i] != kNull ? bytes_at(places_[i]) : "");
    return {.count = count, .strings = strings};
  }
  const std::size_t width = type_->leaf.width;
  char* const fixed = room_.allocate(count * width);
  for (std::size_t i = 0; i < count; ++i)
    places_[i] != kNull ? put_value(places_[i], fixed + (i * width))
                        : static_cast<void>(std::fill_n(fixed + (i * width), width, '\0'));
  return {.count = count, .fixed = fixed};
}

void Slots::make_plain_cells(parquet::reading::CellColumn out) const {
  std::vector<std::size_t> bad;
  parquet::reading::make_cells(type_->leaf, values(), parquet::reading::CellsAs::kTyped, out, room_, bad);
  for (const std::size_t slot : bad) {
    if (places_[slot] != kNull) throw BadSlot{slot, cause_of(type_->leaf)};
  }
  for (std::size_t slot = 0; type_->spelled && slot < places_.size(); ++slot) {
    try {
      out[slot] =
          read_cell(*type_->spelled, out[slot], {type_->name, {.stated = true}, plain_times()}, room_);
    } catch (const BadRecord&) {
      throw BadSlot{
          slot,
          fmt::format("has {}, which no cell of the type {} can hold. Repair it, or make the column text",
                      excerpt(out[slot]), name_of(*type_->spelled))};
    }
  }
}

void Slots::make_cells(parquet::reading::CellColumn out) const {
  if (type_->layout == Type::Layout::kNull) return;
  if (!type_->is_nested()) return make_plain_cells(out);
  std::string json;
  for (std::size_t slot = 0; slot < places_.size(); ++slot, json.clear()) {
    try {
      if (places_[slot] != kNull) put_nested(places_[slot], json);
    } catch (const BadSlot& inner) {
      throw BadSlot{slot, inner.cause};
    }
    out[slot] = room_.keep(json);
  }
}

std::uint64_t Slots::digest(std::uint64_t first_row) const {
  if (type_->layout == Type::Layout::kNull) return 0;
  std::vector<std::string_view> nested(type_->is_nested() ? places_.size() : 0);
  if (!nested.empty()) make_cells({nested.data()});
  const parquet::reading::Values all =
      type_->is_nested() ? parquet::reading::Values{.strings = nested.data()} : values();
  const std::size_t width = type_->leaf.width;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (places_[i] == kNull) continue;
    const std::string_view bytes =
        all.strings != nullptr ? all.strings[i] : std::string_view(all.fixed + (i * width), width);
    sum += scramble(hash_bytes(bytes) + first_row + i);
  }
  return sum;
}

Slots::Items Slots::items_at(std::int64_t place) const {
  if (type_->layout == Type::Layout::kFixedList) {
    const auto size = static_cast<std::int64_t>(type_->width);
    return {place * size, (place + 1) * size};
  }
  const std::int64_t first = integer(1, place);
  return {first,
          type_->layout == Type::Layout::kListView ? first + integer(2, place) : integer(1, place + 1)};
}

void Slots::put_nested(std::int64_t place, std::string& json) const {
  const bool is_object = type_->layout == Type::Layout::kStruct || type_->layout == Type::Layout::kMap;
  json += is_object ? '{' : '[';
  if (type_->layout == Type::Layout::kStruct) {
    for (std::size_t child = 0; child < type_->children.size(); ++child) {
      if (child > 0) json += ',';
      json.append(json_of(CellType::kText, type_->children[child].name, room_)) += ':';
      put_child(child, place, json);
    }
  } else {
    const Items items = items_at(place);
    for (std::int64_t item = items.first; item < items.end; ++item) {
      if (item > items.first) json += ',';
      is_object ? put_entry(item, json) : put_child(0, item, json);
    }
  }
  json += is_object ? '}' : ']';
}

void Slots::put_child(std::size_t child, std::int64_t index, std::string& json) const {
  const Slots slot(type_->children[child], *array_->children[child], {&index, 1}, room_);
  if (index == kNull) {
    json += "null";
  } else if (slot.type_->is_nested()) {
    slot.put_nested(index, json);
  } else {
    std::string_view cell;
    slot.make_plain_cells({&cell});
    json += parquet::reading::json_item(*slot.type_->cell_type(), cell, room_);
  }
}

// JSON's keys are strings, so any other key is put in quotes.
void Slots::put_entry(std::int64_t index, std::string& json) const {
  const Slots entry(type_->children[0], *array_->children[0], {&index, 1}, room_);
  std::string key;
  entry.put_child(0, index, key);
  json.append(key.starts_with('"') ? std::string_view(key) : json_of(CellType::kText, key, room_)) += ':';
  entry.put_child(1, index, json);
}

}  // namespace rankfold::arrow
