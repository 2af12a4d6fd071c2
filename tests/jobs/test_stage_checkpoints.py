"""Any job resumes from --checkpoint, on another rank count, and prints the same bytes."""

import gzip
import json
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
COUNT = ("count", "posts.csv", "--key", "user", "--sum", "id", "--top", 50)
SELECT = ("select", "posts.csv", "--where", "id > 100")
SORT = ("sort", "posts.csv", "--key", "user")
JOBS = (
    ("wordcount", "posts.csv", "--column", "text", "--stop-words", "stop.txt"),
    ("wordcount", "posts.csv", "--format", "text", "--ngrams", 3),
    COUNT,
    SELECT,
    SORT,
    ("sort", "posts.csv", "--key", "text", "--top", 2, "--by", "user"),
    ("join", "posts.csv", "users.csv", "--on", "user"),
    ("join", "posts.csv", "users.csv", "--on", "user", "--how", "outer"),
    ("distinct", "posts.csv", "--key", "text", "--by", "user", "--approx"),
    ("distinct", "posts.csv", "--key", "text", "--approx"),
    ("top", "posts.csv", "--key", "user", "--approx", "-n", 3),
    ("bloom", "posts.csv", "--key", "id", "--save", "ids.h5"),
    ("bloom", "posts.csv", "--key", "id", "--capacity", 9000, "--save", "ids.h5"),
    ("pipe", "posts.csv", "--mapper", "cat"),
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

    def start(self, *args, ranks, after_parts=None, after=None):
        job = subprocess.Popen(command(*args, ranks=ranks, program=self.program), cwd=self.dir,
                               stderr=subprocess.PIPE, stdin=subprocess.DEVNULL,
                               env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)})
        while job.poll() is None and not (self.dir / (after or f"state.part{after_parts}.h5")).exists():
            time.sleep(0.002)
        return job

    def saved_files(self):
        return sorted(path.name for path in self.dir.glob("state*"))

    def fail_after(self, parts, *args, ranks=1):
        """Leaves exactly so many saves, since another file has the name of the next."""
        obstacle = self.dir / self.file(f"state.part{parts + 1}.h5", "in the way")
        self.assertIn(obstacle.name, self.launch(*args, *SAVING, "--checkpoint-every", 3, ranks=ranks).stderr)
        obstacle.unlink()

    def test_a_checkpoint_changes_neither_the_plan_nor_the_result(self):
        self.file("links.tsv", "".join(f"{n % 90}\t{n * n % 70}\n" for n in range(900)))
        self.file("site/a.md", "[b](b.md)")
        self.file("site/b.md", "[a](a.md)")
        self.output("bloom", "users.csv", "--key", "user", "--save", "users.h5")
        others = (("pagerank", "links.tsv"), ("links", "site"), ("generate", "users", "--rows", 99),
                  ("sketch", "merge", "users.h5"), ("sketch", "query", "users.h5", "--keys", "stop.txt"),
                  ("top", "posts.csv", "--key", "user", "--key", "id"),
                  ("top", "posts.csv", "--key", "text", "--approx", "--width", 64, "--save", "ids.h5"))
        for job in JOBS + others:
            runs = []
            for saving in (SAVING[2:], (*SAVING, "--checkpoint-every", 30)):
                result = self.output(*job, *saving, "--report", "report.json")
                report = json.loads((self.dir / "report.json").read_text())
                sketches = (self.dir / "ids.h5").read_bytes() if "ids.h5" in job else None
                runs.append((report["plan"], [stage["label"] for stage in report["stages"]], result, sketches))
            self.assertEqual(runs[0][:2], runs[1][:2])
            self.assertTrue(runs[0] == runs[1], job)

    def test_the_writer_resumes_in_every_format(self):
        # TSV needs quotes from the middle on, so some saved rows have them and some do not.
        self.file("rows.csv", "id,text\n" + "".join(
            f'{n},"a""{chr(10) if n == 1500 else n}"\n' for n in range(6000)))
        for number, (name, *options) in enumerate((("o.tsv",), ("o.csv.gz",), ("o.jsonl",), ("o.h5",),
                                                   ("o-{}.tsv", "--shard-rows", 2500))):
            job = ("select", "rows.csv", "-o", name, *options)
            self.output(*job)
            expected = self.output("select", name.format("*"))
            self.fail_after(1, *job, ranks=2)
            self.fail_after(3, *job, ranks=3)
            done = self.launch(*job, *SAVING, ranks=(1, 2, 7)[number % 3])
            self.assertIn("resumed from", done.stderr)
            self.assertIn("wrote 6,000 rows", done.stderr)
            self.assertTrue(self.output("select", name.format("*")) == expected, name)

    def test_a_segment_of_many_pages_is_restored_in_order(self):
        job = ("select", "posts.csv", "--checkpoint", "state.h5", "--split-size", "64K", "--memory", "64K")
        expected = self.output(*job, "--keep-checkpoint")
        with h5py.File(self.dir / "state.part1.h5") as part:
            self.assertEqual(set(part["page_continues"]), {0, 1})
        self.assertTrue(self.output(*job, ranks=7) == expected)

    def test_rows_saved_in_another_format_are_written_again(self):
        self.fail_after(2, *SELECT)
        self.assertIn("redid the job", self.launch(*SELECT, *SAVING, "-o", "a.csv", "--keep-checkpoint", ranks=2).stderr)
        self.assertIn("resumed from", self.launch(*SELECT, *SAVING, "-o", "b.csv", ranks=3).stderr)
        self.output(*SELECT, "-o", "c.csv")
        self.assertEqual(len({(self.dir / f"{name}.csv").read_bytes() for name in "abc"}), 1)

    def test_ngrams_cross_the_places_where_a_read_was_stopped(self):
        self.file("line.txt", " ".join(f"w{n % 1009}" for n in range(20000)))
        job = ("wordcount", "line.txt", "--ngrams", 3)
        self.fail_after(1, *job, ranks=2)
        self.fail_after(3, *job)
        done = self.launch(*job, *SAVING, "--keep-checkpoint", ranks=3)
        self.assertIn("resumed from", done.stderr)
        self.assertEqual(done.stdout, self.output(*job))
        self.assertEqual(self.output(*job, *SAVING), done.stdout)

    def test_only_the_last_state_of_a_sketch_is_kept(self):
        job = ("top", "posts.csv", "--key", "user", "--approx", "--width", 4096)
        self.fail_after(3, *job, ranks=2)
        self.assertEqual([(self.dir / f"state.part{n}.h5").stat().st_size > 100000 for n in (1, 2, 3)], [False, False, True])
        self.assertEqual(self.output(*job, *SAVING, ranks=3), self.output(*job))

    def test_a_ranking_between_other_stages(self):
        self.program = "tests/rank_stages"
        job = ("posts.csv", *SAVING)
        expected = self.output("posts.csv")
        self.fail_after(2, "posts.csv", ranks=2)
        stopped = self.start(*job, "--checkpoint-every", 1, "-o", "out.tsv", ranks=2, after="state.pagerank1.graph.h5")
        stopped.send_signal(signal.SIGUSR1)
        stopped.communicate()
        self.assertEqual(stopped.returncode, 75)
        done = self.launch(*job, "--keep-checkpoint", ranks=3)
        self.assertIn("at iteration", done.stderr)
        self.assertNotIn("from posts.csv", done.stderr)
        self.assertTrue(done.stdout == expected)
        done = self.launch(*job, ranks=7)
        self.assertNotIn("iteration", done.stderr)
        self.assertTrue(done.stdout == expected)
        self.assertEqual(self.saved_files(), [])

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
        job = (*COUNT, *SAVING, "--checkpoint-every", 1)
        expected = self.output(*job, "--keep-checkpoint")
        self.assertGreater(len(self.saved_files()), 64)
        self.assertEqual(self.output(*job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))), expected)

    def test_a_signal_saves_and_exits_75(self):
        job = SORT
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
        job = SORT
        self.output(*job, *SAVING, "--keep-checkpoint")
        self.assertIn("with --key user, not --key id", self.error(*job[:-1], "id", *SAVING, ranks=2))
        self.assertIn("saved by sort, not count", self.error(*COUNT, *SAVING))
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

    def test_only_folders_that_are_named_count_as_input(self):
        # "pages" is also the job's own word for how it has listed a folder.
        self.file("site/a.md", "[b](b.md)\n")
        self.file("site/b.md", "[a](a.md)\n")
        self.file("pages/notes.txt", "")
        job = ["components", "site", "--format", "pages"]
        self.assertEqual(self.output(*job, "--checkpoint", "pages/state.h5"), self.output(*job))


if __name__ == "__main__":
    unittest.main()
