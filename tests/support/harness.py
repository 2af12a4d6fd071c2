"""Runs the built programs under real MPI, each test in a folder of its own."""

import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKFOLD_BUILD", ROOT / "build"))
MPIRUN = os.environ.get("RANKFOLD_MPIRUN", "mpirun")
VERSION_OF_MPIRUN = subprocess.check_output([MPIRUN, "--version"], text=True)
# The other launcher is MPICH's, which needs no leave to start more ranks than there are cores.
OPEN_MPI = "HYDRA" not in VERSION_OF_MPIRUN
LAUNCHER = [MPIRUN, *(["--oversubscribe"] if OPEN_MPI else []), "--bind-to", "none"]
RANKS = (1, 2, 3, 7)
# Small inputs cross every block, split, page and spill boundary with these.
TINY = ("--memory", "64K", "--split-size", "1K")

# Real inputs with known answers. The tests that need them run only when this is set.
DATA = Path(os.environ["RANKFOLD_DATA"]) if "RANKFOLD_DATA" in os.environ else None


def needs_data(test):
    test.needs_data = True
    return unittest.skipUnless(DATA, "RANKFOLD_DATA is not set")(test)


ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # One machine: skip the search for network hardware, and the pause before ending a failed job.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def command(*args, ranks=1, program="rankfold", prefix=()):
    """One rank runs without mpirun, as on a laptop. Each rank is started through the words of `prefix`."""
    launcher = [*LAUNCHER, "-np", str(ranks)] if ranks > 1 else []
    return [*launcher, *prefix, str(BUILD / program), *map(str, args)]


def rows(tsv):
    """The rows of unquoted TSV, without its header."""
    return [line.split("\t") for line in tsv.split("\n")[1:-1]]


class Case(unittest.TestCase):
    program = "rankfold"

    def setUp(self):
        if "RANKFOLD_ONLY_DATA" in os.environ and not any(
                hasattr(part, "needs_data") for part in (self, getattr(self, self._testMethodName))):
            self.skipTest("RANKFOLD_ONLY_DATA is set")
        folder = tempfile.TemporaryDirectory(prefix="rankfold-test-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def file(self, name, content):
        """Writes a file in the test's folder, which is where the programs run."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def launch(self, *args, ranks=1, stdin=b"", env=None, prefix=(), program=None, **options):
        done = subprocess.run(
            command(*args, ranks=ranks, program=program or self.program, prefix=prefix), cwd=self.dir, input=stdin,
            capture_output=True, env={**os.environ, **ENVIRONMENT, **(env or {})}, timeout=300, **options)
        # Open MPI 4's mpirun itself now and then crashes while it forwards standard input.
        if stdin and done.returncode == -signal.SIGSEGV and b"orte_iof_hnp_read_local_handler" in done.stderr:
            return self.launch(*args, ranks=ranks, stdin=stdin, env=env, prefix=prefix, program=program, **options)
        return subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))

    def output(self, *args, **options):
        """The standard output of a run that must succeed."""
        done = self.launch(*args, **options)
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stderr}")
        return done.stdout

    def same_everywhere(self, *args, ranks=RANKS):
        """The output, once it is the same at each rank count, with default and with tiny limits."""
        expected = self.output(*args)
        for count in ranks:
            self.assertTrue(self.output(*args, *TINY, ranks=count) == expected, f"{args} differs at {count} ranks")
        return expected

    def error(self, *args, code=1, **options):
        """The one message of a run that must fail, print no result and leave no file behind."""
        before = set(self.dir.rglob("*"))
        done = self.launch(*args, **options)
        self.assertEqual(done.returncode, code, f"{done.args}\n{done.stderr}")
        self.assertEqual(done.stdout, "")
        self.assertEqual(set(self.dir.rglob("*")), before)
        prefix = Path(self.program).name + ": "
        messages = [line for line in done.stderr.splitlines() if line.startswith(prefix)]
        self.assertEqual(len(messages), 1, done.stderr)
        return messages[0]
