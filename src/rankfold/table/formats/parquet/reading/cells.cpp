#include "rankfold/table/formats/parquet/reading/cells.h"

#include <fmt/compile.h>

#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/parquet/reading/json_text.h"
#include "rankfold/table/formats/parquet/reading/spelling.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/times/plain_times.h"
#include "rankfold/text/utf8.h"

namespace rankfold::parquet::reading {
namespace {

constexpr std::int64_t kNanosecondsInSecond = 1'000'000'000;
// Spelling one takes time with the square of its length.
constexpr std::size_t kLongestCoefficient = 512;

struct Division {
  std::int64_t quotient;
  std::uint64_t remainder;
};

inline Division divide_down(std::int64_t number, std::int64_t divisor) {
  const std::int64_t remainder = number % divisor;
  return {(number / divisor) - (remainder < 0 ? 1 : 0),
          static_cast<std::uint64_t>(remainder < 0 ? remainder + divisor : remainder)};
}

// Seconds and nanoseconds. The divisors are constants, which is several times faster.
Division split_ticks(std::int64_t ticks, std::int64_t ticks_per_second) {
  const auto split = [ticks](std::int64_t divisor) {
    const Division time = divide_down(ticks, divisor);
    return Division{time.quotient,
                    time.remainder * static_cast<std::uint64_t>(kNanosecondsInSecond / divisor)};
  };
  if (ticks_per_second == 1'000) return split(1'000);
  return ticks_per_second == 1'000'000 ? split(1'000'000) : split(kNanosecondsInSecond);
}

// Spark makes these from microseconds in arithmetic that wraps, so the way back wraps too.
Division split_julian(const char* bytes) {
  constexpr std::int64_t kDayOf1970 = 2'440'588;
  const Division micros = divide_down(load<std::int64_t>(bytes), 1'000);
  const auto days = static_cast<std::uint64_t>(load<std::int32_t>(bytes + sizeof(std::int64_t)) - kDayOf1970);
  const std::uint64_t all = (days * kSecondsPerDay * 1'000'000) + static_cast<std::uint64_t>(micros.quotient);
  const Division time = split_ticks(static_cast<std::int64_t>(all), 1'000'000);
  return {time.quotient, time.remainder + micros.remainder};
}

float float_of_half(std::uint16_t half) {
  const int exponent = (half >> 10) & 0x1F;
  const int fraction = half & 0x3FF;
  float magnitude =
      std::ldexp(static_cast<float>(exponent > 0 ? fraction + 0x400 : fraction), std::max(exponent, 1) - 25);
  if (exponent == 0x1F)
    magnitude =
        fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

// Nothing if it needs more than 64 bits. `bytes` are not empty.
std::optional<std::int64_t> small_coefficient(std::string_view bytes) {
  if (bytes.size() < sizeof(std::int64_t)) {
    auto number = static_cast<std::uint64_t>(std::int64_t{static_cast<std::int8_t>(bytes[0])});
    for (const char byte : bytes.substr(1)) number = (number << 8) | static_cast<std::uint8_t>(byte);
    return static_cast<std::int64_t>(number);
  }
  const std::size_t above = bytes.size() - sizeof(std::int64_t);
  const auto low = static_cast<std::int64_t>(load_big_endian(bytes.data() + above));
  const bool fits = above == sizeof low ? load<std::int64_t>(bytes.data()) == low >> 63
                                        : bytes.find_first_not_of(static_cast<char>(low >> 63)) >= above;
  return fits ? std::optional(low) : std::nullopt;
}

class CellMaker {
 public:
  CellMaker(const Leaf& leaf, const Values& values, CellColumn out, RowBatch& room,
            std::vector<std::size_t>& bad)
      : leaf_(leaf), values_(values), out_(out), room_(room), bad_(bad) {}

  void make(CellsAs form) {
    switch (leaf_.sense) {
      case Sense::kBoolean:
        return each_number<std::uint32_t>(0, [](std::uint32_t bit, char*) { return kBooleans[bit & 1]; });
      case Sense::kSigned:
        return leaf_.width == 4 ? integers<std::int32_t>(form) : integers<std::int64_t>(form);
      case Sense::kUnsigned:
        return leaf_.width == 4 ? integers<std::uint32_t>(form) : integers<std::uint64_t>(form);
      case Sense::kFloat:
        views();
        break;
      case Sense::kHalfFloat:
        each_number<std::uint16_t>(sizeof(float), [](std::uint16_t half, char* room) {
          return std::string_view(room, store(room, float_of_half(half)));
        });
        break;
      case Sense::kDecimal:
        decimals();
        break;
      case Sense::kText:
        return texts();
      case Sense::kJson:
        each_value([&](std::string_view json) { return json_on_one_line(json, room_); });
        break;
      default:
        return spelled(form == CellsAs::kTyped ? kNoBytes : "");
    }
    if (form == CellsAs::kText) turn_into_text();
  }

 private:
  static constexpr std::array<std::string_view, 2> kBooleans{"false", "true"};

  // cell_of(number, room) may use `size` bytes. Local copies let the compiler keep them in registers.
  template <class T, class F>
  void each_number(std::size_t size, F cell_of) {
    const std::size_t count = values_.count;
    const char* const numbers = values_.fixed;
    const CellColumn out = out_;
    char* const room = size > 0 ? room_.allocate(count * size) : nullptr;
    for (std::size_t i = 0; i < count; ++i)
      out[i] = cell_of(load<T>(numbers + (i * sizeof(T))), room + (i * size));
  }

  // cell_of(bytes) gives nothing for a bad value.
  template <class F>
  void each_value(F cell_of) {
    for (std::size_t i = 0; i < values_.count; ++i) {
      const std::optional<std::string_view> cell = cell_of(
          values_.strings != nullptr ? values_.strings[i]
                                     : std::string_view(values_.fixed + (i * leaf_.width), leaf_.width));
      if (!cell) bad_.push_back(i);
      out_[i] = cell.value_or("");
    }
  }

  // put(out, bytes) returns the end, or null for a bad value.
  template <class F>
  void each_spelled(F put) {
    char* room = room_.allocate(values_.count * kLongestSpelling);
    each_value([&](std::string_view bytes) -> std::optional<std::string_view> {
      char* const end = put(room, bytes.data());
      if (end == nullptr) return std::nullopt;
      return std::string_view(std::exchange(room, end), end);
    });
  }

  void views() {
    const CellColumn out = out_;
    const char* value = values_.fixed;
    for (std::size_t i = 0, count = values_.count, width = leaf_.width; i < count; ++i, value += width)
      out[i] = {value, width};
  }

  template <class T>
  void integers(CellsAs form) {
    if (form == CellsAs::kText) {
      each_number<T>(std::numeric_limits<T>::digits10 + 2, [](T number, char* room) {
        return std::string_view(room, fmt::format_to(room, FMT_COMPILE("{}"), number));
      });
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      views();
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      each_number<T>(kLongestIntegerCell, [](T number, char* room) { return pack_integer(number, room); });
    } else {
      each_number<T>(sizeof(std::int64_t), [](std::int64_t number, char* room) {
        return std::string_view(room, store(room, number));
      });
    }
  }

  void decimals() {
    const auto packed = [scale = leaf_.scale](std::int64_t coefficient, char* room) {
      return pack_decimal(coefficient, scale, room);
    };
    if (leaf_.physical == Physical::INT32) return each_number<std::int32_t>(kPackedDecimalSize, packed);
    if (leaf_.physical == Physical::INT64) return each_number<std::int64_t>(kPackedDecimalSize, packed);
    char* room = room_.allocate(values_.count * kPackedDecimalSize);
    each_value([&](std::string_view bytes) -> std::optional<std::string_view> {
      if (bytes.empty() || bytes.size() > kLongestCoefficient) return std::nullopt;
      if (const std::optional<std::int64_t> small = small_coefficient(bytes))
        return packed(*small, std::exchange(room, room + kPackedDecimalSize));
      char* const digits = room_.allocate(largest_cell(leaf_, bytes.size()));
      return std::string_view(digits, put_wide_decimal(digits, bytes, leaf_.scale));
    });
  }

  void texts() {
    if (values_.is_utf8) {
      const CellColumn out = out_;
      const std::string_view* const strings = values_.strings;
      for (std::size_t i = 0, count = values_.count; i < count; ++i) out[i] = strings[i];
      return;
    }
    each_value([](std::string_view text) {
      return find_invalid_utf8(text) == std::string_view::npos ? std::optional(text) : std::nullopt;
    });
  }

  std::int64_t integer_at(const char* bytes) const {
    return leaf_.width == 4 ? load<std::int32_t>(bytes) : load<std::int64_t>(bytes);
  }

  // Neighbouring times mostly share their day, so its text is kept.
  char* put_day(char* out, std::int64_t days) {
    if (days != last_day_) {
      if (!has_four_digit_year(days * kSecondsPerDay) && leaf_.type != CellType::kText) return nullptr;
      last_day_ = days;
      last_date_ = {out, put_date(out, days)};
      return out + last_date_.size();
    }
    return copy_bytes(out, last_date_);
  }

  char* put_time(char* out, Division time) {
    const Division day = divide_down(time.quotient, kSecondsPerDay);
    out = put_day(out, day.quotient);
    if (out == nullptr) return nullptr;
    return store(put_clock(store(out, 'T'), day.remainder, static_cast<std::uint32_t>(time.remainder)), 'Z');
  }

  // For the cells that are their own text.
  void spelled(std::string_view no_bytes) {
    switch (leaf_.sense) {
      case Sense::kDate:
        return each_spelled(
            [&](char* out, const char* bytes) { return put_day(out, load<std::int32_t>(bytes)); });
      case Sense::kTimestamp:
        return each_spelled([&](char* out, const char* bytes) {
          return put_time(out, split_ticks(integer_at(bytes), leaf_.ticks_per_second));
        });
      case Sense::kJulianTimestamp:
        return each_spelled([&](char* out, const char* bytes) { return put_time(out, split_julian(bytes)); });
      case Sense::kTimeOfDay:
        return each_spelled([&](char* out, const char* bytes) -> char* {
          const Division time = split_ticks(integer_at(bytes), leaf_.ticks_per_second);
          if (time.quotient < 0 || time.quotient > kSecondsPerDay) return nullptr;
          return put_clock(out, static_cast<std::uint64_t>(time.quotient),
                           static_cast<std::uint32_t>(time.remainder));
        });
      case Sense::kUuid:
        return each_spelled(put_uuid);
      case Sense::kInterval:
        return each_spelled(put_interval);
      default:
        return each_value([&](std::string_view bytes) {
          if (bytes.empty()) return no_bytes;
          char* const digits = room_.allocate(2 * bytes.size());
          return std::string_view(digits, put_hexadecimal(digits, bytes));
        });
    }
  }

  void turn_into_text() {
    for (std::size_t i = 0; i < values_.count; ++i) {
      try {
        out_[i] = text_of(leaf_.type, out_[i], room_);
      } catch (const BadRecord&) {  // A JSON string has an escape that is not valid.
        bad_.push_back(i);
      }
    }
  }

  const Leaf& leaf_;
  const Values& values_;
  CellColumn out_;
  RowBatch& room_;
  std::vector<std::size_t>& bad_;
  std::int64_t last_day_ = std::numeric_limits<std::int64_t>::min();
  std::string_view last_date_;
};

}  // namespace

void make_cells(const Leaf& leaf, const Values& values, CellsAs form, CellColumn out, RowBatch& room,
                std::vector<std::size_t>& bad) {
  CellMaker(leaf, values, out, room, bad).make(form);
}

BadRecord fault_of(const Leaf& leaf, std::string_view column) {
  const std::string as_text = leaf.repetition == 0
                                  ? fmt::format("Read it with --types {}:text", excerpt(column))
                                  : "Leave the column out";
  switch (leaf.sense) {
    case Sense::kText:
      return BadRecord(fmt::format("the text in column {} is not UTF-8", column), "Store it as UTF-8");
    case Sense::kJson:
      return BadRecord(fmt::format("the value in column {} is not JSON", column), as_text);
    case Sense::kDecimal:
      return BadRecord(
          fmt::format("the decimal in column {} has no bytes, or more than {}", column, kLongestCoefficient),
          "Write the file again");
    case Sense::kTimeOfDay:
      return BadRecord(fmt::format("the time in column {} is not within a day", column),
                       "Write the file again");
    default:
      return BadRecord(fmt::format("the year in column {} is not from 0 to 9999", column), as_text);
  }
}

}  // namespace rankfold::parquet::reading
