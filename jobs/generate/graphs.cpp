#include "rankfold/jobs/generate/graphs.h"

#include <algorithm>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

struct Site {
  std::uint64_t first;
  std::uint64_t size;  // The last site may reach past the last page.
  bool closed;
};

// Each run of 4096 ids is cut into sites of one size.
Site site_of(std::uint64_t seed, std::uint64_t page) {
  const std::uint64_t size = std::uint64_t{16} << Random(seed + 1, page / 4096).below(9);
  const std::uint64_t first = page & ~(size - 1);
  return {first, size, Random(seed + 2, first).below(10) == 0};
}

}  // namespace

Link rmat_link(const GraphShape& shape, std::uint64_t row) {
  // Where the first three quadrants end, in 16 bits.
  constexpr std::uint64_t kA = 57 * 65536 / 100;
  constexpr std::uint64_t kB = 76 * 65536 / 100;
  constexpr std::uint64_t kC = 95 * 65536 / 100;
  const auto levels = static_cast<unsigned>(std::bit_width(shape.pages - 1));
  Random random(shape.seed, row);
  Link link{};
  do {
    link = {};
    std::uint64_t bits = 0;
    for (unsigned level = 0; level < levels; ++level, bits >>= 16) {
      if (level % 4 == 0) bits = random.next();
      const std::uint64_t draw = bits & 0xFFFF;
      const std::uint64_t quadrant =
          std::uint64_t{draw >= kA} + std::uint64_t{draw >= kB} + std::uint64_t{draw >= kC};
      link = {link.source << 1 | quadrant >> 1, link.target << 1 | (quadrant & 1)};
    }
  } while (std::max(link.source, link.target) >= shape.pages);
  return {permute(link.source, shape.pages, shape.seed), permute(link.target, shape.pages, shape.seed)};
}

Link web_link(const GraphShape& shape, std::uint64_t row) {
  // Rows are spread evenly over groups of 16 pages; `place` has 16 bits for the place within the group.
  const auto place = static_cast<std::uint64_t>((Uint128{row} * shape.pages << 12) / shape.links);
  const std::uint64_t group = (place >> 16) * 16;
  const std::uint64_t within = place & 0xFFFF;
  const Site site = site_of(shape.seed, group);
  // Squaring gives a group's first pages the most links. Its last has none, unless that would open the site.
  const std::uint64_t source = group + (within * within * (site.closed ? 16 : 15) >> 32);

  Random random(shape.seed, row);
  const bool to_popular_page = random.below(2) == 0;
  const auto draw = [&](std::uint64_t size) {
    return to_popular_page ? random.zipf(size) : random.below(size);
  };
  if (!site.closed && random.below(20) == 0)
    return {source, permute(draw(shape.pages), shape.pages, shape.seed)};
  return {source, site.first + draw(std::min(site.size, shape.pages - site.first))};
}

void make_url(std::uint64_t seed, std::uint64_t page, std::string& url) {
  url = "https://";
  append_word(seed, site_of(seed, page).first, Script::kLatin, url);
  url += ".example/";
  append_word(seed + 1, page, Script::kLatin, url);
  url += ".html";
}

}  // namespace rankfold::synthetic
