// The text of JSON lines around their values. The lines of a dump have few shapes, so once simdjson has read
// some, others are read by matching those shapes, several times faster.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

// An automaton. Its state is the path of the last value, and a step is the text up to the next one. The path
// fixes the open brackets, so steps from different lines join into valid JSON: optional keys and arrays of
// any length need only a step each.
class JsonShapes {
 public:
  // The cells that get a value's text, and those that get its JSON.
  struct Slots {
    std::vector<std::size_t> text;
    std::vector<std::size_t> typed;

    bool empty() const { return text.empty() && typed.empty(); }
  };
  // A string, number or literal that is asked for, and the cells that it goes to.
  struct Wanted {
    std::string_view token;
    const Slots* slots;
    bool has_escapes = false;  // They have not been checked.
  };

  struct Options {
    bool counts_elements = false;  // A wanted path holds a position in an array.
    bool only_wanted = false;      // Any other value must recur as it is.
  };
  explicit JsonShapes(Options options) : options_(options), steps_(1) {}

  // `line` is valid. If a wanted value is nested, it teaches nothing.
  void learn(std::string_view line, const std::vector<Wanted>& wanted);
  // Whether the padded `line` has a known shape. Sets `found`.
  bool match(std::string_view line, std::vector<Wanted>& found) const;

 private:
  struct Step {
    static constexpr std::uint32_t kNone = ~std::uint32_t{0};
    using Start = std::array<char, 32>;

    // Whether the step's text is at `at`, which is padded.
    bool is_at(const char* at, const char* end) const;

    Start start{};  // Of `text`.
    Start mask{};   // All ones where `start` counts.
    std::string text;
    const Slots* slots = nullptr;  // Of the value that follows, if it is wanted.
    std::uint32_t next = kNone;    // The first step from the state after that value; none at the line's end.
    std::uint32_t other = kNone;   // Another step from the same state.
  };
  struct Piece {
    std::string_view text;
    std::string path;  // Of the value after it.
    const Slots* slots;
  };

  std::vector<Piece> cut(std::string_view line, const std::vector<Wanted>& wanted) const;
  template <class Stops>
  bool match_with(std::string_view line, std::vector<Wanted>& found) const;
  std::uint32_t state_after(const std::string& path);

  Options options_;
  std::size_t text_bytes_ = 0;
  std::vector<Step> steps_;  // A state's first step is empty until one is learned.
  std::map<std::string, std::uint32_t> states_;
};

}  // namespace rankfold
