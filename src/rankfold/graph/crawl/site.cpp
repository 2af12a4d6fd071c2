#include "rankfold/graph/crawl/site.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "rankfold/base/units.h"
#include "rankfold/io/compression.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// What a hash table and a string take beside the name's own bytes.
constexpr std::size_t kBytesPerName = 112;

// The one named folder, or else the deepest that holds all the inputs.
std::string common_folder(const Inputs& inputs, const std::vector<std::string>& names) {
  std::string_view common = inputs.files().front().path;
  for (const InputFile& file : inputs.files()) common = common.substr(0, common_prefix(common, file.path));
  for (const std::string& name : names) {
    const std::string folder = name.ends_with('/') ? name : name + '/';
    if (common.starts_with(folder)) common = common.substr(0, folder.size());
  }
  return std::string(common.substr(0, common.rfind('/') + 1));
}

}  // namespace

bool is_page(const InputFile& file) { return page_kind(without_compression(file.path)).has_value(); }

Site::Site(const Inputs& inputs, const std::vector<std::string>& names)
    : inputs_(inputs), folder_(common_folder(inputs, names)), names_lease_(inputs.memory()) {
  std::size_t bytes = 0;
  for (const InputFile& file : inputs.files()) bytes += kBytesPerName + file.path.size() - folder_.size();
  hold_names(bytes);
  names_.reserve(inputs.files().size());
  for (const InputFile& file : inputs.files()) {
    if (!is_page(file)) {
      throw Error(file.name() +
                  ": this is not a Markdown or HTML page. Pass either a folder of pages or MediaWiki dumps, "
                  "and nothing else." +
                  (has_xml_name(file.path) ? " A dump that is not UTF-8 needs --encoding." : ""));
    }
    const std::string& name = names_.emplace_back(without_compression(file.path).substr(folder_.size()));
    if (find_invalid_utf8(name) != std::string_view::npos)
      throw Error(file.path + ": its name is not UTF-8. Rename it.");
    if (!pages_.emplace(name, names_.size() - 1).second) {
      throw Error(fmt::format("{}: the page {} is in the input twice. Pass it once.", file.path, name));
    }
  }
}

void Site::hold_names(std::size_t bytes) {
  inputs_.memory().require(names_lease_.size() + bytes,
                           "the index of " + format_count(inputs_.files().size(), "page"));
  names_lease_.resize(names_lease_.size() + bytes);
}

VertexRange Site::part(const World& world) const {
  // Opening a file takes about as long as parsing this much.
  constexpr std::uint64_t kOpeningBytes = 1024;
  std::vector<std::uint64_t> starts{0};
  for (const InputFile& file : inputs_.files()) starts.push_back(starts.back() + file.size + kOpeningBytes);
  const VertexRange bytes = even_part(starts.back(), static_cast<std::uint64_t>(world.rank()), world.ranks());
  const auto page_at = [&](std::uint64_t byte) {
    return static_cast<std::uint64_t>(std::ranges::lower_bound(starts, byte) - starts.begin());
  };
  return {page_at(bytes.first), page_at(bytes.end)};
}

void Site::reject(std::size_t page, std::uint64_t line, const BadRecord& cause,
                  BadRecords& bad_records) const {
  const Block block{.text = inputs_.files()[page].path, .file = page, .segment = {page, line}, .line = line};
  bad_records.reject(block, block.text.data(), cause);
}

