"""Checkpoints, through pagerank. RANKFOLD_KILLS sets how many runs are killed."""

import os
import random
import signal
import subprocess
import time
import unittest

import h5py

from graphs import GraphCase, edge_list, ranks_of, slow_links
from harness import ENVIRONMENT, command

SAVE = ("--checkpoint", "ck.h5", "--checkpoint-every", 1)

# Mapping fails only for files in the test's folder, since MPI maps its own.
NO_LOCKS_OR_MAPS = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int flock(int descriptor, int operation) {
  errno = atoi(getenv("LOCK_ERROR"));
  return -1;
}
void* mmap(void* at, size_t size, int protection, int flags, int descriptor, off_t offset) {
  char link[64], path[4096] = "";
  sprintf(link, "/proc/self/fd/%d", descriptor);
  if (descriptor < 0 || readlink(link, path, sizeof path - 1) < 0 || !strstr(path, "rankfold-test-"))
    return (void*)syscall(SYS_mmap, at, size, protection, flags, descriptor, offset);
  errno = ENODEV;
  return (void*)-1;
}
"""


class Checkpoints(GraphCase):
    def setUp(self):
        super().setUp()
        self.links = [(a, "p" + b if b.endswith("3") else b) for a, b in slow_links(1, 20, 50)]
        self.job = ("pagerank", self.file("g.txt", edge_list(self.links)))

    def files(self):
        return sorted(path.name for path in self.dir.iterdir())

    def interrupt(self, *options, passes=6, ranks=1):
        """Leaves the checkpoint of so many passes."""
        done = self.launch(*self.job, *options, "--checkpoint", "ck.h5", "--max-iterations", passes, ranks=ranks)
        self.assertIn("no convergence", done.stderr)

    def start(self, *args, ranks=1):
        process = subprocess.Popen(command(*args, ranks=ranks), cwd=self.dir, env={**os.environ, **ENVIRONMENT},
                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(self.kill, process)
        return process

    @staticmethod
    def kill(process):
        """The launcher and its ranks."""
        if process.poll() is None:
            ranks = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()
            subprocess.run(["kill", "-9", str(process.pid), *ranks], capture_output=True)
        process.wait()

    def wait_for(self, process, pattern, unless=()):
        deadline = time.monotonic() + 60
        while not set(self.dir.glob(pattern)) - set(unless) and process.poll() is None:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.001)

    def test_resumes_on_any_rank_count_with_the_same_bytes(self):
        self.file("p", "1\t2\np13\n")
        weighted = ("pagerank", self.file("w.txt", edge_list((a, b, len(b) / 7) for a, b in self.links)), "--weight", 3)
        for self.job in (self.job, (*weighted, "--personalize", "p")):
            expected = self.output(*self.job)
            self.interrupt("--ranks-per-copy", 2, passes=3, ranks=3)
            self.interrupt(passes=13, ranks=7)
            done = self.launch(*self.job, *SAVE, ranks=2)
            self.assertIn("resumed from ck.h5 at iteration 13", done.stderr)
            self.assertEqual(done.stdout, expected)
            self.assertEqual(self.files(), ["g.txt", "p", "w.txt"])

    def test_either_file_is_enough(self):
        expected = self.output(*self.job)
        for lost in ("ck.h5", "ck.graph.h5"):
            self.interrupt("--memory", "256K", ranks=2)
            (self.dir / lost).unlink()
            self.assertEqual(self.output(*self.job, *SAVE), expected)

    def test_layout_with_more_ranks_than_pages(self):
        job = ("pagerank", self.file("g.txt", "1 2\n1 3\n2 3\nx 1\n"), *SAVE, "--keep-checkpoint")
        output = self.output(*job, ranks=8)
        with h5py.File(self.dir / "ck.h5") as state, h5py.File(self.dir / "ck.graph.h5") as graph:
            ends, text = graph["id_end"][:], graph["id_bytes"][:].tobytes()
            ids = [text[start:end].decode() for start, end in zip([0, *ends], ends)]
            self.assertEqual(ids, ["1", "2", "3", "x"])
            self.assertEqual(sorted(zip(graph["source"], graph["target"])), [(0, 1), (0, 2), (1, 2), (3, 0)])
            self.assertEqual(dict(zip(ids, state["estimate"][:] + state["residual"][:])), ranks_of(output))
            self.assertLess(state.attrs["error_bound"], 1e-9)
        self.assertEqual(self.output(*job), output)

    def test_a_kept_result_is_not_taken_for_another(self):
        self.output(*self.job, *SAVE, "--keep-checkpoint", "--top", 3)
        for options in (("--top", 3, "--scale", "pages"), ()):
            self.assertEqual(self.output(*self.job, *SAVE, "--keep-checkpoint", *options, ranks=2),
                             self.output(*self.job, *options))

    def test_killed_at_any_moment(self):
        expected = self.output(*self.job, "--damping", 0.99)
        job = (*self.job, "--damping", 0.99, *SAVE, "-o", "out.tsv")
        draw = random.Random(1)
        kills = in_mid_write = 0
        while kills < int(os.environ.get("RANKFOLD_KILLS", 8)) or in_mid_write == 0:
            left = list(self.dir.glob(".rankfold-*"))
            process = self.start(*job, ranks=draw.choice([1, 2, 3]))
            self.wait_for(process, ".rankfold-*", unless=left)
            time.sleep(draw.random() ** 3 * 0.1)
            self.kill(process)
            self.assertIn(process.returncode, (0, -signal.SIGKILL), process.stderr.read())
            kills += process.returncode != 0
            in_mid_write += any(self.dir.glob(".rankfold-*"))
            if process.returncode == 0 or draw.random() < 0.2:
                self.output(*self.job, "--damping", 0.99, "--checkpoint", "ck.h5", "-o", "out.tsv", ranks=4)
                self.assertEqual((self.dir / "out.tsv").read_text(), expected)
        self.output(*self.job, "--damping", 0.99, "--checkpoint", "ck.h5", "-o", "out.tsv")
        self.assertEqual((self.dir / "out.tsv").read_text(), expected)
        self.assertEqual(self.files(), ["g.txt", "out.tsv"])

    def test_a_signal_saves_and_stops(self):
        endless = (*self.job, "--iterations", 10**12, "--checkpoint", "ck.h5")
        reached = -1
        for sent, ranks in ((signal.SIGUSR1, 2), (signal.SIGTERM, 1)):
            process = self.start(*endless, ranks=ranks)
            self.wait_for(process, "ck.h5.lock")
            process.send_signal(sent)
            self.assertEqual(process.wait(60), 75)
            self.assertIn("Run the same command to resume", process.stderr.read())
            self.assertEqual(self.files(), ["ck.graph.h5", "ck.h5", "g.txt"])
            with h5py.File(self.dir / "ck.h5") as state:
                self.assertGreaterEqual(state.attrs["iteration"], reached)
                reached = state.attrs["iteration"]

    def test_one_job_at_a_time(self):
        endless = (*self.job, "--iterations", 10**12, "--checkpoint", "ck.h5")
        first = self.start(*endless)
        self.wait_for(first, "ck.h5.lock")
        self.assertIn(f"ck.h5: in use by process {first.pid}", self.error(*endless))

    def test_a_host_whose_clock_is_behind_keeps_its_lock(self):
        lock = self.dir / self.file("ck.h5.lock", "node7 123 0 456 another-boot/1\n")
        os.utime(lock, (1, 1))
        process = self.start(*self.job, "--checkpoint", "ck.h5")
        for second in range(2, 600):
            time.sleep(0.1)
            if process.poll() is not None:
                break
            os.utime(lock, (second, second))
        self.assertEqual(process.wait(60), 1)
        self.assertIn("ck.h5: in use by process 123 on node7", process.stderr.read())

    def refusal(self, *args, ranks=1):
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        message = self.error(*args, *SAVE, ranks=ranks)
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)
        return message

    def test_other_options_and_input_are_refused(self):
        self.interrupt()
        self.assertIn("with --damping 0.85, not --damping 0.5", self.refusal(*self.job, "--damping", 0.5))
        self.assertIn("without --undirected", self.refusal(*self.job, "--undirected", ranks=2))
        text = (self.dir / "g.txt").read_text()
        times = (self.dir / "g.txt").stat()
        os.utime(self.dir / self.file("g.txt", "9" + text[1:]), ns=(times.st_atime_ns, times.st_mtime_ns))
        self.assertIn("the input has changed", self.refusal(*self.job, ranks=3))
        self.file("g.txt", text)
        self.assertIn("at iteration 6", self.launch(*self.job, *SAVE, "--top", 3).stderr)

    def test_damage_is_refused(self):
        self.interrupt()
        for name, dataset in (("ck.h5", "residual"), ("ck.graph.h5", "target"), ("ck.graph.h5", "id_bytes")):
            whole = (self.dir / name).read_bytes()
            with h5py.File(self.dir / name) as file:
                at = file[dataset].id.get_offset() + file[dataset].nbytes - 1
            self.file(name, whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
            self.assertIn(f"{name}: cannot resume: it is damaged ({dataset} does not", self.refusal(*self.job, ranks=2))
            self.file(name, whole)
        whole = (self.dir / "ck.h5").read_bytes()
        for content in (whole[:100], whole[:-1], b"", b"notes", whole.replace(b"residual_norm", b"residual_nory")):
            self.file("ck.h5", content)
            self.assertIn("ck.h5: cannot resume: it is damaged", self.refusal(*self.job, ranks=4 if len(content) == 100 else 1))
        self.file("ck.h5", whole)
        with h5py.File(self.dir / "ck.h5", "r+") as state:
            state.attrs["format_version"] = 99
        self.assertIn("format version 99", self.refusal(*self.job))

    def test_files_that_cannot_be_a_checkpoint(self):
        self.assertIn("read again", self.error("pagerank", "-", *SAVE, stdin=b"1 2\n", code=2))
        self.assertIn("--checkpoint", self.error(*self.job, *SAVE, "-o", "./ck.h5", code=2))
        self.assertIn("--checkpoint", self.error("pagerank", ".", *SAVE, code=2))
        self.assertIn("missing/ck.h5", self.error(*self.job, "--checkpoint", "missing/ck.h5", ranks=2))

    def test_a_full_disk_keeps_the_last_checkpoint(self):
        for ranks in (1, 2):
            script = 'mount -t tmpfs -o size=$0 tmpfs disk || exit 99; "$@"; echo exit $?; ls -A disk'
            job = command(*self.job, "--checkpoint", "disk/ck.h5", "--checkpoint-every", 1, ranks=ranks)
            (self.dir / "disk").mkdir(exist_ok=True)
            for size, left in (("4K", []), ("360K", ["ck.h5"])):
                done = subprocess.run(["unshare", "-rm", "sh", "-c", script, size, *job], cwd=self.dir, text=True,
                                      env={**os.environ, **ENVIRONMENT}, capture_output=True, timeout=60)
                if "exit" not in done.stdout:
                    self.skipTest("cannot mount a small file system")
                self.assertEqual(done.stdout.split()[:2], ["exit", "1"], done.stderr)
                self.assertEqual([name for name in done.stdout.split()[2:] if name != "ck.graph.h5"], left)
                self.assertRegex(done.stderr, "rankfold: disk/ck.*No space left")

    def test_a_failed_output_keeps_the_checkpoint(self):
        self.assertEqual(self.launch(*self.job, *SAVE, "-o", "/dev/full").returncode, 1)
        self.assertIn("resumed", self.launch(*self.job, *SAVE).stderr)

    def test_a_file_system_that_cannot_lock_or_map(self):
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", self.dir / "plain.so"], input=NO_LOCKS_OR_MAPS.encode(), check=True)
        expected = self.output(*self.job)
        for error, ranks in ((37, 1), (38, 2), (524, 2)):
            env = {"LD_PRELOAD": "./plain.so", "LOCK_ERROR": str(error)}
            self.assertIn("no convergence", self.launch(*self.job, *SAVE, "--max-iterations", 6, ranks=ranks, env=env).stderr)
            self.assertEqual(self.output(*self.job, *SAVE, env=env), expected)


if __name__ == "__main__":
    unittest.main()
