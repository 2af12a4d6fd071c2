#include "rankfold/table/word_set.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <map>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

// Takes the words twice: to measure each segment, and then to copy it to its place among all ranks' words.
class WordGathering final : public Step {
 public:
  using Allocate = std::function<char*(std::uint64_t bytes, std::uint64_t words)>;

  WordGathering(Context& context, Allocate allocate)
      : Step(context, "share words"), allocate_(std::move(allocate)) {}

  void measure(std::string_view word) {
    *place_ += length_of(word).size() + word.size();
    ++words_;
  }
  void copy(std::string_view word) {
    *place_ = static_cast<std::uint64_t>(copy_bytes(copy_bytes(letters_ + *place_, length_of(word)), word) -
                                         letters_);
  }

  bool can_open(std::size_t input) const override { return input == 0 || is_measured_; }
  void begin_segment(std::size_t /*input*/, Segment segment) override { place_ = &places_[segment]; }

  // Turns each own segment's size into that of all before it.
  void close(std::size_t input) override {
    if (input != 0) return;
    using Sizes = std::vector<std::pair<Segment, std::uint64_t>>;
    World& world = context().world;
    std::map<Segment, std::uint64_t> all;
    for (const std::string& bytes : world.all_gather(pack(Sizes(places_.begin(), places_.end())))) {
      for (const auto& size : unpack<Sizes>(bytes)) all.insert(size);
    }
    std::uint64_t total = 0;
    for (const auto& [segment, size] : all) {
      if (places_.contains(segment)) places_[segment] = total;
      total += size;
    }
    letters_ = allocate_(total, world.sum(words_));
    is_measured_ = true;
  }

 private:
  std::string_view length_of(std::string_view word) {
    return {length_.data(), put_unsigned(length_.data(), word.size())};
  }

  Allocate allocate_;
  std::map<Segment, std::uint64_t> places_;
  std::uint64_t* place_ = nullptr;
  std::uint64_t words_ = 0;
  bool is_measured_ = false;
  char* letters_ = nullptr;
  std::array<char, 2 * sizeof(std::uint64_t)> length_{};
};

}  // namespace

WordSet::WordSet(Job& job, const Dataset<std::string_view>& words, std::string_view what,
                 std::size_t other_bytes) {
  Memory& memory = job.context().memory;
  const auto step =
      std::make_shared<WordGathering>(job.context(), [&](std::uint64_t bytes, std::uint64_t count) {
        if (bytes >= 4 * kGiB)
          throw Error(fmt::format("{} takes 4 GiB or more. Use join for so many words.", what));
        const std::size_t letter_bytes = divide_up(bytes, sizeof(std::uint64_t)) * sizeof(std::uint64_t);
        const std::size_t slot_bytes = (count + (count / 2) + 1) * sizeof(std::uint32_t);
        memory.require(letter_bytes + slot_bytes + other_bytes, what);
        letters_ = Buffer(memory, letter_bytes);
        slots_ = Buffer(memory, slot_bytes);
        end_ = bytes;
        return letters_.data();
      });
  words.feed(*step, [to = step.get()](std::string_view word) { to->measure(word); });
  words.feed(*step, [to = step.get()](std::string_view word) { to->copy(word); });
  job.plan().run_now(step);
  if (end_ == 0) return;
  // Each byte is set on one rank at most.
  job.context().world.all_reduce(letters_.as<std::uint64_t>(), World::Op::kOr);
  place_mask_ = static_cast<std::uint32_t>(std::bit_ceil(end_ + 1) - 1);
  for_each([&](std::string_view word, std::uint32_t place) {
    const std::uint64_t hash = hash_bytes(word);
    if (std::uint32_t& slot = slot_for(word, hash); slot == 0) slot = tag_of(hash) | (place + 1);
  });
}

std::uint32_t& WordSet::slot_for(std::string_view word, std::uint64_t hash) const {
  const std::span<std::uint32_t> slots = slots_.as<std::uint32_t>();
  for (std::size_t at = scale_hash(hash, slots.size());; at = at + 1 < slots.size() ? at + 1 : 0) {
    std::uint32_t& slot = slots[at];
    if (slot == 0 || ((slot & ~place_mask_) == tag_of(hash) && word_at((slot & place_mask_) - 1) == word))
      return slot;
  }
}

std::optional<std::uint32_t> WordSet::place_of(std::string_view word) const {
  const std::uint32_t slot = end_ == 0 ? 0 : slot_for(word, hash_bytes(word));
  return slot == 0 ? std::nullopt : std::optional((slot & place_mask_) - 1);
}

}  // namespace rankfold
