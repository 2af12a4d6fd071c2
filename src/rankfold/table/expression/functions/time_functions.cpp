// The functions of dates and times.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/input.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/table/expression/values/time_reading.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::expression {
namespace {

using enum CellType;

// Spells its operand's times as UtcText, of which each time function is a part.
class UtcTexts final : public TimeReading {
 public:
  explicit UtcTexts(Node* texts) : TimeReading(kText, Holds::kTexts, {texts}) {}

  void make_room(std::size_t rows) override {
    Node::make_room(rows);
    rooms_.resize(rows);
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const bool may_be_plain = !times().has_pattern();
    const std::string_view* const texts = operand(0).texts;
    const std::size_t stride = operand(0).stride;
    // Most times need no rewriting.
    if (may_be_plain && !values.has_gaps &&
        std::ranges::all_of(rows, [=](std::size_t row) { return has_utc_form(texts[row * stride]); })) {
      values.texts = texts;
      values.stride = stride;
      return;
    }
    Writer out(values, rows);
    read_each(rows, [&](std::size_t row, std::string_view text) {
      UtcText& room = rooms_[row];
      const std::string_view utc =
          may_be_plain && has_date_form(text)
              ? std::string_view(room.data(), copy_bytes(copy_bytes(room.data(), text), "T00:00:00Z"))
              : times().to_utc(text, room);
      out.put(row, utc);
      return !utc.empty();
    });
  }

  std::vector<UtcText> rooms_;
};

class TimeFunction final : public Node {
 public:
  // `field` is given if it holds the times, and has their type.
  TimeFunction(Node* utc, TimePart of, std::optional<std::size_t> field)
      : Node(kText, Holds::kTexts, {utc}), field_(field) {
    part = of;
  }

  // The starts of times in UTC order as the times do.
  Range range(Forecast& forecast) override {
    if (!field_ || part->first != 0) return Node::range(forecast);
    const auto start_of = [size = part->size](const Scalar& bound) {
      const auto* const cell = std::get_if<std::string>(&bound);
      const std::optional<Instant> time = cell != nullptr ? plain_times().read(*cell) : std::nullopt;
      return time ? Scalar(Instant{.seconds = time->seconds}.to_string().substr(0, size)) : Scalar();
    };
    const Range cells = forecast.of_field(*field_);
    return {.least = start_of(cells.least),
            .greatest = start_of(cells.greatest),
            .may_have_values = cells.may_have_values};
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Writer resets(values, rows);
    const std::string_view* const times = operand(0).texts;
    const std::size_t stride = operand(0).stride;
    std::string_view* const parts = values.own_texts.data();
    const auto [first, size] = *part;
    const bool has_gaps = values.has_gaps;
    for (const std::size_t row : rows) {
      if (!has_gaps || values.states[row] == kValue) parts[row] = {times[row * stride].data() + first, size};
    }
  }

  std::optional<std::size_t> field_;
};

Node* shifted(Nodes& nodes, Node* date, Node* days, std::int64_t sign) {
  return map<Instant, std::int64_t>(nodes, kDate, {as_time(nodes, date), as_count(nodes, days)},
                                    [sign](Instant day, std::int64_t count) {
                                      day.seconds += sign * count * kSecondsPerDay;
                                      if (!has_four_digit_year(day.seconds))
                                        throw BadRecord("a date falls outside the years 0 to 9999",
                                                        "Leave such rows out with --filter or if()");
                                      return day;
                                    });
}

Node* epoch(Nodes& nodes, const Operands& operands) {
  return map<Instant>(nodes, kDouble, {as_time(nodes, operands[0])}, [](Instant time) {
    if (time.nanoseconds == 0) return static_cast<double>(time.seconds);
    return Decimal{(__int128_t{time.seconds} * kPowersOfTen[9]) + time.nanoseconds, -9}.to_double();
  });
}

template <CellType kType>
Node* time_literal(Nodes& nodes, const Operands& operands) {
  const Node* const time = as_time(nodes, operands[0]);
  if (time->is_null() ||
      (kType == kDate && std::get<Instant>(*time->constant()).seconds % kSecondsPerDay != 0))
    throw Mistake(operands[0],
                  "write a date like date '2004-05-29', and a time like timestamp '2004-05-29 06:20:10'.");
  return nodes.constant(kType, *time->constant());
}

template <std::size_t kIndex>
constexpr Function time_function() {
  return {kTimeParts[kIndex].first,
          [](Nodes& nodes, const Operands& time) {
            return part_of_time(nodes, time[0], kTimeParts[kIndex].second);
          },
          "time"};
}

constexpr auto kTimeFunctions = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{Function{"epoch", epoch, "time"}, Function{"date literal", time_literal<kDate>},
                    Function{"timestamp literal", time_literal<kTime>}, time_function<kIndex>()...};
}(std::make_index_sequence<kTimeParts.size()>());

}  // namespace

Node* part_of_time(Nodes& nodes, Node* time, TimePart part) {
  return nodes.once(fmt::format("part {} {}", part.first, part.size), {time}, [&] {
    // It reads the file's own text, whatever --types says.
    const Input* const input = as_input(time);
    Node* const texts = input != nullptr ? input->written : as_text(nodes, time);
    if (texts->constant() != nullptr) as_time(nodes, time);
    const bool is_typed = input != nullptr && is_time(input) && !input->is_stated;
    Node* const result =
        nodes.make<TimeFunction>(nodes.once("in UTC", {texts}, [&] { return nodes.make<UtcTexts>(texts); }),
                                 part, is_typed ? std::optional(input->field) : std::nullopt);
    const auto* const entry =
        std::ranges::find(kTimeParts, part, [](const auto& named) { return named.second; });
    result->spelling = {.column = fmt::format("{}({})", entry->first, texts->spelling.column)};
    return result;
  });
}

Node* add_days(Nodes& nodes, Node* date, Node* days) { return shifted(nodes, date, days, 1); }

Node* subtract_from_date(Nodes& nodes, Node* date, Node* other) {
  if (other->type != kDate) return shifted(nodes, date, other, -1);
  if (is_number(date)) throw Mistake(other, "a date cannot be subtracted from a number.");
  return map<Instant, Instant>(
      nodes, kInteger, {as_time(nodes, date), as_time(nodes, other)}, [](Instant to, Instant from) {
        const std::int64_t seconds = to.seconds - from.seconds;
        if (seconds % kSecondsPerDay != 0)
          throw BadRecord("a date is subtracted from a time of day", "Subtract the epoch() of each");
        return seconds / kSecondsPerDay;
      });
}

std::span<const Function> time_functions() { return kTimeFunctions; }

}  // namespace rankfold::expression
