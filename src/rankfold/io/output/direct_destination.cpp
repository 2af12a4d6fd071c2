#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

class DirectOutput final : public Destination {
 public:
  DirectOutput(World& world, PagePool& pool, std::string path, std::string header, Compression compression)
      : world_(world),
        pool_(pool),
        path_(std::move(path)),
        compression_(compression),
        held_(pool),
        unwritten_(std::move(header)) {}

  void append(Page page) override {
    held_.push(std::move(page));
    world_.poll();
  }

  void end_segments(SegmentRange range) override {
    stretches_.push_back({range, world_.rank(), pages_ended_, held_.page_count() - pages_ended_});
    pages_ended_ = held_.page_count();
  }

  // The root asks for one stretch at a time, so it holds no more than the pages in flight.
  void commit() override {
    std::erase_if(stretches_, [](const Stretch& stretch) { return stretch.pages == 0; });
    const std::vector<std::string> lists = world_.gather(pack(stretches_));
    Channel channel(world_, pool_, [&](int /*sender*/, Page message) {
      if (world_.is_root()) {
        write(message.bytes());
        --pages_awaited_;
      } else {
        request_ = load<Stretch>(message.data());
      }
    });
    if (world_.is_root()) {
      write_all(lists, channel);
    } else {
      for (std::size_t left = stretches_.size(); left > 0; --left) {
        world_.wait_until([&] { return request_.has_value(); });
        send(*std::exchange(request_, std::nullopt), channel);
      }
    }
    channel.close();
  }

  void replay(Destination& next, const std::function<Page(Page)>& change) override {
    for (const Stretch& stretch : stretches_) {
      for (std::size_t page = 0; page < stretch.pages; ++page) next.append(change(held_.pop()));
      next.end_segments(stretch.range);
    }
  }

 private:
  struct Stretch {
    SegmentRange range;
    int rank;
    std::size_t first_page;
    std::size_t pages;
  };

  void send(Stretch stretch, Channel& channel) {
    for (std::size_t page = 0; page < stretch.pages; ++page)
      channel.send(0, held_.read(stretch.first_page + page));
  }

  void write_all(const std::vector<std::string>& lists, Channel& channel) {
    std::vector<Stretch> all;
    for (const std::string& list : lists)
      std::ranges::copy(unpack<std::vector<Stretch>>(list), std::back_inserter(all));
    std::ranges::sort(all, {}, [](const Stretch& stretch) { return stretch.range.first; });
    const bool is_standard = path_.empty() || path_ == "-" || path_ == "/dev/stdout";
    out_ = is_standard ? File(dup(STDOUT_FILENO), "standard output") : File(path_, O_WRONLY | O_APPEND);
    if (compression_ == Compression::kNone) out_.write(unwritten_);
    for (const Stretch& stretch : all) {
      pages_awaited_ = stretch.pages;
      if (stretch.rank == 0) {
        send(stretch, channel);
      } else {
        channel.send_note(stretch.rank, stretch);
      }
      world_.wait_until([&] { return pages_awaited_ == 0; });
    }
    if (compression_ != Compression::kNone) out_.write(compress(unwritten_, compression_));
    out_ = File();
  }

  void write(std::string_view bytes) {
    if (compression_ == Compression::kNone) return out_.write(bytes);
    for (unwritten_ += bytes; unwritten_.size() > kMemberSize; unwritten_.erase(0, kMemberSize))
      out_.write(compress({unwritten_.data(), kMemberSize}, compression_));
  }

  World& world_;
  PagePool& pool_;
  std::string path_;
  Compression compression_;
  Spool held_;
  std::size_t pages_ended_ = 0;
  std::vector<Stretch> stretches_;

  File out_;
  std::string unwritten_;  // The header, and then what is short of a compressed member.
  std::size_t pages_awaited_ = 0;
  std::optional<Stretch> request_;
};

}  // namespace

std::unique_ptr<Destination> direct_destination(World& world, PagePool& pool, const std::string& path,
                                                const std::string& header, Compression compression) {
  return std::make_unique<DirectOutput>(world, pool, path, header, compression);
}

}  // namespace rankfold
