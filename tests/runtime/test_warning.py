"""Slurm sends its signals to every process of a job, and so to the commands of `pipe` too."""

import unittest

from harness import Case

SPLITS = 64
LINES = SPLITS * 256


class SignalledPipe(Case):
    def stop_and_resume(self, signal, ranks):
        """Halfway through, a mapper signals its rank and its own process group. Returns the share that was saved."""
        self.file("in", "".join(f"{n:07}\n" for n in range(LINES)))
        once = f"once-{signal}-{ranks}"
        mapper = (f"cat | {{ read n; echo $n; echo $n >>begun; [ $n -lt {LINES // 2} ] || ! mkdir {once} 2>/dev/null ||"
                  f" kill -s {signal} $PPID 0; cat; }}")
        job = ("pipe", "in", "--mapper", mapper, "--reducer", "uniq -c", "--partitions", 3, "--split-size", "2K")
        stopped = self.launch(*job, "--checkpoint", "state.h5", ranks=ranks)
        self.assertEqual(stopped.returncode, 75, stopped.stderr)
        (self.dir / "begun").write_text("")
        resumed = self.launch(*job, "--checkpoint", "state.h5", ranks=ranks)
        self.assertEqual(resumed.returncode, 0, resumed.stderr)
        mapped = len((self.dir / "begun").read_text().split())
        self.assertTrue(resumed.stdout == self.output(*job))
        return 1 - mapped / SPLITS

    def test_the_commands_finish_their_splits_after_a_warning(self):
        for ranks in (1, 3):
            self.assertGreater(self.stop_and_resume("USR1", ranks), 0.25)

    def test_a_command_that_is_terminated_with_the_job_is_no_failure(self):
        self.assertEqual(self.stop_and_resume("TERM", 1), 0)


if __name__ == "__main__":
    unittest.main()
