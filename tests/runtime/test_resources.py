"""The defaults under Slurm, in a control group and in a container, imitated on one machine."""

import unittest

from clusters import ClusterCase, links, needs_mounts

MIB = 1 << 20
SRUN = {"SLURM_STEP_ID": "0", "SLURM_JOBID": "1", "SLURM_NODELIST": "n1"}
COUNTS = "word\tcount\nb\t2\na\t1\n"


class Resources(ClusterCase):
    def setUp(self):
        super().setUp()
        self.job = ("wordcount", self.file("one.txt", "b a b\n"), "--report", "report.json")

    def budget(self):
        return self.report()["memory_budget"] // MIB

    def test_the_ranks_share_what_slurm_gives(self):
        self.output(*self.job, ranks=2, env={"SLURM_MEM_PER_NODE": "1024"})
        self.assertEqual(self.budget(), 1024 // 2 * 3 // 4 - 64)
        self.output(*self.job, ranks=3, env={"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "6"})
        self.assertEqual(self.budget(), 400 * 3 // 4 - 64)

    @needs_mounts
    def test_the_ranks_share_what_the_control_group_gives(self):
        limit = ("mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory && "
                 f"echo {512 * MIB} | tee memory.max >memory/memory.limit_in_bytes && cd - >/dev/null")
        self.assertEqual(self.succeeded(self.with_mounts(limit, *self.job)), COUNTS)
        self.assertEqual(self.budget(), 512 // 2 * 3 // 4 - 64)

    @needs_mounts
    def test_scratch_in_memory_is_avoided_or_counted(self):
        tmpfs, slurm = "mount -t tmpfs none /mnt", {"SLURM_MEM_PER_NODE": "1024"}
        self.succeeded(self.with_mounts(tmpfs, *self.job, env={**slurm, "TMPDIR": "/mnt"}))
        self.assertIn(self.report()["scratch"][0], ("/tmp", "/var/tmp"))
        self.assertEqual(self.budget(), 320)
        self.succeeded(self.with_mounts(tmpfs, *self.job, "--scratch", "/mnt", env=slurm))
        self.assertEqual(self.budget(), 160)

        self.output("generate", "keys", "--rows", 2000000, "-o", "keys.txt")
        done = self.with_mounts(tmpfs, "distinct", "keys.txt", "--scratch", "/mnt", "--memory", "1M",
                                env={"SLURM_MEM_PER_NODE": "180"})
        self.assertRegex(self.message(done), "/mnt: it is held in memory.*--scratch")

    @needs_mounts
    def test_a_small_dev_shm(self):
        self.file("links.tsv", links(20000))
        done = self.with_mounts("mount -t tmpfs -o size=64m none /dev/shm", "pagerank", "links.tsv", ranks=7)
        self.assertTrue(self.succeeded(done) == self.output("pagerank", "links.tsv"))

    def test_unconnected_copies_are_refused(self):
        step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_NTASKS": "4", "SLURM_PROCID": "0"}
        for env in (step, {**step, "SLURM_PROCID": "1"}, {**step, **SRUN}):
            self.assertIn("srun launched 4 tasks, but MPI sees 1", self.error(*self.job, env=env))

    def test_one_process_may_run_in_a_larger_allocation(self):
        for env in ({"SLURM_NTASKS": "4", "SLURM_PROCID": "0"},
                    {"SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "1", **SRUN},
                    {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1", "SLURM_TASK_PID": "1", **SRUN, "SLURM_PROCID": "0"}):
            self.assertEqual(self.output(*self.job, env=env), COUNTS)

    def test_ranks_with_nothing_to_read(self):
        self.assertEqual(self.output("wordcount", self.file("empty.txt", ""), ranks=8), "word\tcount\n")
        self.assertEqual(self.output(*self.job, "empty.txt", ranks=8), COUNTS)


if __name__ == "__main__":
    unittest.main()
