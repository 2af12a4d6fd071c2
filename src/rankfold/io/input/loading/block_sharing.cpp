#include "rankfold/io/input/loading/block_sharing.h"

namespace rankfold {

BlockSharing::BlockSharing(World& world, PagePool& pool)
    : world_(world),
      pool_(pool),
      channel_(world, pool, [this](int sender, Page message) { handle(sender, std::move(message)); }) {}

bool BlockSharing::offer(LoadedBlock& loaded) {
  world_.poll();
  if (waiting_ranks_.empty()) return false;
  const int rank = waiting_ranks_.front();
  waiting_ranks_.pop_front();
  const Block& block = loaded.block;
  const std::string_view heading = loaded.heading ? loaded.heading->bytes() : std::string_view();
  if (!heading.empty()) {
    reserve_text(pool_, loaded.page, heading.size());
    loaded.page.append(heading);
  }
  push_trailer(loaded.page, Trailer{block.segment, static_cast<std::uint32_t>(block.file),
                                    static_cast<std::uint32_t>(heading.size()), block.line,
                                    static_cast<std::uint8_t>(block.last_separator), block.next_mark,
                                    block.ends_file, Kind::kBlock});
  channel_.send(rank, std::move(loaded.page));
  return true;
}

void BlockSharing::stop_offering() {
  offering_ = false;
  for (const int rank : std::exchange(waiting_ranks_, {})) send_note(rank, Kind::kNone);
}

void BlockSharing::help(int reader, const std::function<void(LoadedBlock)>& process) {
  // Asking ahead keeps this rank busy while the reader works on a block of its own.
  constexpr int kAhead = 3;
  refused_ = false;
  while (!refused_ || unanswered_ > 0 || !received_.empty()) {
    for (; !refused_ && unanswered_ + std::ssize(received_) < kAhead; ++unanswered_)
      send_note(reader, Kind::kWant);
    world_.wait_until([&] { return !received_.empty() || (refused_ && unanswered_ == 0); });
    if (received_.empty()) break;
    LoadedBlock loaded = std::move(received_.front());
    received_.pop_front();
    process(std::move(loaded));
  }
}

void BlockSharing::handle(int sender, Page message) {
  const auto trailer = pop_trailer<Trailer>(message);
  if (trailer.kind == Kind::kWant) {
    if (offering_) {
      waiting_ranks_.push_back(sender);
    } else {
      send_note(sender, Kind::kNone);
    }
    return;
  }
  --unanswered_;
  if (trailer.kind == Kind::kNone) {
    refused_ = true;
    return;
  }
  const std::size_t size = message.size() - trailer.heading_size;
  const Block block{.text = message.bytes().substr(0, size),
                    .last_separator = trailer.last_separator,
                    .file = trailer.file,
                    .segment = trailer.segment,
                    .line = trailer.line,
                    .heading = message.bytes().substr(size),
                    .next_mark = trailer.next_mark,
                    .ends_file = trailer.ends_file};
  received_.push_back({std::move(message), block});
}

}  // namespace rankfold
