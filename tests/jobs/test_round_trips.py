"""Any table, written in any format and read back, is the same table, as far as the format keeps types."""

import csv
import io
import json
import random
import unittest

from harness import RANKS, TINY, Case

AWKWARD = ["", " ", "a", "NA", "null", "\\N", "007", "1.50", "true", "é😀", 'say "hi"', '"', "a,b", "a;b", "a\tb", "a\nb",
           "a\r\nb", " padded ", "#x", "\\", "[1]", "{", "=1+1", "\x1e", "x" * 300]
NAMES = ["k", "v", "a b", "a/b", "%2F", "größe", "x,y", 'q"', "n1", "n2", "n3"]
VALUES = {
    "text": lambda rng: rng.choice(AWKWARD),
    "few texts": lambda rng: rng.choice(["", "a"]),
    "word": lambda rng: f"w{rng.randrange(100)}",
    "integer": lambda rng: rng.randrange(-1000, 1000),
    "long": lambda rng: rng.choice([-2**63, 2**63 - 1, 2**53 + 1, 0]),
    "unsigned": lambda rng: rng.choice([2**64 - 1, 2**63, 1]),
    "huge": lambda rng: rng.choice([10**30 + 1, -1, 2**63]),
    "double": lambda rng: rng.choice([rng.random(), 0.1, -2.5e-300, 1.5e300]),
    "boolean": lambda rng: rng.random() < 0.5,
    "array": lambda rng: [rng.choice([1, "a\n", None, {"k": [True]}]) for _ in range(rng.randrange(3))],
    "missing": lambda rng: None,
    "mixed": lambda rng: VALUES[rng.choice(["text", "integer", "double", "boolean", "array"])](rng),
}


def random_table(seed):
    """Its names and rows. The seeds go through the shapes in turn."""
    rng = random.Random(seed)
    width, length = [(1, 40), (len(NAMES), 150), (2, 30), (3, 1), (len(NAMES), 5)][seed % 5]
    kinds = [(VALUES[kind], rng.choice([0, 0, 0.3, 0.9])) for kind in rng.sample(list(VALUES), width)]
    return rng.sample(NAMES, width), [[None if rng.random() < missing else value(rng) for value, missing in kinds]
                                      for _ in range(length)]


def spelled(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def text_of(value):
    return "" if value is None else value if isinstance(value, str) else spelled(value)


class RoundTrips(Case):
    def read_back(self, name, ranks):
        """The rows, as JSON in which 1 differs from true and from "1"."""
        self.output("select", name, "-o", "back.jsonl", *TINY, ranks=ranks)
        return [spelled(json.loads(line)) for line in (self.dir / "back.jsonl").read_bytes().splitlines()]

    def check(self, ending, kept):
        for seed in range(10):
            with self.subTest(seed=seed):
                names, rows = random_table(seed)
                self.file("t.jsonl", "".join(spelled(dict(zip(names, row))) + "\n" for row in rows))
                ranks = RANKS[seed % 4] if seed < 5 else 1
                self.output("select", "t.jsonl", "-o", f"o.{ending}", *TINY, ranks=ranks if seed % 2 else 1)
                self.assertEqual(self.read_back(f"o.{ending}", 1 if seed % 2 else ranks),
                                 [spelled(dict(zip(names, map(kept, row)))) for row in rows])

    def test_jsonl(self):
        self.check("jsonl", lambda value: value)

    def test_hdf5(self):
        self.check("h5", lambda value: value)

    def test_parquet(self):
        self.check("parquet", lambda value: value)

    def test_parquet_keeps_all_nine_types_through_another_file(self):
        types = ("text", "integer", "decimal", "double", "boolean", "date", "time", "binary", "nested")
        rows = [("007", -7, "1.50", 0.1, "true", "2004-05-29", "2004-05-29T06:20:10.000000001Z", "00ff", "a"), ("-",) * 9] * 9
        self.file("t.csv", "".join(",".join(map(str, row)) + "\n" for row in [types, *rows]))
        reading = ("t.csv", "--na", "-", "--types", ",".join(f"{name}:{name}" for name in types))
        self.output("select", *reading, "-o", "wanted.jsonl")
        self.output("select", *reading, "-o", "first.parquet")
        self.output("select", "first.parquet", "-o", "second.parquet", ranks=2)
        self.assertEqual(self.read_back("second.parquet", 1), self.read_back("wanted.jsonl", 1))
        self.assertEqual((self.dir / "second.parquet").read_bytes(), (self.dir / "first.parquet").read_bytes())

    def test_csv(self):
        self.check("csv", text_of)

    def test_tsv(self):
        self.check("tsv", text_of)

    def test_a_table_without_rows_keeps_its_columns(self):
        self.file("t.csv", 'k,"x,y"\na,1\n')
        for ending in ("csv", "tsv", "h5", "parquet"):
            self.output("select", "t.csv", "--where", "k = b", "-o", f"o.{ending}", ranks=2)
            self.output("select", f"o.{ending}", "-o", "back.csv")
            self.assertEqual(list(csv.reader(io.StringIO((self.dir / "back.csv").read_text()))), [["k", "x,y"]], ending)
        self.output("select", "t.csv", "--where", "k = b", "-o", "o.jsonl")
        self.assertEqual(self.read_back("o.jsonl", 1), [])


if __name__ == "__main__":
    unittest.main()
