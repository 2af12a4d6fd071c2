// How typed keys and values become bytes. In the key forms, bytes order as the values do, so the shuffle
// hashes, compares and sorts without knowing any type.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "rankfold/base/decimal.h"
#include "rankfold/base/decimal_sum.h"
#include "rankfold/base/exact_sum.h"
#include "rankfold/record/fields.h"
#include "rankfold/record/integer.h"

namespace rankfold {

enum class Form : std::uint8_t {
  kValue,    // Quickest; marks its own end.
  kKey,      // Ordered; marks its own end.
  kKeyTail,  // Ordered; runs to the end of the bytes, so a string is stored as it is.
};

// Reads padded bytes. Decoded views point into them or into the decoder.
struct Decoder {
  explicit Decoder(std::string_view bytes) : at(bytes.data()), end(bytes.data() + bytes.size()) {}

  std::string_view take(std::size_t size) { return {std::exchange(at, at + size), size}; }
  std::string_view take_rest() { return take(static_cast<std::size_t>(end - at)); }

  const char* at;
  const char* end;
  std::forward_list<std::string> unescaped;
};

// A specialisation has:
//   static std::size_t bound(const T&);                   the most bytes that put() touches
//   template <Form> static char* put(char*, const T&);    returns the end
//   template <Form> static T get(Decoder&);
template <class T>
struct Codec {
  static_assert(sizeof(T) == 0,
                "rankfold cannot encode this type. Use numbers, strings, tuples, vectors, optionals or plain "
                "structs of them, or give the type encoded_size(), encode() and decode().");

  // Declared, so that the message above is the only one.
  static std::size_t bound(const T& value);
  template <Form>
  static char* put(char* out, const T& value);
  template <Form>
  static T get(Decoder& in);
};

// True, or that message. Asserting it before a step is built keeps the engine out of the compiler's report.
template <class... Ts>
inline constexpr bool kEncodable = ((alignof(Codec<Ts>) > 0) && ...);

template <class... Ts>
std::size_t encoded_bound(const Ts&... values) {
  return (Codec<Ts>::bound(values) + ... + 0);
}

namespace detail {
constexpr Form inner_form(Form form, bool is_last) {
  return form == Form::kKeyTail && !is_last ? Form::kKey : form;
}
}  // namespace detail

template <Form kForm, class... Ts>
char* encode(char* out, const Ts&... values) {
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    ((out = Codec<Ts>::template put<detail::inner_form(kForm, kIndex + 1 == sizeof...(Ts))>(out, values)),
     ...);
  }(std::index_sequence_for<Ts...>());
  return out;
}

// Builds a `Whole` from decoded Ts. Braces make the order of decoding left to right.
template <Form kForm, class Whole, class... Ts>
Whole decode_as([[maybe_unused]] Decoder& in) {
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return Whole{Codec<Ts>::template get<detail::inner_form(kForm, kIndex + 1 == sizeof...(Ts))>(in)...};
  }(std::index_sequence_for<Ts...>());
}

template <Form kForm, class T>
T decode(Decoder& in) {
  return Codec<T>::template get<kForm>(in);
}

// For small messages between ranks. The bytes carry their own padding.
template <class... Ts>
std::string pack(const Ts&... values) {
  std::string bytes(encoded_bound(values...) + kIntegerBound, '\0');
  bytes.resize(static_cast<std::size_t>(encode<Form::kValue>(bytes.data(), values...) - bytes.data()) +
               kIntegerBound);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  Decoder in(bytes);
  return decode<Form::kValue, T>(in);
}

template <class T>
  requires std::integral<T> || std::is_enum_v<T>
struct Codec<T> {
  static_assert(sizeof(T) <= 8);
  // A char orders as a byte, whatever its sign on this machine.
  static constexpr bool kSigned = !std::is_unsigned_v<T> && !std::same_as<T, char>;

