"""What every command has: --help with an example, --plan, and completion."""

import json
import re
import shutil
import subprocess
import unittest

from harness import BUILD, ROOT, Case

TABLE = ROOT / "inputs/revisions.csv"
PROSE = ROOT / "inputs/prose"
# Arguments with which each command would write a file, if it ran.
RUNS = {
    "bloom": [TABLE, "--key", "title", "--save", "out.h5"],
    "components": [ROOT / "inputs/web", "--checkpoint", "out.h5"],
    "count": [TABLE, "--key", "title"],
    "dedup": [ROOT / "inputs/corpus.jsonl", "--key", "text", "--near", 0.8, "--groups", "groups.tsv"],
    "distinct": [TABLE, "--key", "title", "--approx", "--save", "out.h5"],
    "generate keys": ["--rows", 10**15],
    "geowords": [ROOT / "inputs/articles.csv", "--places", ROOT / "inputs/places.csv", "--map", "out.html"],
    "join": [TABLE, ROOT / "inputs/users.csv", "--on", "contributor"],
    "links": [ROOT / "inputs/web"],
    "pagerank": [ROOT / "inputs/web", "--checkpoint", "out.h5"],
    "pipe": [PROSE, "--mapper", "touch ran", "--combiner", "touch ran", "--reducer", "touch ran"],
    "sample": [TABLE, "--rows", 3, "--shuffle"],
    "select": [TABLE],
    "sort": [TABLE, "--key", "title"],
    "style": [PROSE],
    "top": [TABLE, "--key", "title", "--approx", "--save", "out.h5"],
    "wordcount": [PROSE],
}


class Commands(Case):
    def names(self):
        return re.findall(r"^  (\S+(?: \S+)?)  ", self.output("--help"), re.M)

    def drawn(self):
        """The texts of plan.dot's boxes and arrows, as Graphviz draws them."""
        graph = json.loads(subprocess.run(["dot", "-Tjson", "plan.dot"], cwd=self.dir, capture_output=True, check=True).stdout)
        return [["".join(op["text"] for op in item.get("_ldraw_", []) if op["op"] == "T").strip() for item in graph.get(kind, [])]
                for kind in ("objects", "edges")]

    def test_help_has_an_example_of_real_options(self):
        self.assertLessEqual(set(RUNS), set(self.names()))
        for name in self.names():
            options, example = re.split(f"Example:\n *rankfold {name} ", self.output(*name.split(), "--help"))
            for option in re.findall(r"(?<= )--[a-z-]+", example):
                self.assertRegex(options, option + r"\s", name)

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_each_plan_is_drawn_and_nothing_runs(self):
        for name, args in RUNS.items():
            with self.subTest(name):
                self.assertEqual(self.output(*name.split(), *args, "-o", "out.tsv", "--plan", "plan.dot"), "")
                self.assertEqual([path.name for path in self.dir.iterdir()], ["plan.dot"])
                boxes, arrows = self.drawn()
                self.assertGreaterEqual(len(boxes), 2)
                self.assertTrue(arrows)

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_a_plan_reads_no_data_and_keeps_names_as_text(self):
        name = self.file('a"\\N &amp; <b>.txt', b"\xff is not UTF-8")
        self.output("pipe", name, "--mapper", 'tr "\\n" x', "--reducer", "cat", "--plan", "plan.dot", ranks=3)
        self.assertEqual(self.drawn(), [[f"read {name}", "partition 64", "write standard output"],
                                        ['mapper tr "\\n" x', "reducer cat"]])

    def complete(self, *words, program="rankfold"):
        script = f'source "{ROOT}/completions/rankfold.bash"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _rankfold "$1"; echo ${{COMPREPLY[@]}}'
        return subprocess.run(["bash", "-c", script, "bash", BUILD / program, *words], capture_output=True, text=True,
                              check=True).stdout.split()

    def test_completion(self):
        self.assertEqual(self.complete(""), sorted({name.split()[0] for name in self.names()}))
        self.assertEqual(self.complete("ge"), ["generate", "geowords"])
        self.assertEqual(self.complete("sketch", ""), ["merge", "query", "show"])
        self.assertEqual(self.complete("pipe", "books", "--ma"), ["--mapper", "--max-record"])
        self.assertEqual(self.complete("wordcount", "--tokens", "w"), ["whitespace", "words"])
        self.assertEqual(self.complete("wordcount", "--keep-case", "--to"), ["--tokens", "--top", "--totals"])
        self.assertEqual(self.complete("wordcount", "-o", ""), [])
        self.assertEqual(self.complete("--us", program="examples/cities"), ["--users"])


if __name__ == "__main__":
    unittest.main()
