// The rules of docs/wikitext.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "wikitext_checks.h"

namespace rankfold {
namespace {

using Examples = std::vector<std::pair<std::string, std::string>>;

WikiSite site_of(std::string language, std::vector<WikiNamespace> namespaces = {},
                 TitleCase title_case = TitleCase::kFirstLetter) {
  std::string database = language + "wiki";
  return WikiSite({std::move(language), title_case, std::move(namespaces), std::move(database)});
}

WikiSite german() {
  return site_of("de", {{0, ""},
                        {4, "Wikipedia"},
                        {6, "Datei"},
                        {10, "Vorlage"},
                        {14, "Kategorie"},
                        {2302, "Gadget-Definition", TitleCase::kCaseSensitive}});
}

void expect_prose(const Examples& examples, const WikiSite& site = site_of("en")) {
  WikitextReader reader(site);
  for (const auto& [text, prose] : examples) {
    EXPECT_EQ(reader.read(text, {.prose = true}).prose, prose) << text;
    EXPECT_EQ(checks::broken_wikitext_rule(reader, text), "") << text;
  }
}

void expect_titles(const Examples& examples, const WikiSite& site = site_of("en")) {
  WikitextReader reader(site);
  for (const auto& [target, title] : examples) {
    EXPECT_EQ(site.title_of(target), title) << target;
    for (const std::string end : {"]]", "|label]]"}) {
      EXPECT_EQ(reader.read("[[" + target + end, {.links = true}).links, title.empty() ? "" : title + "\n")
          << target;
    }
  }
}

std::optional<WikiCoordinates> place_in(const std::string& text) {
  return WikitextReader(german()).read(text, {.coordinates = true}).coordinates;
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += piece;
  return text;
}

TEST(WikiProse, DropsTemplatesReferencesAndComments) {
  expect_prose({{"", ""},
                {"{{Infobox|a={{b|[[c|d]]}}\n|e=f}}\nText", "Text"},
                {"a {{{1|{{b}}}}} c {{{{{d}}}}} e", "a c e"},
                {"Ulm<ref name=\"a\">{{cite|b}}</REF >is<ref name=a/>, old", "Ulm is, old"},
                {"1990{{ndash}}1995", "1990 1995"},
                {"'''{{lang|fr|a}}''' b", "  b"},
                {"wo<!-- {{ -->rd", "word"},
                {"{{a|<!-- }} -->b<nowiki>}}</nowiki><math>}}</math>}}c", "c"},
                {"a<ref>{{b</ref> c}} d", "a c}} d"},
                {"a <math>x^{{2}}</math> b<gallery>\nc.jpg|d\n</gallery><source lang=c>e</source>", "a b"},
                {"<references>\n<ref name=a>b</ref>\n</references>c", "c"}});
}

TEST(WikiProse, KeepsWhatLinksShow) {
  expect_prose({{"[[bus]]es and [[Ulm Minster|the ''minster'']]", "buses and the minster"},
                {"[[a|b|c]] [[d|]] [[#History|e]] [[:Category:F]]", "b|c d e Category:F"},
                {"[[{{a}}|b]] [[c<!-- | -->d|e{{f|g}}h]]", "b e h"},
                {"''[[a|''b'']]''", "b"},
                {"[[!!!]]\n[[*NSYNC]]", "!!!\n*NSYNC"},
                {"[[a|b [[c]] d]]", "[[a|b c d]]"},
                {"[[a\nb]] [[a>b]]", "[[a\nb]] [[a>b]]"},
                {"a [http://b.org/?c=d the site] e [//f.org] g", "a the site e g"},
                {"[[http://a.org b]] [sic] [http://c.org d\ne]", "[b] [sic] [ d\ne]"},
                {"[http://a.org/{{b}}/c?d={{e}}&f g] http://a.org/{{b}}c h/{{i}}j", "g h/ j"},
                {"http://a.org/<ref>b</ref>c http://a.org{{d}}e", "c e"},
                {"See https://a.org/b_(c), or http://d.org now", "See , or now"}});
}

TEST(WikiProse, DropsFilesCategoriesAndLanguages) {
  expect_prose(
      {{"a[[File:b.png|thumb|200px|c [[d]] [http://e.org f]]]g", "a g"},
       {"a [[ image : {{b}} |thumb]] [[category:c|d]] [[Category:]]", "a"},
       {"a\n[[de:B]]\n[[zh-min-nan:C]]\n[[simple:D]]\n[[tl:E]]\n[[sh:F]]\n[[nds-nl:G]]", "a"},
       {"At [[re:publica]]", "At re:publica"},
       {"[[:de:A|b]] [[wikt:c|c]] [[doi:10.1/d|e]] [[CSI: Miami]] [[Media:f.ogg|g]]", "b c e CSI: Miami g"},
       {"a [[Commons:Category:B]] [[commons:C|d]]", "a d"}});
  expect_prose(
      {{"a [[Datei:b|mini]] [[Bild:c.JPG|thumb|200px|d [[e]]]] [[File:f]] [[KATEGORIE:g]] [[de:h|i]]", "a i"},
       {"a __KEIN_INHALTSVERZEICHNIS__b __init__", "a b __init__"}},
      german());
}

TEST(WikiProse, DropsTables) {
  expect_prose({{"a\n{| class=b\n|c\nd\n:{|\n!e\n|}\nf\n|} g", "a\ng"},
                {"a<table><tr><td>b<table><td>c</table>d</TABLE>e", "a\ne"},
                {"{{start}}\n! a\n|-\n| b\n|}\nc", "c"},
                {"{|\n|a\n{{end}}\nb\n{|\nc\n|}\nd", "b\nd"},
                {"!Kung is a language", "!Kung is a language"}});
}

TEST(WikiProse, DropsTheMarkupOfLinesAndStyles) {
  expect_prose({{"== A = b == <!-- c -->\n\n\n===D===\n= e", "A = b\nD\n= e"},
                {"* a\n*# b\n; c: d\n:: e\n----\nf", "a\nb\nc: d\ne\nf"},
                {"''a'' '''b'''s '''''c''''' ''''d''''", "a bs c 'd'"},
                {"The ''Titanic'''s crew\nde l'''amour''", "The Titanic's crew\nde l'amour"},
                {"H<sub>2</sub>O<br/>a<div style=\"b\">c</div>1 < 2 <vector>", "H2O\na\nc\n1 < 2 <vector>"},
                {"__NOTOC__a __FILE__", "a __FILE__"},
                {"#REDIRECT [[A]]", "A"}});
}

TEST(WikiProse, DecodesEntitiesOnce) {
  expect_prose({{"&eacute;&#233;&#xE9;&nbsp;&amp;lt;&nGt;", "ééé\u00A0&lt;\u226B\u20D2"},
                {"AT&T &notit; &eacute &#0; &#xD800; &#99999999999;",
                 "AT&T &notit; &eacute &#0; &#xD800; &#99999999999;"},
                {"&#91;&#91;a]] &lt;b&gt;", "[[a]] <b>"},
                {"a<nowiki>[[b]] ''c'' &lt;\n| d</nowiki>e<nowiki/>s<pre>{{f}}</pre>",
                 "a[[b]] ''c'' <\n| des {{f}}"}});
}

TEST(WikiProse, ChoosesTheFirstVariant) {
  expect_prose({{"-{zh-cn:计算机; zh-tw:電腦}-和-{H|zh-cn:a;zh-tw:b}--{C}-[[分类:d]]", "计算机和C"}},
               site_of("zh"));
  expect_prose({{"-{a}-", "-{a}-"}});
}

TEST(WikiProse, LeavesUnclosedMarkupAsText) {
  for (const std::string open : {"{{", "{{{", "[[", "[[File:a|", "<ref>", "<ref ", "<nowiki>", "<math>"}) {
    expect_prose({{"a " + open + " b {{c}} [[d|e]]\nf", "a " + open + " b e\nf"}});
  }
}

TEST(WikiProse, EndsAtACommentThatNeverCloses) {
  expect_prose({{"a <!-- b [[c]]\nd", "a"},
                {"a<!-->b", "a"},
                {"a {{b|<!-- c}} d", "a {{b|"},
                {"a<ref>b<!-- c</ref> d --> e", "a d --> e"},
                {"<nowiki><!--</nowiki> a", "<!-- a"}});
  EXPECT_FALSE(place_in("<!-- {{coord|1|2|display=t}}"));
}

TEST(WikiProse, KeepsANumberFromItsExponent) {
  expect_prose({{"10<sup>6</sup> km<sup>2</sup> 1<sup>st</sup>", "10 6 km2 1st"},
                {"101<SUB>2</SUB> <sup>1</sup>2 1<b>2</b>", "101 2 1 2 12"}});
}

TEST(WikiLinks, AreFoundOutsideCommentsAndLiteralText) {
  WikitextReader reader(site_of("en"));
  const Examples examples = {
      {"[[a]] {{b|c=[[d|e]]}} <ref>[[f]]</ref> [[a]]\n{|\n|[[g]]\n|}", "A\nD\nF\nA\nG\n"},
      {"<!-- [[a]] --><nowiki>[[b]]</nowiki><pre>[[c]]</pre><math>[[d]]</math>[<nowiki/>[e]]", ""},
      {"[[File:a.png|[[b]]]]<gallery>\nc.png|[[d]]\n</gallery>", "B\nFile:A.png\nD\n"},
      {"[[a<!-- b -->c]] [[{{d}}]] [[e#{{f}}|g]] [[http://h.org]] [[[i]]] [[j", "Ac\nE\n"},
      {"{{a [[b]] <ref> [[c]] <!-- [[d]]", "B\nC\n"},
      {"<ref>[[a]] <!-- [[b]]</ref> [[c]]", "A\nC\n"}};
  for (const auto& [text, links] : examples)
    EXPECT_EQ(reader.read(text, {.links = true}).links, links) << text;
}

TEST(WikiTitles, AreNormalised) {
  expect_titles({{"new york", "New york"},
                 {" _New__ York_ ", "New York"},
                 {"a  b", "A b"},
                 {"a\u00A0\u3000b\u200E", "A b"},
                 {"Ulm #History", "Ulm"},
                 {": ulm", "Ulm"},
                 {"caf%C3%A9", "Café"},
                 {"100% a+b", "100% a+b"},
                 {"AT&amp;T&#39;s", "AT&T's"},
                 {"a&#35;b", "A"},
                 {"e\u0301a", "Éa"},
                 {"e&#x301;", "É"},
                 {"a: b", "A: b"},
                 {".NET", ".NET"},
                 {"en:w:talk:a", "Talk:A"},
                 {std::string(255, 'A'), std::string(255, 'A')}});
}

TEST(WikiTitles, MayBeInvalid) {
  for (const std::string target : {"", " ", "#a", "::a", "Talk:", "a%FF", "&#65;%C3", "a&lt;", "a%7Cb",
                                   "a\tb", "..", "../a", "a/./b", "a~~~", "a\uFFFD"}) {
    expect_titles({{target, ""}});
  }
  expect_titles({{std::string(256, 'A'), ""}, {std::string(5000, 'A'), ""}});
}

TEST(WikiTitles, FollowTheSitesNamespacesAndCase) {
  expect_titles({{"kategorie _: ärzte", "Kategorie:Ärzte"},
                 {":Category:a", "Kategorie:A"},
                 {"IMAGE:a", "Datei:A"},
                 {"project:a", "Wikipedia:A"},
                 {"user_talk:a", "User talk:A"},
                 {"gadget-definition:a", "Gadget-Definition:a"},
                 {"ß", "ß"},
                 {"ﬁ", "ﬁ"},
                 {"ǆ", "Ǆ"},
                 {"ǅ", "ǅ"},
                 {"თბილისი", "თბილისი"},
                 {"ⅳ", "ⅳ"},
                 {"ıi", "Ii"},
                 {"москва", "Москва"}},
                german());
  expect_titles({{"istanbul", "İstanbul"}, {"ırmak", "Irmak"}}, site_of("tr"));
  expect_titles({{"polish", "polish"}, {"é", "é"}, {"user:a", "User:A"}},
                site_of("en", {{2, "User"}}, TitleCase::kCaseSensitive));
  EXPECT_EQ(site_of("bg", {{14, "Категория"}}).title_of("КАТЕГОРИЯ:я"), "Категория:Я");
  EXPECT_EQ(german().namespace_of("Vorlage:A"), 10);
  EXPECT_EQ(german().namespace_of("Star Trek: Voyager"), 0);
}

TEST(WikiCoordinates, AreReadInEverySpelling) {
  for (const std::string text : {
           "{{coord|32.7|-86.5|display=title}}",
           "{{Coord|+32.7|−86.5|type:city|display=t}}",
           "{{ COORD \n| 32.7 | N | 86.5 | W | display = Inline, Title }}",
           "{{coord|display=it|32|42|n|86|30|w|region:US_globe:earth}}",
           "{{coord|32|42|0|N|86|30||W|name=[[a|b]]|notes={{c|display=i}}|display=ti}}",
           "{{<!-- a -->coord|32.7<!-- | -->|-86.5|display=title<!-- b -->}}",
           "{{Vorlage:Coord|2=-86.5|1=32.7|display=title,inline}}",
           "{{Infobox|a={{coord|1|2}}|b={{coord|32.7|-86.5|display=title}}}}{{coord|3|4|display=title}}",
       }) {
    EXPECT_EQ(place_in(text), (WikiCoordinates{.lon = -86.5, .lat = 32.7})) << text;
  }
  EXPECT_EQ(place_in("{{coord|90|S|180|E|display=t}}"), (WikiCoordinates{.lon = 180, .lat = -90}));
}

TEST(WikiCoordinates, AreNoneUnlessValidAndInTheTitle) {
  for (const std::string arguments :
       {"91|0", "0|181", "1|60|N|2|0|E", "1|0|61|N|2|0|0|E", "-1|N|2|E", "1|N|2|N", "1|2|N|3|E", "1|2|3|4",
        "1", "nan|inf", "{{a}}|2", "1|2|globe:moon", ""}) {
    EXPECT_FALSE(place_in("{{coord|" + arguments + "|display=title}}")) << arguments;
  }
  for (const std::string text : {"{{coord|1|2}}", "{{coord|1|2|display=inline}}", "{{coord|1|2|name=title}}",
                                 "{{mycoord|1|2|display=t}}", "<!-- {{coord|1|2|display=t}} -->",
                                 "<nowiki>{{coord|1|2|display=t}}</nowiki>", "{{coord|1|2|display=t"}) {
    EXPECT_FALSE(place_in(text)) << text;
  }
}

// A page of nested markup, with the words and links that it is made to have.
class RandomPage {
 public:
  explicit RandomPage(unsigned seed) : random_(seed) {
    for (int i = 0; i < 20; ++i) add(4);
  }

