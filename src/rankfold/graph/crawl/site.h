// A folder of Markdown and HTML pages, and the links between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rankfold/graph/build/links.h"
#include "rankfold/graph/crawl/page_links.h"
#include "rankfold/io/input/block.h"

namespace rankfold {

bool is_page(const InputFile& file);

class Site {
 public:
  // `inputs` were listed from `names`, and outlive the site. Throws if one is not a page.
  Site(const Inputs& inputs, const std::vector<std::string>& names);

  std::size_t size() const { return names_.size(); }
  // The page's path within the folder.
  const std::string& name(std::size_t page) const { return names_[page]; }
  // The pages that a rank reads: a run of them, with about as many bytes as the other ranks'.
  VertexRange part(const World& world) const;

  // The pages that this one links to, in its order. Counts the links that lead nowhere.
  std::vector<std::size_t> targets(std::size_t page, BadRecords& bad_records);

  // Collective. On the root, a line about the broken links, if there are any.
  std::optional<std::string> broken_links(World& world) const;

 private:
  void reject(std::size_t page, std::uint64_t line, const BadRecord& cause, BadRecords& bad_records) const;
  // `lease` gets what parsing the page takes.
  std::string text_of(std::size_t page, PageKind kind, Lease& lease, BadRecords& bad_records) const;
  void hold_names(std::size_t bytes);
  std::optional<std::size_t> find(const std::string& path) const;
  std::optional<std::size_t> find_by_name(const std::string& name);

  const Inputs& inputs_;
  std::string folder_;  // Empty, or with its final slash.
  Lease names_lease_;
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> pages_;
  std::unordered_map<std::string, std::size_t> wiki_names_;  // Filled for the first wiki link.
  std::uint64_t broken_ = 0;
  std::string first_broken_;
};

}  // namespace rankfold
