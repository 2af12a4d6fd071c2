"""The meter counts what is known from elsewhere, and every job runs on its pretend hosts."""

import unittest

from clusters import links
from meter import MIB, MeterCase, Rank, shared_blocks


class Counts(MeterCase):
    def test_files(self):
        size = len(links(200000))
        self.file("links.tsv", links(200000))
        for count in (1, 3):
            ranks = self.metered("select", "links.tsv", "-o", "out.tsv", ranks=count, hosts=count)
            self.assertEqual(len(ranks), count)
            self.assertTrue(size <= sum(rank.read.get("links.tsv", 0) for rank in ranks) < 2 * size)
            self.assertGreater(ranks[0].opened["links.tsv"], 0)
            self.assertGreater(ranks[0].stats, 0)
            end = 0
            for start, stop in sorted(span for rank in ranks for span in rank.written.get("out.tsv", [])):
                self.assertLessEqual(start, end)
                end = max(end, stop)
            self.assertEqual(end, size)

    def test_messages(self):
        ranks = self.metered("wordcount", self.file("links.tsv", links(100000)), "--split-size", "8K",
                             "--report", "report.json", ranks=3)
        self.assertEqual(sum(rank.messages_sent for rank in ranks), sum(rank.messages_received for rank in ranks))
        sent = sum(rank.bytes_sent for rank in ranks)
        self.assertEqual(sent, sum(rank.bytes_received for rank in ranks))
        self.assertAlmostEqual(sent / sum(stage["bytes_sent"] for stage in self.report()["stages"]), 1, delta=0.1)
        self.assertEqual(ranks[0].peers, {1, 2})
        for rank in ranks:
            self.assertGreater(rank.collectives, 0)
            self.assertTrue(0 < rank.job_cpu_seconds < rank.cpu_seconds)

    def test_a_job_that_fails_is_counted(self):
        ranks = self.metered("pagerank", self.file("bad.txt", "1 2\n3\n"), ranks=3, code=1)
        self.assertIn("bad.txt:2:", ranks.stderr)
        self.assertEqual(len(ranks), 3)

    def test_blocks_with_two_writers(self):
        ranks = [Rank(written={"a": [(0, MIB), (2 * MIB, 2 * MIB + 1)], "b": [(0, 1)]}),
                 Rank(written={"a": [(MIB, 2 * MIB), (3 * MIB - 1, 4 * MIB)]})]
        self.assertEqual(shared_blocks(ranks), [("a", 2, [0, 1])])
        self.assertEqual(shared_blocks(ranks, "b"), [])


class PretendHosts(MeterCase):
    def test_pages_cross_between_hosts_only(self):
        self.file("links.tsv", links(100000))
        for hosts, numbers in ((1, "1111"), (2, "1122"), ([1, 2, 3, 1], "1231")):
            self.metered("wordcount", "links.tsv", "--report", "report.json", ranks=4, hosts=hosts)
            self.assertEqual(self.report()["hosts"], [f"host{number}" for number in numbers])
            self.assertEqual(any(stage["network_bytes"] for stage in self.report()["stages"]), hosts != 1)

    def test_every_job_gives_the_same_bytes(self):
        # Hosts of unequal size, whose ranks are not neighbours.
        self.check_every_job(lambda *job: self.metered(*job, ranks=5, hosts=[1, 2, 1, 3, 2]).stdout)


if __name__ == "__main__":
    unittest.main()
