"""The manual shows the programs in examples/ as they are, and what its commands really print."""

import os
import re
import shlex
import subprocess
import unittest

from harness import BUILD, ENVIRONMENT, LAUNCHER, ROOT, Case

PAGES = [ROOT / "docs" / f"{name}.md" for name in ("tutorial", "pipe", "style", "geowords", "wikipedia", "corpora")]
LISTING = re.compile(r"^<!-- (examples/\S+) -->\n```\w+\n(.*?)^```", re.M | re.S)
SESSION = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:[^$].*\n)*)", re.M)


class Examples(Case):
    def setUp(self):
        super().setUp()
        for name, target in (("inputs", ROOT / "inputs"), ("examples", ROOT / "examples"), ("build", BUILD / "examples")):
            (self.dir / name).symlink_to(target.resolve())

    def shell(self, line):
        done = subprocess.run(
            line.replace("mpirun", shlex.join(LAUNCHER)), shell=True, cwd=self.dir, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, timeout=300,
            env={**os.environ, **ENVIRONMENT, "PATH": f"{BUILD.resolve()}:{os.environ['PATH']}"})
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        return done.stdout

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
