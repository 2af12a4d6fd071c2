"""How the scripts in slurm/ launch a job. tests/cluster/ runs them under a real Slurm."""

import os
import subprocess
import unittest

from harness import ROOT, Case

SCRIPTS = sorted((ROOT / "slurm").glob("*.sbatch"))


class BatchScripts(Case):
    def launcher(self, script, **env):
        """The words before the program, as a stand-in for srun sees them."""
        (self.dir / self.file("bin/srun", '#!/bin/sh\necho srun "$@"\nexit 1\n')).chmod(0o755)
        done = subprocess.run(["bash", script, "input"], cwd=self.dir, capture_output=True, text=True, env={
            "PATH": f"{self.dir}/bin:{os.environ['PATH']}", "SLURM_JOB_ID": "1", "SLURM_NTASKS": "4", "PYTHON": "rankfold", **env})
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stdout.partition(" rankfold ")[0].removesuffix(" -n 4")

    def test_the_launcher_suits_the_site(self):
        self.assertEqual(len(SCRIPTS), 5)
        for script in SCRIPTS:
            with self.subTest(script.name):
                self.assertEqual(self.launcher(script), "srun --mpi=pmix --kill-on-bad-exit")
                self.assertEqual(self.launcher(script, CRAY_MPICH_DIR="/opt/cray"), "srun --kill-on-bad-exit")
                self.assertEqual(self.launcher(script, CRAY_MPICH_DIR="/opt/cray", LAUNCH="srun --mpi=pmi2"), "srun --mpi=pmi2")


if __name__ == "__main__":
    unittest.main()
