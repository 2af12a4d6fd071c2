#include "rankfold/table/formats/parquet/writing/strips.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "rankfold/table/cell.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::parquet::writing {
namespace {

constexpr std::size_t kFewestValues = 8;
constexpr std::size_t kLongestSpelledCell = 24;

char* put_cells(const char* const* cells, std::size_t stride, std::size_t rows, LeafSurvey& survey,
                char* out) {
  constexpr std::size_t kShort = 32;
  *out++ = Strip::kCells;
  for (std::size_t row = 0; row < rows; ++row) {
    const char* const start = cells[row * stride];
    const char* end = start;
    const TaggedCell cell = take_tagged(end);
    survey.add(cell);
    const std::size_t size = cell.bytes.size();
    if (cell.type != CellType::kText || size >= Strip::kTagged) {
      out = copy_bytes(store(out, Strip::kTagged), {start, end});
      continue;
    }
    out = store(out, static_cast<std::uint8_t>(size));
    std::memcpy(out, cell.bytes.data(), kShort);
    if (size > kShort) std::memcpy(out, cell.bytes.data(), size);
    out += size;
  }
  return out;
}

// Reads the commonest cells, which are one to eight digits. Returns how many come before any other.
std::size_t read_small_integers(const char* const* cells, std::size_t stride,
                                std::span<std::int64_t> values) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    const char* at = cells[row * stride];
    const auto [type, digits] = take_tagged(at);
    if (type != CellType::kText || digits.size() - 1 >= 8) return row;
    values[row] = static_cast<std::int64_t>(read_eight_digits(digits.data(), digits.size()));
    // Anything but digits has given -1, and a leading zero too small a value.
    if (values[row] < (kPowersOfTen[digits.size() - 1] & ~1)) return row;
  }
  return values.size();
}

}  // namespace

TaggedCell spelled_cell(Code code, std::int64_t value, std::string& room) {
  if (code == Code::kMissing) return {};
  if (code == Code::kEmpty) return {CellType::kText, ""};
  if (code == Code::kInteger)
    return {CellType::kInteger, room.assign(reinterpret_cast<char*>(&value), sizeof value)};
  if (code == Code::kSeconds) return {CellType::kText, room = Instant{value}.to_string()};
  room.resize(kLongestSpelledCell);
  char* const start = room.data();
  return {CellType::kText,
          {start, code == Code::kDays ? put_date(start, value)
                                      : put_decimal(start, {value, static_cast<std::uint8_t>(code)})}};
}

char* StripMaker::make(const char* const* cells, std::size_t stride, std::size_t rows, LeafSurvey& survey,
                       char* out) {
  if (rows >= kFewestValues && read_values(cells, stride, rows, survey)) return put_values(survey, out);
  return put_cells(cells, stride, rows, survey, out);
}

// It takes only cells of which the least and the greatest tell a survey all.
[[gnu::flatten]] bool StripMaker::read_values(const char* const* cells, std::size_t stride, std::size_t rows,
                                              const LeafSurvey& survey) {
  const bool has_plain_numbers = survey.has_plain_numbers();
  values_.resize(rows);
  codes_.resize(rows);
  std::int64_t* const values = values_.data();
  Code* const codes = codes_.data();
  // Each cell is first taken for one like the last. A missing one repeats its value.
  Code last{};
  bool is_long = false;
  std::int64_t value = 0;
  const auto read_number = [&](WrittenNumber number) {
    value = number.coefficient;
    last = Code{number.scale};
    return number && (has_plain_numbers || number.scale == 0);
  };
  const auto read_time = [&](std::string_view text) {
    const std::optional<std::int64_t> days = written_days(text);
    const std::optional<std::int64_t> seconds =
        text.size() == kUtcForm.size() ? leading_seconds(text) : std::nullopt;
    value = days.value_or(seconds.value_or(0));
    last = days ? Code::kDays : Code::kSeconds;
    return days || seconds;
  };
  std::size_t row = read_small_integers(cells, stride, values_);
  std::fill_n(codes, row, Code{});
  for (; row < rows; ++row) {
    const char* at = cells[row * stride];
    const auto [type, bytes] = take_tagged(at);
    if (bytes.empty() && (!type || type == CellType::kText)) {
      codes[row] = type ? Code::kEmpty : Code::kMissing;
      values[row] = value;
      continue;
    }
    if (type == CellType::kInteger && bytes.size() == sizeof value) {
      value = load<std::int64_t>(bytes.data());
      last = Code::kInteger;
    } else if (type != CellType::kText) {
      return false;
    } else if (last == Code::kDays || last == Code::kSeconds) {
      if (!read_time(bytes)) return false;
    } else {
      is_long = is_long || bytes.size() > 8;
      if (!read_number(is_long ? read_written_number(bytes) : read_written_number<8>(bytes)) &&
          !read_time(bytes))
        return false;
    }
    codes[row] = last;
    values[row] = value;
  }
  return true;
}

char* StripMaker::put_values(LeafSurvey& survey, char* out) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::span<const std::int64_t> values = values_;
  const std::span<const Code> codes = codes_;
  std::uint32_t present = 0;
  const bool are_alike = std::memcmp(codes.data(), codes.data() + 1, codes.size() - 1) == 0;
  for (const Code code : are_alike ? codes.first(1) : codes)
    present |= std::uint32_t{1} << static_cast<unsigned>(code);
  const Code common = are_alike ? codes[0] : Code::kNone;
  std::int64_t least = Limits::max();
  std::int64_t greatest = Limits::min();
  for (; present != 0; present &= present - 1) {
    const auto code = static_cast<Code>(std::countr_zero(present));
    std::int64_t low = Limits::max();
    std::int64_t high = Limits::min();
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (common == Code::kNone && codes[row] != code) continue;
      low = std::min(low, values[row]);
      high = std::max(high, values[row]);
    }
    for (const std::int64_t value : {low, high}) survey.add(spelled_cell(code, value, text_));
    least = std::min(least, low);
    greatest = std::max(greatest, high);
  }
  const auto above_least = [&](std::int64_t value) {
    return static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(least);
  };
  const auto width = static_cast<std::uint8_t>((71 - std::countl_zero(above_least(greatest))) / 8);
  out = store(store(store(out, width), common), least);
  for (std::size_t row = 0; row < values.size(); ++row, out += width) {
    if (common == Code::kNone) out = store(out, codes[row]);
    store(out, above_least(values[row]));
  }
  return out;
}

}  // namespace rankfold::parquet::writing
