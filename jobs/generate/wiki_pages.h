// The pages of a synthetic wiki. A title and a text are functions of the seed, the wiki's size and the page's
// number, so any rank can link to any page.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rankfold::synthetic {

class WikiPages {
 public:
  WikiPages(std::uint64_t seed, std::uint64_t count) : seed_(seed), count_(count) {}

  std::uint64_t seed() const { return seed_; }
  std::uint64_t count() const { return count_; }

  static unsigned namespace_of(std::uint64_t page);
  // No two pages share a title, and none has a character that XML escapes. A number from count() on names a
  // page that is missing.
  void append_title(std::uint64_t page, std::string& out) const;
  std::optional<std::uint64_t> redirect_of(std::uint64_t page) const;

  // A page grows with its revisions, which count from 0. Its last one does not depend on how many there are.
  void make_text(std::uint64_t page, std::uint64_t revision, std::uint64_t revisions,
                 std::string& text) const;
  // Roughly the size of that text, without the work of making it.
  std::uint64_t rough_size(std::uint64_t page, std::uint64_t revision, std::uint64_t revisions) const;

 private:
  std::uint64_t seed_;
  std::uint64_t count_;
};

}  // namespace rankfold::synthetic
