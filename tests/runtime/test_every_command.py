"""One short run of every command and format, across many pages and spills. tools/sanitize runs it under the sanitizers."""

import unittest

from clusters import EVERY_JOB, ClusterCase, links
from harness import TINY

ENDINGS = ("csv", "tsv.gz", "jsonl.zst", "h5", "parquet")


class EveryCommand(ClusterCase):
    def setUp(self):
        super().setUp()
        self.file("links.tsv", links(6000))

    def test_three_ranks_and_a_tiny_budget_change_no_result(self):
        for job in EVERY_JOB:
            with self.subTest(job[0]):
                # A graph's pages must fit in memory.
                limits = ("--memory", "512K", "--split-size", "1K") if job[0] == "pagerank" else TINY
                self.assertTrue(self.output(*job) == self.output(*job, *limits, ranks=3))

    def test_every_format_reads_back(self):
        for ending in ENDINGS:
            with self.subTest(ending):
                self.output("select", "links.tsv", "-o", f"t.{ending}", *TINY, ranks=3)
                self.assertTrue(self.output("select", f"t.{ending}", *TINY, ranks=2) == links(6000))


if __name__ == "__main__":
    unittest.main()
