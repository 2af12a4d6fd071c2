"""Output in numbered shards, and without a header."""

import csv
import gzip
import io
import json
import os
import random
import signal
import subprocess
import time
import unittest

import h5py

from harness import ENVIRONMENT, RANKS, TINY, Case, command


def plain(path):
    if path.suffix == ".zst":
        return subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def table_in(path):
    """Its header and rows, by readers that are not ours."""
    if path.suffix == ".h5":
        with h5py.File(path) as file:
            return [list(file), *map(list, zip(*([cell.decode() for cell in column[:]] for column in file.values())))]
    text = plain(path).decode()
    if ".jsonl" in path.suffixes:
        return [["id", "text"], *(list(json.loads(line).values()) for line in text.splitlines())]
    if ".csv" in path.suffixes:
        return list(csv.reader(io.StringIO(text, newline="")))
    quoting = csv.QUOTE_MINIMAL if text.startswith('"') else csv.QUOTE_NONE
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", quoting=quoting))


class Shards(Case):
    def write_input(self, texts):
        self.rows = [[f"r{n}", text] for n, text in enumerate(texts)]
        with open(self.dir / "in.csv", "w", newline="") as file:
            csv.writer(file).writerows([["id", "text"], *self.rows])

    def shards(self, pattern, *options, ranks=1):
        self.output("select", "in.csv", "-o", f"out/{pattern}", *options, ranks=ranks)
        paths = sorted((self.dir / "out").glob(pattern.replace("{}", "*")))
        self.assertEqual([path.name for path in paths], [pattern.replace("{}", f"{n:05}") for n in range(len(paths))])
        self.assertEqual(list(self.dir.rglob(".*")), [])
        return paths

    def rows_of(self, paths):
        tables = [table_in(path) for path in paths]
        self.assertEqual([table[0] for table in tables], [["id", "text"]] * len(paths))
        return [table[1:] for table in tables]

    def test_every_format_by_rows_and_by_size_at_every_rank_count(self):
        rng = random.Random(1)
        # The one line break comes late, so that TSV is written again with quotes.
        self.write_input([*(rng.choice(['say "hi"', "a,b", "é" * rng.randrange(1, 40)]) for _ in range(2500)), 'x\n"y"\n'])
        for number, ending in enumerate(("tsv", "csv", "jsonl", "h5", "tsv.gz", "csv.zst", "jsonl.zst")):
            pattern = "part-{}." + ending
            for size in (("--shard-rows", 300), ("--shard-size", "20K")):
                with self.subTest(ending=ending, size=size):
                    paths = self.shards(pattern, *size)
                    parts = self.rows_of(paths)
                    self.assertEqual(sum(parts, []), self.rows)
                    if size[0] == "--shard-rows":
                        self.assertEqual(list(map(len, parts)), [300] * 8 + [101])
                    elif ending != "h5":
                        self.assertLess(max(abs(len(plain(path)) - 20480) for path in paths[:-1]), 130)
                    expected = [path.read_bytes() for path in paths]
                    again = self.shards(pattern, *size, *TINY, ranks=RANKS[1 + number % 3])
                    self.assertTrue([path.read_bytes() for path in again] == expected)

    def test_seeded_sizes_around_rows_and_blocks(self):
        rng = random.Random(2)
        for ranks in (2, 3, 7, 2, 3):
            self.write_input("x" * rng.choice([0, 5, 90, 90, 3000, 100_000]) for _ in range(rng.randrange(1, 400)))
            size = rng.choice([20_000, 1 << 20, 2 << 20, 3_000_000])
            paths = self.shards(rng.choice(["p{}.csv", "p{}.tsv.zst"]), "--shard-size", size, "--split-size", "64K", ranks=ranks)
            parts = self.rows_of(paths)
            self.assertTrue(sum(parts, []) == self.rows)
            self.assertNotIn([], parts)

    def test_a_shard_that_ends_with_a_block(self):
        self.file("in.txt", ("x" * 1023 + "\n") * 4097)
        for name in ("p{}.txt", "p{}.txt.gz"):
            self.output("select", "in.txt", "--omit-header", "-o", name, "--shard-size", "2M", ranks=3)
            self.assertEqual([len(plain(self.dir / name.format(f"0000{n}"))) for n in range(3)], [2 << 20, 2 << 20, 1024])

    def test_an_empty_table_is_one_shard(self):
        self.write_input([])
        for ending in ("tsv", "csv.gz", "h5"):
            self.assertEqual(self.rows_of(self.shards("p{}." + ending, ranks=2)), [[]])

    def test_an_earlier_set_goes_and_other_files_stay(self):
        self.write_input(["a"] * 100)
        self.assertEqual(len(self.shards("p-{}.csv", "--shard-rows", 10)), 10)
        others = [self.file("out/" + name, "mine") for name in ("p-notes.tsv", "q-00007.csv", "p-00007.csv.bak")]
        self.assertEqual(sum(self.rows_of(self.shards("p-{}.csv", "--shard-rows", 60, ranks=3)), []), self.rows)
        self.assertEqual(len(list((self.dir / "out").iterdir())), 2 + len(others))

    def test_a_failure_keeps_the_earlier_set_and_makes_no_folder(self):
        self.write_input(["a"] * 5000)
        before = [path.read_bytes() for path in self.shards("p-{}.csv", "--shard-rows", 1000)]
        with open(self.dir / "in.csv", "a") as file:
            file.write("1,2,3\n")
        for folder in ("out", "new"):
            for ranks in (1, 3):
                self.assertIn("in.csv:5002: ", self.error("select", "in.csv", "-o", folder + "/p-{}.csv", "--shard-rows", 70,
                                                          *TINY, ranks=ranks))
        self.assertEqual([path.read_bytes() for path in sorted((self.dir / "out").iterdir())], before)

    def test_a_signal_leaves_nothing_and_the_next_run_clears_what_a_kill_left(self):
        job = ("select", "-", "--format", "csv", "-o", "out/p-{}.csv", "--shard-size", "100K")
        for number, left in ((signal.SIGTERM, 0), (signal.SIGKILL, 1)):
            with subprocess.Popen(command(*job), cwd=self.dir, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)}) as running:
                running.stdin.write(b"a,b\n" + b"1,2\n" * 1000000)
                while not list(self.dir.glob(".rankfold-*/*")):
                    time.sleep(0.01)
                running.send_signal(number)
                running.wait()
            self.assertEqual(len(list(self.dir.glob(".rankfold-*"))), left)
            self.assertFalse((self.dir / "out").exists())
        self.output(*job, stdin=b"a,b\n1,2\n")
        self.assertEqual(list(self.dir.glob(".rankfold-*")), [])

    def test_shards_are_read_back_as_one_table(self):
        self.write_input([f"t{n % 7}" for n in range(3000)])
        self.shards("p-{}.tsv.zst", "--shard-rows", 500, ranks=2)
        self.assertEqual(self.output("select", "out", ranks=3), self.output("select", "in.csv"))
        self.assertRegex(self.error("select", "out", "-o", "out/p-{}.tsv.zst"), "p-00000.tsv.zst: this is also an input")

    def test_mistakes(self):
        self.write_input(["a"])
        for options, message in (
                (("-o", "out.csv", "--shard-rows", 5), "--shard-rows needs {} in the output's file name"),
                (("-o", "p{}.csv", "--shard-rows", 0), "expected a number from 1"),
                (("-o", "p{}.csv", "--shard-rows", 5, "--shard-size", "1M"), "excludes"),
                (("-o", "p{}{}.csv"), "is there twice"),
                (("-o", "out.jsonl", "--omit-header"), "--omit-header applies to CSV and TSV")):
            self.assertIn(message, self.error("select", "in.csv", *options, code=2))
        self.assertIn("cannot create the shards", self.error("select", "in.csv", "-o", "no/such/p{}.csv", ranks=2))

    def test_without_a_header(self):
        self.write_input(["a", "b,c"])
        self.assertEqual(self.same_everywhere("select", "in.csv", "--omit-header"), "r0\ta\nr1\tb,c\n")
        self.assertEqual([path.read_text() for path in self.shards("{}.csv", "--omit-header", "--shard-rows", 1, ranks=2)],
                         ["r0,a\n", 'r1,"b,c"\n'])


if __name__ == "__main__":
    unittest.main()
