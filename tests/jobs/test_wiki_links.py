"""links and pagerank on MediaWiki dumps, against mwparserfromhell and igraph."""

import bz2
import gzip
import random
import re
import unittest
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import mwparserfromhell

from graphs import GraphCase, igraph_ranks, ranks_of
from harness import DATA, TINY, needs_data, rows

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <siteinfo>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
"""


def page(title, *texts, redirect=None, revision=1):
    """With a revision for each text."""
    mark = f"    <redirect title={quoteattr(redirect)} />\n" if redirect else ""
    revisions = "".join(
        f"    <revision>\n      <id>{revision + index}</id>\n      <timestamp>2020-01-0{1 + index}T00:00:00Z</timestamp>\n"
        f"      <contributor><ip>10.0.0.{index}</ip></contributor>\n"
        f'      <text xml:space="preserve">{escape(text)}</text>\n    </revision>\n'
        for index, text in enumerate(texts or [f"#REDIRECT [[{redirect}]]"]))
    return (f"  <page>\n    <title>{escape(title)}</title>\n    <ns>{int(title.startswith('Talk:'))}</ns>\n"
            f"    <id>{revision}</id>\n{mark}{revisions}  </page>\n")


def dump(pages):
    return HEAD + "".join(pages) + "</mediawiki>\n"


def random_pages(seed, articles=150):
    """With a hub, repeats, self-links, lone articles, old revisions, and redirects in chains, loops and to nowhere."""
    draw = random.Random(seed)
    forms = ("Page {}", "{}", "Éa & \"b\", {}", "Ωmega ({})", "A rather long title of an article, number {}")
    titles = [draw.choice(forms).format(number) for number in range(articles)]
    redirects = {}
    for number in range(articles):
        redirects[f"Also {number}"] = draw.choice(
            [draw.choice(titles), f"Also {draw.randrange(articles)}", f"Also {max(number - 1, 0)}", "Talk:Page 1"][:3 + (number % 9 == 0)])
    redirects |= {f"Chain {number}": f"Chain {number + 1}" for number in range(37)} | {"Chain 37": titles[1]}
    redirects |= {f"Loop {number}": f"Loop {(number + 1) % 5}" for number in range(6)} | {"Dead": "Missing 1"}

    def link():
        target = draw.choice([titles[0], titles[int(articles * 0.9 * draw.random() ** 2)], draw.choice(list(redirects)),
                              draw.choice([f"Missing {draw.randrange(9)}", "Category:Things", "Talk:Page 1", titles[2]])])
        target = draw.choice([target, target.replace(" ", "_"), target[0].lower() + target[1:], f" {target}#Part"])
        return draw.choice(["[[{}]]", "[[{}|text]]", "{{{{box|a=[[{}]]}}}}", "[[{0}]] [[{0}]]s", "<!-- [[{}]] -->",
                            "<nowiki>[[{}]]</nowiki>"]).format(target)

    def text():
        return " and\n".join(link() for _ in range(draw.choice([0, 3, 10, 25]))) + "."

    pages = [(title, [text() for _ in range(draw.choice([1, 1, 3]))], None) for title in [*titles, "Talk:Page 1"]]
    pages += [(title, [], target) for title, target in redirects.items()]
    draw.shuffle(pages)
    return [page(title, *texts, redirect=target, revision=10 * number + 10) for number, (title, texts, target) in enumerate(pages)]


def normalised(title):
    title = re.sub(r"[\s_]+", " ", title.split("#")[0]).strip().removeprefix(":").strip()
    return title[:1].upper() + title[1:]


class Wiki:
    """The reference: a dump's articles, its different links, and how many lead to no article."""

    def __init__(self, xml, keep=lambda title, text: True):
        texts, redirects = {}, {}
        for element in ElementTree.fromstring(xml).iterfind("{*}page"):
            title, redirect = element.findtext("{*}title"), element.find("{*}redirect")
            text = element.findall("{*}revision")[-1].findtext("{*}text")
            if element.findtext("{*}ns") != "0":
                continue
            if redirect is not None:
                redirects[title] = redirect.get("title")
            elif keep(title, text):
                texts[title] = text
        self.articles, links, self.lost = list(texts), set(), 0
        for source, text in texts.items():
            found = mwparserfromhell.parse(text, skip_style_tags=True).filter_wikilinks()
            for target in {normalised(link.title.strip_code()) for link in found} - {""}:
                seen = set()
                while target in redirects and target not in seen:
                    seen.add(target)
                    target = redirects[target]
                if target in texts:
                    links.add((source, target))
                else:
                    self.lost += 1
        self.links = sorted(links)


