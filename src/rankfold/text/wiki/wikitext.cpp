#include "rankfold/text/wiki/wikitext.h"

#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/text/wiki/prose.h"
#include "rankfold/text/wiki/structure.h"

namespace rankfold {

class WikitextReader::Pass {
 public:
  explicit Pass(WikiSite wiki) : site(std::move(wiki)), structure(site.names()), prose(site.names()) {}

  WikiSite site;
  wikitext::Structure structure;
  wikitext::ProseWriter prose;
};

WikitextReader::WikitextReader(const WikiSite& site) : pass_(std::make_unique<Pass>(site)) {}
WikitextReader::WikitextReader(WikitextReader&&) noexcept = default;
WikitextReader& WikitextReader::operator=(WikitextReader&&) noexcept = default;
WikitextReader::~WikitextReader() = default;

WikitextContent WikitextReader::read(std::string_view wikitext, WikitextParts wanted) {
  if (wikitext.size() >= 2 * kGiB) throw BadRecord("the wikitext of a revision is longer than 2 GiB");
  pass_->structure.read(wikitext, wanted);
  return {.prose = wanted.prose ? pass_->prose.write(wikitext, pass_->structure.cuts()) : std::string_view(),
          .links = pass_->structure.links(),
          .coordinates = pass_->structure.coordinates()};
}

std::size_t WikitextReader::bytes_held() const {
  return pass_->structure.bytes_held() + pass_->prose.bytes_held();
}

}  // namespace rankfold
