"""rankfold sample: uniform over seeds, the same rows however the table is read, and whole rows."""

import collections
import gzip
import itertools
import json
import math
import random
import unittest

from harness import TINY, Case

MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15
CHOICE, PLACE = 0, 1


def scramble(value):
    value = value + GOLDEN & MASK
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & MASK
    value = (value ^ value >> 27) * 0x94D049BB133111EB & MASK
    return value ^ value >> 31


def expected(lines, fraction=None, rows=None, seed=1, shuffle=False):
    """By sorting all the tickets. It also holds a seed to its sample from one release to the next."""

    def tickets(purpose):
        start = scramble(scramble(seed) + purpose)
        return lambda number: scramble(start + number * GOLDEN)

    ticket = tickets(CHOICE)
    chosen = [number for number in range(len(lines)) if fraction is None or ticket(number) < fraction * 2**64]
    chosen = sorted(chosen, key=ticket)[:rows]
    return "".join(lines[number] for number in sorted(chosen, key=tickets(PLACE) if shuffle else None))


def arguments(**options):
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]


class Uniformity(Case):
    program = "tests/sample_seeds"
    SEEDS = 1000

    def samples(self, letters, **options):
        """For each seed, the letters that it keeps of a table with a row for each."""
        self.file("t.csv", "letter,n\n" + "".join(f"{letter},1\n" for letter in letters))
        return self.output("t.csv", "--seeds", self.SEEDS, *arguments(**options), "-q").splitlines()

    def check(self, outcomes, weights):
        """A chi-square test at 1 in 10,000 on both sides, by Wilson and Hilferty's approximation."""
        counts = collections.Counter(outcomes)
        self.assertEqual(set(counts), set(weights))
        scale = sum(counts.values()) / sum(weights.values())
        chi_square = sum((counts[outcome] - weight * scale)**2 / (weight * scale) for outcome, weight in weights.items())
        freedom = len(weights) - 1
        variance = 2 / (9 * freedom)
        self.assertLess(abs((chi_square / freedom)**(1 / 3) - 1 + variance) / math.sqrt(variance), 3.72, counts)

    def test_every_row_and_every_pair_is_as_likely(self):
        samples = self.samples("abcdefghij", rows=2)
        self.check(samples, dict.fromkeys(map("".join, itertools.combinations("abcdefghij", 2)), 1))
        self.check("".join(samples), dict.fromkeys("abcdefghij", 1))

    def test_a_fraction_takes_each_row_independently(self):
        self.check(self.samples("abcd", fraction=0.4), {"".join(kept): 0.4**size * 0.6**(4 - size)
                                                        for size in range(5) for kept in itertools.combinations("abcd", size)})

    def test_every_order_and_every_position_is_as_likely(self):
        samples = self.samples("abcd", shuffle=True)
        self.check(samples, dict.fromkeys(map("".join, itertools.permutations("abcd")), 1))
        for letter in "abcd":
            self.check((sample.index(letter) for sample in samples), dict.fromkeys(range(4), 1))

    def test_equal_rows_count_apart_and_the_order_is_independent_of_the_choice(self):
        letters = "aaabbc"
        self.check(self.samples(letters, rows=3, shuffle=True), collections.Counter(map("".join, itertools.permutations(letters, 3))))


