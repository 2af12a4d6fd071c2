// Numbers, their sums and their order, and times.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "rankfold/base/decimal_sum.h"
#include "rankfold/base/error.h"
#include "rankfold/base/exact_sum.h"
#include "rankfold/text/numbers.h"
#include "rankfold/text/times/times.h"

namespace rankfold {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

double exact_sum(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) sum = sum + ExactSum(term);
  return sum.value();
}

TEST(ExactSum, RoundsOnce) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(exact_sum({1e16, 1, -1e16, 1}), 2);
  EXPECT_EQ(exact_sum({0x1p53, 1}), 0x1p53);
  EXPECT_EQ(exact_sum({-0x1p53, -1, -5e-324}), -0x1p53 - 2);
  EXPECT_EQ(exact_sum({kLargest, kLargest, 5e-324, -kLargest, -kLargest}), 5e-324);
  EXPECT_EQ(exact_sum({1, kInfinity}), kInfinity);
  EXPECT_TRUE(std::isnan(exact_sum({-kInfinity, kInfinity})));
  EXPECT_THROW(exact_sum({kLargest, kLargest}), Error);
}

TEST(ExactSum, MatchesOneAdditionAmongTermsThatCancel) {
  std::mt19937_64 random(1);
  const auto draw = [&](int scale) {
    return std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())), scale);
  };
  for (int round = 0; round < 2000; ++round) {
    const int scale = static_cast<int>(random() % 2000) - 1130;
    const double noise = draw(static_cast<int>(random() % 2000) - 1130);
    std::vector terms = {draw(scale), draw(scale + static_cast<int>(random() % 70)), noise, -noise};
    const double expected = terms[0] + terms[1];
    std::ranges::shuffle(terms, random);
    ASSERT_EQ(exact_sum(terms), expected);
  }
}

std::string read(std::string_view text, NumberStyle style = {}) {
  Decimal number;
  const NumberStatus status = read_number(text, style, number);
  constexpr std::array kNames = {"", "empty", "text", "ambiguous", "long"};
  return status == NumberStatus::kNumber ? number.to_string() : kNames.at(static_cast<std::size_t>(status));
}

