// Finds the members of gzip and zstd by their first bytes.
#include <algorithm>
#include <cstring>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

class FileFromOffset final : public ByteStream {
 public:
  FileFromOffset(const PackedFile& packed, std::uint64_t offset) : packed_(packed), offset_(offset) {}

  std::size_t read_some(std::span<char> to) override {
    packed_.on_read();
    const std::size_t count = packed_.file.read_at(to.data(), to.size(), offset_);
    offset_ += count;
    return count;
  }
  std::uint64_t raw_offset() const override { return offset_; }

 private:
  const PackedFile& packed_;
  std::uint64_t offset_;
};

class JoinedStream final : public MemberStream {
 public:
  explicit JoinedStream(std::unique_ptr<Decompressor> text) : text_(std::move(text)) {}

  std::size_t read_some(std::span<char> to) override { return text_->read_some(to); }
  std::uint64_t raw_offset() const override { return text_->raw_offset(); }
  MembersEnd end() const override { return {8 * text_->stopped_at().value_or(raw_offset())}; }

 private:
  std::unique_ptr<Decompressor> text_;
};

class JoinedMembers final : public Members {
 public:
  JoinedMembers(PackedFile packed, std::string_view magic, OpenDecompressor* open)
      : packed_(std::move(packed)), magic_(magic), open_(open) {}

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    constexpr std::uint64_t kPiece = 64 * kKiB;
    for (std::uint64_t at = divide_up(from, 8); at < end / 8; at += kPiece) {
      const std::string bytes = packed_.read(at, std::min(kPiece, (end / 8) - at) + magic_.size() - 1);
      if (const std::size_t found = bytes.find(magic_); found != std::string::npos) return 8 * (at + found);
    }
    return std::nullopt;
  }

  std::unique_ptr<MemberStream> read(std::uint64_t start, std::uint64_t end) override {
    auto text =
        open_(std::make_unique<FileFromOffset>(packed_, start / 8), packed_.file.name(), packed_.memory);
    text->stop_from(end / 8, magic_.front());
    return std::make_unique<JoinedStream>(std::move(text));
  }

 private:
  PackedFile packed_;
  std::string_view magic_;
  OpenDecompressor* open_;
};

}  // namespace

std::unique_ptr<Members> joined_members(PackedFile file, std::string_view magic, OpenDecompressor* open) {
  return std::make_unique<JoinedMembers>(std::move(file), magic, open);
}

}  // namespace rankfold