  std::string text;
  std::string words;
  std::string links;

 private:
  void add(int depth) {
    const std::string word = "W" + std::string(random_() % 70, 'o') + "é";
    const std::size_t words_before = words.size();
    const auto hide = [&](const std::string& open, const std::string& close) {
      text += open;
      for (auto count = random_() % 4; count > 0; --count) add(depth - 1);
      text += close;
      words.resize(words_before);
    };
    switch (random_() % (depth == 0 ? 4 : 7)) {
      case 0:
        text += " ''" + word + "''";
        words += word + ' ';
        break;
      case 1:
        text += " [[" + word + "|a]]s";
        words += "as ";
        links += word + '\n';
        break;
      case 2:
        text += "<!-- [[a]] {{ -->";
        break;
      case 3:
        text += "\n* [http://a.org " + word + "]";
        words += word + ' ';
        break;
      case 4:
        hide("{{a|b=", "}}");
        break;
      case 5:
        hide("[[File:A|thumb|", "]]");
        links += "File:A\n";
        break;
      default:
        // A tag cannot hold one of its own name.
        const std::string tag =
            std::array{"ref", "gallery", "includeonly", "references"}.at(static_cast<std::size_t>(depth - 1));
        hide("<" + tag + ">", "</" + tag + ">");
    }
  }

