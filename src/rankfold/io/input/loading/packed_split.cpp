#include "rankfold/io/input/loading/packed_split.h"

#include <algorithm>

namespace rankfold {
namespace {

// Text that has been cut at the wrong places.
class HeldText final : public ByteStream {
 public:
  HeldText(Page first, std::unique_ptr<Spool> rest) : page_(std::move(first)), rest_(std::move(rest)) {}

  std::size_t read_some(std::span<char> to) override {
    if (at_ == page_.size()) {
      page_ = rest_->empty() ? Page() : rest_->pop();
      at_ = 0;
    }
    const std::size_t count = page_.bytes().copy(to.data(), to.size(), at_);
    at_ += count;
    return count;
  }
  std::uint64_t raw_offset() const override { return 0; }

 private:
  Page page_;
  std::size_t at_ = 0;
  std::unique_ptr<Spool> rest_;
};

std::unique_ptr<ByteStream> no_text() { return file_stream(File(), {}); }

}  // namespace

// Serves other ranks between pieces, and frees the decoder as soon as it has ended.
class PackedSplit::Decoding final : public ByteStream {
 public:
  explicit Decoding(PackedSplit& owner)
      : owner_(owner), text_(owner.members_->read(owner.start_, 8 * owner.split_.end)) {}

  std::size_t read_some(std::span<char> to) override {
    if (!text_) return 0;
    owner_.serve_();
    const std::size_t count = text_->read_some(to.first(std::min(to.size(), 256 * kKiB)));
    if (count > 0) return count;
    owner_.end_ = text_->end();
    text_.reset();
    return 0;
  }
  std::uint64_t raw_offset() const override { return 0; }

 private:
  PackedSplit& owner_;
  std::unique_ptr<MemberStream> text_;
};

PackedSplit::PackedSplit(const LoaderContext& context, const Split& split, std::shared_ptr<Members> members,
                         std::uint64_t most_held, std::function<void()> serve)
    : context_(context),
      split_(split),
      members_(std::move(members)),
      most_held_(most_held),
      serve_(std::move(serve)),
      pages_(std::make_unique<Spool>(context.pool)) {}

void PackedSplit::start(std::unique_ptr<ByteStream> text, Leftover before) {
  StreamLoader::Stretch stretch{std::move(text), {}};
  if (const std::uint64_t size = context_.inputs.files()[split_.file].size; split_.end < size) {
    stretch.open_rest = [this, size]() -> std::unique_ptr<ByteStream> {
      const std::uint64_t next = end_.value().next;
      return next < 8 * size ? members_->read(next, 8 * size) : no_text();
    };
  }
  loader_.emplace(context_, split_, std::move(stretch), std::move(before));
}

void PackedSplit::decode_from(std::uint64_t place, Leftover before) {
  drop_blocks();
  start_ = place;
  end_ = has_members() ? std::nullopt : std::optional(MembersEnd{place});
  start(has_members() ? std::make_unique<Decoding>(*this) : no_text(), std::move(before));
}

void PackedSplit::drop_blocks() {
  loader_.reset();
  blocks_.clear();
  pages_ = std::make_unique<Spool>(context_.pool);
  is_cut_ = is_long_ = false;
}

void PackedSplit::guess() {
  constexpr int kMostGuesses = 4;
  std::uint64_t from = 8 * split_.begin;
  for (int guesses = 0; guesses < kMostGuesses; ++guesses) {
    const std::optional<std::uint64_t> place = members_->find(from, 8 * split_.end);
    if (!place) break;
    try {
      decode_from(*place, {.text = {}, .is_file_start = false});
      while (!is_cut_ && !is_long_) cut_block();
      return;
    } catch (const Error&) {
      // If the fault is real, it is met again once the split is settled, and its line is known.
      from = *place + 1;
      const bool has_decoded_much = bytes_held() > 0;
      drop_blocks();
      if (has_decoded_much) break;
    }
  }
  start_ = World::kNowhere;
}

bool PackedSplit::join(const Leftover& before) {
  if (blocks_.size() < 2 || !loader_.value().join(before, blocks_.front())) return false;
  guessed_blocks_ = blocks_.size();
  return true;
}

void PackedSplit::settle(Baton baton) {
  is_settled_ = true;
  checksum_before_ = baton.checksum;
  const bool is_right = baton.member == start_;
  if (is_right && join(baton.leftover)) return;
  if (is_right && is_cut_) {
    pages_->push(loader_.value().take_leftover().text);
    auto text = std::make_unique<HeldText>(std::move(blocks_.front().page), std::move(pages_));
    drop_blocks();
    start(std::move(text), std::move(baton.leftover));
  } else {
    decode_from(baton.member, std::move(baton.leftover));
  }
  while (end_ && !is_cut_) cut_block();
}

void PackedSplit::cut_block() {
  LoadedBlock loaded = loader_.value().next();
  is_cut_ = loaded.block.segment.last_part;
  if (loaded.block.segment.part > 0) pages_->push(std::move(loaded.page));
  blocks_.push_back(std::move(loaded));
  is_long_ = is_long_ || bytes_held() >= most_held_;
}

Baton PackedSplit::pass_on() {
  const MembersEnd& end = end_.value();
  const std::optional<std::uint32_t> checksum = end.checksum_after(checksum_before_);
  if (!checksum) throw_damaged(context_.inputs.files()[split_.file].name(), "bzip2");
  return {loader_.value().take_leftover(), end.next, *checksum};
}

LoadedBlock PackedSplit::take_block() {
  LoadedBlock loaded = std::move(blocks_.front());
  blocks_.pop_front();
  const std::uint64_t part = loaded.block.segment.part;
  if (part == 0) return loaded;
  if (!loaded.block.text.empty()) loaded.page = pages_->pop();
  loaded.block.text = loaded.page.bytes();
  if (part < guessed_blocks_) loader_.value().mend(loaded);
  return loaded;
}

}  // namespace rankfold
