// MinHash, and the near duplicates among texts. docs/near-duplicates.md is the reference.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "rankfold/api/graph.h"
#include "rankfold/sketch/minhash.h"         // IWYU pragma: export
#include "rankfold/sketch/minhash_ngrams.h"  // IWYU pragma: export
#include "rankfold/sketching/near_links.h"
#include "rankfold/sketching/near_signatures.h"  // IWYU pragma: export

namespace rankfold {

// Takes records of a unique id and a text in UTF-8, and reads them once, now. Texts that are similar enough
// are linked, and a group is all that links connect. Gives (id, the least id of its group) for each id that
// is not the least of its group, in no order. Equal texts are always in one group.
template <class Chain, class Content>
Dataset<std::uint64_t, std::uint64_t> near_duplicates(const Pipeline<Chain, std::uint64_t, Content>& texts,
                                                      const NearOptions& options = {}) {
  options.check();
  const auto signer = std::make_shared<detail::TextSigner>(texts.context().memory, options);
  const auto signatures = texts.template then<std::uint64_t, std::string_view>(
      "minhash",
      [signer](std::uint64_t id, std::string_view text, auto& emit) { emit(id, signer->sign(text)); });
  return least_of_components(detail::link_similar(signatures, options.similarity))
      .filter([](std::uint64_t id, std::uint64_t least) { return id != least; });
}

}  // namespace rankfold