TEST(ExactSum, DigitsAddElementByElement) {
  const auto total = [](std::initializer_list<double> terms) {
    std::array<std::uint64_t, ExactSum::kDigits> digits{};
    for (const double term : terms)
      std::ranges::transform(digits, ExactSum(term).digits(), digits.begin(), std::plus{});
    return ExactSum::from_digits(digits).value();
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(total({1e300, -0.25, 5e-324, -1e300, -5e-324, -3}), -3.25);
  EXPECT_EQ(total({1, -kInfinity}), -kInfinity);
  EXPECT_TRUE(std::isnan(total({kInfinity, -kInfinity})));
}

TEST(Numbers, AreReadAsPeopleSpellThemOrRefused) {
  for (const auto& [text, expected] : Pairs{{"007", "7"},
                                            {" -1.50 ", "-1.5"},
                                            {"+.5", "0.5"},
                                            {"5.", "5"},
                                            {"-0", "0"},
                                            {"1.5E+3", "1500"},
                                            {"1e-30", "1e-30"},
                                            {"−2", "-2"},
                                            {"1,5", "1.5"},
                                            {"0,125", "0.125"},
                                            {"1,234.5", "1234.5"},
                                            {"1.234,5", "1234.5"},
                                            {"1\u00A0234,5", "1234.5"},
                                            {"1,234,567", "1234567"},
                                            {"1.234", "1.234"},
                                            {"1,234", "ambiguous"},
                                            {"1,23,4", "text"},
                                            {"10.100.200.100", "text"},
                                            {"12 34", "text"},
                                            {"-", "text"},
                                            {".", "text"},
                                            {"1e", "text"},
                                            {"NaN", "text"},
                                            {" ", "empty"},
                                            {"1e99999999999", "long"},
                                            {std::string(38, '9'), std::string(38, '9')},
                                            {std::string(39, '9'), "long"}}) {
    EXPECT_EQ(read(text), expected) << text;
  }
  EXPECT_EQ(read("1,234", {.mark = ','}), "1.234");
  EXPECT_EQ(read("12.5", {.mark = ','}), "12.5");
  EXPECT_EQ(read("1.234", {.mark = ','}), "ambiguous");
  EXPECT_EQ(read("1.234", {.mark = ',', .stated = true}), "1234");
  EXPECT_EQ(read("1,5", {.mark = '.', .stated = true}), "text");
}

TEST(Numbers, KeysAndComparisonsFollowTheValue) {
  const std::vector<std::string> ascending = {"-1e300",
                                              "-1e61",
                                              "-100.5",
                                              "-100",
                                              "-99",
                                              "-1e-70",
                                              "0",
                                              "1e-9999",
                                              "1e-61",
                                              "1e-60",
                                              "0.01",
                                              "0.1",
                                              "1",
                                              "1.0001",
                                              "1.01",
                                              "9007199254740992",
                                              "9007199254740993",
                                              std::string(38, '9'),
                                              "1e58",
                                              "1e59",
                                              "1e60",
                                              "1e9999"};
  const auto key = [](const Decimal& number) {
    std::string bytes(Decimal::kKeyBound + 1, '\xFF');
    const char* const end = number.put_key(bytes.data());
    const char* in = bytes.data();
    EXPECT_TRUE(Decimal::take_key(in) == number && in == end) << number.to_string();
    return bytes.substr(0, static_cast<std::size_t>(end - bytes.data())) + '\xFF';
  };
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      const Decimal left = plain_number(ascending[i]).value();
      const Decimal right = plain_number(ascending[j]).value();
      EXPECT_TRUE((left <=> right) == (i <=> j) && (key(left) <=> key(right)) == (i <=> j))
          << ascending[i] << " and " << ascending[j];
    }
  }
  EXPECT_EQ(key({.coefficient = 1500, .exponent = -3}), key({.coefficient = 15, .exponent = -1}));
}

DecimalSum decimal_sum(const std::vector<std::string>& terms) {
  DecimalSum sum;
  for (const std::string& term : terms) sum += DecimalSum(plain_number(term).value());
  return sum;
}

TEST(DecimalSum, IsExactOrSaysThatItIsNot) {
  EXPECT_EQ(decimal_sum({}).to_string(), "0");
  EXPECT_EQ(decimal_sum({"0.1", "0.2"}).to_string(), "0.3");
  EXPECT_EQ(decimal_sum({"9223372036854775800", "10"}).to_string(), "9223372036854775810");
  EXPECT_EQ(decimal_sum({"1e40", "-1e-40", "-1e40"}).to_string(), "-1e-40");
  EXPECT_EQ(decimal_sum({"1e300", "2e300"}).to_string(), "3e+300");
  EXPECT_THROW(decimal_sum({"1e200", "-1e200", "1"}).to_string(), Error);
}

TEST(DecimalSum, MatchesWideIntegersInAnyGrouping) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 200; ++round) {
    const int far = static_cast<int>(random() % 80) - 40;
    const int base = round % 2 == 0 ? far : -(round % 3);
    std::array<DecimalSum, 3> parts;
    Decimal expected{.exponent = base};
    for (int i = 0; i < 200; ++i) {
      const auto shift = static_cast<int>(random() % 16);
      const Decimal term{.coefficient = static_cast<std::int64_t>(random() >> (round % 7)),
                         .exponent = base + shift};
      parts.at(random() % parts.size()) += term;
      expected.coefficient += term.coefficient * static_cast<__int128_t>(power_of_ten(shift));
    }
    const DecimalSum sum = parts[0] + parts[1] + parts[2];
    ASSERT_EQ(sum.to_string(), expected.to_string());
    ASSERT_TRUE(sum.to_decimal() == expected);
  }
}

