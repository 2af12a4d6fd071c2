"""No rank is in the middle: counts of each rank's messages, reads and CPU seconds stay within bounds.

Small splits stand for large inputs. With RANKFOLD_LARGE, the sizes are those that docs/performance.md quotes.
"""

import os
import statistics
import sys
import unittest

from clusters import large
from harness import rows
from meter import MIB, MeterCase

IS_LARGE = "RANKFOLD_LARGE" in os.environ
RANKS, SPLITS, SPLIT_SIZE = (64, 100_000, 4096) if IS_LARGE else (16, 16_000, 512)
JOBS = (
    ("pagerank", "links.tsv", "--iterations", 3, "-o", "out.tsv"),
    ("wordcount", "links.tsv", "-o", "out.tsv"),
    ("count", "links.tsv", "--key", "target", "-o", "out.tsv"),
    ("count", "links.csv", "--key", "target", "-o", "out.tsv"),
    ("select", "links.csv", "-o", "out.tsv"),
    ("select", "links.tsv", "-o", "out.h5"),
    ("join", "links.tsv", "names.tsv", "--on", "target", "--order", "left", "-o", "out.tsv"),
)


class Bounds(MeterCase):
    def write_links(self, name, size):
        """About `size` bytes, and the number of rows."""
        separator = "," if name.endswith(".csv") else "\t"
        piece = "".join(f"{100000 + n * 7919 % 65521}{separator}{100000 + n * n % 49999}\n" for n in range(size // 14 // 64))
        with open(self.dir / name, "w") as file:
            file.write(f"source{separator}target\n")
            file.writelines([piece] * 64)
        return piece.count("\n") * 64

    def run_jobs(self, splits):
        for name in ("links.tsv", "links.csv"):
            self.write_links(name, splits * SPLIT_SIZE)
        self.file("names.tsv", "target\tname\n" + "".join(f"{100000 + n}\tpage {n}\n" for n in range(0, 49999, 7)))
        return [self.metered(*job, "--split-size", SPLIT_SIZE, ranks=RANKS, hosts=4) for job in JOBS]

    def test_the_root_is_told_of_runs_and_not_of_splits(self):
        for job, ranks in zip(JOBS, self.run_jobs(SPLITS)):
            extra = ranks[0].messages_sent - statistics.mean(rank.messages_sent for rank in ranks)
            print(job, f"the root sends {extra:.0f} more", file=sys.stderr)
            self.assertLessEqual(extra, 5000 * RANKS / 64, job)

    @large
    def test_the_cpu_is_shared_out_and_grows_with_the_splits(self):
        for job, once, twice in zip(JOBS, self.run_jobs(SPLITS), self.run_jobs(2 * SPLITS)):
            total = sum(rank.job_cpu_seconds for rank in once)
            root, growth = once[0].job_cpu_seconds * RANKS / total, sum(rank.job_cpu_seconds for rank in twice) / total
            print(job, f"the root has {root:.2f} of the mean; twice the splits take {growth:.2f}", file=sys.stderr)
            with self.subTest(job):
                self.assertLessEqual(root, 2)
                self.assertLessEqual(growth, 2.3)

    def test_hdf5_is_read_in_runs(self):
        self.write_links("links.tsv", 4 * MIB)
        self.output("select", "links.tsv", "-o", "links.h5")
        ranks = self.metered("select", "links.h5", "--split-size", "1K", "-o", "out.tsv", ranks=7)
        self.assertLess(ranks[0].messages_sent, 600)
        self.assertTrue((self.dir / "out.tsv").read_bytes() == (self.dir / "links.tsv").read_bytes())

    def test_a_rank_reads_few_of_many_equal_files(self):
        (self.dir / "in").mkdir()
        for number in range(64):
            self.write_links(f"in/{number:02}.csv", 16 * MIB if IS_LARGE else MIB // 2)
        ranks = self.metered("count", "in", "--key", "target", "--split-size", "1M" if IS_LARGE else "16K", ranks=16)
        files = statistics.mean(sum(name.startswith("in/") for name in rank.read) for rank in ranks)
        print(f"a rank reads {files:.1f} files", file=sys.stderr)
        self.assertLessEqual(files, 12)

    def test_all_ranks_count_the_lines_before_a_bad_record(self):
        size = 1024 * MIB if IS_LARGE else 128 * MIB
        count = self.write_links("links.tsv", size)
        with open(self.dir / "links.tsv", "a") as file:
            file.write("1\t2\t3\n")
        for options, code in (((), 1), (("--skip-bad",), 0)):
            ranks = self.metered("count", "links.tsv", "--key", "target", *options, "--split-size", size // 1024,
                                 "--max-record", "64K", ranks=16, code=code)
            self.assertIn(f"links.tsv:{count + 2}: ", ranks.stderr)
            most = max(rank.read.get("links.tsv", 0) for rank in ranks) / size
            print(f"the busiest rank reads {most:.2f} of the file", file=sys.stderr)
            self.assertLessEqual(most, 1 / 4)

    def test_the_first_bad_record_is_reported_though_ranks_read_far_apart(self):
        lines = ["a,b\r\n"] + [f"{n},x\r\n" for n in range(300000)]
        for line in (70001, 76000, 151000, 226000, 299000):
            lines[line - 1] = "1,2,3\r\n"
        self.file("t.csv", "".join(lines))
        for ranks in (2, 3, 7):
            self.assertIn("t.csv:70001: ", self.error("count", "t.csv", "--key", "b", "--split-size", "1K", ranks=ranks))
            skipped = self.launch("count", "t.csv", "--key", "b", "--split-size", "1K", "--skip-bad", ranks=ranks)
            self.assertEqual(rows(skipped.stdout), [["x", "299995"]])
            self.assertRegex(skipped.stderr, r"(?s)t.csv:70001: .*t.csv:76000: .*t.csv:151000: ")

    def test_runs_start_from_the_true_quoting_state(self):
        """Long quotations span whole runs, and between them are stretches without quotes, longer than a record."""
        quoted = '"' + "1,x\n" * 4000 + '",q\n'
        self.file("t.csv", "a,b\n" + ("1,x\n" * 9000 + quoted) * 9)
        for ranks in (2, 3, 7):
            self.assertEqual(rows(self.output("count", "t.csv", "--key", "b", "--split-size", "1K", "--max-record", "16K",
                                              ranks=ranks)), [["x", "81000"], ["q", "9"]])
            self.assertRegex(self.error("count", "t.csv", "--key", "b", "--split-size", "1K", "--max-record", "4K",
                                        ranks=ranks), "t.csv:9002: a record is longer than 4 KiB")


if __name__ == "__main__":
    unittest.main()