std::string Site::text_of(std::size_t page, PageKind kind, Lease& lease, BadRecords& bad_records) const {
  const InputFile& file = inputs_.files()[page];
  const std::uint64_t limit = std::min<std::uint64_t>(inputs_.options().max_record, kGiB);
  // A larger page is measured before it is held.
  constexpr std::uint64_t kSmallPage = 256 * kKiB;
  const std::uint64_t small = file.is_pipe ? 8 * kSmallPage : std::min(8 * (file.size + kKiB), kSmallPage);
  std::string text = inputs_.head(page, small);
  const bool is_whole = text.size() < small || file.is_pipe;
  std::uint64_t size = is_whole ? text.size() : 0;
  std::uint64_t needed = is_whole ? parsing_bytes(text, kind) : 0;
  for (const auto stream = is_whole ? nullptr : inputs_.open_stream(page); stream && size <= limit;) {
    const std::size_t count = stream->read(text);
    if (count == 0) break;
    size += count;
    needed += parsing_bytes({text.data(), count}, kind);
  }
  if (size > limit) {
    reject(page, 1, BadRecord("the page is longer than " + format_bytes(limit), "Raise --max-record"),
           bad_records);
    return {};
  }
  if (needed > inputs_.memory().largest_whole()) inputs_.memory().require(needed, file.name() + ": the page");
  lease.resize(needed);
  if (!is_whole) text = inputs_.head(page, size);
  std::uint64_t line = 1;
  for (std::size_t checked = 0, bad = 0;
       (bad = find_invalid_utf8(std::string_view(text).substr(checked))) != std::string_view::npos;) {
    line += count_line_ends(std::string_view(text).substr(checked, bad));
    reject(page, line,
           BadRecord("the text is not valid UTF-8", "Name the file's encoding, as in --encoding latin1"),
           bad_records);
    const std::size_t start = text.find_last_of("\r\n", checked + bad) + 1;
    checked = std::min(text.find_first_of("\r\n", checked + bad), text.size());
    text.replace(start, checked - start, checked - start, ' ');
  }
  return text;
}

std::optional<std::size_t> Site::find(const std::string& path) const {
  if (const auto page = pages_.find(path); page != pages_.end()) return page->second;
  for (const std::string& candidate : page_candidates(path)) {
    if (const auto page = pages_.find(candidate); page != pages_.end()) return page->second;
  }
  return std::nullopt;
}

std::optional<std::size_t> Site::find_by_name(const std::string& name) {
  const auto depth = [&](std::size_t page) { return std::ranges::count(names_[page], '/'); };
  const bool is_first_call = wiki_names_.empty();
  if (is_first_call) {
    std::size_t bytes = 0;
    for (std::size_t page = 0; page < size(); ++page)
      bytes += static_cast<std::size_t>(depth(page) + 1) * (kBytesPerName + names_[page].size());
    hold_names(bytes);
  }
  for (std::size_t page = 0; is_first_call && page < size(); ++page) {
    // A link may give any number of the page's folders.
    for (std::string end = wiki_name(names_[page]);; end.erase(0, end.find('/') + 1)) {
      std::size_t& best = wiki_names_.try_emplace(end, page).first->second;
      if (depth(page) < depth(best)) best = page;
      if (end.find('/') == std::string::npos) break;
    }
  }
  const auto found = wiki_names_.find(name);
  return found != wiki_names_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::size_t> Site::targets(std::size_t page, BadRecords& bad_records) {
  std::vector<std::size_t> targets;
  const PageKind kind = page_kind(names_[page]).value_or(PageKind::kHtml);
  Lease lease(inputs_.memory());
  const std::string text = text_of(page, kind, lease, bad_records);
  const auto follow = [&](const PageLink& link) {
    const auto& [path, name] = link;
    std::optional<std::size_t> target = find(path);
    if (!target && !name.empty()) target = find_by_name(name);
    if (target) {
      targets.push_back(*target);
    } else if (access((folder_ + path).c_str(), F_OK) != 0 && broken_++ == 0) {
      // A link to a file that is there but is no page, such as a PDF, is not broken.
      first_broken_ = fmt::format("from {} to {}", excerpt(names_[page]), excerpt(path));
    }
  };
  try {
    for_each_link(names_[page], text, kind, follow);
  } catch (const BadRecord& cause) {
    reject(page, 1, cause, bad_records);
  }
  return targets;
}

std::optional<std::string> Site::broken_links(World& world) const {
  const std::uint64_t count = world.sum(broken_);
  for (const std::string& first : world.gather(first_broken_)) {
    if (!first.empty())
      return fmt::format("left out {}, {}{}", format_count(count, "broken link"),
                         count > 1 ? "the first " : "", first);
  }
  return std::nullopt;
}

}  // namespace rankfold
