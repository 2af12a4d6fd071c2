#include "rankfold/jobs/generate/wiki_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/revisions.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

using DumpForm = GenerateWikiOptions::Form;

constexpr std::string_view kStartOfDump =
    R"(<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <siteinfo>
    <sitename>Synthetic</sitename>
    <dbname>syntheticwiki</dbname>
    <base>https://wiki.example/wiki/Main_Page</base>
    <generator>rankfold generate wiki</generator>
    <case>first-letter</case>
    <namespaces>
      <namespace key="-2" case="first-letter">Media</namespace>
      <namespace key="-1" case="first-letter">Special</namespace>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="2" case="first-letter">User</namespace>
      <namespace key="4" case="first-letter">Project</namespace>
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
)";

std::uint64_t count_wiki_pages(const GenerateWikiOptions& options) {
  if (options.rows > 1'000'000'000'000) throw UsageError("a wiki has at most 10^12 rows. Lower --rows.");
  if (!options.pages) return options.form == DumpForm::kArticles ? options.rows : (options.rows + 19) / 20;
  if (options.form == DumpForm::kArticles)
    throw UsageError(
        "a dump of articles has a page for each row. Leave --pages out, or pass --form history.");
  if (*options.pages == 0 || *options.pages > options.rows)
    throw UsageError("a page has at least one row. Give --pages between 1 and --rows.");
  return *options.pages;
}

void append_as_xml(std::string_view text, std::string& out) {
  std::size_t copied = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte != '<' && byte != '>' && byte != '"' && byte != '&') continue;
    out += text.substr(copied, i - copied);
    out += byte == '<' ? "&lt;" : (byte == '>' ? "&gt;" : (byte == '"' ? "&quot;" : "&amp;"));
    copied = i + 1;
  }
  out += text.substr(copied);
}

}  // namespace

WikiDump::WikiDump(const GenerateWikiOptions& options)
    : options_(options), pages_(options.seed, count_wiki_pages(options)) {}

// Each page has one row. The others are shared out along a hyperbola, which gives the oldest pages 16 times
// their even share and the newest a 16th.
std::uint64_t WikiDump::first_row(std::uint64_t page) const {
  const __uint128_t others = options_.rows - pages_.count();
  return page + static_cast<std::uint64_t>(others * 16 * page / ((15 * page) + pages_.count()));
}

std::uint64_t WikiDump::page_of(std::uint64_t row) const {
  std::uint64_t page = 0;
  for (std::uint64_t step = std::bit_floor(pages_.count()); step != 0; step /= 2) {
    if (page + step < pages_.count() && first_row(page + step) <= row) page += step;
  }
  return page;
}

std::string_view WikiDump::row(std::uint64_t number) {
  xml_ = number == 0 ? kStartOfDump : "";
  if (number < options_.rows) {
    const std::uint64_t page = page_of(number);
    if (number == first_row(page)) open_page(page);
    add_revision(page, number);
    if (number + 1 == first_row(page + 1)) xml_ += "  </page>\n";
  }
  if (number + 1 >= options_.rows) xml_ += "</mediawiki>\n";
  xml_.pop_back();
  return xml_;
}

void WikiDump::open_page(std::uint64_t page) {
  xml_ += "  <page>\n    <title>";
  pages_.append_title(page, xml_);
  fmt::format_to(std::back_inserter(xml_), "</title>\n    <ns>{}</ns>\n    <id>{}</id>\n",
                 WikiPages::namespace_of(page), page + 1);
  if (const std::optional<std::uint64_t> target = pages_.redirect_of(page)) {
    xml_ += "    <redirect title=\"";
    pages_.append_title(*target, xml_);
    xml_ += "\" />\n";
  }
}

void WikiDump::add_revision(std::uint64_t page, std::uint64_t row) {
  const std::uint64_t revision = row - first_row(page);
  const std::uint64_t revisions = first_row(page + 1) - first_row(page);
  const auto out = std::back_inserter(xml_);
  Random random(options_.seed, row);

  fmt::format_to(out, "    <revision>\n      <id>{}</id>\n", row + 1);
  if (revision != 0) fmt::format_to(out, "      <parentid>{}</parentid>\n", row);
  // Each revision falls in its own part of the twenty years, so a page's revisions are in order.
  constexpr std::uint64_t kSeconds = kDaysOfEdits * kSecondsOfDay;
  make_timestamp(
      static_cast<std::uint64_t>(((__uint128_t{revision} * kSeconds) + random.below(kSeconds)) / revisions),
      piece_);
  fmt::format_to(out, "      <timestamp>{}</timestamp>\n      <contributor>\n", piece_);
  if (random.below(6) == 0) {
    fmt::format_to(out, "        <ip>192.0.2.{}</ip>\n", random.between(1, 254));
  } else {
    fmt::format_to(out, "        <username>User{0}</username>\n        <id>{0}</id>\n",
                   random.zipf(options_.users) + 1);
  }
  xml_ += "      </contributor>\n";
  if (random.below(4) == 0) xml_ += "      <minor />\n";
  if (random.below(5) != 0) {
    make_text_line(options_.seed, row, 100'000, Script::kLatin, piece_);
    fmt::format_to(out, "      <comment>{}</comment>\n", piece_);
  }
  xml_ += "      <model>wikitext</model>\n      <format>text/x-wiki</format>\n";

  if (options_.form == DumpForm::kStub) {
    fmt::format_to(out, "      <text id=\"{}\" bytes=\"{}\" />\n", row + 1,
                   pages_.rough_size(page, revision, revisions));
  } else {
    pages_.make_text(page, revision, revisions, piece_);
    fmt::format_to(out, R"(      <text bytes="{}" xml:space="preserve">)", piece_.size());
    append_as_xml(piece_, xml_);
    xml_ += "</text>\n";
  }
  // It has the length of a checksum and compresses as badly, but it is not the text's.
  make_key(options_.seed, row, piece_);
  fmt::format_to(out, "      <sha1>{}</sha1>\n    </revision>\n", piece_);
}

}  // namespace rankfold::synthetic
