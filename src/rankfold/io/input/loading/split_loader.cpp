#include "rankfold/io/input/loading/split_loader.h"

#include <algorithm>
#include <array>

namespace rankfold {
namespace {

// The system is told of this many bytes ahead, in pieces, since it fetches only so much for one call.
constexpr std::uint64_t kAhead = 8 * kMiB;
constexpr std::uint64_t kAheadPiece = kMiB;

}  // namespace

void SplitLoader::open(std::size_t file) {
  if (file_.is_open() && file == file_number_) return;
  file_ = context_.inputs.open(file);
  file_number_ = file;
  fetched_to_ = 0;
  layout_ = context_.framing.layout_of(file);
  std::array<char, 3> mark{};
  origin_ = bom_length({mark.data(), file_.read_at(mark.data(), mark.size(), 0)}) + layout_.data_start;
}

// `page` starts at `begin` in the file.
Supply SplitLoader::read_more(Page& page, std::uint64_t begin, std::size_t count) {
  const std::uint64_t at = begin + page.size();
  const std::uint64_t rest = file_size() - at;
  count = std::min<std::uint64_t>(count, rest);
  reserve_text(context_.pool, page, count);
  file_.read_exactly(page.end(), count, at);
  context_.inputs.check_unchanged(file_number_, file_);
  page.set_end(page.end() + count);
  if (count == rest && !is_line_end(page.bytes().back())) page.append("\n");
  return count == rest ? Supply::kAll : Supply::kMore;
}

bool SplitLoader::depends_on_state(const Split& split) {
  open(split.file);
  return (layout_.quoting != nullptr || layout_.outline != nullptr) && split.begin > origin_;
}

void SplitLoader::start_from(const Split& split, SplitState state) {
  open(split.file);
  state_ = state.quoting;
  heading_ = nullptr;
  if (state.heading == 0) return;
  // One that is too long is reported by the rank that has its start.
  Page page;
  const auto more = [&](std::size_t count) { return read_more(page, state.heading - 1, count); };
  const Supply supply = more(kBlockOverlap);
  if (const auto cut = find_block_end(context_.inputs, cutter(1, state_), page, supply, more))
    page.set_end(page.data() + cut->begin);
  heading_ = std::make_shared<const Page>(std::move(page));
}

LoadedBlock SplitLoader::load(const Split& split) {
  if (!depends_on_state(split)) start_from(split, {});
  Block block;
  block.file = split.file;
  block.segment.index = split.number;
  const std::uint64_t begin = std::max(split.begin, origin_);
  if (begin >= split.end) return {{}, block};

  const std::size_t own_size = split.end - begin;
  Page page;
  const auto more = [&](std::size_t count) { return read_more(page, begin, count); };
  const Supply supply = more(own_size + kBlockOverlap);
  const std::optional<Cut> first =
      begin == origin_ ? Cut{0, 0} : cutter(0, state_).next(page.bytes(), supply, own_size);
  if (layout_.quoting != nullptr) state_ = layout_.quoting->advance(state_, page.bytes().substr(0, own_size));
  if (!first) return {{}, block};

  const RecordCutter records = cutter(own_size, state_);
  const std::optional<Cut> cut = find_block_end(context_.inputs, records, page, supply, more);
  end_block(block, page.bytes(), cut, layout_);
  block.text.remove_prefix(first->end);
  block.offset = begin + first->end;
  block.ends_file = block.offset + block.text.size() >= file_size();
  std::uint64_t past = begin + page.size();
  check_record_lengths(context_, records, block, [&](std::span<char> to) {
    const std::size_t count = file_.read_at(to.data(), to.size(), past);
    past += count;
    return count;
  });
  Heading after = heading_after(context_.pool, layout_.outline, block.text, heading_);
  return {std::move(page), block, std::exchange(heading_, std::move(after))};
}

void SplitLoader::read_ahead(const Split& split, std::uint64_t end) {
  fetched_to_ = std::max(fetched_to_, split.end);
  for (; fetched_to_ < std::min(end, split.end + kAhead); fetched_to_ += kAheadPiece)
    file_.read_ahead(fetched_to_, std::min(kAheadPiece, end - fetched_to_));
}

RunEffect SplitLoader::effect(const Split& first, const Split& last, World& world) {
  RunEffect effect;
  if (last.is_stream || last.is_packed || last.end == context_.inputs.files()[last.file].size) return effect;
  open(last.file);
  if (last.end <= origin_) return effect;
  const std::uint64_t begin = std::max(origin_, first.file == last.file ? first.begin : 0);
  if (layout_.quoting != nullptr) effect.quoting = transitions(begin, last.end, world);
  if (layout_.outline != nullptr) effect.heading = find_heading(begin, last.end, world);
  return effect;
}

std::size_t SplitLoader::largest_piece() const {
  return std::clamp(context_.pool.memory().limit() / 16, kBlockOverlap, 256 * kKiB);
}

// Reads backwards from the end, since a few quoted fields decide the state whatever came before them.
Transitions SplitLoader::transitions(std::uint64_t begin, std::uint64_t end, World& world) {
  const Transitions restart = Transitions::always(Quoting::kRecordStart);
  const std::size_t largest = largest_piece();
  const Page page = context_.pool.allocate(std::min<std::uint64_t>(largest, end - begin));
  Transitions transitions;
  bool any_quotes = false;
  for (std::uint64_t at = end; at > begin; world.poll()) {
    const auto size = std::min<std::uint64_t>({largest, at - begin, kBlockOverlap + (3 * (end - at))});
    at -= size;
    if (size == largest && at >= begin + kAhead) file_.read_ahead(at - kAhead, size);
    file_.read_exactly(page.data(), size, at);
    transitions = layout_.quoting->advance_all({page.data(), size}).then(transitions);
    any_quotes = any_quotes || layout_.quoting->has_quotes({page.data(), size});
    // A quotation that spanned so much would be too long a record, which the rank that has its start reports.
    const bool is_unquoted = !any_quotes && end - at > context_.inputs.options().max_record + kBlockOverlap;
    if (at == origin_ || is_unquoted || transitions.is_constant()) return restart.then(transitions);
  }
  return transitions;
}

// The last heading that starts in this range, as SplitState has it.
std::optional<std::uint64_t> SplitLoader::find_heading(std::uint64_t begin, std::uint64_t end, World& world) {
  const std::string_view mark = layout_.outline->heading;
  const std::size_t largest = largest_piece();
  const Page page = context_.pool.allocate(std::min<std::uint64_t>(largest, end - begin) + mark.size());
  for (std::uint64_t at = end; at > begin; world.poll()) {
    const auto size = std::min<std::uint64_t>({largest, at - begin, kBlockOverlap + (3 * (end - at))});
    at -= size;
    const std::size_t count = file_.read_at(page.data(), size + mark.size() - 1, at);
    const std::size_t found = find_last({page.data(), count}, mark);
    if (found != std::string_view::npos) return at + found + 1;
  }
  return begin == origin_ ? std::optional<std::uint64_t>(0) : std::nullopt;
}

}  // namespace rankfold