  static std::size_t bound(T /*value*/) { return kIntegerBound; }
  template <Form>
  static char* put(char* out, T value) {
    if constexpr (kSigned) return put_signed(out, static_cast<std::int64_t>(value));
    if constexpr (std::same_as<T, char>) return put_unsigned(out, static_cast<std::uint8_t>(value));
    return put_unsigned(out, static_cast<std::uint64_t>(value));
  }
  template <Form>
  static T get(Decoder& in) {
    if constexpr (kSigned) return static_cast<T>(get_signed(in.at));
    return static_cast<T>(get_unsigned(in.at));
  }
};

template <class T>
  requires std::same_as<T, double> || std::same_as<T, float>
struct Codec<T> {
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

  static std::size_t bound(T /*value*/) { return sizeof(double); }
  template <Form kForm>
  static char* put(char* out, T value) {
    if constexpr (kForm == Form::kValue) return store(out, value);
    // Adding zero makes -0 and 0 one key.
    const auto bits = std::bit_cast<std::uint64_t>(double{value} + 0.0);
    return store(out, __builtin_bswap64((bits & kSign) != 0 ? ~bits : bits | kSign));
  }
  template <Form kForm>
  static T get(Decoder& in) {
    if constexpr (kForm == Form::kValue) return load<T>(in.take(sizeof(T)).data());
    const std::uint64_t bits = load_big_endian(in.take(sizeof(double)).data());
    return static_cast<T>(std::bit_cast<double>((bits & kSign) != 0 ? bits ^ kSign : ~bits));
  }
};

namespace detail {
// Within a key, text ends with two zero bytes, and a zero byte in it is followed by 0xFF.
char* put_escaped(char* out, std::string_view text);
std::string_view get_escaped(Decoder& in);
}  // namespace detail

template <class T>
  requires std::derived_from<T, std::string_view> || std::same_as<T, std::string>
struct Codec<T> {
  static std::size_t bound(std::string_view text) { return (2 * text.size()) + kIntegerBound; }
  template <Form kForm>
  static char* put(char* out, std::string_view text) {
    if constexpr (kForm == Form::kKey) return detail::put_escaped(out, text);
    return copy_bytes(kForm == Form::kValue ? put_unsigned(out, text.size()) : out, text);
  }
  template <Form kForm>
  static T get(Decoder& in) {
    if constexpr (kForm == Form::kKey) return T(detail::get_escaped(in));
    return T(kForm == Form::kValue ? in.take(get_unsigned(in.at)) : in.take_rest());
  }
};

// A class that encodes itself. As a key it orders by its size and bytes.
template <class T>
concept SelfEncoding = requires(const T& value, char* out, std::string_view bytes) {
  { value.encoded_size() } -> std::convertible_to<std::size_t>;
  value.encode(out);
  { T::decode(bytes) } -> std::same_as<T>;
};

template <SelfEncoding T>
struct Codec<T> {
  static std::size_t bound(const T& value) { return value.encoded_size() + kIntegerBound; }
  template <Form>
  static char* put(char* out, const T& value) {
    const std::size_t size = value.encoded_size();
    out = put_unsigned(out, size);
    value.encode(out);
    return out + size;
  }
  template <Form>
  static T get(Decoder& in) {
    return T::decode(in.take(get_unsigned(in.at)));
  }
};

// Specialise Codec by deriving from this for a class whose bytes are all there is to it.
template <class T>
struct RawCodec {
  static_assert(std::is_trivially_copyable_v<T>);

  static std::size_t bound(const T& /*value*/) { return sizeof(T); }
  template <Form>
  static char* put(char* out, const T& value) {
    return store(out, value);
  }
  template <Form>
  static T get(Decoder& in) {
    return load<T>(in.take(sizeof(T)).data());
  }
};

template <>
struct Codec<ExactSum> : RawCodec<ExactSum> {};

template <>
struct Codec<DecimalSum> : RawCodec<DecimalSum> {};

template <>
struct Codec<Decimal> {
  static std::size_t bound(const Decimal& /*value*/) { return Decimal::kKeyBound; }
  template <Form>
  static char* put(char* out, const Decimal& value) {
    return value.put_key(out);
  }
  template <Form>
  static Decimal get(Decoder& in) {
    return Decimal::take_key(in.at);
  }
};

