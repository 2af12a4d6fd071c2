#include "rankfold/jobs/join/near_keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/hash.h"
#include "rankfold/shuffle/join/join.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/numbers.h"

namespace rankfold {
namespace {

constexpr std::size_t kKeyBuckets = 4096;
constexpr std::uint64_t kNoKey = World::kNowhere;

// Nothing if `cell` is no number, or is an integer that has only one plain spelling.
std::optional<Decimal> number_to_respell(std::string_view cell) {
  std::string_view rest = cell;
  const bool has_plus = !consume(rest, "-") && consume(rest, "+");
  const std::size_t digits = count_leading_digits(rest);
  if (digits == rest.size() && !has_plus && !rest.starts_with('0')) return std::nullopt;
  // Dates and addresses are common keys, and are told from numbers here at little cost.
  rest.remove_prefix(digits);
  if (consume(rest, ".")) rest.remove_prefix(count_leading_digits(rest));
  return rest.empty() || to_lower(rest.front()) == 'e' ? plain_number(cell) : std::nullopt;
}

std::string shown(NearKeys::Key key) {
  std::string text;
  for (const std::string_view cell : key) text.append(text.empty() ? "" : ",").append(excerpt(cell));
  return text;
}

// Collective. The root gets the least of those that are not empty.
std::string least_of_ranks(World& world, std::string_view own) {
  std::vector<std::string> texts = world.gather(own);
  std::erase(texts, "");
  return texts.empty() ? "" : std::ranges::min(texts);
}

}  // namespace

NearKeys::NearKeys(Context& context) : context_(context) { clear(); }

void NearKeys::clear() {
  plain_.assign(kKeyBuckets, kNoKey);
  least_.assign(kKeyBuckets, kNoKey);
  greatest_.assign(kKeyBuckets, 0);
  texts_.assign(kKeyBuckets, "");
  right_has_unplain_ = false;
  first_miss_.reset();
}

void NearKeys::watch(std::shared_ptr<NearKeys> keys, Step& join) {
  dynamic_cast<JoinStep&>(join).on_close = [keys = std::move(keys)](std::size_t input) {
    input == 0 ? keys->agree_on_sample() : keys->report();
  };
}

NearKeys::Hashes NearKeys::hashes_of(Key key) {
  Hashes hashes;
  for (const std::string_view cell : key) {
    const std::string_view bare = trim(cell);
    const std::optional<Decimal> number = may_be_unplain(bare) ? number_to_respell(bare) : std::nullopt;
    const bool is_plain = !number && bare.size() == cell.size() && hashes.plain == hashes.spelling;
    hashes.spelling = hash_bytes(cell, hashes.spelling);
    hashes.plain = is_plain ? hashes.spelling : hash_bytes(number ? number->to_string() : bare, hashes.plain);
  }
  return hashes;
}

void NearKeys::add_right(Key key) {
  const auto [plain, spelling] = hashes_of(key);
  const std::size_t bucket = plain % kKeyBuckets;
  // Without its spaces, a blank cell would be missing, and still match nothing.
  if (plain > plain_[bucket] || std::ranges::any_of(key, &std::string_view::empty, trim)) return;
  const bool is_new = std::exchange(plain_[bucket], plain) != plain;
  greatest_[bucket] = is_new ? spelling : std::max(greatest_[bucket], spelling);
  if (!is_new && spelling >= least_[bucket]) return;
  least_[bucket] = spelling;
  texts_[bucket] = shown(key);
}

void NearKeys::agree_on_sample() {
  World& world = context_.world;
  const std::vector<std::uint64_t> own_plain = plain_;
  const std::vector<std::uint64_t> own_least = least_;
  world.all_reduce(plain_, World::Op::kMin);
  for (std::size_t bucket = 0; bucket < kKeyBuckets; ++bucket) {
    if (own_plain[bucket] == plain_[bucket]) continue;
    least_[bucket] = kNoKey;
    greatest_[bucket] = 0;
  }
  world.all_reduce(least_, World::Op::kMin);
  world.all_reduce(greatest_, World::Op::kMax);
  for (std::size_t bucket = 0; bucket < kKeyBuckets; ++bucket) {
    if (own_least[bucket] != least_[bucket]) texts_[bucket].clear();
    // Only where no spelling may be the plain one can a plain left key miss.
    if (plain_[bucket] != kNoKey && (plain_[bucket] < least_[bucket] || plain_[bucket] > greatest_[bucket]))
      right_has_unplain_ = true;
  }
}

void NearKeys::look_up(Key key) {
  const auto is_plain = [](std::string_view cell) {
    return trim(cell).size() == cell.size() && !number_to_respell(cell);
  };
  if (!right_has_unplain_ && std::ranges::all_of(key, is_plain)) return;
  const auto [plain, spelling] = hashes_of(key);
  const std::size_t bucket = plain % kKeyBuckets;
  if (plain != plain_[bucket] || (spelling >= least_[bucket] && spelling <= greatest_[bucket])) return;
  if (first_miss_ && first_miss_->first < bucket) return;
  std::pair miss(bucket, shown(key));
  if (!first_miss_ || miss < *first_miss_) first_miss_ = std::move(miss);
}

void NearKeys::report() {
  World& world = context_.world;
  if (const std::uint64_t bucket = world.min(first_miss_ ? first_miss_->first : kNoKey); bucket != kNoKey) {
    const std::string left =
        least_of_ranks(world, first_miss_ && first_miss_->first == bucket ? first_miss_->second : "");
    const std::string right = least_of_ranks(world, texts_[bucket]);
    if (world.is_root()) {
      context_.progress.warn(
          fmt::format("the left key {} does not match the right key {}, since keys are compared as text. If "
                      "keys are numbers, say so with --types COLUMN:integer or COLUMN:double, or with "
                      "--left-types and --right-types. Otherwise remove any spaces around them.",
                      left, right));
    }
  }
  clear();
}

}  // namespace rankfold
