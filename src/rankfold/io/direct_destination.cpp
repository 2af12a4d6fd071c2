#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/io/destination.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

class DirectOutput final : public Destination {
 public:
  DirectOutput(World& world, PagePool& pool, std::string path, std::string header)
      : world_(world), pool_(pool), path_(std::move(path)), header_(std::move(header)), held_(pool) {}

  void append(Page page) override {
    held_.push(std::move(page));
    world_.poll();
  }

  void end_segment(Segment segment) override {
    stretches_.push_back({segment, world_.rank(), pages_ended_, held_.page_count() - pages_ended_});
    pages_ended_ = held_.page_count();
  }

  // The root asks for one stretch at a time, so it holds no more than the pages in flight.
  void commit() override {
    std::erase_if(stretches_, [](const Stretch& stretch) { return stretch.pages == 0; });
    const std::vector<std::string> lists = world_.gather(pack(stretches_));
    Channel channel(world_, pool_, [&](int /*sender*/, Page message) {
      if (world_.is_root()) {
        out_.write(message.bytes());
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
      next.end_segment(stretch.segment);
    }
  }

 private:
  struct Stretch {
    Segment segment;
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
    std::ranges::sort(all, {}, &Stretch::segment);
    const bool is_standard = path_.empty() || path_ == "-" || path_ == "/dev/stdout";
    out_ = is_standard ? File(dup(STDOUT_FILENO), "standard output") : File(path_, O_WRONLY | O_APPEND);
    out_.write(header_);
    for (const Stretch& stretch : all) {
      pages_awaited_ = stretch.pages;
      if (stretch.rank == 0) {
        send(stretch, channel);
      } else {
        channel.send_note(stretch.rank, stretch);
      }
      world_.wait_until([&] { return pages_awaited_ == 0; });
    }
    out_ = File();
  }

  World& world_;
  PagePool& pool_;
  std::string path_;
  std::string header_;
  Spool held_;
  std::size_t pages_ended_ = 0;
  std::vector<Stretch> stretches_;

  File out_;
  std::size_t pages_awaited_ = 0;
  std::optional<Stretch> request_;
};

}  // namespace

std::unique_ptr<Destination> direct_destination(World& world, PagePool& pool, const std::string& path,
                                                const std::string& header) {
  return std::make_unique<DirectOutput>(world, pool, path, header);
}

}  // namespace rankfold
