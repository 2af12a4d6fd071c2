"""docs/python.md and the README show the scripts in examples/python as they are, and what they really print."""

import math
import random
import re
import unittest

from harness import DATA, ROOT, needs_data, rows
from manual import COMMAND, LISTING, SESSION, ManualCase
from scripts import SCRIPT_ENVIRONMENT, ScriptCase

PAGE = (ROOT / "docs/python.md").read_text()
EXAMPLES = ROOT / "examples/python"


class Tutorial(ManualCase, ScriptCase):
    environment = SCRIPT_ENVIRONMENT

    def example(self, name, *args, ranks):
        """The table that a script writes to its last argument."""
        self.script_output((EXAMPLES / name).read_text(), *args, "out.tsv", ranks=ranks)
        return (self.dir / "out.tsv").read_text()

    def check_words(self, play):
        stop_words = "inputs/stop-words.txt"
        self.assertEqual(self.example("words.py", play, stop_words, ranks=3), self.output("wordcount", play, "--stop-words", stop_words))

    def test_listings(self):
        listings = dict(LISTING.findall(PAGE))
        self.assertCountEqual(listings, [f"examples/python/{path.name}" for path in EXAMPLES.glob("*.py")] + ["slurm/python.sbatch"])
        for path, shown in listings.items():
            self.assertEqual(shown, (ROOT / path).read_text(), path)

    def test_commands(self):
        commands = COMMAND.findall("".join(SESSION.findall(PAGE)))
        self.assertGreaterEqual(len(commands), 3)
        for line, shown in commands:
            self.assertEqual(self.shell(line), shown, line)

    def test_the_readme(self):
        [script] = re.findall(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
        shown = self.script_output(script, ranks=2)
        self.assertRegex(shown, r"giraffe +4\n")
        self.assertRegex(shown, r"heron +4\b")

    def test_the_word_count_is_the_commands(self):
        self.check_words("inputs/hamlet.txt")

    @needs_data
    def test_the_whole_play(self):
        self.check_words(DATA / "text/hamlet.txt")

    def test_pagerank_is_the_commands(self):
        generator = random.Random(1)
        # Some pages have no links, and some links are repeated or lead to their own page.
        self.file("links.tsv", "source\ttarget\n" + "".join(f"p{generator.randrange(40)}\tp{generator.randrange(10, 60)}\n" for _ in range(300)))
        ranked = self.example("pagerank.py", "links.tsv", 8, ranks=1)
        self.assertEqual(self.example("pagerank.py", "links.tsv", 8, ranks=3), ranked)
        expected = rows(self.output("pagerank", "links.tsv", "--iterations", 8, "--scale", "pages"))
        ranks = {page: float(rank) for page, rank in rows(ranked)}
        self.assertEqual(list(ranks.values()), sorted(ranks.values(), reverse=True))
        self.assertCountEqual(ranks, dict(expected))
        for page, rank in expected:
            self.assertTrue(math.isclose(ranks[page], float(rank), rel_tol=1e-9), page)


if __name__ == "__main__":
    unittest.main()
