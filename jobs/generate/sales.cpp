#include "rankfold/jobs/generate/sales.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/spelling.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

// Days count from the start of 1992.
constexpr std::uint64_t kLastOrderDay = 2405;  // 1998-08-02
constexpr std::uint64_t kToday = 1263;         // 1995-06-17
constexpr std::uint64_t kDaysOfSales = 2557;

constexpr std::uint64_t kMostLines = 7;
constexpr std::uint64_t kLinesOfSevenOrders = 28;

struct Item {
  std::uint64_t part, supplier, quantity;
  std::uint64_t cents, discount, tax;  // The last two are percentages.
  std::uint64_t shipped, promised, received;
};

std::uint64_t lines_of(std::uint64_t seed, std::uint64_t order) {
  return 1 + ((order + Random(seed + 1, order / kMostLines).below(kMostLines)) % kMostLines);
}

std::uint64_t day_of(std::uint64_t seed, std::uint64_t order) {
  return Random(seed + 2, order).between(0, kLastOrderDay);
}

// Eight keys in every 32 are used.
std::uint64_t key_of(std::uint64_t order) { return (order / 8 * 32) + (order % 8) + 1; }

Item item_of(std::uint64_t seed, std::uint64_t order, std::uint64_t line) {
  Random random(seed + 3, (order * kMostLines) + line);
  const std::uint64_t ordered = day_of(seed, order);
  Item item{};
  item.part = random.between(1, 2'000'000);
  item.supplier = random.between(1, 100'000);
  item.quantity = random.between(1, 50);
  item.cents = item.quantity * Random(seed + 4, item.part).between(90'000, 210'000);
  item.discount = random.between(0, 10);
  item.tax = random.between(0, 8);
  item.shipped = ordered + random.between(1, 121);
  item.promised = ordered + random.between(30, 90);
  item.received = item.shipped + random.between(1, 30);
  return item;
}

void write_hundredths(std::uint64_t hundredths, RowWriter& row) {
  row.number(Spelled::decimal(static_cast<std::int64_t>(hundredths), 2).view());
}

void write_day(std::uint64_t day, RowWriter& row) {
  static const std::vector<std::string> kDates = [] {
    constexpr std::chrono::sys_days kFirst{std::chrono::year{1992} / 1 / 1};
    std::vector<std::string> dates;
    while (dates.size() < kDaysOfSales) {
      const std::chrono::year_month_day date{kFirst + std::chrono::days{dates.size()}};
      dates.push_back(
          fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()}));
    }
    return dates;
  }();
  row.spelled(CellType::kDate, kDates[day]);
}

void write_one_of(std::initializer_list<std::string_view> texts, Random& random, RowWriter& row) {
  row.text(std::data(texts)[random.below(texts.size())]);
}

// A stretch of one long text. Some have a comma, so that CSV must quote them.
void write_comment(std::uint64_t shortest, std::uint64_t longest, Random& random, RowWriter& row) {
  static const std::string kProse = [] {
    std::string prose;
    for (Random words(0, 0); prose.size() < 1'000'000; prose += words.below(40) == 0 ? ", " : " ")
      append_word(0, 600 + words.zipf(200), Script::kLatin, prose);
    return prose;
  }();
  const std::uint64_t start = random.below(kProse.size() - longest);
  row.text(std::string_view(kProse).substr(start, random.between(shortest, longest)));
}

}  // namespace

Schema lineitem_schema() {
  using enum CellType;
  return {{"l_orderkey", kInteger}, {"l_partkey", kInteger},
          {"l_suppkey", kInteger},  {"l_linenumber", kInteger},
          {"l_quantity", kInteger}, {"l_extendedprice", kDecimal},
          {"l_discount", kDecimal}, {"l_tax", kDecimal},
          {"l_returnflag"},         {"l_linestatus"},
          {"l_shipdate", kDate},    {"l_commitdate", kDate},
          {"l_receiptdate", kDate}, {"l_shipinstruct"},
          {"l_shipmode"},           {"l_comment"}};
}

void write_lineitem(std::uint64_t seed, std::uint64_t number, RowWriter& row) {
  std::uint64_t order = number / kLinesOfSevenOrders * kMostLines;
  std::uint64_t line = number % kLinesOfSevenOrders;
  for (; line >= lines_of(seed, order); ++order) line -= lines_of(seed, order);
  const Item item = item_of(seed, order, line);
  Random random(seed, number);
  for (const std::uint64_t cell : {key_of(order), item.part, item.supplier, line + 1, item.quantity})
    row.integer(cell);
  for (const std::uint64_t cell : {item.cents, item.discount, item.tax}) write_hundredths(cell, row);
  item.received > kToday ? row.text("N") : write_one_of({"A", "R"}, random, row);
  row.text(item.shipped > kToday ? "O" : "F");
  for (const std::uint64_t day : {item.shipped, item.promised, item.received}) write_day(day, row);
  write_one_of({"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}, random, row);
  write_one_of({"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"}, random, row);
  write_comment(10, 43, random, row);
}

Schema orders_schema() {
  using enum CellType;
  return {{"o_orderkey", kInteger},
          {"o_custkey", kInteger},
          {"o_orderstatus"},
          {"o_totalprice", kDecimal},
          {"o_orderdate", kDate},
          {"o_orderpriority"},
          {"o_clerk"},
          {"o_shippriority", kInteger},
          {"o_comment"}};
}

void write_order(std::uint64_t seed, std::uint64_t number, std::uint64_t customers, RowWriter& row) {
  const std::uint64_t lines = lines_of(seed, number);
  std::uint64_t cents = 0;
  std::uint64_t open_lines = 0;
  for (std::uint64_t line = 0; line < lines; ++line) {
    const Item item = item_of(seed, number, line);
    cents += item.cents * (100 - item.discount) * (100 + item.tax) / 10'000;
    if (item.shipped > kToday) ++open_lines;
  }
  Random random(seed + 5, number);
  row.integer(key_of(number));
  row.integer(random.between(1, customers));
  const std::string_view unfinished = open_lines == lines ? "O" : "P";
  row.text(open_lines == 0 ? "F" : unfinished);
  write_hundredths(cents, row);
  write_day(day_of(seed, number), row);
  write_one_of({"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"}, random, row);
  row.text(Spelled::label("Clerk#", random.between(1, 1000), 9).view());
  row.integer(std::uint64_t{0});
  write_comment(19, 78, random, row);
}

Schema customer_schema() {
  using enum CellType;
  return {{"c_custkey", kInteger}, {"c_name"},       {"c_address"}, {"c_nationkey", kInteger}, {"c_phone"},
          {"c_acctbal", kDecimal}, {"c_mktsegment"}, {"c_comment"}};
}

void write_customer(std::uint64_t seed, std::uint64_t number, RowWriter& row) {
  Random random(seed + 6, number);
  row.integer(number + 1);
  row.text(Spelled::label("Customer#", number + 1, 9).view());
  write_comment(10, 40, random, row);
  const std::uint64_t nation = random.below(25);
  row.integer(nation);
  const std::array phone{random.between(100, 999), random.between(100, 999), random.between(1000, 9999)};
  row.text(fmt::format("{}-{}-{}-{}", nation + 10, phone[0], phone[1], phone[2]));
  row.number(Spelled::decimal(static_cast<std::int64_t>(random.below(1'099'999)) - 99'999, 2).view());
  write_one_of({"AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"}, random, row);
  write_comment(29, 116, random, row);
}

}  // namespace rankfold::synthetic
