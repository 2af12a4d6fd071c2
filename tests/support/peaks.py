"""Holds a rank's peak memory to the promise, which is --memory + 64 MiB."""

import os
import re
import sys
import unittest

from harness import Case

ALLOWANCE = 64

# Starts a rank, and appends its peak in KiB to a file. So the figure is the system's, and a refusal has one too.
MEASURE = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
with open("peaks", "a") as peaks: print(usage.ru_maxrss, file=peaks)
sys.exit(os.waitstatus_to_exitcode(status))"""
MEASURED = (sys.executable, "-S", "-c", MEASURE)


def named_budget(refusal):
    return int(re.search(r"--memory (\d+)M", refusal)[1])


@unittest.skipIf("RANKFOLD_SANITIZED" in os.environ, "the sanitizers take memory of their own")
class PeakCase(Case):
    def take_peak(self):
        """The highest peak, in MiB, of the ranks that were started through MEASURED since the last call."""
        peaks = self.dir / "peaks"
        peak = max(map(int, peaks.read_text().split())) / 1024
        peaks.unlink()
        return peak

    def within(self, budget, *args, **options):
        """Runs a job under a budget in MiB. It may fail, but must keep the promise."""
        done = self.launch(*args, "--memory", f"{budget}M", prefix=MEASURED, **options)
        peak = self.take_peak()
        if "RANKFOLD_PEAKS" in os.environ:
            print(f"{' '.join(map(str, args))} at {budget}M: exit {done.returncode}, peak {peak:.0f} MiB", flush=True)
        self.assertLessEqual(peak, budget + ALLOWANCE, f"{args} at --memory {budget}M\n{done.stderr[:2000]}")
        return done

    def fits(self, budget, *args, **options):
        """The output of a job that must succeed within the promise."""
        done = self.within(budget, *args, **options)
        self.assertEqual(done.returncode, 0, f"{args}\n{done.stderr[:2000]}")
        return done.stdout

    def refusal(self, budget, *args, **options):
        done = self.within(budget, *args, **options)
        self.assertEqual((done.returncode, done.stdout), (1, ""), args)
        return done.stderr

    def fits_when_told(self, pattern, budget, *args, **options):
        """The output under the budget that the job's refusal names."""
        refusal = self.refusal(budget, *args, **options)
        self.assertRegex(refusal, pattern)
        return self.fits(named_budget(refusal), *args, **options)