  std::mt19937 random_;
};

std::string spaced_words(std::string_view prose) {
  std::string words;
  for (const char c : std::string(prose) + ' ') {
    const bool is_space = c == ' ' || c == '\n';
    if (!is_space || !(words.empty() || words.ends_with(' '))) words += is_space ? ' ' : c;
  }
  return words;
}

TEST(Wikitext, GivesTheWordsAndLinksThatAPageWasMadeOf) {
  WikitextReader reader(site_of("en"));
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomPage page(seed);
    const WikitextContent content = reader.read(page.text, checks::kAllParts);
    ASSERT_EQ(spaced_words(content.prose), page.words) << page.text;
    ASSERT_EQ(content.links, page.links) << page.text;
  }
}

const std::vector<std::string> kMarkupPieces = {
    "{{",     "}}",       "{",       "[[",   "]]",        "]",        "|",         "<ref>",
    "</ref>", "<ref ",    "</ref ",  "<!--", "-->",       "<nowiki>", "</nowiki>", "<gallery>",
    "\n{|",   "\n|}",     "\n!",     "\n=",  "<table>",   "</table>", "<b ",       "''",
    "'''",    "[http://", "http://", "[[a|", "[[File:é|", "{{coord|", "&",         "&nGt;",
    "&zz;",   "__",       "-{",      "}-",   " ",         "é",        "a"};

TEST(Wikitext, KeepsItsRulesOnBrokenMarkup) {
  WikitextReader reader(site_of("zh"));
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto count = random() % 40; count > 0; --count)
      text += kMarkupPieces[random() % kMarkupPieces.size()];
    ASSERT_EQ(checks::broken_wikitext_rule(reader, text), "") << text;
  }
}

