"""Four hosts on a slow network."""

import subprocess
import tempfile
import unittest

from clusters import TOOLS, ClusterCase, needs_tools
from harness import BUILD


@needs_tools
class Hosts(ClusterCase):
    @classmethod
    def setUpClass(cls):
        cls.hosts = tempfile.mkdtemp(prefix="hosts-")
        subprocess.run([TOOLS / "netns-hosts.sh", "up", cls.hosts, "4", "20mbit"], check=True)
        cls.addClassCleanup(subprocess.run, [TOOLS / "netns-hosts.sh", "down", cls.hosts])

    def across(self, *args, ranks=4, on_host3="true"):
        """Each host has mounts of its own."""
        script = f'[ "$(hostname)" != host3 ] || {on_host3} || exit 99; exec "$@"'
        return self.finish(self.popen([f"{self.hosts}/mpirun", "--mca", "btl", "self,vader,tcp", "-np", ranks,
                                       "sh", "-c", script, "sh", BUILD / "rankfold", *args]))

    def total(self, figure):
        return sum(stage[figure] for stage in self.report()["stages"])

    def test_a_host_combines_its_ranks_keys_while_the_network_lags(self):
        self.output("generate", "keys", "--rows", 100000, "-o", "keys.txt")
        self.file("many.txt", (self.dir / "keys.txt").read_bytes() * 60)
        sent = []
        for ranks in (4, 12):
            done = self.across("distinct", "many.txt", "--split-size", "4M", "--report", "report.json", ranks=ranks)
            self.assertEqual(self.succeeded(done), "distinct\n100000\n")
            sent.append(self.total("network_bytes"))
        # Every rank meets every key, so three ranks a host would otherwise send three times as much.
        self.assertLess(sent[1], 2 * sent[0])

    def test_every_job_gives_the_same_bytes(self):
        self.check_every_job(lambda *job: self.succeeded(self.across(*job, ranks=6)))

    def test_pages_are_compressed_while_the_network_lags(self):
        self.output("generate", "keys", "--rows", 1000000, "-o", "keys.txt")
        done = self.across("distinct", "keys.txt", "--memory", "16M", "--report", "report.json")
        self.assertEqual(self.succeeded(done), "distinct\n1000000\n")
        self.assertLess(self.total("network_bytes"), 0.75 * self.total("bytes_sent"))
        self.assertEqual(self.total("bytes_received"), self.total("bytes_sent"))
        self.assertEqual(self.report()["hosts"], ["host1", "host2", "host3", "host4"])

    def test_an_input_that_one_host_sees_differently(self):
        for name in ("data/day/a.txt", "more/a.txt", "more/b.txt"):
            self.file(name, "a\n")
        (self.dir / "none").mkdir()
        for folder in ("more", "none"):
            for name in ("data", "data/*/*.txt", "data/day/a.txt"):
                done = self.across("wordcount", name, "-o", "out.tsv", on_host3=f"mount --bind {folder} data/day")
                self.assertRegex(self.message(done), "data/.*: host3 does not see there what the first host sees")
        self.assertEqual(self.names(), ["data", "more", "none"])

    def test_a_folder_that_is_not_shared(self):
        self.file("out/kept.tsv", "old")
        for option, name in (("-o", "kept.tsv"), ("-o", "new.h5"), ("--checkpoint", "state.h5")):
            done = self.across("pagerank", self.file("g.txt", "1 2\n"), option, f"out/{name}",
                               on_host3="mount -t tmpfs none out")
            self.assertRegex(self.message(done), f"out/{name}: .*share")
            self.assertEqual([(path.name, path.read_text()) for path in self.dir.glob("out/*")], [("kept.tsv", "old")])


if __name__ == "__main__":
    unittest.main()
