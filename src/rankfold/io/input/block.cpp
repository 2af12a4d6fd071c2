#include "rankfold/io/input/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "rankfold/base/units.h"
#include "rankfold/io/input/line_numbers.h"
#include "rankfold/record/codec.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

constexpr std::size_t kShown = 3;

}  // namespace

void Block::reject(const char* where, const BadRecord& error) const {
  bad_records->reject(*this, where, error);
}

std::uint64_t position_of(Segment segment) {
  constexpr unsigned kPartBits = 26;
  return 1 + (segment.index << kPartBits) + std::min(segment.part, (std::uint64_t{1} << kPartBits) - 1);
}

void BadRecords::reject(const Block& block, const char* where, const BadRecord& error) {
  // Such a fault cannot be skipped, and says its own way out.
  if (error.remedy().empty()) fail(block, where, fmt::format("{}.", error.what()));
  if (!inputs_.options().skip_bad) {
    fail(block, where, fmt::format("{}. {}, or pass --skip-bad.", error.what(), error.remedy()));
  }
  ++skipped_;
  const std::uint64_t offset = block.offset + static_cast<std::uint64_t>(where - block.text.data());
  if (first_.size() == kShown &&
      std::tie(first_.back().segment, first_.back().offset) < std::tie(block.segment, offset)) {
    return;
  }
  first_.push_back(place_of(block, where, error.what()));
  keep_first(first_);
}

void BadRecords::fail(const Block& block, const char* where, std::string_view message) const {
  const Place place = place_of(block, where, message);
  if (place.line != 0) throw Error(describe(place), ExitCode::kFailed, position_of(block.segment));
  const std::string& path = inputs_.files()[place.file].path;
  throw Error(fmt::format("{}: {}", path, message), ExitCode::kFailed, position_of(block.segment),
              FilePlace{path, place.offset});
}

std::vector<std::string> BadRecords::summary(World& world) const {
  const std::uint64_t skipped = inputs_.options().skip_bad ? world.sum(skipped_) : 0;
  if (skipped == 0) return {};
  std::vector<Place> places;
  for (const std::string& bytes : world.gather(pack(first_))) {
    for (Place& place : unpack<std::vector<Place>>(bytes)) places.push_back(std::move(place));
    keep_first(places);
  }
  std::string agreed = pack(places);
  world.broadcast(agreed);
  places = unpack<std::vector<Place>>(agreed);
  count_lines(world, places);
  std::vector<std::string> lines{
      fmt::format("skipped {}{}:", format_count(skipped, "bad record"), skipped > kShown ? ", first" : "")};
  for (const Place& place : places) lines.push_back("  " + describe(place));
  return lines;
}

BadRecords::Place BadRecords::place_of(const Block& block, const char* where, std::string_view cause) {
  const std::string_view before(block.text.data(), where);
  return {block.segment, block.offset + before.size(),
          block.line == 0 ? 0 : block.line + count_line_ends(before), block.file, std::string(cause)};
}

void BadRecords::keep_first(std::vector<Place>& places) {
  std::ranges::sort(places, {}, [](const Place& place) { return std::tie(place.segment, place.offset); });
  if (places.size() > kShown) places.resize(kShown);
}

// The places are in order, so each count goes on from the one before.
void BadRecords::count_lines(World& world, std::vector<Place>& places) const {
  Place last{{}, 0, 1, 0, {}};
  for (Place& place : places) {
    if (place.line != 0) continue;
    if (place.file != last.file) last = {{}, 0, 1, place.file, {}};
    place.line =
        last.line + count_line_ends(world, {inputs_.files()[place.file].path, place.offset}, last.offset);
    last = place;
  }
}

std::string BadRecords::describe(const Place& place) const {
  return fmt::format("{}:{}: {}", inputs_.files()[place.file].name(), place.line, place.cause);
}

}  // namespace rankfold
