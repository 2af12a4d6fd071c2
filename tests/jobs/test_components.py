"""components against igraph, on every kind of input, and after an interruption."""

import gzip
import math
import os
import random
import re
import subprocess
import time
import unittest

import h5py
import igraph

from graphs import edge_list, numbered
from harness import DATA, ENVIRONMENT, ROOT, TINY, Case, command, needs_data, rows
from peaks import PeakCase


def groups_of(links, pages=()):
    names, edges = numbered(links, pages)
    graph = igraph.Graph(len(names), [edge[:2] for edge in edges])
    return [[names[vertex] for vertex in group] for group in graph.connected_components()]


def as_output(groups):
    groups = sorted((sorted(str(page).encode() for page in group) for group in groups),
                    key=lambda group: (-len(group), group[0]))
    return "page\tcomponent\n" + "".join(
        f"{page.decode()}\t{number}\n" for number, group in enumerate(groups, 1) for page in group)


def expected(links, pages=()):
    return as_output(groups_of(links, pages))


def sparse_links(seed, pages, name=str):
    """Near the point where a giant component appears, so there are components of all sizes, and many ties."""
    draw = random.Random(seed)
    links = [(draw.randrange(pages), draw.randrange(pages)) for _ in range(int(pages * draw.uniform(0.45, 0.7)))]
    links += [(page, page) for page in draw.sample(range(pages), 20)] + draw.sample(links, 20)
    draw.shuffle(links)
    return [(name(source), name(target)) for source, target in links]


def chain(pages, seed=0):
    """Its links are in random order, so that a batch of them joins almost nothing."""
    links = list(zip(pages, pages[1:]))
    random.Random(seed).shuffle(links)
    return links


NAMES = {
    "small": str,
    "spread": lambda page: str(page * 977),
    "huge": lambda page: str(page ** 6),
    "text": lambda page: f"https://example.org/{'long/' * 20}é{page}",
    "mixed": lambda page: (str(page), f"0{page}", f"-{page}", str(page << 28), f"p{page}")[page % 5],
}


class ComponentsCase(Case):
    def assert_same(self, output, wanted):
        differing = next((pair for pair in zip(output.split("\n"), wanted.split("\n")) if pair[0] != pair[1]), None)
        self.assertEqual((differing, len(output)), (None, len(wanted)))


