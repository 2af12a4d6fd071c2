// Finds where records end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "rankfold/io/input/outline.h"
#include "rankfold/io/input/quoting.h"

namespace rankfold {

struct FileLayout {
  const Quoting* quoting =
      nullptr;                   // Null where every separator ends a record. Valid while the input is read.
  std::uint64_t data_start = 0;  // The bytes to pass over, after the BOM: whole lines, such as a header.
  const Outline* outline = nullptr;  // Null where records end at separators.
};

// The length of the separator that starts at text[0], or 0. CRLF is one separator, and a line end always is.
using SeparatorLength = std::function<std::size_t(std::string_view text)>;

// Where a separator starts and ends.
struct Cut {
  std::size_t begin;
  std::size_t end;
};

// What follows the text that has been read.
enum class Supply : std::uint8_t {
  kMore,
  kNoMore,  // The file goes on, but not for this loader.
  kAll,     // Nothing.
};

// Looks through text for the next separator, and can go on when the text has grown.
class RecordCutter {
 public:
  // Without `separator_length`, records end at line ends. It outlives the cutter, and so does what
  // `layout` points to.
  RecordCutter(const SeparatorLength& separator_length, const FileLayout& layout, std::size_t from,
               Quoting::State state = Quoting::kRecordStart)
      : separator_length_(separator_length), layout_(layout), at_(from), state_at_(from), state_(state) {}

  // The next separator that starts before `limit`. Unless nothing follows `text`, its last
  // few bytes are left for the next call, since they may be part of a separator.
  std::optional<Cut> next(std::string_view text, Supply supply = Supply::kAll,
                          std::size_t limit = std::string_view::npos);
  // The same cutter, at the start of a text that starts with a record.
  RecordCutter restarted() const { return {separator_length_, layout_, 0}; }
  bool has_quoting() const { return layout_.quoting != nullptr; }

  // The length of the record that starts with `text` and goes on in what `read` fills, or some length above
  // `limit`. It holds only a little of the record at a time.
  std::uint64_t measure(std::string_view text, const std::function<std::size_t(std::span<char>)>& read,
                        std::uint64_t limit) const;

 private:
  std::size_t look_ahead() const;
  std::optional<Cut> next_mark(std::string_view text, std::size_t limit);
  std::size_t separator_at(std::string_view text) const;

  const SeparatorLength& separator_length_;
  FileLayout layout_;
  std::size_t at_;
  std::size_t state_at_;
  Quoting::State state_;
};

}  // namespace rankfold
