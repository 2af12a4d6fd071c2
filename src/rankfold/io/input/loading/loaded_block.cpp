#include "rankfold/io/input/loading/loaded_block.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace rankfold {

void reserve_text(PagePool& pool, Page& page, std::size_t count) {
  if (page.room() > count) return;
  Page larger = pool.allocate(page.size() + count + 1);
  larger.append(page.bytes());
  page = std::move(larger);
}

std::optional<Cut> find_block_end(const Inputs& inputs, RecordCutter cutter, const Page& page, Supply supply,
                                  const std::function<Supply(std::size_t)>& read_more) {
  const std::uint64_t most = inputs.longest_record() + kBlockOverlap;
  const std::size_t first_size = page.size();
  std::optional<Cut> cut = cutter.next(page.bytes(), supply);
  while (!cut && supply == Supply::kMore && page.size() - first_size < most) {
    const std::size_t extra = page.size() - first_size;
    supply = read_more(std::min<std::uint64_t>(3 * (extra + kBlockOverlap), most - extra));
    cut = cutter.next(page.bytes(), supply);
  }
  return cut;
}

void end_block(Block& block, std::string_view text, std::optional<Cut> cut, const FileLayout& layout) {
  block.text = cut ? text.substr(0, cut->end) : text;
  if (layout.outline != nullptr) {
    block.next_mark = layout.outline->mark_at(text.substr(block.text.size()));
  } else {
    block.last_separator = cut ? cut->end - cut->begin : text.ends_with("\r\n") ? 2 : 1;
  }
}

void check_record_lengths(const LoaderContext& context, const RecordCutter& cutter, const Block& block,
                          const std::function<std::size_t(std::span<char>)>& read_past) {
  const Inputs& inputs = context.inputs;
  const std::uint64_t limit = inputs.longest_record();
  RecordCutter records = cutter.restarted();
  for (std::size_t at = 0; block.text.size() - at > limit;) {
    const Cut next = records.next(block.text).value_or(Cut{block.text.size(), block.text.size()});
    std::uint64_t length = next.begin - at;
    if (length > limit && next.begin == block.text.size() && read_past)
      length = records.measure(block.text.substr(at), read_past, inputs.options().max_record);
    if (length > limit) {
      const char* const advice =
          cutter.has_quoting() ? "Look for a quote that is not closed" : "Check that the file is text";
      context.bad_records.fail(
          block, block.text.data() + at,
          fmt::format("a {} {}", context.framing.record_noun, inputs.record_refusal(length, advice)));
    }
    at = next.end;
  }
}

std::string_view last_heading(const Outline& outline, std::string_view text) {
  const std::size_t start = find_last(text, outline.heading);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start);
  return text.substr(0, text.find(outline.entry));
}

Heading heading_after(PagePool& pool, const Outline* outline, std::string_view text, Heading before) {
  const std::string_view last = outline != nullptr ? last_heading(*outline, text) : std::string_view();
  return last.empty() ? std::move(before) : std::make_shared<const Page>(pool.copy_of(last));
}

std::size_t find_last(std::string_view text, std::string_view mark) {
  for (std::size_t end = text.size(); end > 0;) {
    const auto* const found = static_cast<const char*>(memrchr(text.data(), mark.front(), end));
    if (found == nullptr) break;
    end = static_cast<std::size_t>(found - text.data());
    if (text.substr(end).starts_with(mark)) return end;
  }
  return std::string_view::npos;
}

}  // namespace rankfold
