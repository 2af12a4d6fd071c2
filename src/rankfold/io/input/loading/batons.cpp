#include "rankfold/io/input/loading/batons.h"

namespace rankfold {

Batons::Batons(World& world, PagePool& pool)
    : world_(world),
      pool_(pool),
      channel_(
          world, pool, [this](int sender, Page message) { handle(sender, std::move(message)); },
          [this] { supply(); }) {}

void Batons::offer(std::uint64_t split, const Baton& baton) {
  const Leftover& leftover = baton.leftover;
  const std::string_view heading = leftover.heading ? leftover.heading->bytes() : std::string_view();
  Page page = pool_.allocate(leftover.text.size() + heading.size() + sizeof(Trailer));
  page.append(leftover.text.bytes());
  page.append(heading);
  push_trailer(page, Trailer{split, baton.member, leftover.line, heading.size(), baton.checksum,
                             static_cast<std::uint16_t>(leftover.is_file_start)});
  offered_.emplace(split, std::move(page));
  supply();
}

void Batons::ask(std::uint64_t split, int holder) {
  channel_.send_note(holder, Trailer{.split = split, .is_request = 1});
  supply();
}

Baton Batons::take(std::uint64_t split) {
  Page page = std::move(arrived_.extract(split).mapped());
  const auto trailer = pop_trailer<Trailer>(page);
  const std::size_t size = page.size() - trailer.heading_size;
  Heading heading;
  if (trailer.heading_size > 0)
    heading = std::make_shared<const Page>(pool_.copy_of(page.bytes().substr(size)));
  // The text is to grow, and a message may reach into its page's padding.
  Page text = pool_.copy_of(page.bytes().substr(0, size));
  return {{std::move(text), std::move(heading), trailer.line, trailer.is_file_start != 0},
          trailer.member,
          trailer.checksum};
}

std::string Batons::keep(std::uint64_t split) {
  const auto own = offered_.find(split);
  std::string bytes(own != offered_.end() ? own->second.bytes() : std::string_view());
  const std::uint64_t holder = world_.max(bytes.empty() ? 0 : static_cast<std::uint64_t>(world_.rank()));
  world_.broadcast(bytes, static_cast<int>(holder));
  return bytes;
}

void Batons::handle(int sender, Page message) {
  const auto trailer = load<Trailer>(message.end() - sizeof(Trailer));
  if (trailer.is_request != 0) {
    askers_.emplace(trailer.split, sender);
  } else {
    arrived_.emplace(trailer.split, std::move(message));
  }
}

void Batons::supply() {
  std::erase_if(askers_, [&](const auto& asker) {
    const auto [split, rank] = asker;
    if (!offered_.contains(split) || (rank != world_.rank() && !channel_.has_room())) return false;
    channel_.post(rank, std::move(offered_.extract(split).mapped()));
    return true;
  });
}

}  // namespace rankfold
