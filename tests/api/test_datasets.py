"""The operators of the Dataset API against plain Python, on seeded input with hot, long and awkward keys."""

import json
import math
import random
import unittest
from collections import defaultdict

from harness import RANKS, TINY, Case


def random_pairs(rng, count, keys, hot_share):
    odd = ["", "a\0", "a\0\0b", "a", "é", "x" * 15, "x" * 16, "y" * 300, "z" * 3000 + "1", "z" * 3000 + "2"]

    def key():
        if rng.random() < hot_share:
            return "hot"
        if rng.random() < 0.01:
            return rng.choice(odd)
        return rng.choice(["k", "https://example.org/a/long/shared/prefix/"]) + str(rng.randrange(keys))

    return [(key(), rng.randrange(-(10 ** rng.randrange(1, 14)), 10 ** rng.randrange(1, 14))) for _ in range(count)]


def remainder(number, divisor):
    return int(math.fmod(number, divisor))


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def join_results(name, left, right):
    matches = grouped(right)
    left = sorted(left, key=lambda pair: pair[0])
    inner = [(key, a, b) for key, a in left for b in matches.get(key, [])]
    return {
        f"{name}_inner": inner,
        f"{name}_any": sorted(inner),
        f"{name}_left": [(key, a, b) for key, a in left for b in matches.get(key, [None])],
        f"{name}_semi": [pair for pair in left if pair[0] in matches],
        f"{name}_anti": [pair for pair in left if pair[0] not in matches],
    }


def expected_results(big, small):
    groups = sorted(grouped(big).items())
    reals = sorted(grouped(((remainder(n, 3), key), n / 10) for key, n in big).items())
    halves = [(key, int(n / 8)) for key, n in small + small]
    return {
        "sums": [(key, sum(numbers)) for key, numbers in groups],
        "real_sums": [(*key, math.fsum(terms)) for key, terms in reals],
        "spreads": [(key, min(ns), max(ns), "".join(sorted({str(n)[-1] for n in ns}))) for key, ns in groups],
        "distinct": sorted(set(big)),
        "by_key": sorted(big, key=lambda pair: pair[0]),
        "mixed": sorted(sorted(big, key=lambda pair: pair[0], reverse=True), key=lambda pair: remainder(pair[1], 5)),
        "top": sorted(big, key=lambda pair: -pair[1])[:100],
        "groups": [(key, place, n) for key, numbers in groups for place, n in enumerate(numbers)],
        "reversed": sorted(((remainder(n, 2), key) for key, n in reversed(big)), key=lambda pair: pair[0]),
        "repeats": sorted((remainder(n, 2),) for _, n in set(big)),
        **join_results("big_small", big, small),
        **join_results("small_big", small, big),
        "halves": halves,
        "loop": [(sum(n for _, n in halves), len(halves), len(halves))],
    }


class Datasets(Case):
    program = "tests/api_cases"

    def check(self, big, small, runs):
        for name, pairs in (("big.txt", big), ("small.txt", small)):
            self.file(name, "".join(f"{key}\t{number}\n" for key, number in pairs))
        expected = expected_results(big, small)
        notes = ""
        for ranks, limits in runs:
            done = self.launch("big.txt", "small.txt", *limits, ranks=ranks)
            self.assertEqual(done.returncode, 0, done.stderr)
            notes += done.stderr
            for name, rows in expected.items():
                lines = (self.dir / f"{name}.jsonl").read_text().split("\n")[:-1]
                got = [tuple(json.loads(line).values()) for line in lines]
                self.assertTrue(got == rows, f"{name} differs at {ranks} ranks with {limits}")
        return notes

    def test_a_hot_key_and_many_others(self):
        rng = random.Random(1)
        big = random_pairs(rng, 12000, 5000, 0.4)
        small = random_pairs(rng, 400, 8000, 0) + [("hot", 1), ("hot", 2), ("hot", 3)]
        notes = self.check(big, small, [(1, ()), (3, ())] + [(ranks, TINY) for ranks in RANKS])
        for strategy in ("broadcast the right side", "shuffled both sides"):
            self.assertIn(strategy, notes)

    def test_a_selective_join_uses_a_bloom_filter(self):
        rng = random.Random(2)
        notes = self.check(random_pairs(rng, 8000, 4000, 0), random_pairs(rng, 300, 4000, 0), [(2, TINY), (3, TINY)])
        self.assertIn("through a Bloom filter, which saved", notes)

    def test_both_sides_hot(self):
        rng = random.Random(3)
        self.check(random_pairs(rng, 400, 20, 0.7), random_pairs(rng, 250, 20, 0.3), [(1, TINY), (3, TINY)])

    def test_fewer_records_than_ranks(self):
        self.check([("a", 1)], [], [(1, ()), (7, TINY)])
        self.check([], [("a", 1)], [(2, ())])

    def test_an_exception_in_a_function_stops_all_ranks(self):
        self.file("in.txt", "a\t1\n" * 5000 + "throw\t1\n" + "b\t1\n" * 5000)
        for ranks in RANKS:
            self.assertIn("a user's error", self.error("in.txt", "-o", "out.tsv", *TINY, ranks=ranks))

    def test_a_function_can_call_a_record_bad(self):
        self.file("in.txt", "a\t1\n" * 999 + "oops\n" + "a\t1\nworse\n" * 1000)
        for ranks in RANKS:
            self.assertIn("in.txt:1000: there is no tab", self.error("in.txt", *TINY, ranks=ranks))
        done = self.launch("in.txt", "--skip-bad", *TINY, ranks=3)
        self.assertEqual(done.stdout, "key\tsum\na\t1999\n")
        self.assertRegex(done.stderr, r"1,001 bad records.*\n.*in.txt:1000:.*\n.*in.txt:1002:.*\n.*in.txt:1004:")

    def test_an_integer_sum_never_wraps(self):
        self.file("in.txt", f"a\t{2 ** 63 - 8}\na\t10\n")
        self.assertIn("does not fit", self.error("in.txt"))


if __name__ == "__main__":
    unittest.main()
