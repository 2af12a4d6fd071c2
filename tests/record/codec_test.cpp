// Encoded values come back as they were, and keys order as their values do.
#include "rankfold/record/codec.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "rankfold/record/record.h"

namespace rankfold {
namespace {

struct Visit {
  std::string page;
  std::int32_t day;
  std::optional<double> seconds;
  std::vector<std::pair<std::uint64_t, std::string>> clicks;

  bool operator==(const Visit&) const = default;
  bool operator<(const Visit& other) const { return tie_fields(*this) < tie_fields(other); }
};

class Maker {
 public:
  std::uint64_t natural() { return random_() >> (random_() % 64); }
  std::int64_t integer() { return static_cast<std::int64_t>(random_() % 2 == 0 ? natural() : ~natural()); }
  double real() {
    return std::ldexp(static_cast<double>(integer()), static_cast<int>(random_() % 1800) - 1000);
  }
  std::string text() {
    std::string bytes(random_() % 4, 'a');
    for (char& byte : bytes) byte = "\0\1a\xFF"[random_() % 4];
    return bytes;
  }
  Visit visit() {
    Visit made{text(), static_cast<std::int32_t>(random_() % 3) - 1, {}, {}};
    if (random_() % 4 == 0) made.seconds = real();
    while (random_() % 2 == 0) made.clicks.emplace_back(random_() % 2, text());
    return made;
  }

 private:
  std::mt19937_64 random_{1};
};

template <Form kForm, class T>
std::string encoded(const T& value) {
  std::string bytes(encoded_bound(value), '?');
  return {bytes.data(), encode<kForm>(bytes.data(), value)};
}

template <Form kForm, class T>
void check_form(const T& a, const T& b) {
  const std::string bytes = encoded<kForm>(a);
  const std::string padded = bytes + std::string(kPadding, '?');
  Decoder in({padded.data(), bytes.size()});
  ASSERT_TRUE((decode<kForm, T>(in)) == a);
  ASSERT_EQ(in.at, in.end);
  ASSERT_TRUE(kForm == Form::kValue || (bytes < encoded<kForm>(b)) == (a < b));
}

template <class T>
void check(T (Maker::*make)()) {
  Maker maker;
  for (int round = 0; round < 5000 && !testing::Test::HasFailure(); ++round) {
    const T a = (maker.*make)();
    const T b = (maker.*make)();
    check_form<Form::kValue>(a, b);
    check_form<Form::kKey>(a, b);
    check_form<Form::kKeyTail>(a, b);
    ASSERT_EQ(encoded<Form::kKey>(Descending(a)) < encoded<Form::kKey>(Descending(b)), b < a);
  }
}

TEST(Codec, Unsigned) { check(&Maker::natural); }
TEST(Codec, Signed) { check(&Maker::integer); }
TEST(Codec, Doubles) { check(&Maker::real); }
TEST(Codec, TextWithZeroBytes) { check(&Maker::text); }
TEST(Codec, NestedStructs) { check(&Maker::visit); }

TEST(Codec, BothZerosAreOneKey) { EXPECT_EQ(encoded<Form::kKey>(0.0), encoded<Form::kKey>(-0.0)); }

TEST(Framing, SizesAroundTheLongHeader) {
  for (const std::size_t key_size : {0U, 1U, 254U, 255U, 256U, 70000U}) {
    for (const std::size_t value_size : {0U, 254U, 255U, 256U}) {
      const std::string key(key_size, 'k');
      const std::string value(value_size, 'v');
      std::string page(framing::framed_bound({key, value}), '?');
      const char* const end = framing::put(page.data(), {key, value});
      const Record record = framing::get(page.data());
      EXPECT_TRUE(record.key == key && record.value == value && framing::end_of(record) == end);
    }
  }
}

}  // namespace
}  // namespace rankfold