class Answers(ComponentsCase):
    def test_the_order_is_by_size_and_then_by_bytes(self):
        self.file("g.txt", "9 8\n10 2\n7 7\n30 4\n4 100\n")
        self.assertEqual(rows(self.output("components", "g.txt")), [
            ["100", "1"], ["30", "1"], ["4", "1"], ["10", "2"], ["2", "2"], ["8", "3"], ["9", "3"], ["7", "4"]])

    def test_ids_that_spell_one_number_are_different_pages(self):
        links = [("10", "9"), ("007", "7"), ("-1", "+1"), ("1.0", "1"), ("0", "00")]
        self.assert_same(self.output("components", self.file("g.txt", edge_list(links))), expected(links))

    def test_random_graphs_agree_with_igraph(self):
        for seed, (kind, name) in enumerate(NAMES.items()):
            links = sparse_links(seed, 6000 if kind == "small" else 1500, name)
            self.file("g.tsv", edge_list(links, "\t"))
            with self.subTest(kind):
                ranks = (1, 2, 3, 7) if kind == "mixed" else (1 + seed % 3,)
                self.assert_same(self.same_everywhere("components", "g.tsv", "--no-header", ranks=ranks), expected(links))

    def test_forests_that_every_rank_merges(self):
        links = sparse_links(7, 200_000)
        self.file("g.txt", edge_list(links))
        wanted = expected(links)
        for ranks in (2, 7):
            done = self.launch("components", "g.txt", "--split-size", "16K", ranks=ranks)
            self.assertNotIn("round", done.stderr)
            self.assert_same(done.stdout, wanted)

    def test_the_largest_id_may_end_any_run_of_digits(self):
        for last in (0, 1, 8, 9, 10, 89, 99, 100):
            links = [(page, page // 2) for page in range(last + 1)]
            self.assert_same(self.output("components", self.file("g.txt", edge_list(links))), expected(links))

    def test_an_id_may_hold_a_zero_byte(self):
        self.file("g.jsonl", "".join(f'{{"source":"a\\u0000{n}","target":"a\\u0000b"}}\n' for n in range(3)))
        self.assertEqual(rows(self.output("components", "g.jsonl")), [[f"a\0{end}", "1"] for end in "012b"])

    def test_a_graph_without_pages(self):
        self.file("g.csv", "source,target\n")
        for ranks in (1, 3):
            self.assertEqual(self.output("components", "g.csv", ranks=ranks), "page\tcomponent\n")

    def test_the_rounds_on_a_chain_grow_with_its_logarithm(self):
        size = 1 << 13
        numberings = {
            "ascending": range(size),
            "zigzag": [page // 2 if page % 2 else size - page // 2 for page in range(size)],
            "bits reversed": [int(f"{page:013b}"[::-1], 2) for page in range(size)],
        }
        for name, pages in numberings.items():
            self.file("g.txt", edge_list(chain([page + 10 ** 6 for page in pages])))
            done = self.launch("components", "g.txt", *TINY, ranks=2)
            self.assertEqual({number for _, number in rows(done.stdout)}, {"1"})
            self.assertLessEqual(int(re.search(r"in (\d+) rounds", done.stderr)[1]), 1.5 * math.log2(size), name)


class Inputs(ComponentsCase):
    def test_pages_without_links_are_components(self):
        self.file("more.txt", "5\n2\n")
        self.file("names.txt", "x\n2\n")
        self.file("g.txt", "1 2\n")
        self.file("g.adj", "1 2\n5\n")
        for args in (("g.txt", "--vertices", "more.txt"), ("g.adj", "--format", "adjacency")):
            self.assertEqual(self.output("components", *args, ranks=2), as_output([[1, 2], [5]]))
        self.assertEqual(self.output("components", "g.txt", "--vertices", "names.txt"), as_output([[1, 2], ["x"]]))

    def test_a_matrix_may_have_more_pages_than_fit_in_memory(self):
        self.file("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n9000 9000 2\n9000 3 0\n4 3 1.5\n")
        self.assert_same(self.same_everywhere("components", "g.mtx", ranks=(1,)), expected([(9000, 3), (4, 3)], range(1, 9001)))

    def test_the_options_of_pagerank_choose_the_links(self):
        self.file("g.csv", "year,a,b,weight\n2001,x,y,0\n1999,y,z,1\n2002,w,w,2\n")
        job = ("components", "g.csv", "--source", "a", "--target", "b", "--where", "year > 2000")
        for more in ((), ("--simple", "--directed"), ("--undirected", "--unweighted")):
            self.assertEqual(self.output(*job, *more), as_output(["xy", "w"]))

    def test_a_site_and_a_wiki(self):
        self.file("site/a.md", "[b](b.md)")
        self.file("site/b.md", "")
        self.file("site/0.md", "")
        self.assertEqual(self.output("components", "site", ranks=2), as_output([["a.md", "b.md"], ["0.md"]]))
        wiki = ROOT / "inputs/wiki.xml"
        articles = [page for page, _ in rows(self.output("pagerank", wiki))]
        self.assertEqual(self.same_everywhere("components", wiki, ranks=(3,)),
                         expected(rows(self.output("links", wiki)), articles))

    def test_standard_input(self):
        self.assertEqual(self.output("components", "-", stdin=b"3 4\n1 1\n"), as_output([[3, 4], [1]]))

    def test_a_bad_line_is_named(self):
        self.file("g.txt", "1 2\n3 4\n5\n")
        self.assertIn("g.txt:3: ", self.error("components", "g.txt"))
        self.assertEqual(self.output("components", "g.txt", "--skip-bad"), as_output([[1, 2], [3, 4]]))


class Datasets(ComponentsCase):
    program = "tests/connect_dataset"

    def table(self, links):
        return self.file("g.tsv", "source\ttarget\n" + edge_list(links, "\t"))

    def test_the_least_of_each_component(self):
        links = sparse_links(1, 4000, lambda page: page ** 9 % 2 ** 64) + [(0, 2 ** 64 - 1)]
        least = {vertex: min(group) for group in groups_of(links) for vertex in sorted(group)}
        wanted = "vertex\tleast\n" + edge_list(sorted(least.items()), "\t")
        self.assert_same(self.same_everywhere(self.table(links), ranks=(1, 3)), wanted)
        saving = ("g.tsv", *TINY, "--checkpoint", "state.h5", "--checkpoint-every", 4, "--keep-checkpoint")
        self.assert_same(self.output(*saving), wanted)
        self.assert_same(self.output(*saving, ranks=2), wanted)

    def test_computed_links(self):
        for kind, form in (("small", "texts"), ("mixed", "table")):
            links = sparse_links(2, 1000, NAMES[kind])
            self.assert_same(self.output(self.table(links), "--links", form, ranks=2), expected(links))


class Checkpoints(ComponentsCase):
    SAVING = ("--checkpoint", "state.h5", "--split-size", "1K")

    def fail_after(self, parts, *args, ranks=1):
        """Leaves exactly so many saves, since another file has the name of the next."""
        obstacle = self.dir / self.file(f"state.part{parts + 1}.h5", "in the way")
        self.assertIn(obstacle.name, self.launch(*args, ranks=ranks).stderr)
        obstacle.unlink()

    def test_the_reading_resumes(self):
        links = sparse_links(3, 3000)
        self.file("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3100 3100 1\n1 3100\n")
        self.file("b.txt", edge_list(links))
        self.file("c.txt", "x 7\ny z\n")
        for files, more, budget in ((("a.mtx", "b.txt"), [], "64M"), (("a.mtx", "b.txt", "c.txt"), [("x", "7"), ("y", "z")], "64K")):
            self.fail_after(2, "components", *files, *self.SAVING, "--checkpoint-every", 3, "--memory", budget, ranks=2)
            done = self.launch("components", *files, *self.SAVING, ranks=3)
            self.assertIn("resumed from", done.stderr)
            self.assert_same(done.stdout, expected([*links, ("1", "3100"), *more], map(str, range(1, 3101))))
            self.assertEqual(list(self.dir.glob("state*")), [])

    def many_rounds(self):
        """A job of one split, and its result."""
        links = chain(range(5000, 8000)) + sparse_links(4, 1000, int)
        return ("components", self.file("g.txt", edge_list(links)), "--checkpoint", "state.h5"), expected(links)

    def test_a_job_that_is_killed_between_rounds_resumes(self):
        job, wanted = self.many_rounds()
        with subprocess.Popen(command(*job, "--memory", "64K", "--checkpoint-every", 1, "--keep-checkpoint", "-q"), cwd=self.dir,
                              stdout=subprocess.DEVNULL, env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)}) as first:
            while first.poll() is None and not (self.dir / "state.components1.h5").exists():
                time.sleep(0.002)
            first.kill()
        self.assert_same(self.output(*job, "--memory", "64K", ranks=3), wanted)

    def test_saved_rounds_serve_only_their_own_input_and_options(self):
        job, _ = self.many_rounds()
        self.output(*job, "--memory", "64K", "--checkpoint-every", 1, "--keep-checkpoint")
        self.assertTrue((self.dir / "state.components1.h5").exists())
        self.assertIn("saved without --vertices", self.launch(*job, "--vertices", self.file("more.txt", "x\n")).stderr)
        self.file("g.txt", "a b\n")
        self.assertIn("the input has changed", self.launch(*job).stderr)
        (self.dir / "state.h5").unlink()
        self.assert_same(self.output(*job), expected([("a", "b")]))

    def test_the_way_back_through_the_rounds_resumes(self):
        job, wanted = self.many_rounds()
        rounds = int(re.search(r"in (\d+) rounds", self.launch(*job, "--memory", "64K").stderr)[1])
        # With the default budget the forests are merged instead, and the saved rounds are only removed.
        for budget in (("--memory", "128K"), ()):
            self.fail_after(1, *job, "--memory", "64K", "--checkpoint-every", rounds + 2)
            with h5py.File(self.dir / "state.components1.h5") as state:
                self.assertEqual(state.attrs["unanswered"], rounds - 2)
            done = self.launch(*job, *budget, ranks=2)
            self.assertEqual(f"resumed from state.h5 after {rounds} rounds" in done.stderr, bool(budget))
            self.assert_same(done.stdout, wanted)
            self.assertEqual(list(self.dir.glob("state*")), [])


class Memory(PeakCase):
    def test_neither_links_nor_pages_need_fit(self):
        self.file("g.txt", "".join(f"{'p' * 300}{page} {'p' * 300}{page // 3}\n" for page in range(200_000)))
        self.fits(8, "components", "g.txt", "-o", "out.tsv.zst")


@needs_data
class RealData(ComponentsCase):
    def test_graphalytics(self):
        ldbc = DATA / "graphs/ldbc"
        for kind in ("directed", "undirected"):
            groups = {}
            for page, label in map(str.split, (ldbc / f"example-{kind}-WCC").read_text().splitlines()):
                groups.setdefault(label, []).append(page)
            self.assertEqual(self.same_everywhere("components", ldbc / f"example-{kind}.e", "--unweighted", "--vertices",
                                                  ldbc / f"example-{kind}.v", ranks=(3,)), as_output(groups.values()))

    def test_real_files(self):
        for name in ("wiki-Vote.txt.gz", "p2p-Gnutella08.txt.gz"):
            path = DATA / "graphs" / name
            links = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line[0] != "#"]
            self.assert_same(self.same_everywhere("components", path, ranks=(2,)), expected(links))


if __name__ == "__main__":
    unittest.main()
