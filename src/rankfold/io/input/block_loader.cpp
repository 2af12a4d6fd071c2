#include "rankfold/io/input/block_loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// Read past a split's end at once, so that most splits need a single read.
constexpr std::size_t kOverlap = 4 * kKiB;
// The system is told of this many bytes ahead, in pieces, since it fetches only so much for one call.
constexpr std::uint64_t kAhead = 8 * kMiB;
constexpr std::uint64_t kAheadPiece = kMiB;

// Makes room for `count` bytes and a final line end.
void reserve(PagePool& pool, Page& page, std::size_t count) {
  if (page.room() > count) return;
  Page larger = pool.allocate(page.size() + count + 1);
  larger.append(page.bytes());
  page = std::move(larger);
}

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Finds the end of the record that crosses `cutter`'s place, reading on through `read_more`, which returns
// whether it read to the end. Fills in the block's text, from `start`. `read_past` gives the bytes after the
// page, for measuring a record that is too long.
void finish_block(const LoaderContext& context, const Quoting* quoting, RecordCutter cutter, const Page& page,
                  std::size_t start, bool is_all, const std::function<bool(std::size_t)>& read_more,
                  const std::function<std::size_t(std::span<char>)>& read_past, Block& block) {
  const std::uint64_t limit = context.inputs.longest_record();
  const std::size_t first_size = page.size();
  std::optional<Cut> cut = cutter.next(page.bytes(), is_all);
  while (!cut && !is_all && page.size() - first_size < limit + kOverlap) {
    const std::size_t extra = page.size() - first_size;
    is_all = read_more(std::min<std::uint64_t>(3 * (extra + kOverlap), limit + kOverlap - extra));
    cut = cutter.next(page.bytes(), is_all);
  }
  // Without a cut the file has ended, maybe within quotes, which the parser reports; or the record is too
  // long.
  const std::size_t end = cut ? cut->end : page.size();
  block.text = page.bytes().substr(start, end - start);
  block.last_separator = cut ? cut->end - cut->begin : block.text.ends_with("\r\n") ? 2 : 1;
  block.bad_records = &context.bad_records;

  RecordCutter records = cutter.restarted();
  for (std::size_t at = 0; block.text.size() - at > limit;) {
    const Cut next = records.next(block.text, true).value_or(Cut{block.text.size(), block.text.size()});
    if (next.begin - at > limit) {
      const std::uint64_t length =
          next.begin < block.text.size() || is_all
              ? next.begin - at
              : records.measure(block.text.substr(at), read_past, context.inputs.options().max_record);
      const char* const advice =
          quoting != nullptr ? "Look for a quote that is not closed" : "Check that the file is text";
      context.bad_records.fail(
          block, block.text.data() + at,
          fmt::format("a {} {}", context.framing.record_noun, context.inputs.record_refusal(length, advice)));
    }
    at = next.end;
  }
}

}  // namespace

const SeparatorLength& Framing::separators_after(TextFilter text_filter) const {
  static const SeparatorLength kMarks = [](std::string_view text) {
    return text[0] == kRecordMark ? 1U : 0U;
  };
  return text_filter != nullptr ? kMarks : separator_length;
}

void SplitLoader::open(std::size_t file) {
  if (file_.is_open() && file == file_number_) return;
  file_ = context_.inputs.open(file);
  file_number_ = file;
  fetched_to_ = 0;
  layout_ = context_.framing.layout_of(file);
  std::array<char, 3> mark{};
  origin_ = bom_length({mark.data(), file_.read_at(mark.data(), mark.size(), 0)}) + layout_.data_start;
}

// `page` starts at `begin` in the file. Returns whether it now reaches the end.
bool SplitLoader::read_more(Page& page, std::uint64_t begin, std::size_t count) {
  const std::uint64_t at = begin + page.size();
  const std::uint64_t rest = file_size() - at;
  count = std::min<std::uint64_t>(count, rest);
  reserve(context_.pool, page, count);
  file_.read_exactly(page.end(), count, at);
  context_.inputs.check_unchanged(file_number_, file_);
  page.set_end(page.end() + count);
  if (count == rest && !is_line_end(page.bytes().back())) page.append("\n");
  return count == rest;
}

bool SplitLoader::depends_on_state(const Split& split) {
  open(split.file);
  return layout_.quoting != nullptr && split.begin > origin_;
}

LoadedBlock SplitLoader::load(const Split& split, Quoting::State& state) {
  if (!depends_on_state(split)) state = Quoting::kRecordStart;
  Block block;
  block.file = split.file;
  block.segment.index = split.number;
  const std::uint64_t begin = std::max(split.begin, origin_);
  if (begin >= split.end) return {{}, block};

  const std::size_t own_size = split.end - begin;
  Page page;
  const bool is_all = read_more(page, begin, own_size + kOverlap);
  const SeparatorLength& separator_length = context_.framing.separator_length;
  const Quoting* const quoting = layout_.quoting;
  const std::optional<Cut> first =
      begin == origin_
          ? Cut{0, 0}
          : RecordCutter(separator_length, quoting, 0, state).next(page.bytes(), is_all, own_size);
  if (quoting != nullptr) state = quoting->advance(state, page.bytes().substr(0, own_size));
  if (!first) return {{}, block};
  block.offset = begin + first->end;
  std::uint64_t passed = 0;
  const auto past = [&](std::span<char> to) {
    const std::size_t count = file_.read_at(to.data(), to.size(), begin + page.size() + passed);
    passed += count;
    return count;
  };
  finish_block(
      context_, quoting, RecordCutter(separator_length, quoting, own_size, state), page, first->end, is_all,
      [&](std::size_t count) { return read_more(page, begin, count); }, past, block);
  return {std::move(page), block};
}

