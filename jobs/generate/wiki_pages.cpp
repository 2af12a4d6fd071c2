// The odds in this file are fitted to English Wikipedia's markup per byte, which a data test compares.
#include "rankfold/jobs/generate/wiki_pages.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/spelling.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

// Each kind of draw has its own stream under the seed.
enum WikiStream : std::uint8_t {
  kOfTitle = 1,
  kOfRedirect,
  kOfLength,
  kOfSection,
  kOfTopic,
  kOfPlace,
  kOfTown
};

enum class PageKind : char { kArticle = 'A', kRedirect = 'R', kOther = 'O' };

PageKind kind_of_page(std::uint64_t page) {
  constexpr std::string_view kCycle = "ARARRAORARRAORARAROA";
  return static_cast<PageKind>(kCycle[page % kCycle.size()]);
}

struct WikiNamespace {
  unsigned key = 0;
  std::string_view prefix;
};

WikiNamespace namespace_of_page(std::uint64_t page) {
  constexpr std::array<WikiNamespace, 4> kOthers{
      {{4, "Project:"}, {6, "File:"}, {10, "Template:"}, {14, "Category:"}}};
  return kind_of_page(page) == PageKind::kOther ? kOthers[scramble(page) % kOthers.size()] : WikiNamespace();
}

// Zipf's law without its first ranks, since no page of a real wiki has a tenth of all links.
std::uint64_t popular_page(const WikiPages& wiki, PageKind kind, Random& random) {
  constexpr std::uint64_t kLeftOut = 16;
  std::uint64_t rank = 0;
  while (rank < kLeftOut) rank = random.zipf(wiki.count() + kLeftOut);
  std::uint64_t page = permute(rank - kLeftOut, wiki.count(), wiki.seed());
  while (kind_of_page(page) != kind) ++page;
  return page;
}

// Of a hundred targets, so many are redirects and so many are missing. The rest are articles.
std::uint64_t draw_target(const WikiPages& wiki, std::uint64_t redirects, std::uint64_t missing,
                          Random& random) {
  const std::uint64_t draw = random.below(100);
  if (draw < redirects) return popular_page(wiki, PageKind::kRedirect, random);
  if (draw >= redirects + missing) return popular_page(wiki, PageKind::kArticle, random);
  std::uint64_t page = wiki.count() + random.below(4 * wiki.count());
  while (kind_of_page(page) == PageKind::kOther) ++page;
  return page;
}

// After the lead. Most articles have a few sections, and some have a hundred.
std::uint64_t count_sections(const WikiPages& wiki, std::uint64_t page, std::uint64_t revision,
                             std::uint64_t revisions) {
  if (kind_of_page(page) != PageKind::kArticle) return 0;
  Random random(wiki.seed() + kOfLength, page);
  const std::uint64_t last = random.zipf(random.below(8) == 0 ? 100 : 24);
  return last * (revision + 1) / revisions;
}

// Where an article is, in ten-thousandths of a degree. The articles of one town share some words.
struct ArticlePlace {
  std::uint64_t town = 0;
  std::int64_t lon = 0;
  std::int64_t lat = 0;
};

