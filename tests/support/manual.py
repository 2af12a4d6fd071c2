"""Finds the listings and the shell sessions in a page of the manual, and runs the sessions' commands."""

import os
import re
import shlex
import subprocess
import sys

from harness import BUILD, ENVIRONMENT, LAUNCHER, ROOT, Case

LISTING = re.compile(r"^<!-- ((?:examples|slurm)/\S+) -->\n```\w+\n(.*?)^```", re.M | re.S)
SESSION = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:[^$].*\n)*)", re.M)


class ManualCase(Case):
    """The test's folder looks like a checkout, and `python3` is the Python that the package was built for."""

    environment = {}

    def setUp(self):
        super().setUp()
        for name, target in (("inputs", ROOT / "inputs"), ("examples", ROOT / "examples"), ("build", BUILD / "examples")):
            (self.dir / name).symlink_to(target.resolve())

    def shell(self, line):
        path = os.pathsep.join([str(BUILD.resolve()), os.path.dirname(sys.executable), os.environ["PATH"]])
        done = subprocess.run(
            line.replace("mpirun", shlex.join(LAUNCHER)), shell=True, cwd=self.dir, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, timeout=300,
            env={**os.environ, **ENVIRONMENT, **self.environment, "PATH": path})
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        return done.stdout
