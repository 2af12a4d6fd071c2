#include "rankfold/io/input/byte_stream.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

constexpr std::size_t kFilterBuffer = 128 * kKiB;

class FileStream final : public ByteStream {
 public:
  FileStream(File file, std::string head) : file_(std::move(file)), head_(std::move(head)) {}

  std::size_t read_some(std::span<char> to) override {
    std::size_t count = 0;
    if (offset_ < head_.size()) {
      count = head_.copy(to.data(), to.size(), offset_);
    } else if (file_.is_open()) {
      count = file_.read(to.data(), to.size());
    }
    offset_ += count;
    return count;
  }
  std::uint64_t raw_offset() const override { return offset_; }

 private:
  File file_;
  std::string head_;
  std::uint64_t offset_ = 0;
};

class IconvStream final : public FilterStream {
 public:
  IconvStream(std::unique_ptr<ByteStream> source, std::string encoding, std::string name)
      : FilterStream(std::move(source)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw UsageError(
          fmt::format("--encoding {}: no such encoding. `iconv -l` lists the names.", encoding_));
    }
  }
  IconvStream(const IconvStream&) = delete;
  IconvStream& operator=(const IconvStream&) = delete;
  ~IconvStream() override { iconv_close(converter_); }

 private:
  // Goes through a buffer of its own, because `out` may be too short for a whole character.
  void step(std::span<char>& in, std::span<char>& out) override {
    if (ready_.empty()) convert(in);
    const std::size_t count = ready_.copy(out.data(), out.size());
    ready_.remove_prefix(count);
    out = out.subspan(count);
  }

  void convert(std::span<char>& in) {
    char* from = in.data();
    std::size_t unread = in.size();
    char* to = text_.data();
    std::size_t room = text_.size();
    // Without input, iconv gives up a letter that it was holding back for a possible accent.
    const std::size_t result = iconv(converter_, unread > 0 ? &from : nullptr, &unread, &to, &room);
    const bool invalid = result == static_cast<std::size_t>(-1) && errno == EILSEQ;
    in = in.last(unread);
    ready_ = {text_.data(), to};
    if (ready_.empty()) {
      if (invalid) fail();
      return;
    }
    line_ += count_line_ends(ready_) - (after_return_ && ready_.front() == '\n' ? 1 : 0);
    after_return_ = ready_.back() == '\r';
  }

  void check_end(std::span<const char> unused) const override {
    if (!unused.empty()) fail();
  }

  [[noreturn]] void fail() const {
    throw Error(fmt::format("{}:{}: the text is not valid {}. Fix the line, or pass another --encoding.",
                            name_, line_, encoding_));
  }

  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::string text_ = std::string(kFilterBuffer, '\0');
  std::string_view ready_;
  std::uint64_t line_ = 1;
  bool after_return_ = false;
};

}  // namespace

std::size_t ByteStream::read(std::span<char> to) {
  std::size_t filled = 0;
  while (filled < to.size()) {
    const std::size_t count = read_some(to.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::size_t FilterStream::read_some(std::span<char> to) {
  if (unread_.empty()) refill();
  for (std::span<char> out = to;;) {
    const std::size_t before = unread_.size();
    step(unread_, out);
    if (out.size() < to.size()) return to.size() - out.size();
    if ((unread_.empty() || unread_.size() == before) && !refill() && unread_.size() == before) break;
  }
  check_end(unread_);
  return 0;
}

bool FilterStream::refill() {
  const std::size_t kept = unread_.size();
  buffer_.resize(kFilterBuffer);
  std::ranges::copy(unread_, buffer_.begin());
  const std::size_t count = source_->read(std::span(buffer_).subspan(kept));
  unread_ = std::span(buffer_).first(kept + count);
  return count > 0;
}

std::unique_ptr<ByteStream> file_stream(File file, std::string head) {
  return std::make_unique<FileStream>(std::move(file), std::move(head));
}

std::unique_ptr<ByteStream> converted(std::unique_ptr<ByteStream> source, const std::string& encoding,
                                      const std::string& name) {
  return std::make_unique<IconvStream>(std::move(source), encoding, name);
}

}  // namespace rankfold
