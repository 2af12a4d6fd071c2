// Synthetic graphs. Each link is a function of the seed, the sizes and its number alone.
#pragma once

#include <cstdint>
#include <string>

namespace rankfold::synthetic {

struct Link {
  std::uint64_t source;
  std::uint64_t target;
};

struct GraphShape {
  std::uint64_t seed;
  std::uint64_t pages;  // Ids are below this; some may have no link.
  std::uint64_t links;
};

// R-MAT with the Graph500 probabilities (0.57, 0.19, 0.19, 0.05) and scrambled ids: hubs, no locality,
// and ranks that settle fast.
Link rmat_link(const GraphShape& shape, std::uint64_t row);

// Sites of 16 to 4096 consecutive ids, listed by source as a crawl is. 95% of a site's links stay inside
// it, and one site in ten has none that leaves, so ranks settle slowly.
Link web_link(const GraphShape& shape, std::uint64_t row);

// An address of about 50 bytes that no other page has.
void make_url(std::uint64_t seed, std::uint64_t page, std::string& url);

}  // namespace rankfold::synthetic
