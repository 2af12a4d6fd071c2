"""The scripts in slurm/, under a real Slurm of two nodes."""

import subprocess
import sys
import tempfile
import time
import unittest

from clusters import SAMPLES, TOOLS, ClusterCase, links, needs_tools
from harness import BUILD, ROOT, rows
from scripts import SCRIPT_ENVIRONMENT, needs_package

LAUNCHERS = ({}, {"LAUNCH": "mpirun"})


@needs_tools
class Slurm(ClusterCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = tempfile.mkdtemp(prefix="slurm-")
        subprocess.run([TOOLS / "slurm-local.sh", "up", cls.cluster], check=True)
        cls.addClassCleanup(subprocess.run, [TOOLS / "slurm-local.sh", "down", cls.cluster])

    def setUp(self):
        super().setUp()
        self.file("links.tsv", links(20000))

    def slurm(self, *argv, env=None):
        return self.finish(self.popen(["sh", "-c", f'. {self.cluster}/env; exec "$@"', "sh", *argv], env))

    def submit(self, script, *args, env=None):
        """Returns the job's number."""
        return self.succeeded(self.slurm(
            "sbatch", "--parsable", "--partition=local", "--ntasks=4", "--mem-per-cpu=512",
            ROOT / "slurm" / script, *args, env={"RANKFOLD": str(BUILD / "rankfold"), **(env or {})})).strip()

    def wait(self, job, until=lambda: False):
        """Returns the job's log."""
        while not until():
            state = dict(word.partition("=")[::2] for word in self.slurm("scontrol", "show", "job", job).stdout.split())
            if state["JobState"] not in ("PENDING", "RUNNING", "COMPLETING", "REQUEUED"):
                self.assertEqual(state["JobState"], "COMPLETED", (self.dir / f"slurm-{job}.out").read_text())
                break
            time.sleep(0.2)
        return (self.dir / f"slurm-{job}.out").read_text()

    def check_output(self, name, *job):
        self.assertTrue((self.dir / name).read_text() == self.output(*job), job)
        (self.dir / name).unlink()

    def test_any_job(self):
        for env in LAUNCHERS:
            job = self.submit("job.sbatch", "sort", "links.tsv", "--key", "target", "-o", "my out.tsv", env=env)
            self.wait(job)
            self.check_output("my out.tsv", "sort", "links.tsv", "--key", "target")
            self.assertRegex((self.dir / f"rankfold-{job}.html").read_text(), "on 4 ranks .* budget of 320 MiB")

    @needs_package
    def test_a_python_script(self):
        play, stop_words = SAMPLES / "hamlet.txt", SAMPLES / "stop-words.txt"
        for env in LAUNCHERS:
            self.wait(self.submit("python.sbatch", ROOT / "examples/python/words.py", play, stop_words, "words.tsv",
                                  env={"PYTHON": sys.executable, **SCRIPT_ENVIRONMENT, **env}))
            self.check_output("words.tsv", "wordcount", play, "--stop-words", stop_words)

    def test_pagerank_is_stopped_requeued_and_resumed(self):
        pagerank = ("pagerank", "links.tsv", "--iterations", 3000)
        for env in LAUNCHERS:
            job = self.submit("resumable.sbatch", *pagerank, "--checkpoint-every", 100, "-o", "ranks.tsv", env=env)
            self.wait(job, (self.dir / f"rankfold-{job}.h5").exists)
            self.slurm("scancel", "--batch", "--signal=USR1", job)
            self.assertRegex(self.wait(job), "(?s)stopped by a signal.*Requeueing.*resumed from")
            self.check_output("ranks.tsv", *pagerank)
            self.assertEqual(list(self.dir.glob("*.h5*")), [])

    def test_a_pipe_is_stopped_requeued_and_resumed(self):
        for number, env in enumerate(LAUNCHERS):
            # The first mappers wait until the signal has come, so it finds them running.
            # A file that the command named plainly would count as its code.
            signalled = f"$(printf signal%s led{number})"
            mapper = (f"if [ ! -e {signalled} ]; then : >begun{number};"
                      f" until [ -e {signalled} ]; do sleep 0.1 || exit; done; : >survived{number}; fi; cat")
            pipe = ("pipe", "links.tsv", "--mapper", mapper, "--reducer", "uniq -c", "--partitions", 4, "--split-size", "4K")
            job = self.submit("resumable.sbatch", *pipe, "-o", "out.tsv", env=env)
            self.wait(job, (self.dir / f"begun{number}").exists)
            self.slurm("scancel", "--batch", "--signal=USR1", job)
            time.sleep(2)  # Nothing shows when the signal has passed from the script to the ranks.
            self.file(f"signalled{number}", "")
            self.assertRegex(self.wait(job), "(?s)stopped by a signal.*Requeueing.*resumed from")
            self.assertIn(f"survived{number}", self.names())
            self.check_output("out.tsv", *pipe)

    def test_a_node_fails_during_a_sort(self):
        self.output("generate", "revisions", "--rows", 300000, "-o", "edits.csv")
        sort = ("sort", "edits.csv", "--key", "title", "--split-size", "16K")
        job = self.submit("resumable.sbatch", *sort, "--checkpoint-every", 2, "-o", "sorted.tsv")
        self.wait(job, (self.dir / f"rankfold-{job}.part3.h5").exists)
        self.succeeded(self.slurm("scontrol", "update", "nodename=n2", "state=down", "reason=test"))
        self.slurm("scontrol", "update", "nodename=n2", "state=resume")  # It may have come back by itself.
        self.assertRegex(self.wait(job), "(?s)NODE FAILURE.*resumed from")
        self.check_output("sorted.tsv", *sort)

    def test_a_chain(self):
        job = self.submit("chain.sbatch", SAMPLES / "web")
        self.wait(job)
        targets = [target for _, target in rows(self.output("links", SAMPLES / "web"))]
        pages = rows((self.dir / f"chain-{job}/pages.tsv").read_text())
        self.assertEqual({page: int(count) for page, _, count in pages if count}, {page: targets.count(page) for page in targets})

    def test_a_scaling_study(self):
        for env in LAUNCHERS:
            job = self.submit("scaling.sbatch", "wordcount", "links.tsv", env=env)
            self.wait(job)
            self.assertEqual([row[0] for row in rows((self.dir / f"scaling-{job}/times.tsv").read_text())], ["4", "2", "1"])
            self.assertEqual(self.report(f"scaling-{job}/2.json")["ranks"], 2)
            self.check_output(f"scaling-{job}/output.tsv", "wordcount", "links.tsv")

    def test_srun_without_pmix(self):
        job = (BUILD / "rankfold", "wordcount", "links.tsv")
        done = self.slurm("srun", "--mpi=none", "-n", 4, *job, "-o", "out.tsv")
        self.assertEqual(done.returncode, 1)
        self.assertIn("srun launched 4 tasks, but MPI sees 1", done.stderr)
        self.assertEqual(self.names(), ["links.tsv"])
        self.assertTrue(self.succeeded(self.slurm("srun", "-n", 1, *job)) == self.output(*job[1:]))

    def test_standard_input_is_read_once(self):
        done = self.slurm("sh", "-c", f"seq 200000 | srun --mpi=pmix -n 4 {BUILD}/rankfold wordcount -")
        self.assertEqual([count for _, count in rows(self.succeeded(done))], ["1"] * 200000)


if __name__ == "__main__":
    unittest.main()
