"""Whatever goes wrong in mid-run, a job ends with one message, and keeps the older output."""

import os
import resource
import signal
import subprocess
import time
import unittest

from clusters import SHUFFLES, ClusterCase, links, needs_mounts
from harness import OPEN_MPI, VERSION_OF_MPIRUN, command

LINKS = links(110000)
# What mpirun leaves between SIGTERM and SIGKILL, which other tests do without.
USUAL_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "1"}
FORWARDS_AFTER_CTRL_C = ") 4." in VERSION_OF_MPIRUN

FAILING_SYNC = r"""
#include <errno.h>
#include <stdlib.h>
int fsync(int descriptor) {
  errno = EDQUOT;
  return atoi(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK")) == 1 ? -1 : 0;
}
"""


class Faults(ClusterCase):
    def setUp(self):
        super().setUp()
        self.file("links.tsv", LINKS)
        self.file("out.tsv", "old")
        os.mkfifo(self.dir / "more.tsv")

    def check_nothing_changed(self):
        self.assertEqual(self.names(), ["links.tsv", "more.tsv", "out.tsv"])
        self.assertEqual((self.dir / "out.tsv").read_text(), "old")

    def start(self, job, ranks=2, env=None):
        """A job that has listed links.tsv, and the pipe for which it waits."""
        process = self.popen(command(*job, "links.tsv", "more.tsv", "-o", "out.tsv", ranks=ranks), env)
        return process, open(self.dir / "more.tsv", "w")

    def interrupt(self, job, act, ranks=2):
        """Calls `act` once the job has begun its output."""
        process, pipe = self.start(job, ranks, USUAL_GRACE)
        with pipe:
            pipe.write(LINKS)
            pipe.flush()
            while not list(self.dir.glob(".rankfold-*")) and process.poll() is None:
                time.sleep(0.01)
            act(process)
            return self.finish(process, timeout=60)

    @staticmethod
    def ranks_of(launcher):
        def children(parent):
            return [int(pid) for pid in subprocess.check_output(["pgrep", "-P", str(parent)]).split()]

        # MPICH starts a host's ranks through a proxy.
        return children(launcher.pid if OPEN_MPI else children(launcher.pid)[0])

    def test_ctrl_c(self):
        for job, ranks, text in zip(SHUFFLES, (1, 2, 2, 1), ("interrupted", "Ctrl-C", "Ctrl-C", "interrupted")):
            done = self.interrupt(job, lambda process: process.send_signal(signal.SIGINT), ranks)
            # After Ctrl-C, MPICH's launcher may exit with 0 whatever its ranks do.
            if ranks == 1 or OPEN_MPI:
                self.assertNotEqual(done.returncode, 0)
            if ranks == 1 or FORWARDS_AFTER_CTRL_C:
                self.assertIn(text, self.message(done))
            self.check_nothing_changed()

    @unittest.skipUnless(OPEN_MPI, "MPICH kills the other ranks without warning")
    def test_a_killed_rank(self):
        for job in SHUFFLES[2:]:
            done = self.interrupt(job, lambda process: os.kill(self.ranks_of(process)[-1], signal.SIGKILL))
            self.assertIn("loss of a rank", self.message(done))
            self.check_nothing_changed()

    def test_the_next_run_clears_what_a_kill_of_all_ranks_left(self):
        def kill_all(process):
            subprocess.run(["kill", "-9", *map(str, self.ranks_of(process))], check=True)

        self.assertNotEqual(self.interrupt(SHUFFLES[2], kill_all).returncode, 0)
        self.assertEqual((self.dir / "out.tsv").read_text(), "old")
        self.output("wordcount", "links.tsv", "-o", "out.tsv")
        self.assertEqual(self.names(), ["links.tsv", "more.tsv", "out.tsv"])

    def test_an_input_that_changes_or_goes(self):
        changes = ((lambda path: path.write_text(LINKS + "1\t2\n"), "changed during the job"), (os.unlink, "No such file"))
        for job in SHUFFLES:
            for change, text in changes:
                process, pipe = self.start(job)
                with pipe:
                    change(self.dir / "links.tsv")
                    pipe.write(links(1))
                self.assertRegex(self.message(self.finish(process)), f"links.tsv: .*{text}")
                self.file("links.tsv", LINKS)
                self.check_nothing_changed()

    @needs_mounts
    def test_a_full_scratch(self):
        for job in SHUFFLES[:3]:
            done = self.with_mounts("mount -t tmpfs -o size=64k none /mnt", *job, "links.tsv", "-o", "out.tsv",
                                    "--memory", "256K", "--scratch", "/mnt")
            self.assertRegex(self.message(done), "scratch folder /mnt: .*No space left.*--scratch")
            self.check_nothing_changed()

    @needs_mounts
    def test_a_full_output_disk(self):
        for job, name in zip(SHUFFLES, ("out.tsv", "out.h5", "out.csv.gz", "out.tsv")):
            done = self.with_mounts(f"mount -t tmpfs -o size=64k none /mnt && echo old >/mnt/{name}",
                                    *job, "links.tsv", "-o", f"/mnt/{name}", after="ls -A /mnt; cat /mnt/*")
            self.assertRegex(self.message(done), f"/mnt/{name}: cannot write.*(No space left|has room)")
            self.assertEqual(done.stdout, f"{name}\nold\n")

    def test_a_sync_that_fails_on_another_rank(self):
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", self.dir / "sync.so"], input=FAILING_SYNC.encode(), check=True)
        self.assertRegex(self.error("wordcount", "links.tsv", "-o", "out.tsv", ranks=2, env={"LD_PRELOAD": "./sync.so"}),
                         "out.tsv: .*quota")
        self.assertEqual((self.dir / "out.tsv").read_text(), "old")

    def test_spilling_needs_few_descriptors(self):
        for job in SHUFFLES[1:3]:
            spilled = self.output(*job, "links.tsv", "--memory", "1M", "--report", "report.json", ranks=2,
                                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
            self.assertGreater(self.report()["stages"][0]["bytes_spilled"], 0)
            self.assertTrue(spilled == self.output(*job, "links.tsv"))


if __name__ == "__main__":
    unittest.main()
