"""wordcount and geowords on a wiki's dump, geowords on one table, and generate wiki."""

import bz2
import collections
import csv
import gzip
import io
import lzma
import random
import re
import subprocess
import unittest
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import geo
from harness import DATA, RANKS, TINY, Case, needs_data, rows

ALL = ("--min-count", 1, "--min-articles", 1)
START = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <siteinfo><case>first-letter</case><namespaces><namespace key="0" /><namespace key="1">Talk</namespace></namespaces></siteinfo>
"""
# Each shows a reader its word, and nothing else.
MARKUP = ["%s"] * 8 + ["'''%s'''", "[[%s]]", "[[Hidden|%s]]", "%s<ref name=\"hidden\">hidden {{cite|hidden}}</ref>",
                       "{{hidden|a={{hidden}}}} %s", "<!-- hidden -->%s", "%s&nbsp;", "[http://example.org/hidden %s]",
                       "%s\n{|\n| hidden\n|}\n", "\n== %s ==\n", "%s [[Category:Hidden]]"]
VOCABULARY = ["the", "Ölfeld", "it’s", "東京", *(f"w{n}" for n in range(100))]

Article = collections.namedtuple("Article", "id title prose place contributor")


def page_xml(number, title, texts, namespace=0, redirect="", contributor="User1"):
    revisions = "".join(
        f"    <revision>\n      <id>{number * 100 + order}</id>\n      <timestamp>2020-01-01T00:00:{order:02}Z</timestamp>\n"
        f"      <contributor><username>{contributor}</username></contributor>\n      <comment>edit{order}</comment>\n"
        f'      <text xml:space="preserve">{escape(text)}</text>\n    </revision>\n' for order, text in enumerate(texts))
    return f"  <page>\n    <title>{title}</title>\n    <ns>{namespace}</ns>\n    <id>{number}</id>\n{redirect}{revisions}  </page>\n"


def random_pages(seed, count=150):
    """The XML of each page, and the articles as a reader sees them."""
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]
    elsewhere = "hidden {{coord|1|1|display=title}}"
    pages, articles = [], []
    for number in range(1, count + 1):
        if number % 7 == 0:
            pages.append(page_xml(number, f"Talk:P{number}", [elsewhere], namespace=1))
        elif number % 7 == 3:
            pages.append(page_xml(number, f"P{number}", ["#REDIRECT [[P1]] " + elsewhere], redirect='    <redirect title="P1" />\n'))
        else:
            words = rng.choices(VOCABULARY, weights, k=rng.randrange(80))
            place = rng.choice([None, (-73.97, 40.78), (rng.randrange(-1790, 1790) / 10 + 0.25, rng.randrange(-80, 80) + 0.5)])
            text = " ".join(rng.choice(MARKUP) % word for word in words) + "{{coord|2|2|display=inline}}"
            if place:
                text += f"{{{{coord|{place[1]:.2f}|{place[0]:.2f}|display=title}}}}"
            articles.append(Article(number, f"P{number}", " ".join(words), place, f"User{number % 3}"))
            earlier = [elsewhere] * rng.choice([0, 0, 1, 20])
            pages.append(page_xml(number, f"P{number}", [*earlier, text], contributor=articles[-1].contributor))
    return pages, articles


def dump_of(pages):
    return START + "".join(pages) + "</mediawiki>\n"


def counts_of(texts):
    counts = collections.Counter(word for text in texts for word in geo.words(text))
    return [[word, str(count)] for word, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0].encode()))]


def csv_of(header, lines):
    text = io.StringIO()
    csv.writer(text).writerows([header, *lines])
    return text.getvalue()


def compressed_forms(case, data):
    """The names of files that hold `data`, in one piece and in many."""
    pieces = [data[start:start + len(data) // 9 + 1] for start in range(0, len(data), len(data) // 9 + 1)]
    codecs = {"bz2": lambda piece: bz2.compress(piece, 1), "gz": lambda piece: gzip.compress(piece, 1),
              "xz": lambda piece: lzma.compress(piece, preset=0),
              "zst": lambda piece: subprocess.run(["zstd", "-1"], input=piece, capture_output=True, check=True).stdout}
    return [case.file(f"{name}.xml.{ending}", b"".join(map(compress, parts)))
            for ending, compress in codecs.items() for name, parts in (("one", [data]), ("many", pieces))]


class DumpCase(Case):
    def setUp(self):
        super().setUp()
        self.pages, self.articles = random_pages(1)
        self.file("w.xml", dump_of(self.pages))


class Wordcount(DumpCase):
    def test_counts_the_prose_of_articles(self):
        self.assertEqual(rows(self.same_everywhere("wordcount", "w.xml")), counts_of(article.prose for article in self.articles))

    def test_a_dump_is_known_by_its_first_bytes(self):
        expected = self.output("wordcount", "w.xml")
        self.assertEqual(self.output("wordcount", self.file("w", dump_of(self.pages))), expected)
        self.assertEqual(self.output("wordcount", "-", stdin=dump_of(self.pages).encode()), expected)
        self.assertEqual(self.output("wordcount", "w", "--format", "mediawiki"), expected)

    def test_groups(self):
        for column in "title", "contributor":
            groups = collections.defaultdict(list)
            for article in self.articles:
                groups[getattr(article, column)].append(article.prose)
            self.assertEqual([row[:3] for row in rows(self.output("wordcount", "w.xml", "--by", column, "--top", 3, *TINY, ranks=2))],
                             [[group, *row] for group in sorted(groups) for row in counts_of(groups[group])[:3]])

    def test_files_apart_and_together(self):
        parts = [self.file("parts/a.xml", dump_of(self.pages[:70])), self.file("parts/b.xml", dump_of(self.pages[70:]))]
        self.assertEqual(self.output("wordcount", "parts", ranks=3), self.output("wordcount", "w.xml"))
        self.assertEqual([row[:3] for row in rows(self.output("wordcount", "parts", "--by-file"))],
                         [[name, *row] for name in parts for row in counts_of(
                             article.prose for article in self.articles if (article.id <= 70) == (name == parts[0]))])

    def test_tests_and_columns_apply_to_articles(self):
        self.assertEqual(rows(self.output("wordcount", "w.xml", "--where", "id > 100", "--filter", "lon is not null")),
                         counts_of(article.prose for article in self.articles if article.id > 100 and article.place))
        self.assertEqual(rows(self.output("wordcount", "w.xml", "--column", "title")),
                         counts_of(article.title for article in self.articles))

    def test_as_text_it_is_the_raw_bytes(self):
        self.assertEqual(rows(self.output("wordcount", "w.xml", "--format", "text")), counts_of([dump_of(self.pages)]))

    def test_other_xml_is_text(self):
        self.assertEqual(rows(self.output("wordcount", self.file("a.xml", "<a>b b b</a>\n"))), [["b", "3"], ["a", "2"]])

    def test_a_mix_with_other_files_is_refused(self):
        for other in "a.txt", "z.txt":
            self.assertRegex(self.error("wordcount", "w.xml", self.file(other, "some words\n")), f"{other}.* not a MediaWiki dump")

    def test_by_needs_a_column_of_other_files(self):
        self.assertIn("--column", self.error("wordcount", self.file("t.csv", "a,b\nx,y\n"), "--by", "a", code=2))

    def test_each_compressed_form_gives_the_same_bytes(self):
        self.output("generate", "wiki", "--rows", 100, "-o", "g.xml")
        expected = self.output("wordcount", "g.xml")
        for number, name in enumerate(compressed_forms(self, (self.dir / "g.xml").read_bytes())):
            with self.subTest(name):
                found = self.output("wordcount", name, "--split-size", "16K", ranks=RANKS[(3 - number) % 4])
                self.assertTrue(found == expected)


class Geowords(DumpCase):
    def setUp(self):
        super().setUp()
        self.file("a.csv", csv_of(["id", "text"], ((article.id, article.prose) for article in self.articles)))
        self.file("p.csv", csv_of(["id", "lon", "lat"], ((article.id, *article.place) for article in self.articles if article.place)))

    def test_matches_the_reference_everywhere(self):
        found = rows(self.same_everywhere("geowords", "w.xml", "--zoom", 3, *ALL))
        expected = geo.geowords(self.dir / "a.csv", self.dir / "p.csv", 3, 1, 1)
        self.assertEqual(sorted((tile, word) for tile, word, *_ in found), sorted(expected))
        for tile, word, *figures in found:
            for figure, reference in zip(figures, expected[tile, word]):
                self.assertAlmostEqual(float(figure), reference, delta=1e-11)

    def test_one_table_is_like_two(self):
        expected = self.output("geowords", "a.csv", "--places", "p.csv", *ALL, "--map", "two.html")
        self.file("t.csv", csv_of(["x", "body", "y", "title"], (
            (lon, article.prose, lat, article.title) for article in self.articles for lon, lat in [article.place or ("", "")])))
        done = self.launch("geowords", "t.csv", "--text", "body", "--lon", "x", "--lat", "y", *ALL, ranks=3)
        self.assertEqual(done.stdout, expected)
        self.assertIn(f"left out {sum(not article.place for article in self.articles)} articles", done.stderr)
        done = self.launch("geowords", "w.xml", *ALL, "--map", "one.html", ranks=2)
        self.assertEqual(done.stdout, expected)
        self.assertIn(f"from {sum(bool(article.place) for article in self.articles)} articles with coordinates", done.stderr)
        self.assertEqual((self.dir / "one.html").read_bytes(), (self.dir / "two.html").read_bytes())
        for articles, places in ("w.xml", "p.csv"), ("a.csv", "w.xml"):
            self.assertEqual(self.output("geowords", articles, "--places", places, *ALL), expected)

    def test_a_dump_is_read_once(self):
        self.assertEqual(self.output("geowords", "-", stdin=dump_of(self.pages).encode()), self.output("geowords", "w.xml"))

    def test_without_coordinates(self):
        self.assertRegex(self.error("geowords", self.file("n.xml", dump_of([page_xml(1, "A", ["words"])]))),
                         r"n\.xml: no article has coordinates.*--places")
        self.assertRegex(self.error("geowords", self.file("n.csv", "text,lon,lat\nwords,,\n")), r"n\.csv: no article has coordinates")
        self.assertRegex(self.error("geowords", "a.csv", ranks=2), r"a\.csv: no column is named .*lon.*--places")
        self.assertRegex(self.error("geowords", self.file("b.csv", "text,lon,lat\na,1,1\nb,1,91\n")), r"b\.csv:3: latitude 91")


class Generate(Case):
    def pages(self, *options):
        return ElementTree.fromstring(self.output("generate", "wiki", *options)).findall("{*}page")

    def test_bytes_depend_on_the_seed_alone(self):
        for ranks, options in ((2, [300]), (3, [400, "--form", "history"]), (7, [15_000, "--form", "stub", "--pages", 3])):
            output = self.same_everywhere("generate", "wiki", "--rows", *options, ranks=[ranks])
            self.assertTrue(output != self.output("generate", "wiki", "--rows", *options, "--seed", 2))

    def test_a_row_is_a_revision(self):
        self.assertEqual(self.pages("--rows", 0), [])
        self.assertEqual([len(page.findall("{*}revision")) for page in self.pages("--rows", 50)], [1] * 50)
        history, stub = (self.pages("--rows", 200, "--pages", 30, "--form", form) for form in ("history", "stub"))
        self.assertEqual([[field.text for field in page.iterfind(".//{*}timestamp")] for page in history],
                         [sorted(field.text for field in page.iterfind(".//{*}timestamp")) for page in stub])
        self.assertEqual([int(field.text) for page in history for field in page.iterfind("{*}revision/{*}id")], list(range(1, 201)))
        for page, article in zip(history, self.pages("--rows", 30), strict=True):
            texts = page.findall(".//{*}text")
            self.assertEqual([int(text.get("bytes")) for text in texts], [len(text.text.encode()) for text in texts])
            self.assertEqual(texts[-1].text, article.findtext(".//{*}text"))
        self.assertIsNone(stub[0].find(".//{*}text").text)

    def test_links_lead_to_articles_redirects_and_nowhere(self):
        pages = self.pages("--rows", 1000)
        kinds = {page.findtext("{*}title"): "other" if page.findtext("{*}ns") != "0" else
                 "article" if page.find("{*}redirect") is None else "redirect" for page in pages}
        self.assertEqual(collections.Counter(kinds.values()), {"article": 400, "redirect": 450, "other": 150})
        targets = collections.Counter(
            target[0].upper() + target[1:].replace("_", " ") for page in pages
            for target in re.findall(r"\[\[([^]|#:]+)[]|#]", page.findtext(".//{*}text")))
        for kind, share in ("article", 0.78), ("redirect", 0.14), (None, 0.08):
            self.assertAlmostEqual(sum(count for target, count in targets.items() if kinds.get(target) == kind) / targets.total(),
                                   share, delta=0.02)
        self.assertGreater(max(targets.values()), 4 * targets.total() / 400)

    def test_endings(self):
        expected = self.output("generate", "wiki", "--rows", 20).encode()
        for name, unpack in ("w.xml", bytes), ("w.xml.gz", gzip.decompress):
            self.output("generate", "wiki", "--rows", 20, "-o", name)
            self.assertEqual(unpack((self.dir / name).read_bytes()), expected)
        self.assertIn("does not write .xml", self.error("generate", "users", "--rows", 1, "-o", "t.xml", code=2))

    def test_options_that_contradict_each_other(self):
        self.assertIn("--form history", self.error("generate", "wiki", "--rows", 5, "--pages", 2, code=2))
        self.assertIn("--pages", self.error("generate", "wiki", "--rows", 5, "--pages", 6, "--form", "stub", code=2))


@needs_data
class Wikipedia(Case):
    def setUp(self):
        super().setUp()
        self.dump = DATA / "wikipedia" / "enwiki-part.xml.bz2"
        self.xml = bz2.decompress(self.dump.read_bytes())
        self.file("plain.xml", self.xml)

    def test_the_commonest_words_are_no_markup(self):
        words = [word for word, _ in rows(self.output("wordcount", self.dump, "--top", 200, ranks=2))]
        self.assertEqual(words[:3], ["the", "of", "and"])
        markup = {"ref", "lt", "gt", "quot", "amp", "nbsp", "px", "cite", "thumb", "http", "www", "url", "jpg", "align", "br"}
        self.assertEqual(markup & set(words), set())

    def test_words_belong_to_their_places(self):
        done = self.launch("geowords", self.dump, "--min-articles", 1, "--top", 1, "--map", "words.html", ranks=3)
        self.assertIn("from 11 articles with coordinates", done.stderr)
        best = {tile: word for tile, word, *_ in rows(done.stdout)}
        for word, lon, lat in ("alabama", -86.7, 32.7), ("andorra", 1.5, 42.5), ("angola", 18.5, -12.5):
            self.assertEqual(best[geo.quadkey(lon, lat, 9)], word)

    def test_each_compressed_form_gives_the_same_bytes(self):
        jobs = ("wordcount",), ("geowords", "--min-articles", 1)
        expected = [self.output(*job, "plain.xml") for job in jobs]
        cases = [(self.dump, ranks) for ranks in RANKS]
        cases += [(name, RANKS[1 + number % 3]) for number, name in enumerate(compressed_forms(self, self.xml))]
        for number, (name, ranks) in enumerate(cases):
            with self.subTest(name=name, ranks=ranks):
                self.assertTrue(self.output(*jobs[number % 2], name, ranks=ranks) == expected[number % 2])

    def test_a_generated_dump_has_as_much_markup(self):
        generated = self.output("generate", "wiki", "--rows", 2000).encode()
        for mark in ("{{", "[[", "[[File:", "[[Category:", "&lt;ref", "&lt;", "&quot;", "&amp;nbsp;", "{|", "\n|-", "|", "''", "\n==",
                     "\n*", "&lt;!--", "http", " "):
            with self.subTest(mark):
                ratio = generated.count(mark.encode()) / len(generated) / (self.xml.count(mark.encode()) / len(self.xml))
                self.assertAlmostEqual(ratio, 1, delta=0.3)


if __name__ == "__main__":
    unittest.main()
