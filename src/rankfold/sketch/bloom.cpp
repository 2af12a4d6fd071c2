// The textbook formula understates the false positives of a blocked filter, because some blocks get more
// than their share of keys. The sizes here come from the exact distribution instead, by arithmetic alone,
// so that they are the same on every machine.
#include "rankfold/sketch/bloom.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "rankfold/base/error.h"
#include "rankfold/sketch/packing.h"

namespace rankfold {
namespace {

constexpr std::size_t kBlockBits = 64 * BloomShape::kBlockWords;

// The rate of false positives in a block that holds 0, 1, 2, ... keys, until it is nearly full.
std::vector<double> error_by_load(std::uint32_t hashes) {
  std::array<double, kBlockBits + 1> hit{};     // The chance that a query hits only set bits, by set bits.
  std::array<double, kBlockBits + 1> chance{};  // Of each number of set bits.
  for (std::size_t set = 0; set <= kBlockBits; ++set) {
    hit[set] = 1;
    for (std::uint32_t i = 0; i < hashes; ++i) hit[set] *= static_cast<double>(set) / kBlockBits;
  }
  chance[0] = 1;
  std::vector<double> errors{0};
  while (errors.size() * hashes < 2 * kBlockBits) {
    for (std::uint32_t i = 0; i < hashes; ++i) {
      for (int set = kBlockBits; set > 0; --set) {
        const auto index = static_cast<std::size_t>(set);
        const double next =
            (chance[index] * set + chance[index - 1] * (int{kBlockBits} + 1 - set)) / kBlockBits;
        chance[index] = next < 1e-100 ? 0 : next;  // Subnormal numbers are slow.
      }
      chance[0] = 0;
    }
    double& error = errors.emplace_back();
    for (std::size_t set = 0; set <= kBlockBits; ++set) error += chance[set] * hit[set];
  }
  return errors;
}

// The loads of blocks follow a Poisson distribution.
double expected_error(const std::vector<double>& errors, double keys_per_block) {
  double weight = 1;
  double weights = 1;
  double sum = 0;
  for (std::size_t load = 1; load < errors.size(); ++load) {
    weight *= keys_per_block / static_cast<double>(load);
    weights += weight;
    sum += weight * errors[load];
  }
  return sum / weights;
}

double most_keys_per_block(std::uint32_t hashes, double error) {
  const std::vector<double> errors = error_by_load(hashes);
  double low = 0;
  double high = static_cast<double>(kBlockBits) / hashes;
  for (int step = 0; step < 20; ++step) {
    const double middle = (low + high) / 2;
    (expected_error(errors, middle) <= error ? low : high) = middle;
  }
  return low;
}

}  // namespace

BloomSizer::BloomSizer(double error) {
  if (!(error >= kMinError && error <= kMaxError)) {
    throw UsageError(
        fmt::format("a Bloom filter's error must be from {} to {}, not {}.", kMinError, kMaxError, error));
  }
  // Blocks do best with a few hashes less than the textbook's -log2(error).
  for (auto hashes = static_cast<std::uint32_t>(-std::ilogb(error)); hashes != 0; --hashes) {
    const double keys = most_keys_per_block(hashes, error);
    if (keys <= keys_per_block_) break;
    hashes_ = hashes;
    keys_per_block_ = keys;
  }
}

BloomShape BloomSizer::shape_for(std::uint64_t keys) const {
  const double blocks = static_cast<double>(keys) / keys_per_block_;
  if (blocks > 0x1p50) throw UsageError(fmt::format("a Bloom filter cannot hold {} keys.", keys));
  const double words =
      blocks < 1 ? std::ceil(blocks * BloomShape::kBlockWords) : std::ceil(blocks) * BloomShape::kBlockWords;
  return {std::max<std::uint64_t>(static_cast<std::uint64_t>(words), 1), hashes_};
}

BloomFilter::BloomFilter(BloomShape shape)
    : shape_(shape), blocks_(divide_up(shape.words, BloomShape::kBlockWords)) {
  if (!shape.is_valid())
    throw Error(fmt::format("no Bloom filter has {} words and {} hashes", shape.words, shape.hashes));
}

void BloomFilter::merge(const BloomFilter& other) {
  if (shape_ != other.shape_) {
    throw Error("cannot merge Bloom filters of different sizes. Give them the same capacity and error.");
  }
  std::ranges::transform(words(), other.words(), words().begin(),
                         [](std::uint64_t a, std::uint64_t b) { return a | b; });
}

std::size_t BloomFilter::encoded_size() const { return sizeof shape_.hashes + words().size_bytes(); }

void BloomFilter::encode(char* out) const { copy_bytes(store(out, shape_.hashes), bytes_of(words())); }

BloomFilter BloomFilter::decode(std::string_view bytes) {
  const auto hashes = packing::take<std::uint32_t>(bytes);
  BloomFilter filter(BloomShape{bytes.size() / sizeof(std::uint64_t), hashes});
  packing::take_into(bytes, filter.words());
  return filter;
}

}  // namespace rankfold
