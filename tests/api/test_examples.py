"""The manual shows the programs in examples/ as they are, and what its commands really print."""

import unittest

from harness import ROOT
from manual import COMMAND, LISTING, SESSION, ManualCase

PAGES = [ROOT / "docs" / f"{name}.md" for name in ("tutorial", "pipe", "style", "geowords", "wikipedia", "corpora")]


class Examples(ManualCase):
    def test_listings(self):
        listings = [listing for page in PAGES for listing in LISTING.findall(page.read_text())]
        self.assertGreaterEqual(len(listings), 7)
        for path, shown in listings:
            self.assertEqual(shown, (ROOT / path).read_text(), path)

    def test_commands(self):
        for page in PAGES:
            commands = COMMAND.findall("".join(SESSION.findall(page.read_text())))
            self.assertTrue(commands, page)
            for line, shown in commands:
                self.assertEqual(self.shell(line), shown, line)

    def test_a_users_word_count_is_the_built_in_one(self):
        self.assertEqual(self.shell("mpirun -np 3 build/wordcount examples/ --memory 64K"), self.shell("rankfold wordcount examples/"))


if __name__ == "__main__":
    unittest.main()
