"""Any job resumes from --checkpoint, on another rank count, and prints the same bytes."""

import gzip
import os
import random
import resource
import signal
import subprocess
import time
import unittest

import h5py

from harness import ENVIRONMENT, Case, command

COMPLETE = 2 ** 64 - 1
SAVING = ("--checkpoint", "state.h5", "--split-size", "4K")
JOBS = (
    ("wordcount", "posts.csv", "--column", "text", "--stop-words", "stop.txt"),
    ("count", "posts.csv", "--key", "user", "--sum", "id", "--top", 50),
    ("select", "posts.csv", "--where", "id > 100"),
    ("sort", "posts.csv", "--key", "user"),
    ("join", "posts.csv", "users.csv", "--on", "user"),
    ("distinct", "posts.csv", "--key", "text", "--by", "user", "--approx"),
    ("distinct", "posts.csv", "--key", "text", "--approx"),
    ("top", "posts.csv", "--key", "user", "--approx", "-n", 3),
    ("bloom", "posts.csv", "--key", "id", "--save", "ids.h5"),
    ("bloom", "posts.csv", "--key", "id", "--capacity", 9000, "--save", "ids.h5"),
    ("pipe", "posts.csv", "--mapper", "cat", "--reducer", "uniq -c", "--partitions", 4),
    ("geowords", "posts.csv", "--places", "places.csv", "--zoom", 2, "--min-count", 9),
    ("style", "posts.csv", "users.csv", "places.csv", "--most-frequent", 20),
)


class StageCheckpoints(Case):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        self.file("posts.csv", "id,user,text\n" + "".join(
            f'{n},u{int(rng.paretovariate(0.5)) % 900},"w{rng.randrange(3000)}\nthe,{n % 7}\n""w{rng.randrange(50)}"""\n'
            for n in range(9000)))
        self.file("users.csv", "user,age\n" + "".join(f"u{n},{n % 70}\n" for n in range(0, 900, 2)))
        self.file("places.csv", "id,lon,lat\n" + "".join(f"{n},{n % 7 * 50 - 170},{n % 60}\n" for n in range(0, 9000, 3)))
        self.file("stop.txt", "the\n")

    def start(self, *args, ranks, after_parts):
        job = subprocess.Popen(command(*args, ranks=ranks), cwd=self.dir, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL,
                               env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)})
        while job.poll() is None and not (self.dir / f"state.part{after_parts}.h5").exists():
            time.sleep(0.002)
        return job

    def saved_files(self):
        return sorted(path.name for path in self.dir.glob("state*"))

    def test_killed_twice_in_the_map_stage(self):
        for number, job in enumerate(JOBS):
            expected = self.output(*job)
            for parts in (3, 9):
                killed = self.start(*job, *SAVING, "--checkpoint-every", 1, "-o", "out.tsv", ranks=1, after_parts=parts)
                killed.kill()
                killed.communicate()
                self.assertEqual(killed.returncode, -signal.SIGKILL)
            done = self.launch(*job, *SAVING, "--memory", "64K", ranks=(2, 3, 7)[number % 3])
            self.assertIn("resumed from state.h5", done.stderr)
            self.assertTrue(done.stdout == expected, job)
            self.assertEqual(self.saved_files(), [])

    def test_killed_within_compressed_files(self):
        for name in ("a.csv.gz", "b.csv.gz"):
            self.file(name, gzip.compress((self.dir / "posts.csv").read_bytes()))
        for job in (("select", "a.csv.gz", "posts.csv", "b.csv.gz"), ("count", "a.csv.gz", "b.csv.gz", "--key", "user")):
            expected = self.output(*job)
            for ranks, parts in ((3, 2), (1, 5), (2, 8)):
                stopped = self.start(*job, *SAVING, "--checkpoint-every", 2, "-o", "out.tsv", ranks=ranks, after_parts=parts)
                stopped.send_signal(signal.SIGUSR1 if ranks > 1 else signal.SIGKILL)
                stopped.communicate()
                with h5py.File(self.dir / "state.h5") as state:
                    self.assertGreater(state["streams"][2], 0)
            self.assertTrue(self.output(*job, *SAVING, ranks=7) == expected, job)

    def test_more_parts_than_open_files(self):
        job = (*JOBS[1], *SAVING, "--checkpoint-every", 1)
        expected = self.output(*job, "--keep-checkpoint")
        self.assertGreater(len(self.saved_files()), 64)
        self.assertEqual(self.output(*job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))), expected)

    def test_a_signal_saves_and_exits_75(self):
        job = JOBS[3]
        stopped = self.start(*job, *SAVING, "--checkpoint-every", 1, "-o", "out.tsv", ranks=3, after_parts=2)
        stopped.send_signal(signal.SIGUSR1)
        self.assertIn(b"Run the same command to resume", stopped.communicate()[1])
        self.assertEqual(stopped.returncode, 75)
        self.assertFalse((self.dir / "out.tsv").exists())
        with h5py.File(self.dir / "state.h5") as state:
            self.assertTrue(2 <= state["next_split"][0] < COMPLETE)
        self.assertTrue(self.output(*job, *SAVING, ranks=2) == self.output(*job))

    def test_finished_stages_are_not_run_again(self):
        for job in JOBS:
            expected = self.output(*job, *SAVING, "--keep-checkpoint", "--memory", "64K", ranks=3)
            done = self.launch(*job, *SAVING, ranks=2)
            self.assertTrue(done.stdout == expected, job)
            self.assertNotIn("from posts.csv", done.stderr)
            self.assertEqual(self.saved_files(), [])

    def test_what_is_refused(self):
        job = JOBS[3]
        self.output(*job, *SAVING, "--keep-checkpoint")
        self.assertIn("with --key user, not --key id", self.error(*job[:-1], "id", *SAVING, ranks=2))
        self.assertIn("saved by sort, not count", self.error(*JOBS[1], *SAVING))
        part = self.dir / "state.part1.h5"
        whole = part.read_bytes()
        part.write_bytes(whole[:20000] + b"?" * 8 + whole[20008:])
        self.assertIn("it is damaged", self.error(*job, *SAVING, ranks=3))
        part.unlink()
        self.assertIn("state.part1.h5 is missing", self.error(*job, *SAVING))
        part.write_bytes(whole)
        self.file("posts.csv", "id,user,text\n1,a,b\n")
        self.assertIn("the input has changed", self.error(*job, *SAVING))
        self.assertIn("inside the input", self.error("wordcount", ".", *SAVING, code=2))


if __name__ == "__main__":
    unittest.main()
