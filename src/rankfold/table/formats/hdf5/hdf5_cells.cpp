#include "rankfold/table/formats/hdf5/hdf5_cells.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "rankfold/table/cell.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// `out` has room for the longest cell of a number, which is an integer's.
template <class T>
std::string_view put_number_cell(T value, char* out) {
  if constexpr (std::is_same_v<T, std::uint64_t>) return pack_integer(value, out);
  return {out, store(out, value)};
}

template <class Float>
std::string_view put_unpacked(Float value, const Hdf5Decoding::Packing& packing, char* out) {
  // Rounded by itself, as NumPy does, even on a processor that could fuse it with the sum.
  const volatile Float scaled = value * static_cast<Float>(packing.scale);
  return put_number_cell<Float>(scaled + static_cast<Float>(packing.offset), out);
}

}  // namespace

Hdf5Cells::Hdf5Cells(Hdf5Dataset values, std::optional<Hdf5Dataset> offsets, Hdf5Decoding decoding,
                     std::string place)
    : values_(std::move(values)),
      offsets_(std::move(offsets)),
      decoding_(std::move(decoding)),
      place_(std::move(place)) {
  if (values_.type().kind == Hdf5Type::Kind::kOther) throw Error(place_ + " holds neither numbers nor text.");
}

std::uint64_t Hdf5Cells::rows() const {
  return offsets_ ? std::max<std::uint64_t>(offsets_->size(), 1) - 1 : values_.size();
}

std::uint64_t Hdf5Cells::bytes_per_row() const {
  constexpr std::uint64_t kUnknownText = 256;
  if (offsets_) return sizeof(std::string_view) + (values_.size() / std::max<std::uint64_t>(rows(), 1));
  return sizeof(std::string_view) + (values_.type().bytes != 0 ? values_.type().bytes : kUnknownText);
}

std::vector<const Hdf5Dataset*> Hdf5Cells::datasets() const {
  if (offsets_) return {&values_, &*offsets_};
  return {&values_};
}

std::size_t Hdf5Cells::read(std::uint64_t first, std::size_t count, std::size_t most_bytes,
                            std::size_t longest) {
  using enum Hdf5Type::Kind;
  first_ = first;
  cells_.clear();
  invalid_rows_.clear();
  const auto [kind, bytes] = values_.type();
  if (offsets_) return read_end_to_end(count, most_bytes, longest);
  if (kind == kText) return read_strings(count, most_bytes, longest);
  cells_.resize(count);
  if (kind == kFloat) {
    bytes > sizeof(float) ? read_numbers<double>(first) : read_numbers<float>(first);
  } else if (kind == kUnsigned) {
    read_numbers<std::uint64_t>(first);
  } else {
    decoding_.unsigned_mask != 0 ? read_numbers<std::int64_t, std::uint64_t>(first)
                                 : read_numbers<std::int64_t>(first);
  }
  return cells_[0].size();
}

// NaN is how NumPy and pandas leave a number out.
template <class Stored, class Meant>
void Hdf5Cells::read_numbers(std::uint64_t first) {
  std::vector<Stored> values(cells_.size());
  values_.read(first, std::span(values));
  bytes_.assign((values.size() * kLongestIntegerCell) + kParserPadding, '\0');
  const bool has_marks = !decoding_.missing_numbers.empty() || std::isfinite(decoding_.least) ||
                         std::isfinite(decoding_.greatest);
  const auto is_marked = [&](long double value) {
    return value < decoding_.least || value > decoding_.greatest ||
           std::ranges::count(decoding_.missing_numbers, value) > 0;
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto value = static_cast<Meant>(values[i]);
    if constexpr (!std::is_same_v<Stored, Meant>) value &= decoding_.unsigned_mask;
    char* const out = &bytes_[i * kLongestIntegerCell];
    const bool is_missing = std::isnan(value) || (has_marks && is_marked(static_cast<long double>(value)));
    cells_[i] = is_missing ? std::string_view(out, out) : cell_of(value, out);
  }
}