void SplitLoader::read_ahead(const Split& split, std::uint64_t end) {
  fetched_to_ = std::max(fetched_to_, split.end);
  for (; fetched_to_ < std::min(end, split.end + kAhead); fetched_to_ += kAheadPiece)
    file_.read_ahead(fetched_to_, std::min(kAheadPiece, end - fetched_to_));
}

// Reads backwards from the end, since a few quoted fields decide the state whatever came before them.
Transitions SplitLoader::transitions(const Split& first, const Split& last, World& world) {
  const Transitions restart = Transitions::always(Quoting::kRecordStart);
  if (last.is_stream || last.end == context_.inputs.files()[last.file].size) return restart;
  open(last.file);
  if (layout_.quoting == nullptr || last.end <= origin_) return restart;

  const std::uint64_t begin = std::max(origin_, first.file == last.file ? first.begin : 0);
  const std::size_t largest_piece = std::clamp(context_.pool.memory().limit() / 16, kOverlap, 256 * kKiB);
  const Page page = context_.pool.allocate(std::min<std::uint64_t>(largest_piece, last.end - begin));
  Transitions transitions;
  bool any_quotes = false;
  for (std::uint64_t at = last.end; at > begin; world.poll()) {
    const auto size = std::min<std::uint64_t>({largest_piece, at - begin, kOverlap + (3 * (last.end - at))});
    at -= size;
    if (size == largest_piece && at >= begin + kAhead) file_.read_ahead(at - kAhead, size);
    file_.read_exactly(page.data(), size, at);
    transitions = layout_.quoting->advance_all({page.data(), size}).then(transitions);
    any_quotes = any_quotes || layout_.quoting->has_quotes({page.data(), size});
    // A quotation that spanned so much would be too long a record, which the rank that has its start reports.
    const bool is_unquoted = !any_quotes && last.end - at > context_.inputs.options().max_record + kOverlap;
    if (at == origin_ || is_unquoted || transitions.is_constant()) return restart.then(transitions);
  }
  return transitions;
}

StreamLoader::StreamLoader(const LoaderContext& context, const Split& split)
    : context_(context),
      split_(split),
      layout_(context.framing.layout_of(split.file)),
      filter_(context.framing.filter_of(split.file)),
      stream_(context.inputs.open_stream(split.file, filter_)) {
  read_more(layout_.data_start + kOverlap);
  const std::size_t bom = bom_length(page_.bytes());
  // A file that holds only a BOM has no line, so it has no need of the line end that it was just given.
  const bool only_bom = ended_ && page_.size() == bom + 1 && !is_line_end(last_byte_);
  LoadedBlock header;
  take_front(only_bom ? page_.size() : std::min<std::uint64_t>(bom + layout_.data_start, page_.size()),
             header);
}

void StreamLoader::read_more(std::size_t count) {
  if (ended_) return;
  reserve(context_.pool, page_, count);
  const std::size_t got = stream_->read({page_.end(), count});
  page_.set_end(page_.end() + got);
  if (got > 0) last_byte_ = page_.bytes().back();
  ended_ = got < count;
  if (!ended_) return;
  if (!is_line_end(last_byte_)) page_.append("\n");
  if (!context_.inputs.files()[split_.file].is_pipe)
    context_.inputs.open(split_.file);  // Checks for changes.
}

// Gives `loaded` the page, cut to `count` bytes, and keeps the rest in a new one.
void StreamLoader::take_front(std::size_t count, LoadedBlock& loaded) {
  Page rest = context_.pool.copy_of(page_.bytes().substr(count));
  page_.set_end(page_.data() + count);
  line_ += count_line_ends(page_.bytes());
  loaded.page = std::exchange(page_, std::move(rest));
}

LoadedBlock StreamLoader::next() {
  const std::size_t wanted = context_.inputs.options().split_size;
  if (page_.size() < wanted + kOverlap) read_more(wanted + kOverlap - page_.size());
  LoadedBlock loaded;
  loaded.block.file = split_.file;
  loaded.block.line = line_;
  loaded.block.segment = {split_.number, part_++, false};
  const std::size_t from = std::min(wanted, page_.size());
  const Quoting::State state =
      layout_.quoting != nullptr
          ? layout_.quoting->advance(Quoting::kRecordStart, page_.bytes().substr(0, from))
          : 0;
  const auto more = [&](std::size_t count) {
    read_more(count);
    return ended_;
  };
  finish_block(
      context_, layout_.quoting,
      RecordCutter(context_.framing.separators_after(filter_), layout_.quoting, from, state), page_, 0,
      ended_, more, [&](std::span<char> to) { return stream_->read(to); }, loaded.block);
  take_front(loaded.block.text.size(), loaded);
  loaded.block.segment.last_part = ended_ && page_.empty();
  return loaded;
}

}  // namespace rankfold
