"""Edge lists as people save them, and folders of pages."""

import gzip
import random
import unittest

import h5py
from graphs import GraphCase, edge_list, igraph_ranks, random_links, ranks_of
from harness import TINY, rows

LINKS = [("1", "2"), ("1", "3"), ("2", "3"), ("4", "1")]
WEIGHTED = [("1", "2", 0.5), ("1", "3", 2), ("2", "3", 1), ("4", "1", 1)]
MATRIX = "%%MatrixMarket matrix coordinate "


class EdgeLists(GraphCase):
    def check(self, links, forms):
        expected = self.output("pagerank", self.file("clean.txt", edge_list(links)), *(("--weight", 3) * (len(links[0]) - 2)))
        self.assert_ranks(expected, igraph_ranks(links))
        for name, content, *options in forms:
            with self.subTest(content=content):
                self.assertEqual(self.output("pagerank", self.file(name, content), *options), expected)

    def test_forms_of_one_graph(self):
        self.check(LINKS, [
            ("g.txt", "\ufeff# a\r\n% b\r\n\r\n1\t2\r\n1\t3\t\r\n# c\r\n2 \t3\r\n4\t1"),
            ("g.txt", "  1   2\r1 3 \r2\t3\r4 1\r"),
            ("g.txt", "1, 2\n1, 3\n2, 3\n4, 1\n"),
            ("g.txt", "1\t2\t\n1\t3\t\n2\t3\t\n4\t1\t\n"),
            ("g.txt", "1;2\n1;3\n2;3\n4;1\n"),
            ("g.txt", "1|2\n1|3\n2|3\n4|1\n", "--delimiter", "|"),
            ("g.txt", "dst src\n2 1\n3 1\n3 2\n1 4\n"),
            ("g.txt", "2 1\n3 1\n3 2\n1 4\n", "--source", 2, "--target", 1),
            ("g.txt", "1 2 {}\n1 3 {'a': 1}\n2 3 {}\n4 1 {}\n", "--unweighted"),
            ("g.txt", '"from" "to"\n"1" "2"\n"1" "3"\n"2" "3"\n"4" "1"\n'),
            ("g.txt.gz", gzip.compress(edge_list(LINKS).encode())),
            ("g.csv", "# a comment, of, sorts\n1,2\n1,3\n# another\n2,3\n4,1\n"),
            ("g.csv", 'My graph,,\nNote,Source,Target\n"a\nb",1,2\n,1,3\n,"2",3\n,4,1\n'),
            ("g.csv", "a,b\n1,2\n1,3\n2,3\n4,1\n", "--header"),
            ("g.tsv", "b\ta\tc\n2\t1\tx\n3\t1\t\n3\t2\n1\t4\ty\n", "--source", "A", "--target", "b"),
            ("g.csv", '"","V1","V2"\n"1","1","2"\n"2","1","3"\n"3","2","3"\n"4","4","1"\n', "--header"),
            ("g.csv", ",0,1\n0,1,2\n1,1,3\n2,2,3\n3,4,1\n", "--header"),
            ("g.txt", '"V1" "V2"\n"1" "1" "2"\n"2" "1" "3"\n"3" "2" "3"\n"4" "4" "1"\n', "--header"),
            ("g.txt", "#from to\n1 2\n#7 8\n1 3\n2 3\n4 1\n"),
            ("g.txt", "from to\n1 2\n1 3\nfrom to\n2 3\n4 1\n"),
            ("g.txt", "made today\n2 1\n3 1\n//7 8\n3 2\n1 4\n", "--skip-lines", 1, "--comment", "//", "--names", "to,from"),
            ("g.csv", "source,target,year\n1,2,5\n1,3,5\n7,8,4\n2,3,6\n4,1,10\n", "--where", "year >= 5"),
            ("g.txt", "1 2\n1 3\n7 8\n2 3\n4 1\n", "--where", "2 != 8"),
            ("g.tsv", "1 2\n1 3\n2 3\n4 1\n"),
            ("g.tsv", "source;target\n1;2\n1;3\n2;3\n4;1\n"),
            ("g.tsv", "My graph\n\nsource\ttarget\n1\t2\n1\t3\n2\t3\n4\t1\n"),
            ("g.jsonl", "".join(f'{{"target":{b},"source":"{a}"}}\n' for a, b in LINKS)),
            ("g.txt", "3\n1 2 3\n2 3\n4 1\n", "--format", "adjacency"),
            ("g.txt", "1\t2,3\n2\t3\n4\t1\n", "--format", "adjacency"),
            ("g.mtx", MATRIX + "pattern general\n% c\n4 4 4\n" + edge_list(LINKS)),
            ("out.g", "% asym unweighted\n% 4 4 4\n1 2 1 99\n1 3 7 99\n2 3 1 99\n4 1 1 99\n"),
        ])

    def test_forms_of_weights(self):
        self.check(WEIGHTED, [
            ("g.csv", "Source;Target;Weight\n1;2;0,5\n1;3;2\n2;3;1\n4;1;1\n"),
            ("g.csv", "source,target,weight\n1,2,5e-1\n1,3,2\n2,3,1\n4,1,1\n"),
            ("g.tsv", "n\tfrom\tto\n.5\t1\t2\n2\t1\t3\n1\t2\t3\n1\t4\t1\n", "--weight", "n"),
            ("g.mtx", MATRIX + "real general\n4 4 4\n" + edge_list(WEIGHTED)),
            ("out.g", "% asym posweighted\n" + edge_list(WEIGHTED, "\t")),
        ])

    def test_integers_of_every_length_stay_apart(self):
        ids = [text for digits in range(1, 22) for text in ("9" * digits, "1" + "0" * digits, "0" * digits, "1" * digits + ":")]
        links = list(zip(ids, ids[1:] + ["4294967296"])) + random_links(1, 50, 3000) + [("2147483648", "99")]
        self.assert_ranks(self.same_everywhere("pagerank", self.file("g.txt", edge_list(links)), ranks=[2]), igraph_ranks(links))

    def test_after_a_header_nothing_is_a_comment(self):
        links = [("#tag", "a b"), ("%s", "#tag")]
        self.assert_ranks(self.output("pagerank", self.file("g.tsv", "source\ttarget\n" + edge_list(links, "\t"))),
                          igraph_ranks(links))

    def test_a_line_that_could_be_a_link_is_no_comment(self):
        for links, separator in (([("Cork", "Dublin"), ("Dublin", "%C3%89ire"), ("%C3%89ire", "Dublin")], "\t"),
                                 ([("ann", "#red"), ("#red", "bob"), ("bob", "ann")], " "),
                                 ([("#red", "bob"), ("ann", "#red"), ("bob", "cat")], " ")):
            path = self.file("g.txt", "# a comment\n" + edge_list(links, separator) + "# another\n#and one more\n")
            self.assert_ranks(self.same_everywhere("pagerank", path), igraph_ranks(links))
        self.assertIn("--comment '#'", self.launch("pagerank", self.file("g.txt", "ann bob\n#bob cat\n"), "-q").stderr)
        self.assert_ranks(self.output("pagerank", "g.txt", "--comment", "#"), igraph_ranks([("ann", "bob")]))

    def test_the_direction_that_a_file_states(self):
        one_way = [("1", "2"), ("1", "3")]
        for name, content in (("g.txt", "# Undirected graph: x\n1\t2\n1\t3\n"), ("out.g", "% sym unweighted\n1 2\n1 3\n"),
                              ("g.csv", "Source,Target,Type\n1,2,Undirected\n1,3,Undirected\n"),
                              ("g.mtx", MATRIX + "pattern symmetric\n3 3 2\n1 2\n1 3\n")):
            self.assertAlmostEqual(ranks_of(self.output("pagerank", self.file(name, content), ranks=2))["1"], 0.4865, 4)
            self.assert_ranks(self.output("pagerank", name, "--directed"), igraph_ranks(one_way))
        self.assert_ranks(self.output("pagerank", self.file("g.csv", "Source,Target,Type\n1,2,Undirected\n1,3,Directed\n")),
                          igraph_ranks(one_way + [("2", "1")]))

    def test_ids_with_spaces_need_their_separator_named(self):
        self.assertIn("--delimiter", self.error("pagerank", self.file("g.txt", "New York,Boston\nSan Jose,Boston\n")))
        self.assertAlmostEqual(ranks_of(self.output("pagerank", "g.txt", "--delimiter", ","))["Boston"], 0.5745, 4)

    def test_other_graph_formats_are_refused_by_name(self):
        rng = random.Random(1)
        neighbours = [set() for _ in range(5001)]
        for a, b in (rng.sample(range(1, 5001), 2) for _ in range(20000)):
            neighbours[a].add(b), neighbours[b].add(a)
        large = f"5000 {sum(map(len, neighbours)) // 2}\n" + "".join(" ".join(map(str, own)) + "\n" for own in neighbours[1:])
        for name, content in (("METIS", "% c\n4 3\n2 3 4\n1\n1\n1\n"), ("METIS", "3 2 001\n2 7 3 9\n1 7\n1 9\n"), ("METIS", large),
                              ("DIMACS", "c roads\np sp 3 2\na 1 2 5\na 2 3 6\n"),
                              ("Pajek", '*Vertices 2\n1 "a"\n2 "b"\n*Arcs\n1 2\n'),
                              ("XML", '<?xml version="1.0"?>\n<graphml>\n'), ("GML", "graph [\n  directed 1\n]\n"),
                              ("Graphviz", "digraph g {\n a -> b\n}\n")):
            for options in ((), ("--format", "adjacency"), ("--unweighted", "--skip-bad")):
                self.assertIn(name, self.error("pagerank", self.file("g.txt", content), *options))
        self.assertIn("--format edges", self.error("pagerank", self.file("g.txt", "3 3\n2 3\n1 3\n1 2\n")))
        self.output("pagerank", "g.txt", "--format", "edges")

    def test_a_readme_does_not_make_a_site(self):
        for name, content in (("README.md", "# Links"), ("LICENSE", "Free to use."), ("a.txt", edge_list(LINKS))):
            self.file("parts/" + name, content)
        self.assert_ranks(self.output("pagerank", "parts", ranks=2), igraph_ranks(LINKS))
        self.assertEqual(rows(self.output("pagerank", "parts", "--format", "pages"))[0][0], "README.md")
        self.file("parts/notes.md", "Notes")
        self.assertIn("--format edges", self.launch("pagerank", "parts", "-q").stderr)

    def test_other_commands_read_lists_of_links(self):
        matrix = self.file("g.mtx", MATRIX + "real general\n% c\n4 4 4\n" + edge_list(WEIGHTED))
        self.assertEqual(self.same_everywhere("select", matrix), "source\ttarget\tweight\n" + edge_list(WEIGHTED, "\t"))
        self.assertIn("promises 3 links", self.error("select", self.file("g.mtx", MATRIX + "pattern general\n3 3 3\n"), ranks=2))
        self.assertEqual(self.output("count", self.file("g.txt", "# c\n" + edge_list(LINKS)), "--format", "edges", "--key", 2),
                         "2\tcount\n3\t2\n1\t1\n2\t1\n")
        self.assertEqual(self.output("select", self.file("g.txt", "1: 2, 3\n4\n"), "--format", "adjacency"),
                         "source\ttarget\n1\t2\n1\t3\n4\t\n")

    def test_typed_columns(self):
        links = random_links(2, 200, 3000, weighted=True) + [("-3", str(2**40), 2)]
        with h5py.File(self.dir / "g.h5", "w") as file:
            file["source"], file["target"], file["weight"] = zip(*((int(a), int(b), weight) for a, b, weight in links))
        self.assert_ranks(self.same_everywhere("pagerank", "g.h5"), igraph_ranks(links))
        with h5py.File(self.dir / "g.h5", "w") as file:
            file["source"], file["target"], file["weight"] = [1, 2], [2, 1], [1, -1]
        self.assertIn("g.h5:2: the weight '-1' is negative", self.error("pagerank", "g.h5", ranks=2))

    def test_a_symmetric_matrix_has_all_its_pages_and_its_diagonal_once(self):
        output = self.output("pagerank", self.file("g.mtx", MATRIX + "pattern symmetric\n4 4 2\n1 1\n2 1\n"), ranks=3)
        self.assert_ranks(output, igraph_ranks([("1", "1"), ("2", "1"), ("1", "2")], ["3", "4"]))

    def test_a_folder_of_lists_and_standard_input(self):
        self.file("parts/a.csv", "target,source,weight\n2,1,0.5\n3,1,2\n")
        self.file("parts/b.txt", "2 3\n")
        self.assert_ranks(self.output("pagerank", "parts", "-", stdin=b"4 1\n", ranks=2), igraph_ranks(WEIGHTED))

    def test_refusals_name_the_line_and_the_cause(self):
        for name, content, message, *options in [
            ("g.txt", "1 2\n3\n", "g.txt:2: expected 2 fields, found 1"),
            ("g.txt", "1 2\n3 4 5\n", "g.txt:2: expected 2 fields, found 3"),
            ("g.txt", "1\t2\n\t4\n", "g.txt:2: the source is empty"),
            ("g.txt", "# c\n1 2 3\n", "g.txt:2: the rows have 3 fields. Pass --weight 3"),
            ("g.txt", "1 2 4\n2 1 -3\n", "g.txt:2: the weight '-3' is negative", "--weight", 3),
            ("g.txt", "1 2 4\n2 1 -3\n", "--unweighted", "--weight", 3),
            ("g.tsv", "source\ttarget\tweight\na\tb\t\n", "g.tsv:2: the weight is missing"),
            ("g.txt", "a b cost\nx y 2\n", "g.txt:1: the weight 'cost' is not a number. Pass --header", "--weight", 3),
            ("g.txt", "1 2 4\n2 1 nan\n", "g.txt:2: ", "--weight", 3),
            ("g.txt", "1 2 4\n2 1 1e999\n", "g.txt:2: ", "--weight", 3),
            ("g.txt", b"1 2\n\xff 3\n", "g.txt:2: the text is not valid UTF-8"),
            ("g.txt", "1 2\n".encode("utf-16"), "--encoding"),
            ("g.txt", "node1 node2\n" + "1 2\n" * 20, "--header or --no-header"),
            ("g.csv", "a,b\nb,c\n", "--header or --no-header"),
            ("g.csv", "source,target\na,b\n", "'cost'", "--weight", "cost"),
            ("g.jsonl", '{"source":1,"target":2}\n', "'cost'", "--where", "cost > 1"),
            ("g.mtx", MATRIX + "pattern general\n3 3 3\n1 2\n", "promises 3 links, and it has 1"),
            ("g.mtx", MATRIX + "pattern general\n3 3 2\n1 2\n0 1\n", "g.mtx:4: '0' is not a number from 1 to 3"),
            ("g.mtx", MATRIX + "pattern general\n3 4 0\n", "not square"),
            ("g.mtx", MATRIX + "pattern general\n99999999999999 99999999999999 0\n", "far more than fit"),
            ("g.mtx", MATRIX + "complex general\n3 3 0\n", "pattern, real or integer"),
            ("g.mtx", "3 3 1\n1 2\n", "%%MatrixMarket line is missing"),
            ("out.g", "% bip unweighted\n1 1\n", "bipartite"),
        ]:
            with self.subTest(content=content):
                self.assertIn(message, self.error("pagerank", self.file(name, content), *options))

    def test_skipped_rows_leave_no_page(self):
        done = self.launch("pagerank", self.file("g.txt", edge_list(WEIGHTED) + "8 9 -1\n7\n"), "--weight", 3, "--skip-bad", ranks=2)
        self.assert_ranks(done.stdout, igraph_ranks(WEIGHTED))
        self.assertIn("skipped 2 bad records", done.stderr)


