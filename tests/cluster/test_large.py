"""64 ranks, gigabytes and a million files. These take minutes, 12 GB of disk and 12 GB of memory."""

import subprocess
import unittest

from clusters import ClusterCase, large


@large
class Large(ClusterCase):
    def shell(self, script):
        subprocess.run(["bash", "-c", script], cwd=self.dir, check=True)

    def test_every_job_gives_the_same_bytes_at_64_ranks(self):
        self.check_every_job(lambda *job: self.output(*job, ranks=64))

    def test_shares_stay_even_and_collectives_constant_up_to_64_ranks(self):
        self.output("generate", "keys", "--rows", 4000000, "-o", "keys.txt")
        for job in (("wordcount",), ("sort", "--key", "line")):
            collectives = set()
            for ranks in (2, 16, 64):
                self.output(*job, "keys.txt", "-o", "out.tsv", "--report", "report.json", ranks=ranks)
                stages = self.report()["stages"]
                collectives.add(tuple(stage["collectives"] for stage in stages))
                self.assertLess(max(stage["skew"]["records"] for stage in stages[1:]), 1.15, (job, ranks))
            self.assertEqual(len(collectives), 1)

    def test_an_exchange_of_over_2_gib_each_way(self):
        self.shell("seq 10000000 | awk '{ printf \"%s%0992d\\n\", $1 + 10000000, 0 }' >wide.txt")
        self.assertEqual(self.output("distinct", "wide.txt", "--report", "report.json", ranks=2), "distinct\n10000000\n")
        self.assertGreater(sum(stage["bytes_sent"] for stage in self.report()["stages"]), 4 << 30)

    def test_a_file_of_over_4_gib(self):
        self.shell("head -c 4400000000 <(yes abc) >big.txt")
        for ranks in (1, 2):
            self.assertEqual(self.output("wordcount", "big.txt", ranks=ranks), "word\tcount\nabc\t1100000000\n")

    def test_two_ranks_stay_within_512_mib(self):
        self.shell("seq 50000000 >numbers.txt")
        self.assertEqual(self.output("distinct", "numbers.txt", "--report", "report.json", ranks=2, env={"SLURM_MEM_PER_NODE": "512"}),
                         "distinct\n50000000\n")
        self.assertLess(max(stage["peak_memory"] for stage in self.report()["stages"]), 256 << 20)

    def test_a_million_files(self):
        for folder in range(1000):
            first = self.dir / self.file(f"many/{folder}/0", "a\n")
            for name in range(1, 1000):
                first.with_name(str(name)).hardlink_to(first)
        self.assertEqual(self.output("wordcount", "many", ranks=2), "word\tcount\na\t1000000\n")


if __name__ == "__main__":
    unittest.main()