std::optional<ArticlePlace> place_of_page(const WikiPages& wiki, std::uint64_t page) {
  Random random(wiki.seed() + kOfPlace, page);
  if (kind_of_page(page) != PageKind::kArticle || random.below(8) != 0) return std::nullopt;
  const std::uint64_t town = random.zipf(2000);
  Random of_town(wiki.seed() + kOfTown, town);
  const auto near = [&](std::int64_t least, std::uint64_t degrees) {
    const std::uint64_t centre = of_town.below(degrees * 10'000);
    return (least * 10'000) + static_cast<std::int64_t>(centre + random.below(2000));
  };
  return ArticlePlace{town, near(-179, 358), near(-55, 125)};
}

// Appends the parts of one page's wikitext.
class ArticleWriter {
 public:
  ArticleWriter(const WikiPages& wiki, std::uint64_t page, std::string& out)
      : wiki_(wiki), page_(page), place_(place_of_page(wiki, page)), random_(0, 0), out_(out) {}

  void lead() {
    begin_part(0);
    if (one_in(2)) put("{{Use dmy dates|date=May ", year(), "}}\n");
    if (kind_of_page(page_) == PageKind::kArticle && !one_in(3)) infobox();
    put("'''");
    wiki_.append_title(page_, out_);
    put("''' ");
    paragraph();
  }

  void section(std::uint64_t number) {
    begin_part(2 + number);
    const std::string_view level = one_in(2) ? "==" : "===";
    put(level);
    name(3);
    put(level, "\n");
    if (one_in(5)) around("{{Main|", 3, "}}\n");
    if (random_.below(9) < 4) picture();
    for (std::uint64_t count = random_.between(1, 3); count != 0; --count) paragraph();
    if (one_in(4)) list();
    if (one_in(22)) table();
  }

  void ending() {
    begin_part(1);
    put("==References==\n{{Reflist}}\n\n");
    if (place_) coordinates(*place_);
    for (std::uint64_t count = random_.between(1, 4); count != 0; --count) around("\n[[Category:", 4, "]]");
  }

 private:
  static constexpr std::uint64_t kVocabulary = 1'000'000;
  static constexpr std::uint64_t kWordsOfTown = 16;

  // A part has its own stream, so it is the same in each revision that has it.
  void begin_part(std::uint64_t part) { random_ = Random(wiki_.seed() + kOfSection, (page_ << 8) + part); }
  bool one_in(std::uint64_t odds) { return random_.below(odds) == 0; }

  // The order in which arguments are worked out is not defined, so at most one of them may draw a number.
  void put(const auto&... pieces) { (put_piece(pieces), ...); }
  void put_piece(std::string_view text) { out_ += text; }
  void put_piece(const Spelled& text) { out_ += text.view(); }
  Spelled number(std::uint64_t least, std::uint64_t most) {
    return Spelled::label("", random_.between(least, most));
  }
  Spelled year() { return number(1900, 2020); }

  // An article comes back to the words of its topic.
  std::uint64_t word_of_topic() {
    return Random(wiki_.seed() + kOfTopic, (page_ << 8) + random_.zipf(256)).zipf(kVocabulary);
  }

  void word() {
    const std::uint64_t draw = random_.below(1024);
    std::uint64_t rank = draw < 400 ? word_of_topic() : random_.zipf(draw < 600 ? 64 : kVocabulary / 8);
    if (place_ && draw >= 992) rank = kVocabulary + (place_->town * kWordsOfTown) + (rank % kWordsOfTown);
    append_word(wiki_.seed(), rank, draw == 500 || draw == 501 ? Script::kGreek : Script::kLatin, out_);
    if (rank % 256 == 255) put("é");
  }

  void words(std::uint64_t most, std::string_view between = " ") {
    word();
    for (std::uint64_t count = random_.below(most); count != 0; --count) {
      put(between);
      word();
    }
  }

  // Words that begin with a capital.
  void name(std::uint64_t most) {
    const std::size_t first = out_.size();
    words(most);
    if (out_[first] >= 'a' && out_[first] <= 'z') capitalise(out_[first]);
  }

  void around(std::string_view before, std::uint64_t most, std::string_view after = "") {
    put(before);
    name(most);
    put(after);
  }

  void link() {
    put("[[");
    const std::size_t first = out_.size();
    wiki_.append_title(draw_target(wiki_, 14, 8, random_), out_);
    if (one_in(3)) out_[first] = static_cast<char>(out_[first] - 'A' + 'a');
    if (one_in(100)) std::replace(out_.begin() + static_cast<std::ptrdiff_t>(first), out_.end(), ' ', '_');
    if (one_in(60)) around("#", 2);
    if (one_in(4)) around("|", 3);
    put("]]");
  }

  void address() {
    put("http://www.");
    append_word(wiki_.seed(), random_.zipf(kVocabulary), Script::kLatin, out_);
    put(".example/", year(), "/");
    words(8, "-");
    put(".html");
  }

  void citation() {
    const bool is_online = !one_in(3);
    put(is_online ? "{{cite web |url=" : "{{cite book |isbn=");
    is_online ? address() : put(number(1'000'000'000, 9'999'999'999));
    around(" |title=", 24);
    if (one_in(2)) around(" |work=", 4);
    put(" |publisher=");
    one_in(5) ? link() : name(4);
    put(" |year=", year());
    if (one_in(2)) put(" |volume=", number(1, 90));
    if (one_in(2)) put(" |page=", number(1, 400));
    if (is_online) put(" |accessdate=", number(1, 28), " May 2016");
    put("}}");
  }

  void reference() {
    put("<ref");
    const bool is_repeat = one_in(5);
    if (is_repeat || one_in(4)) around(" name=\"", 2, "\"");
    if (is_repeat) return put(" />");
    put(">");
    if (one_in(4)) {
      around("", 32, ". ");
      around("''", 8, "'', p. ");
      put(number(1, 400));
    } else {
      citation();
    }
    put("</ref>");
  }

  void small_template() {
    if (one_in(2)) return put("{{convert|", number(1, 900), "|km|mi|abbr=on}}");
    if (one_in(2)) return put("{{Citation needed|date=May ", year(), "}}");
    put("{{nowrap|{{lang|el|");
    append_word(wiki_.seed(), random_.zipf(kVocabulary), Script::kGreek, out_);
    put("}}}}");
  }

  void phrase() {
    const std::uint64_t draw = random_.below(4000);
    if (draw < 200) return link();
    if (draw < 232) return around("''", 3, "''");
    if (draw < 264) return around("\"", 4, "\"");
    if (draw < 284) return small_template();
    if (draw < 340) return put(year());
    if (draw < 356) return put(year(), "–21");
    if (draw < 366) return put(number(1, 900), "&nbsp;km");
    if (draw < 369) return around("<!-- ", 16, " -->");
    if (draw < 374) return put("m<sup>", number(2, 3), "</sup>");
    if (draw < 375) return put("<math>\\frac{x^{", number(2, 9), "}}{2} < y</math>");
    draw < 800 ? name(1) : word();
  }

  void phrases(std::uint64_t count) {
    name(1);
    for (; count != 0; --count) {
      put(one_in(14) ? ", " : " ");
      phrase();
    }
  }

  void paragraph() {
    for (std::uint64_t count = random_.between(1, 7); count != 0; --count) {
      phrases(random_.between(8, 34));
      put(".");
      if (random_.below(5) < 2) reference();
      put(count == 1 ? "\n\n" : " ");
    }
  }

  void picture() {
    around("[[File:", 5, ".jpg|thumb|");
    if (one_in(3)) put(number(12, 30), "0px|");
    phrases(random_.between(3, 16));
    put("]]\n");
  }

  void list() {
    for (std::uint64_t count = random_.between(3, 15); count != 0; --count) {
      put("* ");
      if (one_in(4)) {
        put("[");
        address();
        around(" ", 6, "]");
      } else {
        one_in(4) ? citation() : link();
      }
      put("\n");
    }
    put("\n");
  }

  void value() {
    const std::uint64_t draw = random_.below(16);
    if (draw < 4) return link();
    if (draw < 5) return small_template();
    if (draw < 6) return around("<small>", 3, "</small><br />");
    draw < 11 ? put(number(1, 99'999)) : name(3);
  }

  void table() {
    const std::uint64_t columns = random_.between(3, 7);
    put("{| class=\"wikitable sortable\" style=\"text-align:right\"\n");
    for (std::uint64_t column = 0; column < columns; ++column) around("! ", 2, "\n");
    const std::string_view between = one_in(3) ? " || " : "\n| ";
    for (std::uint64_t rows = random_.between(3, 34); rows != 0; --rows) {
      for (std::uint64_t column = 0; column < columns; ++column) {
        put(column == 0 ? "|-\n| " : between);
        if (one_in(4)) put("style=\"text-align:left\" | ");
        value();
      }
      put("\n");
    }
    put("|}\n\n");
  }

  void infobox() {
    around("{{Infobox ", 1, "\n");
    for (std::uint64_t count = random_.between(6, 40); count != 0; --count) {
      put("| ");
      words(2, "_");
      put(" = ");
      if (!one_in(6)) value();
      if (one_in(16)) reference();
      put("\n");
    }
    put("}}\n");
  }

  void sexagesimal(std::int64_t degrees, std::string_view positive, std::string_view negative) {
    const auto seconds = static_cast<std::uint64_t>(degrees < 0 ? -degrees : degrees) * 3600 / 10'000;
    put(Spelled::label("|", seconds / 3600), Spelled::label("|", seconds / 60 % 60),
        Spelled::label("|", seconds % 60), "|", degrees < 0 ? negative : positive);
  }

  void coordinates(const ArticlePlace& place) {
    put(one_in(2) ? "{{Coord" : "{{coord");
    if (one_in(2)) {
      put("|", Spelled::decimal(place.lat, 4), "|", Spelled::decimal(place.lon, 4));
    } else {
      sexagesimal(place.lat, "N", "S");
      sexagesimal(place.lon, "E", "W");
    }
    put("|type:city|display=", one_in(3) ? "inline,title" : "title", "}}\n");
  }

  const WikiPages& wiki_;
  std::uint64_t page_;
  std::optional<ArticlePlace> place_;
  Random random_;
  std::string& out_;
};

}  // namespace

unsigned WikiPages::namespace_of(std::uint64_t page) { return namespace_of_page(page).key; }

void WikiPages::append_title(std::uint64_t page, std::string& out) const {
  out += namespace_of_page(page).prefix;
  const std::size_t first = out.size();
  append_word(seed_ + kOfTitle, page + 1000, Script::kLatin, out);
  capitalise(out[first]);
  Random random(seed_ + kOfTitle, page);
  for (std::uint64_t count = random.below(3); count != 0; --count) {
    out += ' ';
    append_word(seed_, random.zipf(10'000), Script::kLatin, out);
  }
}

std::optional<std::uint64_t> WikiPages::redirect_of(std::uint64_t page) const {
  if (kind_of_page(page) != PageKind::kRedirect) return std::nullopt;
  Random random(seed_ + kOfRedirect, page);
  return draw_target(*this, 2, 2, random);
}

void WikiPages::make_text(std::uint64_t page, std::uint64_t revision, std::uint64_t revisions,
                          std::string& text) const {
  text.clear();
  if (const std::optional<std::uint64_t> target = redirect_of(page)) {
    text += "#REDIRECT [[";
    append_title(*target, text);
    text += page % 3 == 0 ? "]]\n\n{{R from move}}" : "]]";
    return;
  }
  ArticleWriter writer(*this, page, text);
  writer.lead();
  const std::uint64_t sections = count_sections(*this, page, revision, revisions);
  for (std::uint64_t section = 0; section < sections; ++section) writer.section(section);
  writer.ending();
}

std::uint64_t WikiPages::rough_size(std::uint64_t page, std::uint64_t revision,
                                    std::uint64_t revisions) const {
  Random random(seed_ + kOfLength, page + revision);
  if (kind_of_page(page) == PageKind::kRedirect) return random.between(20, 60);
  return random.between(300, 3000) + (2700 * count_sections(*this, page, revision, revisions));
}

}  // namespace rankfold::synthetic