class Sample(Case):
    HEADER = "k\tv\n"

    def table(self, count, name="t.tsv"):
        rng = random.Random(count)
        lines = [f"k{rng.randrange(count)}\t{'v' * rng.randrange(1, 30)}\n" if rng.randrange(3) else "same\trow\n" for _ in range(count)]
        self.file(name, self.HEADER + "".join(lines))
        return lines

    def check(self, lines, *args, ranks=1, stdin=b"", **options):
        self.assertTrue(self.output("sample", *args, *arguments(**options), ranks=ranks, stdin=stdin) ==
                        self.HEADER + expected(lines, **options), (args, ranks, options))

    def test_the_same_rows_on_any_ranks_and_beyond_the_budget(self):
        lines = self.table(20000)
        for ranks, options in ((2, {"fraction": 0.3}), (7, {"rows": 15000, "seed": 5}), (3, {"shuffle": True}),
                               (2, {"rows": 9000, "shuffle": True}), (1, {"fraction": 0.01, "shuffle": True, "seed": MASK})):
            self.check(lines, "t.tsv", **options)
            self.check(lines, "t.tsv", *TINY, ranks=ranks, **options)

    def test_the_same_rows_from_any_files(self):
        lines = self.table(5000)
        whole = (self.dir / "t.tsv").read_bytes()
        self.file("t.tsv.gz", b"".join(gzip.compress(whole[start:start + 3001]) for start in range(0, len(whole), 3001)))
        self.output("select", "t.tsv", "-o", "t.parquet")
        self.output("select", "t.tsv", "--shard-rows", 700, "-o", "part-{}.jsonl.zst")
        for name in ("t.tsv.gz", "t.parquet", "part-*"):
            self.check(lines, name, "--split-size", "1K", ranks=2, rows=400)
        for options in ({"rows": 400}, {"fraction": 0.5, "shuffle": True}):
            self.check(lines, "-", *TINY, ranks=2, stdin=whole, **options)

    def test_none_one_and_all(self):
        lines = self.table(50)
        for options in (*({"rows": rows} for rows in (0, 1, 49, 50, 51, MASK)), {"fraction": 0}, {"fraction": 1}, {"fraction": 1e-30}):
            self.check(lines, "t.tsv", **options)
        self.check(self.table(0), "t.tsv", ranks=2, rows=3, shuffle=True)

    def test_only_rows_that_pass_count(self):
        lines = self.table(3000)
        self.file("t.tsv", self.HEADER + "".join(lines[:1000]) + "too\tmany\tcells\n" + "".join(lines[1000:]))
        self.check([line for line in lines if not line.startswith("same")], "t.tsv", "--filter", "k != 'same'", "--skip-bad", *TINY,
                   ranks=2, rows=500)
        self.assertIn("t.tsv:1002", self.error("sample", "t.tsv", "--rows", 1))

    def test_records_stay_whole_and_keep_their_types(self):
        lines = [f'{{"n": {n}, "price":1.50,"tags":[{{"a":null}}],"text":"\\u00e9\\n"}}\n' if n % 2 else f'{{"text":"7","n":{n}}}\n'
                 for n in range(300)]
        self.file("t.jsonl", "".join(lines))
        for options in ({"rows": 100}, {"rows": 100, "shuffle": True}):
            self.output("sample", "t.jsonl", *arguments(**options), "-o", "s.jsonl")
            self.assertEqual((self.dir / "s.jsonl").read_text(), expected(lines, **options))
        self.output("select", "t.jsonl", "--columns", "n,text", "-o", "t.parquet")
        self.output("sample", "t.parquet", "--fraction", 0.2, "--shuffle", "-o", "s.jsonl")
        self.assertEqual(list(map(json.loads, (self.dir / "s.jsonl").read_text().splitlines())),
                         [{"n": record["n"], "text": record["text"]}
                          for record in map(json.loads, expected(lines, fraction=0.2, shuffle=True).splitlines())])

    def test_plain_lines_stay_as_they_are(self):
        lines = [f'line {n} says "hello"\n' for n in range(40)]
        self.file("t.txt", "".join(lines))
        self.assertEqual(self.output("sample", "t.txt", "--omit-header", "--rows", 9), expected(lines, rows=9))

    def test_a_stopped_job_resumes_on_other_ranks(self):
        lines = self.table(9000)
        # The rows are being counted at the third save, and shuffled at the seventh.
        for parts, options in (((3,), {"rows": 4000}), ((3, 7), {"fraction": 0.5, "shuffle": True})):
            saving = ("t.tsv", "--checkpoint", "state.h5", "--split-size", "4K", "--checkpoint-every", 10)
            # A save fails if another file has its name.
            for part, ranks in zip(parts, (2, 1)):
                obstacle = self.dir / self.file(f"state.part{part}.h5", "in the way")
                self.assertIn(obstacle.name, self.launch("sample", *saving, *arguments(**options), ranks=ranks).stderr)
                obstacle.unlink()
            self.check(lines, *saving, ranks=3, **options)

    def test_a_checkpoint_is_redone_for_an_output_that_keeps_other_cells(self):
        lines = [f'{{"n": {n}, "text": "a"}}\n' for n in range(50)]
        self.file("t.jsonl", "".join(lines))
        for name in ("s.parquet", "s.jsonl"):
            self.output("sample", "t.jsonl", "--shuffle", "--checkpoint", "state.h5", "--keep-checkpoint", "-o", name)
        self.assertEqual((self.dir / "s.jsonl").read_text(), expected(lines, shuffle=True))

    def test_a_bad_cell_fails_the_job_though_its_row_is_not_chosen(self):
        self.file("t.csv", "k,v\n" + "".join(f"{n},{'x' if n == 2500 else n}\n" for n in range(3000)))
        for reading, size in itertools.product((("--types", "v:integer"), ("--let", "w=v + 1")), ("1K", "1M")):
            self.assertIn("t.csv:2502", self.error("sample", "t.csv", "--rows", 1, *reading, "--split-size", size))

    def test_wrong_command_lines(self):
        self.table(5)
        self.assertRegex(self.error("sample", "t.tsv", code=2), "--fraction.*--rows.*--shuffle")
        self.assertIn("--rows", self.error("sample", "t.tsv", "--rows", 1, "--fraction", 0.5, code=2))
        for fraction in (-0.1, 10, "nan", "1%"):
            self.assertIn("--fraction", self.error("sample", "t.tsv", "--fraction", fraction, code=2))


if __name__ == "__main__":
    unittest.main()