def pairs(tsv):
    unquoted = lambda cell: cell[1:-1].replace('""', '"') if cell.startswith('"') else cell  # noqa: E731
    return [tuple(map(unquoted, row)) for row in rows(tsv)]


class WikiLinks(GraphCase):
    def setUp(self):
        super().setUp()
        self.pages = random_pages(1)
        self.xml = dump(self.pages)
        self.file("wiki.xml", self.xml)

    def assert_scores(self, output, links, articles, **options):
        self.assert_ranks("page\trank\n" + "".join(f"{a}\t{b}\n" for a, b in pairs(output)),
                          igraph_ranks(links, articles, **options))

    def test_links_and_ranks_are_those_of_the_reference_at_any_rank_count_and_budget(self):
        wiki = Wiki(self.xml)
        links = pairs(self.same_everywhere("links", "wiki.xml"))
        self.assertEqual(links, wiki.links)
        self.assert_scores(self.same_everywhere("pagerank", "wiki.xml"), wiki.links, wiki.articles)
        summary = self.launch("pagerank", "wiki.xml", ranks=2).stderr
        self.assertIn(f"found {len(links):,} links in 150 articles, with 195 redirects", summary)
        self.assertIn(f"left out {wiki.lost:,} links to no article", summary)

    def test_other_seeds(self):
        for seed in range(2, 6):
            xml = dump(random_pages(seed, articles=seed ** 3))
            found = self.output("links", self.file("w.xml", xml), *TINY[seed % 2 * 2:], ranks=seed // 2)
            self.assertEqual(pairs(found), Wiki(xml).links, seed)

    def test_the_list_of_links_has_the_same_ranks(self):
        self.output("links", "wiki.xml", "-o", "links.tsv")
        self.file("all.txt", "".join(title + "\n" for title in Wiki(self.xml).articles))
        for options in ((), ("--undirected",), ("--simple", "--damping", 0.5), ("--iterations", 3, "--scale", "pages", "--top", 9)):
            self.assertEqual(self.output("pagerank", "wiki.xml", *options),
                             self.output("pagerank", "links.tsv", "--vertices", "all.txt", *options), options)

    def test_pipes_compressed_files_and_folders(self):
        self.file("parts/a.xml.bz2", bz2.compress(dump(self.pages[:100]).encode()))
        self.file("parts/b.xml-p100p999.gz", gzip.compress(dump(self.pages[100:]).encode()))
        self.file("parts/README.md", "About the dumps.\n")
        for job in ("links", "pagerank"):
            expected = self.output(job, "wiki.xml")
            self.assertEqual(self.output(job, "-", stdin=self.xml.encode(), ranks=2), expected)
            self.assertEqual(self.output(job, "parts"), expected)
            self.assertEqual(self.output(job, "parts", "--format", "mediawiki"), expected)

    def test_the_latest_revision_of_a_repeated_title_counts(self):
        self.file("a.xml", dump([page("A", "[[B]]", revision=5), page("B", "[[A]] [[R]]"), page("C", "[[A]]", revision=3),
                                 page("R", redirect="B", revision=9)]))
        self.file("b.xml", dump([page("A", "[[B]]", revision=5), page("C", "[[B]]", revision=20), page("R", "[[A]]", revision=8)]))
        done = self.launch("links", "a.xml", "b.xml", "-q", ranks=3)
        self.assertEqual(pairs(done.stdout), [("A", "B"), ("B", "A"), ("B", "B"), ("C", "B")])
        self.assertIn("left out 3 pages whose title is in the input again", done.stderr)

    def test_tests_choose_articles_and_leave_redirects(self):
        wiki = Wiki(self.xml, keep=lambda title, text: len(text.encode()) > 200)
        self.assertEqual(sorted(pairs(self.output("links", "wiki.xml", "--let", "n=bytes * 2", "--filter", "n > 400"))), wiki.links)
        self.assert_scores(self.output("pagerank", "wiki.xml", "--where", "bytes > 200", ranks=2), wiki.links, wiki.articles)

    def test_lists_of_pages(self):
        wiki = Wiki(self.xml)
        chosen = {title: weight for weight, title in enumerate(wiki.articles[:20]) if title.startswith("Page")}
        self.file("chosen.txt", "".join(f"{title}\t{weight}\n" for title, weight in chosen.items()))
        self.output("pagerank", "wiki.xml", "-o", "before.tsv")
        self.assert_scores(self.output("pagerank", "wiki.xml", "--personalize", "chosen.txt", "--start", "before.tsv", ranks=3),
                           wiki.links, wiki.articles, teleport=chosen)
        more = Wiki(dump([*self.pages, page("Missing 1", ".")]))
        self.file("more.txt", f"Missing 1\nAlso 3\n{wiki.articles[0]}\n")
        done = self.launch("pagerank", "wiki.xml", "--vertices", "more.txt", "-q", ranks=2)
        self.assert_scores(done.stdout, more.links, more.articles)
        self.assertEqual(done.stderr, "")

    def test_wikis_without_links(self):
        self.assertEqual(self.output("pagerank", self.file("none.xml", dump([])), ranks=2), "page\trank\n")
        self.file("lone.xml", dump([page("A", "[[R]]"), page("B", "."), page("R", redirect="R")]))
        self.assertEqual(self.output("links", "lone.xml", ranks=3), "source\ttarget\n")
        self.assertEqual(ranks_of(self.output("pagerank", "lone.xml", "--iterations", 0)), {"A": 0.5, "B": 0.5})

    def test_columns_as_links_and_options_that_make_no_sense(self):
        self.file("two.xml", dump([page("A", "x", "y")]))
        self.assertCountEqual(ranks_of(self.output("pagerank", "two.xml", "--source", "contributor", "--target", "title")),
                              ["10.0.0.0", "10.0.0.1", "A"])
        for option in ("--source", "--target", "--weight"):
            self.assertIn("have no columns or weights", self.error("pagerank", "wiki.xml", option, "bytes", code=2))
        for job, column in [("pagerank", "links"), ("links", "title"), ("links", "redirect"), ("pagerank", "revision")]:
            self.assertIn(f"column {column}, which --let", self.error(job, "wiki.xml", "--let", f"{column}=bytes", code=2))
        self.file("site/a.md", "[a](a.md)")
        self.assertIn("no MediaWiki dump", self.error("links", "site", "--where", "bytes > 1", code=2))
        self.assertIn("--encoding", self.error("links", self.file("wide.xml", dump([page("A", "x")]).encode("utf-16"))))
        self.assertIn("cut.xml", self.error("pagerank", self.file("cut.xml", self.xml[:50_000]), ranks=2))

    def test_a_resumed_ranking_reads_nothing_again(self):
        saving = ("pagerank", "wiki.xml", "--checkpoint", "state.h5")
        self.assertEqual(self.launch(*saving, "--max-iterations", 2, ranks=2).returncode, 1)
        done = self.launch(*saving, "--top", 30, ranks=3)
        self.assertEqual(done.stdout, self.output("pagerank", "wiki.xml", "--top", 30), done.stderr)
        self.assertIn("at iteration 2", done.stderr)
        self.assertNotRegex(done.stderr, "read [0-9,]+ rows|found|redid")
        self.assertEqual(list(self.dir.glob("state*")), [])

    def test_a_job_resumes_in_the_middle_of_its_dump(self):
        for job in ("links", "pagerank"):
            saving = (job, "wiki.xml", "--checkpoint", "state.h5", "--split-size", "4K")
            # The job fails at its fourth save, whose name is taken.
            obstacle = self.dir / self.file("state.part4.h5", "in the way")
            self.assertIn(obstacle.name, self.launch(*saving, "--checkpoint-every", 5).stderr)
            obstacle.unlink()
            done = self.launch(*saving, ranks=3)
            self.assertEqual(done.stdout, self.output(job, "wiki.xml"), done.stderr)
            self.assertLess(int(re.search(r"read (\d+) .*rows", done.stderr)[1]), len(self.pages) - 20)

    def test_the_functions_of_the_library(self):
        ranks, long = self.output("pagerank", "wiki.xml"), self.output("pagerank", "wiki.xml", "--where", "bytes > 200")
        links = self.output("links", "wiki.xml")
        listed = self.output("pagerank", self.file("expected.tsv", links))
        self.program = "tests/rank_wiki"
        self.assertIn("Give such a column another name", self.error("wiki.xml", self.file("more.xml", self.xml), code=2))
        self.output("wiki.xml", ranks=2)
        for name, expected in dict(files=ranks, table=ranks, long=long, computed=long, chained=long, links=links,
                                   listed=listed).items():
            self.assertEqual((self.dir / f"{name}.tsv").read_text(), expected, name)

    @needs_data
    def test_the_start_of_english_wikipedia(self):
        path = DATA / "wikipedia/enwiki-part.xml.bz2"
        wiki = Wiki(bz2.decompress(path.read_bytes()))
        self.assertEqual((len(wiki.articles), len(wiki.links)), (106, 93))
        self.assertEqual(sorted(pairs(self.output("links", path, ranks=2))), wiki.links)
        self.assert_scores(self.output("pagerank", path, ranks=3), wiki.links, wiki.articles)


if __name__ == "__main__":
    unittest.main()
