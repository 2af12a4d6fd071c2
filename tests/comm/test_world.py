"""Collectives, channels and waiting, on hosts with cores to spare and on crowded ones."""

import os
import unittest

from clusters import needs_mounts
from harness import OPEN_MPI
from meter import MeterCase


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


class World(MeterCase):
    program = "tests/comm_cases"

    def check_everywhere(self, case):
        self.metered(case, ranks=2)
        # One crowded host, a crowded one beside one that is not, and none.
        for hosts in (1, [1, 2, 1], 3):
            self.metered(case, ranks=3, hosts=hosts, preexec_fn=on_one_core)

    def test_the_least_and_greatest_of_unsigned_numbers(self):
        self.check_everywhere("extremes")

    def test_collectives_of_every_size(self):
        self.check_everywhere("collectives")

    def test_notes_wait_for_their_channel(self):
        self.check_everywhere("early_notes")

    def test_ranks_that_share_a_core_sleep_while_they_wait(self):
        # Polling for the second that they wait would leave the core over ten thousand times.
        for hosts in (1, 2):
            ranks = self.metered("late_root", ranks=4, hosts=hosts, preexec_fn=on_one_core)
            self.assertLess(max(rank.switches for rank in ranks), 2000)


class NoSharedMemory(MeterCase):
    @needs_mounts
    @unittest.skipUnless(OPEN_MPI, "MPICH itself needs /dev/shm")
    def test_a_crowded_host_does_without(self):
        args = ("wordcount", self.file("in.txt", "a b a\n" * 10000), "--split-size", "1K")
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        on_one_core()
        done = self.with_mounts("mount -t tmpfs -o ro none /dev/shm", *args, ranks=3,
                                env={"OMPI_MCA_btl_vader_backing_directory": "/tmp"})
        self.assertEqual(self.succeeded(done), self.output(*args))


if __name__ == "__main__":
    unittest.main()
