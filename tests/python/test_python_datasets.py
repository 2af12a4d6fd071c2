"""Datasets of Python values."""

import unittest
from pathlib import Path

from scripts import ScriptCase

FAILURE = """
import operator, rankfold as rf
rf.configure(quiet=True)

def failure(action):
    try:
        action()
    except Exception as error:
        places = [note for note in getattr(error, "__notes__", []) if not note.startswith("Raised on")]
        return " | ".join([f"{type(error).__name__}: {error}", *places])
"""


class DatasetTest(ScriptCase):
    def test_results_match_plain_python_on_any_ranks_budget_and_hash_seed(self):
        self.file("checks.py", Path(__file__).with_name("datasets_checks.py").read_text())
        source = "import sys, checks, rankfold as rf; rf.configure(memory=sys.argv[1], quiet=True); result = checks.check_all()"
        results = [
            self.script_result(source, memory, ranks=ranks, env={"PYTHONHASHSEED": seed})
            for ranks, memory, seed in [(1, "256M", "1"), (2, "1M", "2"), (3, "4M", "random"), (7, "2M", "3")]
        ]
        self.assertEqual(len(set(results)), 1)

    def test_mistakes_are_explained(self):
        self.file("in.txt", "1\n2\nx\n4\n")
        self.file("in.csv", "a,b\n1,2\n3,x\n")
        result = self.script_result(
            FAILURE
            + """
def parse(line):
    if not line.isdigit():
        raise rf.BadRecord("no number")
    return int(line)

lines, groups, kept = rf.read_lines("in.txt"), rf.range(4).map(lambda i: (0, i)).group_by_key(), []
once = rf.from_ranks(iter([1]))
result = [
    [failure(lines.map(int).count), "ValueError.*in.txt:3"],
    [failure(rf.read("in.csv").rows().map(lambda row: int(row.b)).count), "ValueError.*in.csv:3"],
    [failure(lines.map(parse).count), "in.txt:3: no number.*skip_bad"],
    [str(rf.read_lines("in.txt", skip_bad=True).map(parse).collect()), "^.1, 2, 4.$"],
    [failure(lines.map(lambda line: (0, 1)).reduce_by_key(lambda a, b: 1 / 0).count), "^ZeroDivisionError(?!.*in.txt)"],
    [failure(lines.map(lambda line: ([line], 1)).group_by_key().count), "TypeError.*list cannot be a key.*tuple"],
    [failure(lines.reduce_by_key(min).count), "TypeError: reduce_by_key needs.*str"],
    [failure(rf.range(2).flat_map(abs).count), "TypeError.*flat_map.*iterable"],
    [failure(groups.map(lambda g: sum(g[1]) + max(g[1])).count), "RuntimeError.*only once"],
    [failure(lambda: groups.for_each(kept.append)), "None"],
    [failure(rf.from_ranks(kept).map(lambda g: list(g[1])).count), "RuntimeError.*after the call"],
    [str(groups.map(lambda g: sum(g[1]) / len(g[1])).collect()), "1.5"],
    [failure(lambda: once.count() + once.count()), "RuntimeError.*cache"],
    [failure(lambda: rf.range(2).write("out.csv", ["a", "b"])), "ValueError.*columns is 2"],
    [failure(lambda: rf.range(2).write("out.csv", {"a": "date"})), "TypeError.*'a' is of type date"],
    [failure(rf.range(2).map(lambda i: (0, ["a", (1,)][i])).reduce_by_key(operator.add).count), "TypeError"],
]
""",
            ranks=2,
        )
        for found, pattern in result:
            self.assertRegex(str(found), pattern)

    def test_tables_and_files(self):
        self.file("in.txt", "b a\nb\n")
        result = self.script_result(
            """
            import datetime, decimal, operator, rankfold as rf
            counts = rf.read_lines("in.txt").flat_map(str.split).map(lambda word: (word, 1)).reduce_by_key(operator.add)
            counts.write("counts.csv", ["word", "count"])
            counts.write("counts.txt")
            counts.join(counts.map(lambda p: (p[0], {"s": {2, 1}}))).write("joined.jsonl", ["word", "n", "more"])
            when = datetime.datetime(2004, 5, 29, 6, 20, 10, 500000, datetime.timezone.utc)
            rows = [("a", 1, 1, True, when.date(), when, b"\\0", decimal.Decimal("1.50"), [1]), (None, 2, 0.5, *[None] * 6)]
            table = rf.range(2).map(rows.__getitem__).to_table(list("abcdefghi"))
            table.write("all.parquet")
            assert rf.read("all.parquet").rows().map(lambda row: row[:8]).collect() == [row[:8] for row in rows]
            assert table.rows().sort_by(lambda row: -row.b).collect() == table.collect()[::-1]

            class Batches:
                held = []
                def __call__(self, number): self.held.append(number)
                def finish(self):
                    held, self.held = self.held, []
                    return held

            result = [list(table.schema.values()), table.rows().first(1).collect()[0].a, rf.range(9).map_partition(Batches()).sum()]
            """,
            ranks=3,
        )
        self.assertEqual(result, [["text", "integer", "double", "boolean", "date", "time", "binary", "decimal", "nested"], "a", 36])
        self.assertEqual((self.dir / "counts.csv").read_text(), "word,count\na,1\nb,2\n")
        self.assertEqual((self.dir / "counts.txt").read_text(), "a\t1\nb\t2\n")
        self.assertEqual((self.dir / "joined.jsonl").read_text().splitlines()[0], '{"word":"a","n":1,"more":{"s":[1,2]}}')

    def test_numpy_numbers_keep_their_types_and_add_exactly(self):
        result = self.script_result(
            """
            import operator, rankfold as rf
            try:
                import numpy as np
            except ImportError:
                result = None
            else:
                values = [np.uint8(200), np.float32(0.1), np.float64(-0.0), np.bool_(True), np.str_("a"), np.uint64(2**64 - 1)]
                data = rf.range(6).map(values.__getitem__)
                for found in data.collect(), data.distinct().collect():
                    assert sorted(map(repr, zip(map(type, found), found))) == sorted(map(repr, zip(map(type, values), values)))
                pairs = rf.range(4).map(lambda i: ([np.int64(1), 1][i % 2], np.uint8(200)))
                assert pairs.group_by_key().map(lambda g: np.mean(g[1])).collect() == [200]
                result = repr(pairs.reduce_by_key(operator.add).collect())
            """,
            ranks=2,
        )
        if result is None:
            self.skipTest("NumPy is not installed")
        self.assertEqual(result, "[(1, 800)]")

    def test_a_long_lineage_keeps_only_its_last_cache(self):
        result = self.script_result(
            FAILURE
            + """
import resource
data = rf.range(10).map(lambda i: (i, "x" * 20000))
for _ in range(1000):
    data = data.map(lambda pair: (pair[0] + 1, pair[1])).cache()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
failure(data.map(lambda pair: 1 / 0).count)
chain = rf.range(3)
for _ in range(12000):
    chain = chain.map(abs)
result = [peak, data.sum(operator.itemgetter(0)), failure(chain.count)]
"""
        )
        self.assertLess(result[0], 120)
        self.assertEqual(result[1], 10045)
        self.assertRegex(result[2], "RecursionError.*cache")


if __name__ == "__main__":
    unittest.main()
