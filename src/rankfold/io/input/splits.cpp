#include "rankfold/io/input/splits.h"

#include <algorithm>

#include "rankfold/io/input/inputs.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kCostOfOpening = 16 * kKiB;
constexpr std::uint64_t kCostOfStreamByte = 4;

// The last place in `ascending` whose value is at most `value`.
std::size_t place_of(const std::vector<std::uint64_t>& ascending, std::uint64_t value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(ascending, value) - ascending.begin() - 1);
}

std::uint64_t scaled(std::uint64_t value, std::uint64_t times, std::uint64_t over) {
  return static_cast<std::uint64_t>(Uint128{value} * times / over);
}

bool is_one_split(Splits::Kind kind) { return kind == Splits::Kind::kStream || kind == Splits::Kind::kPipe; }

}  // namespace

Splits::File Splits::by_bytes(const Inputs& inputs, std::size_t file, bool is_filtered) {
  const std::uint64_t size = inputs.files()[file].size;
  if (!inputs.is_stream(file) && !is_filtered)
    return {Kind::kSeekable, size, inputs.options().split_size, size};
  return {inputs.files()[file].is_pipe ? Kind::kPipe : Kind::kStream, size, size, kCostOfStreamByte * size};
}

Splits::File Splits::by_members(std::uint64_t size, std::uint64_t step) {
  return {Kind::kPacked, size, step, kCostOfStreamByte * size};
}

Splits::Splits(Memory& memory, std::size_t files, std::function<File(std::size_t)> describe)
    : describe_(std::move(describe)), lease_(memory, 3 * files * sizeof(std::uint64_t)) {
  for (std::size_t number = 0; number < files; ++number) {
    const File file = describe_(number);
    if (is_one_split(file.kind)) streams_.push_back(count());
    if (file.kind == Kind::kPipe || file.kind == Kind::kPacked) loners_.push_back(count());
    const std::uint64_t splits = is_one_split(file.kind) ? 1 : divide_up(file.size, file.step);
    if (file.kind == Kind::kPacked) packed_count_ += splits;
    splits_before_.push_back(count() + splits);
    cost_before_.push_back(cost_before_.back() + (splits > 0 ? file.cost + kCostOfOpening : 0));
  }
}

std::size_t Splits::file_of(std::uint64_t number) const { return place_of(splits_before_, number); }

Split Splits::operator[](std::uint64_t number) const {
  const std::size_t place = file_of(number);
  const File file = describe_(place);
  const std::uint64_t begin = (number - splits_before_[place]) * file.step;
  return {number,
          place,
          begin,
          std::min(begin + file.step, file.size),
          is_one_split(file.kind),
          file.kind == Kind::kPacked};
}

std::uint64_t Splits::cost_before(std::uint64_t number) const {
  if (number >= count()) return cost_before_.back();
  const std::size_t file = file_of(number);
  return cost_before_[file] + scaled(cost_before_[file + 1] - cost_before_[file],
                                     number - splits_before_[file],
                                     splits_before_[file + 1] - splits_before_[file]);
}

// The split at whose start the cost so far is about `target`.
std::uint64_t Splits::end_near(std::uint64_t target, std::uint64_t slack) const {
  if (target >= cost_before_.back()) return count();
  const std::size_t file = place_of(cost_before_, target);
  const std::uint64_t within = target - cost_before_[file];
  const std::uint64_t beyond = cost_before_[file + 1] - target;
  if (std::min(within, beyond) <= slack) return splits_before_[within < beyond ? file : file + 1];
  return splits_before_[file] +
         scaled(splits_before_[file + 1] - splits_before_[file], within, within + beyond);
}

// The nearest end to `end` that lies beyond `first`, and that the file allows.
std::uint64_t Splits::keep_together(std::uint64_t first, std::uint64_t end) const {
  const std::size_t file = file_of(end - 1);
  const std::uint64_t together = describe_(file).together;
  const std::uint64_t start = splits_before_[file];
  end = start + ((end - start + (together / 2)) / together * together);
  return std::min(end > first ? end : end + together, splits_before_[file + 1]);
}

Run Splits::run_from(std::uint64_t first, std::uint64_t cost) const {
  if ((*this)[first].is_packed) return {first, first + 1};
  std::uint64_t end = end_near(cost_before(first) + cost, cost / 3);
  if (const auto loner = std::ranges::lower_bound(loners_, first); loner != loners_.end())
    end = std::min(end, *loner);
  return {first, keep_together(first, std::max(end, first + 1))};
}

bool Splits::has_stream(Run run) const {
  const auto stream = std::ranges::lower_bound(streams_, run.first);
  return stream != streams_.end() && *stream < run.end;
}

}  // namespace rankfold