std::string utc(std::string_view text, const std::string& pattern = "") {
  UtcText scratch{};
  return std::string(TimeReader(pattern).to_utc(text, scratch));
}

TEST(Times, SpellingsOfOneInstantAgree) {
  for (const char* text :
       {"2004-05-29T06:20:10Z", "2004-05-29 06:20:10.999", " 2004-05-29T11:50:10+05:30",
        "2004-05-28T23:20:10-0700", "2004/5/29 6:20:10 AM", "20040529T062010Z", "20040529062010",
        "29/May/2004:08:20:10 +0200", "29.05.2004 06:20:10", "Sat, 29 May 2004 06:20:10 GMT",
        "Sat May 29 06:20:10 +0000 2004", "May 29, 2004 06:20:10 UTC", "1085811610", "1085811610.5",
        "1085811610123", "1085811610123456789"}) {
    EXPECT_EQ(utc(text), "2004-05-29T06:20:10Z") << text;
  }
  EXPECT_EQ(utc("05/29/04 6:20:10.5 +0100", "%m/%d/%y %H:%M:%S.%f %z"), "2004-05-29T05:20:10Z");
  EXPECT_EQ(utc("20040529", "%Y%m%d"), "2004-05-29T00:00:00Z");
  EXPECT_EQ(utc("2004", "%s"), "1970-01-01T00:33:24Z");
  EXPECT_EQ(utc("2004-02-29"), "2004-02-29T00:00:00Z");
  EXPECT_EQ(utc("2003-12-31T24:00:00Z"), "2004-01-01T00:00:00Z");
  EXPECT_EQ(utc("-0.5", "unix"), "1969-12-31T23:59:59Z");
}

TEST(Times, AUnitThatIsNamedHoldsForNumbersOfAnySize) {
  const auto exact = [](const char* text, const char* format) {
    return TimeReader(format).read(text).value_or(Instant{}).to_string();
  };
  EXPECT_EQ(exact("2023123123", "unix"), "2034-02-09T18:38:43Z");
  EXPECT_EQ(exact("1500", "unix-ms"), "1970-01-01T00:00:01.5Z");
  EXPECT_EQ(exact("-1.5", "unix-us"), "1969-12-31T23:59:59.9999985Z");
  EXPECT_EQ(exact("1085811610123456789", "unix-ns"), "2004-05-29T06:20:10.123456789Z");
  EXPECT_EQ(exact("2004-05-29", "unix-ms"), "2004-05-29T00:00:00Z");
  EXPECT_EQ(exact("10.250 2004", "%S.%f %Y"), "2004-01-01T00:00:10.25Z");
  EXPECT_EQ(utc("1085811610123", "unix"), "");
}

TEST(Times, DigitsNeedAFormatUnlessOnlyAUnixTimeHasThem) {
  for (const char* text : {"0", "-5", "081109", "2023123123", "2312312359", "0811091230", "231231235959",
                           "10858116101", "20041329062010", "20040529062010123"}) {
    EXPECT_EQ(utc(text), "") << text;
  }
}

TEST(Times, WhatIsImpossibleOrAmbiguousIsRefused) {
  for (const char* text : {"", "2003-02-29T00:00:00Z", "2004-13-01", "2004-05-29T25:00:00Z",
                           "2004-05-29T06:61:10Z", "2004-05-29T06:20:10Zx", "2004-05-29 06:20 EST",
                           "01/02/2024", "20040529", "2004", "38136", "0000-01-01T00:00:00+01:00", "soon"}) {
    EXPECT_EQ(utc(text), "") << text;
  }
  EXPECT_EQ(utc("31/02/2004", "%d/%m/%Y"), "");
  EXPECT_EQ(utc("29/05/04", "%d/%m/%Y"), "");
}

}  // namespace
}  // namespace rankfold
