// Bytes that are read from start to end, and the filters that can be stacked on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/base/file.h"

namespace rankfold {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills some of `to`, which is not empty. Returns 0 only at the end.
  virtual std::size_t read_some(std::span<char> to) = 0;
  // How many bytes of the file itself have been read.
  virtual std::uint64_t raw_offset() const = 0;

  // Fills all of `to`, unless the stream ends.
  std::size_t read(std::span<char> to);
};

// Turns the bytes of another stream into new ones.
class FilterStream : public ByteStream {
 public:
  explicit FilterStream(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  std::size_t read_some(std::span<char> to) final;
  std::uint64_t raw_offset() const final { return source_->raw_offset(); }

 protected:
  // Takes from the front of `in` and fills the front of `out`, shortening both. Either may be empty.
  virtual void step(std::span<char>& in, std::span<char>& out) = 0;
  // The source has ended and step() does nothing more. Throws if the data is incomplete.
  virtual void check_end(std::span<const char> unused) const = 0;

 private:
  bool refill();

  std::unique_ptr<ByteStream> source_;
  std::string buffer_;
  std::span<char> unread_;
};

// Rewrites a file's text whose records have no separator, such as a JSON array, so that they have. Each
// record stays on the line on which it starts, and those that share one have kRecordMark between them.
// Messages call the stream `name`.
using TextFilter = std::unique_ptr<ByteStream> (*)(std::unique_ptr<ByteStream> text, const std::string& name);
inline constexpr char kRecordMark = '\x1E';

// `head`, then the rest of `file`, if it is open.
std::unique_ptr<ByteStream> file_stream(File file, std::string head);
// Converts from `encoding` to UTF-8. Messages call the stream `name`.
std::unique_ptr<ByteStream> converted(std::unique_ptr<ByteStream> source, const std::string& encoding,
                                      const std::string& name);

}  // namespace rankfold
