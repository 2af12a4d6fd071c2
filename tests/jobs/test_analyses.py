"""The queries of db-benchmark, 1BRC and TPC-H give DuckDB's answers, from text and from Parquet."""

import csv
import math
import sys
import unittest

from harness import ROOT, Case
from references import needs_references, reference

sys.path.append(str(ROOT / "tools"))
from benchmarks.analyses import QUERIES, SOURCES  # noqa: E402

ROWS = {"groups": 6000, "weather": 6000, "lineitem": 14000, "orders": 3500, "customer": 350}
TEXT, PARQUET = ({name: f"{name}.{ending}" for name in SOURCES} for ending in ("csv", "parquet"))


def split(row, keys):
    return [str(cell) if cell is not None else "" for cell in row[:keys]], [None if cell in (None, "") else float(cell) for cell in row[keys:]]


@needs_references
class Analyses(Case):
    def check(self, query, paths, ranks, answer):
        for number, arguments in enumerate(query.arguments(paths, self.dir, "answer.csv")):
            self.output(*arguments, "--split-size", "64K", ranks=1 if number else ranks)
        keys, values = query.keys.split(), query.values.split()
        with open(self.dir / "answer.csv", newline="") as file:
            found = [split([row[name] for name in keys + values], len(keys)) for row in csv.DictReader(file)]
        expected = [split(row, len(keys)) for row in answer]
        if "ORDER BY" not in query.sql or "QUALIFY" in query.sql:
            found, expected = sorted(found), sorted(expected)
        self.assertGreater(len(expected), 0)
        self.assertTrue([row[0] for row in found] == [row[0] for row in expected], f"{found[:3]}\n{expected[:3]}")
        for (key, ours), (_, theirs) in zip(found, expected):
            for a, b in zip(ours, theirs):
                self.assertTrue(a == b or math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-14), (key, ours, theirs))

    def test_every_query(self):
        for name, source in SOURCES.items():
            self.output("generate", *source.generate.split(), "--rows", ROWS.get(name, 3000),
                        *(("--groups", 10) if name == "groups" else ()), "-o", TEXT[name])
        copies = [f"COPY (FROM {source.duckdb(TEXT[name])}) TO '{PARQUET[name]}' (ROW_GROUP_SIZE 2048)" for name, source in SOURCES.items()]
        answers = reference(self.dir, "import duckdb\nresult = [duckdb.execute(sql).fetchall() for sql in given]",
                            copies + [query.duckdb(TEXT) for query in QUERIES.values()])[len(copies):]
        for number, ((name, query), answer) in enumerate(zip(QUERIES.items(), answers)):
            for paths, ranks in ((TEXT, 1 + number % 3), (PARQUET, 1 + (number + 1) % 3)):
                with self.subTest(name, file=paths[query.tables[0]]):
                    self.check(query, paths, ranks, answer)


if __name__ == "__main__":
    unittest.main()