// At this size, quadratic time would be hours, and recursion would overflow the stack.
TEST(Wikitext, TakesAMillionOfAnyMarkup) {
  constexpr std::size_t kCount = 1000000;
  for (const std::string& piece : kMarkupPieces) {
    WikitextReader reader(site_of("zh"));
    const std::string text = repeated(piece, kCount) + " -->\n[[a|last]] word";
    const WikitextContent content = reader.read(text, checks::kAllParts);
    EXPECT_TRUE(content.prose.ends_with("last word")) << piece;
    EXPECT_EQ(content.links, "A\n") << piece;
    EXPECT_LE(reader.bytes_held(), 16 * text.size()) << piece;
  }
  WikitextReader reader(site_of("en"));
  for (const auto& [open, close] : Examples{{"{{", "}}"},
                                            {"{{coord|", "}}"},
                                            {"{{<ref><!--</ref>", "}}"},
                                            {"[[File:a|", "]]"},
                                            {"\n{|", "\n|}"}}) {
    const std::string text = repeated(open, kCount) + "\na" + repeated(close, kCount) + "b";
    EXPECT_EQ(reader.read(text, checks::kAllParts).prose, "b") << open;
  }
  const std::string labels = repeated("[[a|", kCount) + repeated("{{b}}]]", kCount);
  EXPECT_EQ(reader.read(labels, checks::kAllParts).links.size(), 2 * kCount);
}

}  // namespace
}  // namespace rankfold
