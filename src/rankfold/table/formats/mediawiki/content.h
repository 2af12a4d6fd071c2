// The cells that come of a revision's text. Each is worked out when it is first asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/text/wiki/wikitext.h"

namespace rankfold {

// What a page says of being a redirect.
enum class RedirectSign : std::uint8_t {
  kNone,
  kTarget,   // It names its target.
  kFlag,     // It is one, and its text names the target, as in the schemas before 0.6.
  kUnknown,  // The schema is so old that it may have no flag.
};

// A bit for each member of WikitextParts, or a set of them.
using WikitextPart = unsigned;

// Its views last as long as its row in the batch.
struct RevisionContent {
  enum class State : std::uint8_t {
    kEscaped,
    kUnescaped,
    kMissing,  // It was deleted, or the wiki has lost it.
    kStub,     // The dump leaves it out.
  };

  State state = State::kMissing;
  std::string_view text{};
  std::optional<std::int64_t> bytes{};
  bool is_wikitext = true;  // And not a style sheet, a script or data.
  RedirectSign redirect = RedirectSign::kNone;
  std::string_view target{};
  WikitextContent read{};
  WikitextPart parts_asked = 0;
  WikitextPart parts_read = 0;

  bool has_text() const { return state == State::kEscaped || state == State::kUnescaped; }
};

// The cell of a source, for a value that may be missing. It lasts as long as the rows in `batch`, or `text`.
std::string_view dump_cell(const CellSource& source, std::optional<std::string_view> text);
std::string_view dump_cell(const CellSource& source, std::optional<std::int64_t> number, RowBatch& batch);

class ContentReader {
 public:
  ContentReader(WikiSite site, std::span<const CellSource> sources);

  // These throw BadRecord.
  std::string_view cell(const CellSource& source, RevisionContent& content, RowBatch& batch);
  // For a content whose page does not name its target. Empty if it is no redirect, or has no text.
  std::string target_in_text(const RevisionContent& content);

  // Gives back the memory that a long text has taken.
  void shrink();

 private:
  // Lasts until the next call.
  std::string_view wikitext(const RevisionContent& content);
  // Has `content.read` hold this part.
  void read(RevisionContent& content, WikitextPart part, RowBatch& batch);

  WikiSite site_;
  WikitextReader reader_;
  WikitextPart wanted_ = 0;
  // The texts that were asked for a part, and those that were then asked for another.
  std::uint64_t asked_ = 0;
  std::uint64_t asked_again_ = 0;
  std::string room_;
};

}  // namespace rankfold
