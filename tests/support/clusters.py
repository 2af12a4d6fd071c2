"""What the tests of faults and of clusters share."""

import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

from harness import ENVIRONMENT, ROOT, Case, command

# A folder with slurm-local.sh and netns-hosts.sh, which start a Slurm and several hosts on one machine.
TOOLS = Path(os.environ["RANKFOLD_TOOLS"]) if "RANKFOLD_TOOLS" in os.environ else None
needs_tools = unittest.skipUnless(TOOLS, "RANKFOLD_TOOLS is not set")
large = unittest.skipUnless("RANKFOLD_LARGE" in os.environ, "RANKFOLD_LARGE is not set")

PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
needs_mounts = unittest.skipUnless(
    subprocess.run([*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "none", "/mnt"], capture_output=True).returncode == 0,
    "needs user and mount namespaces")

# One job for each kind of shuffle. All read a table of links.
SHUFFLES = (("wordcount",), ("count", "--key", "source,target"), ("sort", "--key", "target"), ("pagerank",))

SAMPLES = ROOT / "inputs"
EVERY_JOB = (
    *((*job, "links.tsv") for job in SHUFFLES),
    ("select", "links.tsv", "--where", "source < 999"),
    ("join", "links.tsv", "links.tsv", "--on", "source=target"),
    ("distinct", "links.tsv", "--key", "target", "--approx"),
    ("top", "links.tsv", "--key", "source", "--key", "target"),
    ("bloom", "links.tsv", "--key", "source", "--save", "filter.h5"),
    ("sketch", "query", "filter.h5", "--keys", "links.tsv"),
    ("pipe", "links.tsv", "--mapper", "cat", "--reducer", "uniq -c"),
    ("links", SAMPLES / "web"),
    ("style", SAMPLES / "web"),
    ("geowords", SAMPLES / "articles.csv", "--places", SAMPLES / "places.csv", "--min-count", 2),
    ("generate", "revisions", "--rows", 100000),
    ("sample", "links.tsv", "--rows", 4000, "--shuffle"),
    ("dedup", "links.tsv", "--key", "target"),
    ("dedup", SAMPLES / "corpus.jsonl", "--key", "text", "--near", 0.8),
    ("components", "links.tsv"),
    ("wordcount", "links.tsv", "--ngrams", 2),
)


def links(count):
    return "source\ttarget\n" + "".join(f"{n // 2}\t{n * n % 99991}\n" for n in range(count))


class ClusterCase(Case):
    def popen(self, argv, env=None):
        process = subprocess.Popen(list(map(str, argv)), cwd=self.dir, env={**os.environ, **ENVIRONMENT, **(env or {})},
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                   # A shell makes its background jobs ignore Ctrl-C.
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    @staticmethod
    def finish(process, timeout=600):
        stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def with_mounts(self, before, *args, after="true", ranks=2, env=None):
        """Runs a job between two shell commands, whose mounts only it sees."""
        script = f'{before} || exit 99; "$@"; status=$?; {after}; exit $status'
        return self.finish(self.popen([*PRIVATE_MOUNTS, "sh", "-c", script, "sh", *command(*args, ranks=ranks)], env))

    def succeeded(self, done):
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stderr}")
        return done.stdout

    def message(self, done):
        """The one message of a run that has failed."""
        self.assertNotEqual(done.returncode, 0, done.args)
        messages = [line for line in done.stderr.splitlines() if line.startswith("rankfold: ")]
        self.assertEqual(len(messages), 1, f"{done.args}\n{done.stderr}")
        return messages[0]

    def names(self):
        return sorted(path.name for path in self.dir.iterdir())

    def report(self, name="report.json"):
        return json.loads((self.dir / name).read_text())

    def check_every_job(self, run):
        """`run(*args)` prints what one rank does."""
        self.file("links.tsv", links(100000))
        for job in EVERY_JOB:
            with self.subTest(job[0]):
                self.assertTrue(self.output(*job) == run(*job, "--split-size", "8K"))