class Tables(GraphCase):
    program = "tests/rank_table"

    def test_any_table_of_links(self):
        links = random_links(3, 50, 2000, weighted=True) + [("a", "b", 1)]
        self.file("g.csv", "source,target,weight\n" + edge_list(links, ","))
        for way, expected in (("whole", links), ("columns", links), ("counted", [link[:2] for link in links])):
            self.assert_ranks(self.same_everywhere(way, "g.csv", ranks=[3]), igraph_ranks(expected))

    def test_some_rows_of_a_matrix_keep_its_direction_and_vertices(self):
        self.file("g.mtx", MATRIX + "real symmetric\n4 4 2\n2 1 5\n3 1 1\n")
        self.assert_ranks(self.output("weight > 2", "g.mtx", ranks=2), igraph_ranks([("1", "2"), ("2", "1")], ["3", "4"]))


class Pages(GraphCase):
    SITE = {
        "README.md": """[inline](a.md#top) [reference][r] [query](./docs/../a.md?x=1) <a href="b.html">raw</a>
[converted](a.html) [folder](docs/) [bare](docs/deep) [spaced](<c d.md>) [escaped](c%20d.md) [entity](q&amp;a.md)
[outside](https://example.com/a.md) [mail](mailto:a.md) [above](../a.md) [jump](#top) [file](paper.pdf)
![image [inner](a.md)](a.md) `[code](a.md)` \\[text](a.md) <!-- <a href="a.md"> --> [broken](gone.md)

    [indented](a.md)

```
[fenced](a.md)
```

[r]: docs/index.html
[unused]: a.md
""",
        "a.md": "[![badge](x.png)](README.md) [self](a.md)",
        "b.html": "<p><A HREF=' docs/deep.md '>open<p>again<script>'<a href=a.md>'</script><img src=a.md>"
                  "<link href=a.md><a href='//host/a.md'></a>" + "<span>" * 20000,
        "c d.md": "",
        "q&a.md": "| t |\n|---|\n| [x](/docs/deep.md) |\n",
        "docs/index.html": "<base href='../'><a href='a.md'>a</a><a href='/'>home</a>",
        "docs/deep.md": "[up](../README.md)",
        "lonely.md": "Nothing links here.",
        "paper.pdf": "%PDF",
        "download.zip": "PK",
    }
    TARGETS = {
        "README.md": ["a.md", "docs/index.html", "a.md", "b.html", "a.md", "docs/index.html", "docs/deep.md", "c d.md",
                      "c d.md", "q&a.md"],
        "a.md": ["README.md", "a.md"],
        "b.html": ["docs/deep.md"],
        "docs/deep.md": ["README.md"],
        "docs/index.html": ["a.md", "README.md"],
        "q&a.md": ["docs/deep.md"],
    }

    def setUp(self):
        super().setUp()
        for name, text in self.SITE.items():
            self.file("site/" + name, text)
        self.links = [(page, target) for page, targets in self.TARGETS.items() for target in targets]

    def test_links(self):
        self.assertEqual(self.same_everywhere("links", "site"), "source\ttarget\n" + edge_list(self.links, "\t"))
        self.assertIn("left out 1 broken link, from 'README.md' to 'gone.md'", self.launch("links", "site/", ranks=2).stderr)

    def test_every_page_is_ranked(self):
        self.assert_ranks(self.same_everywhere("pagerank", "site", ranks=[3]), igraph_ranks(self.links, ["lonely.md"]))

    def test_any_output_of_links_is_an_edge_list(self):
        self.file("site/tab\there.md", "[x](a.md)")
        for name in ("l.tsv", "l.csv.gz", "l.jsonl", "l.h5"):
            self.output("links", "site", "-o", name)
            self.assertEqual(self.output("pagerank", name, "--vertices", self.file("v", "lonely.md\n"), *TINY, ranks=2),
                             self.output("pagerank", "site"))

    def test_names_are_relative_to_the_folder_even_if_it_holds_one_folder(self):
        self.file("one/only/a.md", "[x](a.md)")
        self.assertEqual(rows(self.output("links", "one")), [["only/a.md", "only/a.md"]])

    def test_bad_pages(self):
        self.file("site/latin.md", b"[x](a.md)\ncaf\xe9 [y](b.html)\n")
        self.assertIn("site/latin.md:2: the text is not valid UTF-8", self.error("links", "site", ranks=3))
        targets = lambda *options: [b for a, b in rows(self.output("links", "site", *options)) if a == "latin.md"]
        self.assertEqual(targets("--skip-bad"), ["a.md"])
        self.assertEqual(targets("--encoding", "latin1"), ["a.md", "b.html"])
        self.assertIn("--max-record", self.error("links", "site", "--max-record", "4K"))
        self.assertIn("not a Markdown or HTML page", self.error("pagerank", "site", self.file("g.txt", "1 2\n")))


if __name__ == "__main__":
    unittest.main()
