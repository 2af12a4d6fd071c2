// The syntax of --let and --filter, which is SQL's for scalars. docs/expressions.md is the reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold::expression {

// Parsing, checking and computing all recurse.
inline constexpr std::size_t kDeepest = 500;

struct Syntax {
  // An operator is a call too, of a function that functions.h finds by the operator's name.
  enum class Kind : std::uint8_t { kColumn, kNumber, kText, kCall };

  Kind kind = Kind::kCall;
  std::string text{};     // A name, or a literal's value.
  std::size_t place = 0;  // In bytes.
  std::vector<Syntax> operands{};
  std::size_t depth = 1;
};

// An option's value, for messages.
struct Source {
  std::string_view option;
  std::string text;

  // As in: --filter 'a < b'.
  std::string title() const;
  // The title, and then where that byte of the text is.
  std::string title_at(std::size_t place) const;
  // Throws UsageError.
  [[noreturn]] void refuse(std::size_t place, std::string_view message) const;
  [[noreturn]] void refuse_depth(std::size_t place) const;
};

// The expression that is the text from `start` on. Throws UsageError.
Syntax parse(const Source& source, std::size_t start = 0);

// How an expression names this column.
std::string spelled_name(std::string_view column);

}  // namespace rankfold::expression