namespace detail {
template <class Tied>
inline constexpr bool kEncodableFields = false;
template <class... Fields>
inline constexpr bool kEncodableFields<std::tuple<const Fields&...>> = kEncodable<Fields...>;
}  // namespace detail

template <class T>
  requires(TupleLike<T> || PlainStruct<T>) && (!SelfEncoding<T>)
struct Codec<T> {
  static_assert(detail::kEncodableFields<decltype(tie_fields(std::declval<T>()))>);

  static std::size_t bound(const T& value) {
    return std::apply([](const auto&... fields) { return encoded_bound(fields...); }, tie_fields(value));
  }
  template <Form kForm>
  static char* put(char* out, const T& value) {
    return std::apply([&](const auto&... fields) { return encode<kForm>(out, fields...); },
                      tie_fields(value));
  }
  template <Form kForm>
  static T get(Decoder& in) {
    return [&]<class... Fields>(std::type_identity<std::tuple<const Fields&...>>) {
      return decode_as<kForm, T, Fields...>(in);
    }(std::type_identity<decltype(tie_fields(std::declval<T>()))>());
  }
};

// Each element follows a 1, and a 0 ends them, so that a prefix orders first.
template <class T>
struct Codec<std::vector<T>> {
  static std::size_t bound(const std::vector<T>& values) {
    std::size_t size = values.size() + 1;
    for (const T& value : values) size += encoded_bound(value);
    return size;
  }
  template <Form kForm>
  static char* put(char* out, const std::vector<T>& values) {
    for (const T& value : values) out = encode<detail::inner_form(kForm, false)>(store(out, '\1'), value);
    return store(out, '\0');
  }
  template <Form kForm>
  static std::vector<T> get(Decoder& in) {
    std::vector<T> values;
    while (*in.at++ != 0) values.push_back(decode<detail::inner_form(kForm, false), T>(in));
    return values;
  }
};

template <class T>
struct Codec<std::optional<T>> {
  static std::size_t bound(const std::optional<T>& value) { return 1 + (value ? encoded_bound(*value) : 0); }
  template <Form kForm>
  static char* put(char* out, const std::optional<T>& value) {
    return value ? encode<kForm>(store(out, '\1'), *value) : store(out, '\0');
  }
  template <Form kForm>
  static std::optional<T> get(Decoder& in) {
    if (*in.at++ == 0) return std::nullopt;
    return decode<kForm, T>(in);
  }
};

// In a sort key, reverses the order of `value`.
template <class T>
class Descending {
 public:
  explicit Descending(T value) : value_(std::move(value)) {}
  const T& value() const { return value_; }

 private:
  T value_;
};

template <class T>
struct Codec<Descending<T>> {
  static std::size_t bound(const Descending<T>& key) { return encoded_bound(key.value()); }
  template <Form>
  static char* put(char* out, const Descending<T>& key) {
    if constexpr (std::is_unsigned_v<T>) return put_unsigned(out, key.value(), 0, ~std::uint64_t{0});
    char* const end = encode<Form::kKey>(out, key.value());
    for (; out != end; ++out) *out = static_cast<char>(~*out);
    return end;
  }
  template <Form>
  static Descending<T> get(Decoder& in) {
    static_assert(std::is_arithmetic_v<T>,
                  "rankfold: a Descending field holds a number. Others work as sort keys only.");
    if constexpr (std::is_unsigned_v<T>)
      return Descending(static_cast<T>(get_unsigned(in.at, 0, ~std::uint64_t{0})));
    std::array<char, 2 * kIntegerBound> bytes{};
    std::transform(in.at, in.at + kIntegerBound, bytes.begin(),
                   [](char byte) { return static_cast<char>(~byte); });
    Decoder flipped({bytes.data(), kIntegerBound});
    const T value = decode<Form::kKey, T>(flipped);
    in.at += flipped.at - bytes.data();
    return Descending(value);
  }
};

}  // namespace rankfold