template <class T>
std::string_view Hdf5Cells::cell_of(T value, char* out) const {
  if (const auto& packing = decoding_.packing) {
    return packing->gives_floats ? put_unpacked(static_cast<float>(value), *packing, out)
                                 : put_unpacked(static_cast<double>(value), *packing, out);
  }
  if (type() == CellType::kBoolean) return {out, copy_bytes(out, value != 0 ? "true" : "false")};
  if constexpr (std::is_same_v<T, double>) {
    if (type() == CellType::kInteger) {
      if (std::trunc(value) != value || std::abs(value) >= 0x1p63)
        throw Error(place_ + " has a number that is no integer. Remove its attribute rankfold_type.");
      return put_number_cell(static_cast<std::int64_t>(value), out);
    }
  }
  return put_number_cell(value, out);
}

// Only a read shows how long strings of variable length are, so one that finds too much is tried with half.
std::size_t Hdf5Cells::read_strings(std::size_t count, std::size_t most_bytes, std::size_t longest) {
  const std::size_t width = values_.type().bytes;
  if (width > longest) return width;
  for (count = std::min(count, most_strings_);; count /= 2) {
    const auto texts = values_.read_text(first_, count, count > 1 ? most_bytes : ~std::size_t{0});
    if (!texts) continue;
    if (texts->front().size() <= longest) take_texts(*texts);
    if (width == 0) most_strings_ = count + divide_up(count, 4);
    return std::max(width, texts->front().size());
  }
}

std::size_t Hdf5Cells::read_end_to_end(std::size_t count, std::size_t most_bytes, std::size_t longest) {
  std::vector<std::uint64_t> ends(count + 1);
  if (offsets_) offsets_->read(first_, std::span(ends));
  if (!std::ranges::is_sorted(ends) || ends.back() > values_.size())
    throw Error(place_ + " has damaged offsets. Write the file again.");
  if (ends[1] - ends[0] > longest) return ends[1] - ends[0];
  ends.erase(std::upper_bound(ends.begin() + 2, ends.end(), ends[0] + most_bytes), ends.end());
  std::string bytes(ends.back() - ends[0], '\0');
  values_.read(ends[0], std::span(bytes));
  std::vector<std::string> texts;
  texts.reserve(ends.size() - 1);
  for (std::size_t i = 0; i + 1 < ends.size(); ++i)
    texts.emplace_back(bytes, ends[i] - ends[0], ends[i + 1] - ends[i]);
  take_texts(texts);
  return texts[0].size();
}

// The zero bytes keep a character that is cut in two from passing the check of the whole.
void Hdf5Cells::take_texts(const std::vector<std::string>& texts) {
  cells_.resize(texts.size());
  std::size_t size = texts.size() + kParserPadding;
  for (const std::string& text : texts) size += text.size();
  // Each column may have a long value in some row, and must not keep the room for it.
  if (size > bytes_.capacity() || size < bytes_.capacity() / 2) std::string().swap(bytes_);
  bytes_.clear();
  bytes_.reserve(size);
  for (const std::string& text : texts) bytes_.append(text).push_back('\0');
  bytes_.append(kParserPadding, '\0');
  const bool all_valid = find_invalid_utf8(bytes_) == std::string_view::npos;
  const bool has_empty_binary = type() == CellType::kBinary && !decoding_.missing_text.value_or("").empty();
  const char* next = bytes_.data();
  for (std::size_t i = 0; i < texts.size(); next += texts[i++].size() + 1) {
    cells_[i] =
        texts[i] == decoding_.missing_text ? missing_cell(type()) : std::string_view(next, texts[i].size());
    if (has_empty_binary && texts[i].empty()) cells_[i] = kNoBytes;
    if (!all_valid && find_invalid_utf8(texts[i]) != std::string_view::npos)
      invalid_rows_.push_back(first_ + i);
  }
}

}  // namespace rankfold
