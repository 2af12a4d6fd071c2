#include "rankfold/io/input/loading/packed_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "rankfold/io/codecs/members.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

// How far the next member is sought. An index is free to ask, and xz's blocks are large.
constexpr std::uint64_t kReach = 16 * kMiB;
constexpr std::uint64_t kReachInIndex = 64 * kMiB;

std::uint64_t total_size(const Inputs& inputs) {
  std::uint64_t total = 0;
  for (const InputFile& file : inputs.files()) total += file.size;
  return total;
}

bool is_compressed_file(const InputFile& file) {
  return !file.is_pipe && compression_of(file.path) != Compression::kNone;
}

bool starts_member(Members& members, std::uint64_t place) {
  std::string text(16 * kKiB, '\0');
  try {
    members.read(place, place + 8)->read(text);
  } catch (const Error&) {
    return false;
  }
  return true;
}

// About the size of the file's members, by three samples. Nothing if they are too large to share out. A wrong
// answer costs only time.
std::optional<std::uint64_t> member_size(const Inputs& inputs, std::size_t file) {
  const std::uint64_t size = inputs.files()[file].size;
  const Compression compression = compression_of(inputs.files()[file].path);
  if (compression == Compression::kBzip2) return 0;
  const auto members = members_of({inputs.open(file), size, inputs.memory(), [] {}}, compression);
  const std::uint64_t reach = compression == Compression::kXz ? kReachInIndex : kReach;
  std::uint64_t largest = 0;
  for (const std::uint64_t offset : {size / 8, size / 8 * 3, size / 8 * 5}) {
    const std::uint64_t end = 8 * std::min(size, offset + reach);
    std::optional<std::uint64_t> place = members->find((8 * offset) + 1, end);
    for (int tries = 0; place && !starts_member(*members, *place); ++tries)
      place = tries < 64 ? members->find(*place + 1, end) : std::nullopt;
    if (!place) return std::nullopt;
    largest = std::max(largest, (*place / 8) - offset);
  }
  return largest;
}

}  // namespace

std::map<std::size_t, std::uint64_t> find_packed_files(World& world, const LoaderContext& context) {
  const Inputs& inputs = context.inputs;
  if (!inputs.options().encoding.empty()) return {};
  // A split has about --split-size of text. Those of a large input are longer, since they are joined one
  // after another.
  const std::uint64_t total = total_size(inputs);
  const std::uint64_t least_step = std::max<std::uint64_t>(inputs.options().split_size / 4, 16);
  const std::uint64_t step = std::clamp(total / 512, least_step, 8 * least_step);
  // Each rank that touches a file decodes its head, so a small one among many is best left to one rank.
  const std::uint64_t least_size = std::max(2 * step, std::min(total / 64, 64 * step));

  using Steps = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  Steps own;
  std::size_t candidates = 0;
  for (std::size_t file = 0; file < inputs.files().size(); ++file) {
    if (inputs.files()[file].size <= least_size || !is_compressed_file(inputs.files()[file])) continue;
    if (candidates++ % world.ranks() != static_cast<std::size_t>(world.rank())) continue;
    const std::optional<std::uint64_t> size = member_size(inputs, file);
    if (size && context.framing.filter_of(file) == nullptr) own.emplace_back(file, std::max(step, *size));
    world.poll();
  }
  std::map<std::size_t, std::uint64_t> steps;
  if (candidates == 0) return steps;
  for (const std::string& bytes : world.all_gather(pack(own))) {
    const auto found = unpack<Steps>(bytes);
    steps.insert(found.begin(), found.end());
  }
  return steps;
}

std::optional<std::string> advice_on_splitting(const Inputs& inputs, std::size_t ranks) {
  const auto& files = inputs.files();
  const auto largest = std::ranges::max_element(
      files, {}, [](const InputFile& file) { return is_compressed_file(file) ? file.size : 0; });
  if (largest == files.end() || !is_compressed_file(*largest) ||
      largest->size < 8 * inputs.options().split_size || largest->size < total_size(inputs) / ranks * 3 / 2) {
    return std::nullopt;
  }
  const std::string fact = largest->name() + " was decompressed by one rank";
  if (!inputs.options().encoding.empty())
    return fact + ", because of --encoding. Convert it to UTF-8 with iconv to let all ranks share it.";
  if (member_size(inputs, static_cast<std::size_t>(largest - files.begin()))) return std::nullopt;
  const Compression compression = compression_of(largest->path);
  const char* const tool = compression == Compression::kGzip   ? "bgzip"
                           : compression == Compression::kZstd ? "pzstd"
                                                               : "xz --block-size=8MiB";
  return fmt::format("{}, since it has too few parts. Compress it with `{}` to let all ranks share it.", fact,
                     tool);
}

}  // namespace rankfold
