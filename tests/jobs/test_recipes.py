"""docs/recipes.md: each command gives what its SQL gives in DuckDB, and each analysis prints what the page shows.

The table of filters in docs/corpora.md is run here too.
"""

import math
import re
import shlex
import shutil
import unittest

from harness import ROOT, Case, rows
from references import needs_references, reference

PAGE = (ROOT / "docs/recipes.md").read_text()
TRANSLATIONS = re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE, re.M)
ANALYSES = re.findall(r"```sh\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.S)
ASK = """import duckdb
duckdb.execute("CREATE TABLE revisions AS FROM read_csv('revisions.csv', types = {timestamp: 'TIMESTAMP'})")
duckdb.execute("CREATE TABLE users AS FROM 'users.csv'")
def spelled(cell):
    return "" if cell is None else cell.isoformat() + "Z" if hasattr(cell, "isoformat") else str(cell)
result = [[list(map(spelled, row)) for row in duckdb.execute(sql).fetchall()] for sql in given]"""


def same_cell(ours, theirs):
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-12)
    except ValueError:
        return ours == theirs


class Recipes(Case):
    def translated(self):
        shutil.copytree(ROOT / "inputs", self.dir, dirs_exist_ok=True)
        return [rows(self.output(*shlex.split(command))) for _, command in TRANSLATIONS]

    def test_every_command_runs_and_none_is_overlooked(self):
        self.assertEqual((len(TRANSLATIONS), len(ANALYSES)), (PAGE.count("| `SELECT"), PAGE.count("```sh")))
        self.assertNotIn([], self.translated())

    @needs_references
    def test_commands_agree_with_their_sql(self):
        results = self.translated()
        for (sql, _), ours, theirs in zip(TRANSLATIONS, results, reference(self.dir, ASK, [sql for sql, _ in TRANSLATIONS])):
            if "SAMPLE" in sql:
                # Two samples have other rows, and two fractions another number of them.
                self.assertTrue("PERCENT" in sql or len(ours) == len(theirs), sql)
                continue
            if "ORDER BY" not in sql or "QUALIFY" in sql or "random()" in sql:
                ours, theirs = sorted(ours), sorted(theirs)
            self.assertEqual(list(map(len, ours)), list(map(len, theirs)), sql)
            self.assertTrue(all(all(map(same_cell, a, b)) for a, b in zip(ours, theirs)), f"{sql}\n{ours}\n{theirs}")

    def test_the_filters_for_a_corpus_keep_some_documents(self):
        filters = re.findall(r"^\| [A-Z][^|]+ \| `(\w.+)` \|$", (ROOT / "docs/corpora.md").read_text(), re.M)
        self.assertEqual(len(filters), 5)
        for test in filters:
            self.assertIn(len(rows(self.output("select", ROOT / "inputs/corpus.jsonl", "--columns", "id", "--filter", test))), range(1, 9), test)

    def test_analyses_print_what_is_shown(self):
        (self.dir / "inputs").symlink_to(ROOT / "inputs")
        for script, shown in ANALYSES:
            printed = "".join(self.output(*shlex.split(line)[1:]) for line in script.replace("\\\n", "").splitlines())
            with self.subTest(script):
                self.assertEqual([line.split() for line in printed.splitlines()], [line.split() for line in shown.splitlines()], printed)


if __name__ == "__main__":
    unittest.main()
