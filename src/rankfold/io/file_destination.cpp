#include <fcntl.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "rankfold/comm/sequencer.h"
#include "rankfold/io/destination.h"
#include "rankfold/io/pending_file.h"

namespace rankfold {
namespace {

constexpr std::size_t kPagesPerWrite = 16;
constexpr std::uint64_t kPiece = 2 * kMiB;

class SharedFile final : public FileDestination {
 public:
  SharedFile(World& world, PagePool& pool, const std::string& path, const std::string& header)
      : world_(world),
        pool_(pool),
        pending_(world, path),
        unwritten_(pool),
        offsets_(world, pool, 0, header.size(), std::plus{}),
        end_(header.size()) {
    if (world.is_root()) pending_.file().write_at(header, 0);
  }

  void append(Page page) override {
    if (page.empty()) return;
    page_sizes_.push_back(page.size());
    open_.size += page.size();
    ++open_.pages;
    unwritten_.push(std::move(page));
    world_.poll();
    write_placed_segments();
  }

  void end_segment(Segment segment) override {
    open_.segment = segment;
    offsets_.submit(segment, open_.size);
    stretches_.push_back(std::exchange(open_, {}));
    write_placed_segments();
  }

  void commit() override {
    finish();
    pending_.commit();
  }

  void replay(Destination& next, const std::function<Page(Page)>& change) override {
    finish();
    auto size = page_sizes_.begin();
    for (const Stretch& stretch : stretches_) {
      for (std::uint64_t at = stretch.offset; at < stretch.offset + stretch.size; at += *size++) {
        next.append(change(read(pending_.file(), at, *size)));
      }
      next.end_segment(stretch.segment);
    }
  }

  void recut(Destination& next, const std::function<std::string(std::string_view)>& change) override {
    finish();
    // On a network file system, other hosts see the bytes only after a sync and a new open.
    pending_.file().sync();
    const std::uint64_t size = world_.max(end_);
    const File reopened(pending_.hidden_path(), O_RDONLY);
    const std::uint64_t pieces = std::max<std::uint64_t>(1, divide_up(size, kPiece));
    for (auto piece = static_cast<std::uint64_t>(world_.rank()); piece < pieces; piece += world_.ranks()) {
      next.append(pool_.copy_of(
          change(read(reopened, piece * kPiece, std::min(kPiece, size - (piece * kPiece))).bytes())));
      next.end_segment({piece});
    }
    world_.sync();
  }

 private:
  struct Stretch {
    Segment segment;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::size_t pages = 0;
  };

  bool can_write() const {
    return written_ < stretches_.size() && offsets_.is_known(stretches_[written_].segment);
  }

  void write_placed_segments() {
    for (; can_write(); ++written_) {
      Stretch& stretch = stretches_[written_];
      stretch.offset = offsets_.take(stretch.segment);
      std::uint64_t at = stretch.offset;
      for (std::size_t left = stretch.pages; left > 0; left -= std::min(left, kPagesPerWrite)) {
        at += write_pages(std::min(left, kPagesPerWrite), at);
        world_.poll();
      }
      end_ = std::max(end_, at);
      start_writeback(stretch);
    }
  }

  std::uint64_t write_pages(std::size_t count, std::uint64_t offset) {
    std::vector<Page> pages;
    std::vector<std::string_view> pieces;
    std::uint64_t size = 0;
    for (; count > 0; --count) {
      pieces.push_back(pages.emplace_back(unwritten_.pop()).bytes());
      size += pieces.back().size();
    }
    pending_.file().write_at(pieces, offset);
    return size;
  }

  // The disk then works while the job does, and the final sync finds little to do.
  void start_writeback(const Stretch& stretch) const {
    if (stretch.size < 256 * kKiB) return;
    sync_file_range(pending_.file().descriptor(), static_cast<off_t>(stretch.offset),
                    static_cast<off_t>(stretch.size), SYNC_FILE_RANGE_WRITE);
  }

  void finish() {
    while (written_ < stretches_.size()) {
      world_.wait_until([&] { return can_write(); });
      write_placed_segments();
    }
    offsets_.close();
  }

  Page read(const File& file, std::uint64_t offset, std::size_t size) {
    Page page = pool_.allocate(size);
    file.read_exactly(page.data(), size, offset);
    page.set_end(page.data() + size);
    return page;
  }

  World& world_;
  PagePool& pool_;
  PendingFile pending_;
  Spool unwritten_;
  Sequencer offsets_;
  Stretch open_;
  std::deque<Stretch> stretches_;
  std::size_t written_ = 0;
  std::deque<std::size_t> page_sizes_;
  std::uint64_t end_;
};

}  // namespace

std::unique_ptr<FileDestination> file_destination(World& world, PagePool& pool, const std::string& path,
                                                  const std::string& header) {
  return std::make_unique<SharedFile>(world, pool, path, header);
}

std::unique_ptr<Destination> open_destination(World& world, PagePool& pool, const std::string& path,
                                              const std::string& header) {
  if (is_direct_output(world, path)) return direct_destination(world, pool, path, header);
  return file_destination(world, pool, path, header);
}

}  // namespace rankfold
