"""How much sorts and joins spill, and how evenly they share their work."""

import base64
import filecmp
import json
import random
import re
import unittest
from collections import defaultdict

from harness import TINY, Case

RANKS = 2
BUDGET = 4 << 20
TEN_BUDGETS = 10 * RANKS * BUDGET


def table(header, records):
    return "".join(",".join(record) + "\n" for record in [header, *records])


def stages_in(folder):
    return json.loads((folder / "report.json").read_text())["stages"]


class SortCase(Case):
    def run_to_file(self, *args, ranks=RANKS):
        """The output and the report's stages."""
        self.output(*args, "-o", "out.csv", "--report", "report.json", ranks=ranks)
        return (self.dir / "out.csv").read_text(), stages_in(self.dir)


class TenBudgets(Case):
    def check(self, *args):
        """The job spills little more than its inputs, and writes to out.csv what it writes in memory."""
        self.output(*args, "--memory", "1G", "-o", "expected.csv")
        self.output(*args, "--memory", BUDGET, "-o", "out.csv", "--report", "report.json", ranks=RANKS)
        self.assertTrue(filecmp.cmp(self.dir / "out.csv", self.dir / "expected.csv", shallow=False))
        size = sum((self.dir / name).stat().st_size for name in args if name.endswith(".csv"))
        self.assertGreaterEqual(size, TEN_BUDGETS)
        spilled = sum(stage["bytes_spilled"] for stage in stages_in(self.dir))
        self.assertTrue(0 < spilled <= 1.2 * size, f"spilled {spilled / size:.2f} times the input")

    def check_orders(self, key):
        with self.subTest("random"):
            self.check("sort", "in.csv", "--key", key)
        (self.dir / "out.csv").rename(self.dir / "sorted.csv")
        with self.subTest("sorted"):
            self.check("sort", "sorted.csv", "--key", key)
        with self.subTest("reversed"):
            self.check("sort", "sorted.csv", "--key", key + ":desc")
        self.file("in.csv", (self.dir / "in.csv").read_bytes().replace(b"\n", b",x\n"))
        with self.subTest("equal"):
            self.check("sort", "in.csv", "--key", "x")

    def test_ordinary_rows(self):
        self.output("generate", "revisions", "--rows", TEN_BUDGETS // 57, "-o", "in.csv")
        self.check_orders("title")

    def test_narrow_rows(self):
        self.output("generate", "graph", "--rows", TEN_BUDGETS // 13, "-o", "in.csv")
        self.check_orders("target:n")

    def test_rows_that_are_all_key_and_hardly_compress(self):
        lines = base64.encodebytes(random.Random(2).randbytes(TEN_BUDGETS * 3 // 4)).splitlines()
        self.file("in.csv", b"a,b\n" + b"".join(line[:30] + b"," + line[30:] + b"\n" for line in lines))
        self.check("sort", "in.csv", "--key", "b,a")

    def test_a_join_with_a_key_larger_than_the_budgets(self):
        self.output("generate", "revisions", "--rows", TEN_BUDGETS // 57 // 3, "-o", "right.csv")
        right = (self.dir / "right.csv").read_bytes()
        self.file("left.csv", right + re.sub(rb"(?m)^\d+,", b"123456,", right.partition(b"\n")[2]))
        self.check("join", "left.csv", "right.csv", "--on", "id")


class ManyRounds(SortCase):
    def test_more_runs_than_can_be_read_at_once_and_some_long_records(self):
        draw = random.Random(4).randrange
        records = [(str(draw(500)), "x" * (40000 if number % 9000 == 0 else draw(60))) for number in range(40000)]
        self.file("in.csv", table(("k", "v"), records))
        expected = table(("k", "v"), sorted(records, key=lambda record: record[0]))
        for ranks in (1, 3):
            self.assertTrue(self.run_to_file("sort", "in.csv", "--key", "k", *TINY, ranks=ranks)[0] == expected)

    def test_joins_whose_heavy_keys_cross_rounds(self):
        draw = random.Random(5)
        left = [(key, str(draw.random())) for key in ["100"] * 6000 + ["200"] * 3 + ["300"] * 6000]
        right = [(key, str(draw.random())) for key in ["100"] * 3 + ["200"] * 6000 + ["400"] * 6000]
        for side in (left, right):
            side += [(f"x{draw.randrange(5000)}", str(number)) for number in range(5000)]
            draw.shuffle(side)
        self.file("left.csv", table(("k", "a"), left))
        self.file("right.csv", table(("k", "b"), right))
        matches = defaultdict(list)
        for key, value in right:
            matches[key].append(value)
        left.sort(key=lambda record: record[0])
        expected = {
            "left": table(("k", "a", "b"), [(*record, value) for record in left for value in matches[record[0]] or [""]]),
            "anti": table(("k", "a"), [record for record in left if not matches[record[0]]]),
        }
        for how, ranks in (("left", 1), ("left", 3), ("anti", 3)):
            output, _ = self.run_to_file("join", "left.csv", "right.csv", "--on", "k", "--how", how, *TINY, ranks=ranks)
            self.assertTrue(output == expected[how], f"{how} at {ranks} ranks")


class KeysStoredOnce(SortCase):
    def test_text_comes_back_from_any_place_in_a_key(self):
        draw = random.Random(7).choice
        texts = ["", "a", "\x01\x01", "ab", "abc", "é", "\U0010ffff", "long" * 80]
        numbers = ["", "0", "-0.0", "1.50", "100", "-100", "1e300", "-1e-300", "12345678901234567890123"]
        records = [(draw(texts), draw(numbers), draw(texts), str(row)) for row in range(2000)]
        self.file("in.csv", table(("s", "n", "t", "row"), records))
        for key in ("s", "S:desc", "s,t", "n:n,t", "n:n:desc,s:desc,n:n,t", "s,s", "n,row:n", ",".join("s" * 11 + "t")):
            with self.subTest(key):
                output, _ = self.run_to_file("sort", "in.csv", "--key", key, ranks=1)
                self.assertCountEqual(output.split("\n"), (self.dir / "in.csv").read_text().split("\n"))


class Shares(SortCase):
    def test_a_sort_on_128_ranks_is_even(self):
        self.output("generate", "revisions", "--rows", 1000000, "-o", "in.csv")
        # Ranks get equal bytes and the report counts records, so the key is one that says nothing of a row's length.
        _, stages = self.run_to_file("sort", "in.csv", "--key", "timestamp", "--memory", "16M", "--split-size", "64K", ranks=128)
        self.assertLessEqual(stages[-1]["skew"]["records"], 1.1)

    def test_a_join_with_a_heavy_key_is_even(self):
        draw = random.Random(6).randrange
        self.file("left.csv", table(("k", "a"), [(str(draw(10**5) if number % 2 else 7), "a") for number in range(400000)]))
        self.file("right.csv", table(("k", "b"), [(str(number), "b") for number in range(10**5)]))
        _, stages = self.run_to_file("join", "left.csv", "right.csv", "--on", "k", "--memory", "16M", "--split-size", "16K", ranks=7)
        self.assertLessEqual(stages[-1]["skew"]["records"], 1.1)

    def test_little_data_goes_to_one_rank(self):
        self.output("generate", "revisions", "--rows", 500, "-o", "in.csv")
        _, stages = self.run_to_file("sort", "in.csv", "--key", "title", "--split-size", "1K", ranks=7)
        self.assertEqual(sorted(rank["records"] for rank in stages[-1]["ranks"]), [0] * 6 + [500])


if __name__ == "__main__":
    unittest.main()
