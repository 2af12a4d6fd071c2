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

// The longest cell of a number.
constexpr std::size_t kNumberCellRoom = sizeof(std::uint64_t) + 1;

// `out` is zeroed.
template <class T>
std::string_view put_number_cell(T value, char* out) {
  store(out, value);
  if constexpr (std::is_same_v<T, std::uint64_t>) return {out, sizeof value + (value >> 63)};
  return {out, sizeof value};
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

void Hdf5Cells::read(std::uint64_t first, std::size_t count, std::vector<std::size_t>& invalid) {
  using enum Hdf5Type::Kind;
  cells_.resize(count);
  const auto [kind, bytes] = values_.type();
  if (offsets_ || kind == kText) {
    take_texts(offsets_ ? read_end_to_end(first) : values_.read_text(first, count), invalid);
  } else if (kind == kFloat) {
    bytes > sizeof(float) ? read_numbers<double>(first) : read_numbers<float>(first);
  } else if (kind == kUnsigned) {
    read_numbers<std::uint64_t>(first);
  } else {
    decoding_.unsigned_mask != 0 ? read_numbers<std::int64_t, std::uint64_t>(first)
                                 : read_numbers<std::int64_t>(first);
  }
}

// NaN is how NumPy and pandas leave a number out.
template <class Stored, class Meant>
void Hdf5Cells::read_numbers(std::uint64_t first) {
  std::vector<Stored> values(cells_.size());
  values_.read(first, std::span(values));
  bytes_.assign((values.size() * kNumberCellRoom) + kParserPadding, '\0');
  const bool has_marks = !decoding_.missing_numbers.empty() || std::isfinite(decoding_.least) ||
                         std::isfinite(decoding_.greatest);
  const auto is_marked = [&](long double value) {
    return value < decoding_.least || value > decoding_.greatest ||
           std::ranges::count(decoding_.missing_numbers, value) > 0;
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto value = static_cast<Meant>(values[i]);
    if constexpr (!std::is_same_v<Stored, Meant>) value &= decoding_.unsigned_mask;
    char* const out = &bytes_[i * kNumberCellRoom];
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

std::vector<std::string> Hdf5Cells::read_end_to_end(std::uint64_t first) const {
  std::vector<std::uint64_t> ends(cells_.size() + 1);
  if (offsets_) offsets_->read(first, std::span(ends));
  if (!std::ranges::is_sorted(ends) || ends.back() > values_.size())
    throw Error(place_ + " has damaged offsets. Write the file again.");
  std::string bytes(ends.back() - ends[0], '\0');
  values_.read(ends[0], std::span(bytes));
  std::vector<std::string> texts;
  texts.reserve(cells_.size());
  for (std::size_t i = 0; i < cells_.size(); ++i)
    texts.emplace_back(bytes, ends[i] - ends[0], ends[i + 1] - ends[i]);
  return texts;
}

// The zero bytes keep a character that is cut in two from passing the check of the whole.
void Hdf5Cells::take_texts(const std::vector<std::string>& texts, std::vector<std::size_t>& invalid) {
  bytes_.clear();
  for (const std::string& text : texts) bytes_.append(text).push_back('\0');
  bytes_.append(kParserPadding, '\0');
  const bool all_valid = find_invalid_utf8(bytes_) == std::string_view::npos;
  const char* next = bytes_.data();
  for (std::size_t i = 0; i < texts.size(); next += texts[i++].size() + 1) {
    cells_[i] =
        texts[i] == decoding_.missing_text ? missing_cell(type()) : std::string_view(next, texts[i].size());
    if (!all_valid && find_invalid_utf8(texts[i]) != std::string_view::npos) invalid.push_back(i);
  }
}

}  // namespace rankfold
