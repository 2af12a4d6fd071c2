#include "rankfold/io/input/loading/stream_loader.h"

#include <algorithm>

#include "rankfold/text/utf8.h"

namespace rankfold {

StreamLoader::StreamLoader(const LoaderContext& context, const Split& split)
    : context_(context),
      split_(split),
      layout_(context.framing.layout_of(split.file)),
      filter_(context.framing.filter_of(split.file)),
      stream_(context.inputs.open_stream(split.file, filter_)),
      wanted_(context.inputs.options().split_size) {}

StreamLoader::StreamLoader(const LoaderContext& context, const Split& split, Stretch stretch, Leftover before)
    : context_(context),
      split_(split),
      layout_(context.framing.layout_of(split.file)),
      stream_(std::move(stretch.text)),
      open_rest_(std::move(stretch.open_rest)),
      page_(std::move(before.text)),
      heading_(std::move(before.heading)),
      line_(before.line),
      is_file_start_(before.is_file_start),
      wanted_(page_.size() + first_block_size()),
      last_byte_(page_.empty() ? '\n' : page_.bytes().back()) {}

// Enough for a few quoted fields, which decide the quoting state whatever came before them.
std::size_t StreamLoader::first_block_size() const {
  return std::min<std::uint64_t>(context_.inputs.options().split_size, 32 * kKiB);
}

// `text` starts with a record.
RecordCutter StreamLoader::cutter(std::string_view text, std::size_t from) const {
  const Quoting::State state = layout_.quoting != nullptr
                                   ? layout_.quoting->advance(Quoting::kRecordStart, text.substr(0, from))
                                   : Quoting::kRecordStart;
  return {context_.framing.separators_after(filter_), layout_, from, state};
}

void StreamLoader::pass_header() {
  read_more(layout_.data_start + kBlockOverlap);
  const bool goes_on = open_rest_ && page_.size() < layout_.data_start + 3;
  if (goes_on) return;
  is_file_start_ = false;
  const std::size_t bom = bom_length(page_.bytes());
  // A file that holds only a BOM has no line, so it has no need of the line end that it was just given.
  const bool only_bom = ended_ && !open_rest_ && page_.size() == bom + 1 && !is_line_end(last_byte_);
  take_front(only_bom ? page_.size() : std::min<std::uint64_t>(bom + layout_.data_start, page_.size()));
}

void StreamLoader::read_more(std::size_t count) {
  if (ended_) return;
  reserve_text(context_.pool, page_, count);
  const std::size_t got = stream_->read({page_.end(), count});
  page_.set_end(page_.end() + got);
  if (got > 0) last_byte_ = page_.bytes().back();
  ended_ = got < count;
  if (!ended_) return;
  if (!open_rest_ && !is_line_end(last_byte_)) page_.append("\n");
  if (!context_.inputs.files()[split_.file].is_pipe)
    context_.inputs.open(split_.file);  // Checks for changes.
}

std::size_t StreamLoader::read_past(std::span<char> to) {
  if (!rest_) {
    const std::size_t count = ended_ ? 0 : stream_->read(to);
    if (count > 0 || !open_rest_) return count;
    rest_ = open_rest_();
  }
  return rest_->read(to);
}

// A stretch's last bytes may be the start of a separator, so its end does not count as the text's.
Supply StreamLoader::supply() const {
  if (!ended_) return Supply::kMore;
  return open_rest_ ? Supply::kNoMore : Supply::kAll;
}

// A cut near the end of the page, or else its start.
Cut StreamLoader::late_cut() const {
  for (std::size_t back = 256;; back *= 4) {
    const std::size_t from = page_.size() - std::min(back, page_.size());
    RecordCutter records = cutter(page_.bytes(), from);
    std::optional<Cut> last;
    while (const std::optional<Cut> cut = records.next(page_.bytes(), Supply::kMore)) last = cut;
    if (last || from == 0) return last.value_or(Cut{0, 0});
  }
}

// Returns the page, cut to `count` bytes, and keeps the rest in a new one.
Page StreamLoader::take_front(std::size_t count) {
  Page rest = context_.pool.copy_of(page_.bytes().substr(count));
  page_.set_end(page_.data() + count);
  line_ += count_line_ends(page_.bytes());
  return std::exchange(page_, std::move(rest));
}

LoadedBlock StreamLoader::next() {
  if (is_file_start_) pass_header();
  const std::size_t wanted = std::exchange(wanted_, context_.inputs.options().split_size);
  LoadedBlock loaded;
  Block& block = loaded.block;
  block.file = split_.file;
  block.line = line_;
  block.segment = {split_.number, part_++, true};
  if (is_file_start_) return loaded;

  if (page_.size() < wanted + kBlockOverlap) read_more(wanted + kBlockOverlap - page_.size());
  RecordCutter records = cutter(page_.bytes(), std::min(wanted, page_.size()));
  const std::optional<Cut> cut =
      find_block_end(context_.inputs, records, page_, supply(), [&](std::size_t count) {
        read_more(count);
        return supply();
      });
  end_block(block, page_.bytes(), cut, layout_);
  check_record_lengths(context_, records, block, [&](std::span<char> to) { return read_past(to); });
  const bool leaves_text = !cut && open_rest_;
  if (leaves_text) end_block(block, page_.bytes(), late_cut(), layout_);

  loaded.heading =
      std::exchange(heading_, heading_after(context_.pool, layout_.outline, block.text, heading_));
  loaded.page = take_front(block.text.size());
  block.ends_file = supply() == Supply::kAll && page_.empty();
  block.segment.last_part = block.ends_file || leaves_text;
  return loaded;
}

bool StreamLoader::join(const Leftover& before, LoadedBlock& first) {
  if (before.is_file_start) return false;
  Page page = context_.pool.allocate(before.text.size() + first.page.size());
  page.append(before.text.bytes());
  page.append(first.page.bytes());
  const std::string_view text = page.bytes();
  RecordCutter records = cutter(text, before.text.size() + first_block_size());
  if (layout_.quoting != nullptr && records.next(text).value_or(Cut{0, 0}).end != text.size()) return false;

  joined_lines_ =
      count_line_ends(text) + before.line - count_line_ends(first.page.bytes()) - first.block.line;
  joined_heading_ = heading_after(context_.pool, layout_.outline, text, before.heading);
  line_ += joined_lines_;
  if (!heading_) heading_ = joined_heading_;
  first.page = std::move(page);
  first.block.text = text;
  first.block.line = before.line;
  first.heading = before.heading;
  check_record_lengths(context_, records, first.block, {});
  return true;
}

void StreamLoader::mend(LoadedBlock& loaded) const {
  loaded.block.line += joined_lines_;
  if (!loaded.heading) loaded.heading = joined_heading_;
}

}  // namespace rankfold
