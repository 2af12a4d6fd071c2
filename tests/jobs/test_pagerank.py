"""The ranks themselves: against igraph, plain power steps and published answers, at any layout of ranks."""

import gzip
import math
import re
import unittest

from graphs import GraphCase, edge_list, igraph_ranks, power_steps, random_links, ranks_of, slow_links
from harness import DATA, ROOT, needs_data

FOUR = "1 2\n1 3\n2 3\n4 1\n"


def mixed_name(page):
    """Small and huge integers, look-alikes of integers, and text."""
    return [str(page), str(page * 10**5), str(page + 10**19), f"0{page}", f"-{page}", f"ü/{page}"][page % 6]


class Rules(GraphCase):
    def check(self, edges, expected, *options):
        output = self.output("pagerank", self.file("g.txt", edges), "--tolerance", "1e-12", *options)
        self.assert_ranks(output, {str(page): rank for page, rank in enumerate(expected, 1)}, 2e-9)

    def test_pages_without_links_keep_the_rank_in_the_graph(self):
        self.check(FOUR, [0.232973641, 0.224945495, 0.416149166, 0.125931698])

    def test_rank_without_a_link_follows_the_teleport_vector(self):
        self.check(FOUR, [0.452232900, 0.192198982, 0.355568118, 0], "--personalize", self.file("p", "1\n"))
        self.assertEqual(ranks_of(self.output("pagerank", "g.txt", "--personalize", "p"))["4"], 0)

    def test_repeats_count(self):
        self.check("1 2\n1 2\n1 2\n1 3\n2 1\n3 1\n", [0.486486486, 0.360135135, 0.153378378])

    def test_self_links_count(self):
        self.check("1 1\n1 2\n2 1\n2 3\n3 3\n", [0.180665610, 0.126782884, 0.692551506])

    def test_zero_weights_are_no_links(self):
        self.check("1 2 2\n1 3 0\n2 3 1\n3 1 0\n", [0.184416782, 0.341171047, 0.474412172], "--weight", 3)

    def test_only_the_ratio_of_weights_matters(self):
        for weight in ("5e-324", "1.7e308"):
            self.check(FOUR.replace("\n", f" {weight}\n"), [0.232973641, 0.224945495, 0.416149166, 0.125931698],
                       "--weight", 3)

    def test_a_large_graph_does_not_stop_early(self):
        tree = self.file("tree.txt", edge_list((page, page // 2) for page in range(1, 100000)))
        ranks = ranks_of(self.output("pagerank", tree, "--top", 8, ranks=2))
        for page, rank in {"0": 0.013020334, "1": 0.015316145, "2": 0.011194450, "3": 0.006822649}.items():
            self.assertAlmostEqual(ranks[page], rank, delta=2e-9)

    def test_no_pages_and_no_links(self):
        self.assertEqual(self.output("pagerank", self.file("g.txt", "# nothing\n"), ranks=3), "page\trank\n")
        output = self.output("pagerank", "g.txt", "--vertices", self.file("v", "a\nb\n"), ranks=3)
        self.assert_ranks(output, {"a": 0.5, "b": 0.5}, 1e-15)


class RandomGraphs(GraphCase):
    def test_integer_ids(self):
        links = random_links(1, 300, 9000)
        self.assert_ranks(self.same_everywhere("pagerank", self.file("g.txt", edge_list(links))), igraph_ranks(links))

    def test_any_ids_and_weights(self):
        links = random_links(2, 300, 3000, mixed_name, weighted=True)
        output = self.same_everywhere("pagerank", self.file("g.txt", edge_list(links, "\t")), "--weight", 3)
        self.assert_ranks(output, igraph_ranks(links))

    def test_text_ids_give_the_very_ranks_of_integer_ids(self):
        links = random_links(3, 500, 4000)
        plain = self.output("pagerank", self.file("a.txt", edge_list(links)), "--iterations", 20)
        text = self.output("pagerank", self.file("b.txt", edge_list(("p" + a, "p" + b) for a, b in links)),
                           "--iterations", 20, ranks=2)
        self.assertEqual(text.replace("\np", "\n"), plain)

    def test_several_nodes_hubs_and_streamed_links(self):
        """Enough pages for several stripes and blocks, and a page with half of all links."""
        links = random_links(4, 200000, 200000) + [(str(page), "7") for page in range(0, 200000, 1)]
        for edges, options in ((links, ()), ([(*link, len(link[0])) for link in links], ("--weight", 3))):
            job = ("pagerank", self.file("g.txt", edge_list(edges)), *options)
            expected = self.output(*job)
            self.assert_ranks(expected, igraph_ranks(edges))
            self.assertTrue(self.output(*job, "--ranks-per-copy", 2, "--memory", "8M", ranks=5) == expected)

    def test_links_that_exceed_the_memory_go_to_scratch(self):
        job = ("pagerank", self.file("g.txt", edge_list(random_links(5, 200, 80000))))
        self.assertEqual(self.output(*job, "--memory", "128K", ranks=2), self.output(*job))
        self.assertIn("missing", self.error(*job, "--memory", "128K", "--scratch", "missing"))

    def test_pages_that_exceed_the_memory_are_refused_with_what_would_do(self):
        job = ("pagerank", self.file("g.txt", edge_list((page, page + 1) for page in range(20000))))
        advice = re.search(r"20,001 pages.*--memory (\w+), or run on \d+ ranks", self.error(*job, "--memory", "256K", ranks=2))
        self.assertEqual(self.output(*job, "--memory", advice[1], ranks=2), self.output(*job))

    def test_undirected_and_simple(self):
        links = random_links(6, 100, 900, weighted=True)
        both = links + [(b, a, weight) for a, b, weight in links if a != b]
        job = ("pagerank", self.file("g.txt", edge_list(links + [("alone", "alone", 1)])), "--undirected")
        self.assert_ranks(self.output(*job, "--weight", 3), igraph_ranks(both + [("alone", "alone", 1)]))
        heaviest = {(a, b): weight for a, b, weight in sorted(both) if a != b}
        self.assert_ranks(self.same_everywhere(*job, "--weight", 3, "--simple", ranks=[3]),
                          igraph_ranks([(*link, weight) for link, weight in heaviest.items()], ["alone"]))
        self.assert_ranks(self.output(*job, "--unweighted", "--simple", ranks=2), igraph_ranks(list(heaviest), ["alone"]))

    def test_vertices_and_personalize(self):
        links = random_links(7, 200, 1500, mixed_name)
        self.file("v", "extra page\n6\n999\n")
        self.file("p", f"page\tweight\nextra page\t2\n{links[0][0]} 0.5\n999\n999,3\n")
        output = self.same_everywhere("pagerank", self.file("g.txt", edge_list(links)), "--vertices", "v",
                                      "--personalize", "p", "--damping", 0.6, ranks=[3])
        teleport = {"extra page": 2, links[0][0]: 0.5, "999": 4}
        self.assert_ranks(output, igraph_ranks(links, ["extra page", "6", "999"], 0.6, teleport))
        for content, message in (("nobody\n", "'nobody'"), ("6 0\n", "no weight"), ("6 -1\n", "p:1: "),
                                 ("6\t1\n999\t\n", "p:2: the weight is missing")):
            self.assertIn(message, self.error("pagerank", "g.txt", "--vertices", "v", "--personalize", self.file("p", content)))
        job = ("pagerank", "g.txt", "--vertices", "v", "--personalize", self.file("p.csv", "page,weight\n6,2\n999,\n"))
        self.assertIn("p.csv:3: the weight is missing", self.error(*job))
        self.assertEqual(self.output(*job, "--skip-bad"), self.output(*job[:-1], self.file("p", "6\n")))


class Iterations(GraphCase):
    def setUp(self):
        super().setUp()
        self.links = slow_links(1, 20, 30)
        self.job = ("pagerank", self.file("g.txt", edge_list(self.links)))

    def summary(self, *options):
        done = self.launch(*self.job, *options)
        found = re.search(r"(\d+) iterations?, error at most (\S+)", done.stderr)
        return done.stdout, int(found[1]), float(found[2])

    def test_plain_steps(self):
        for steps in (0, 1, 2, 15):
            self.assert_ranks(self.output(*self.job, "--iterations", steps), power_steps(self.links, steps), 1e-14)

    def test_the_bound_holds(self):
        truth = power_steps(self.links, 300)
        for tolerance in (1e-1, 1e-4, 1e-9, 1e-13):
            output, _, bound = self.summary("--tolerance", tolerance)
            self.assertLessEqual(bound, tolerance * 1.06)
            self.assert_ranks(output, truth, min(bound, tolerance))

    def test_half_the_passes_of_plain_steps(self):
        _, passes, _ = self.summary()
        self.assertGreater(self.summary("--iterations", 2 * passes)[2], 1e-9)

    def test_a_long_chain_settles_in_local_passes(self):
        # The error starts at page 0, and at two short cuts, which lead to other ranks' pages.
        pages = 1_100_000
        links = [(page, page + 1) for page in range(pages - 1)] + [(5, 900_000), (10, 549_990)]
        self.file("chain.txt", edge_list(links))
        done = self.launch("pagerank", "chain.txt")
        self.assertIn(" 1 iteration,", done.stderr)
        # Before scaling, each page has 1 and what its links bring. They all lead forwards.
        cuts, scores = dict(links[pages - 1:]), [1.0] * pages
        for page in range(pages - 1):
            targets = [page + 1, cuts[page]] if page in cuts else [page + 1]
            for target in targets:
                scores[target] += 0.85 * scores[page] / len(targets)
        total = math.fsum(scores)
        self.assertLess(math.fsum(abs(rank - scores[int(page)] / total) for page, rank in ranks_of(done.stdout).items()), 1e-9)
        for ranks, options in ((2, ()), (3, ("--ranks-per-copy", 1)), (7, ("--ranks-per-copy", 2))):
            self.output("pagerank", "chain.txt", *options, "-o", "ranks.tsv", ranks=ranks)
            self.assertTrue((self.dir / "ranks.tsv").read_text() == done.stdout, ranks)

    def test_start_from_an_earlier_output(self):
        for earlier in ("earlier.tsv", "earlier.h5"):
            self.output(*self.job, "--scale", "pages", "--tolerance", "1e-11", "-o", earlier)
            output, passes, _ = self.summary("--start", earlier)
            self.assertEqual(passes, 1)
            self.assert_ranks(output, igraph_ranks(self.links))
        changed = self.links[8:] + [("new", "3")]
        self.file("earlier.tsv", (self.dir / "earlier.tsv").read_text() + "gone\t5\n")
        output = self.same_everywhere("pagerank", self.file("h.txt", edge_list(changed)), "--start", "earlier.tsv", ranks=[3])
        self.assert_ranks(output, igraph_ranks(changed))

    def test_no_quiet_result_without_convergence(self):
        self.assertIn("no convergence in 5 iterations", self.error(*self.job, "--max-iterations", 5, ranks=2))
        self.assertIn("cannot be proven", self.error(*self.job, "--tolerance", "1e-17"))

    def test_wrong_options(self):
        for options in (("--damping", 1), ("--damping", "nan"), ("--tolerance", 0), ("--iterations", -1),
                        ("--weight", 3, "--unweighted"), ("--iterations", 3, "--start", "g.txt")):
            self.error(*self.job, *options, code=2)


class Textbook(GraphCase):
    def test_agrees_with_the_kernel(self):
        web = ROOT / "inputs/web"
        expected = ranks_of(self.output("pagerank", web, "--iterations", 12, "--scale", "pages"))
        self.program = "examples/textbook_pagerank"
        self.assert_ranks(self.same_everywhere(web, "--iterations", 12, ranks=[3]), expected, 1e-12)


class ComputedLinks(GraphCase):
    program = "tests/rank_dataset"

    def test_a_dataset_is_ranked_and_its_ranks_are_read_twice(self):
        links = [(str(i % 97 - 5), str(i * i % 89), i % 4) for i in range(5000)]
        self.assert_ranks(self.same_everywhere("unused", ranks=[3]), igraph_ranks(links))
        self.assertEqual(self.output("unused", "--checkpoint", "ck.h5", "--checkpoint-every", 5), self.output("unused"))


@needs_data
class Published(GraphCase):
    def test_markdown_webs(self):
        ranks = ranks_of(self.output("pagerank", DATA / "markdown/www-5a", "--scale", "pages", ranks=2))
        for page, rank in {"beam": 2.709694, "data": 2.492408, "README": 0.230396, "java": 0.189167}.items():
            self.assertAlmostEqual(ranks[page + ".md"], rank, 6)
        for options, first in ((("--iterations", 1), 2.7), (("--iterations", 2), 1.255), ((), 1.918919)):
            ranks = ranks_of(self.output("pagerank", DATA / "markdown/web04", "--scale", "pages", *options))
            self.assertAlmostEqual(ranks["README.md"], first, 6)

    def test_graphalytics(self):
        ldbc = DATA / "graphs/ldbc"
        examples = [(f"example-{kind}.e", f"example-{kind}-PR", 2, 1e-14, "--unweighted", "--vertices",
                     ldbc / f"example-{kind}.v", *more) for kind, *more in (("directed",), ("undirected", "--undirected"))]
        for graph, answer, steps, distance, *options in (
                ("dir-input", "dir-output", 14, 2e-6, "--format", "adjacency"),
                ("undir-input", "undir-output", 26, 1e-7, "--format", "adjacency"), *examples):
            expected = {page: float(rank) for page, rank in map(str.split, (ldbc / answer).read_text().splitlines())}
            self.assert_ranks(self.output("pagerank", ldbc / graph, "--iterations", steps, *options), expected, distance)

    def test_real_files(self):
        for name, skip, undirected in (("wiki-Vote.txt.gz", 0, False), ("p2p-Gnutella08.txt.gz", 0, False),
                                       ("karate.mtx", 1, True), ("out.moreno_lesmis_lesmis", 0, True)):
            path = DATA / "graphs" / name
            text = (gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()).decode()
            links = [line.split() for line in text.splitlines() if line[0] not in "#%"][skip:]
            links = [(a, b, *map(float, weight)) for a, b, *weight in links]
            links += [(b, a, *weight) for a, b, *weight in links if undirected]
            self.assert_ranks(self.output("pagerank", path, ranks=3), igraph_ranks(links))


if __name__ == "__main__":
    unittest.main()
