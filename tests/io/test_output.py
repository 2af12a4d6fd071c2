"""Output formats, and the rule that a result appears whole or not at all."""

import csv
import gzip
import io
import json
import os
import resource
import signal
import subprocess
import time
import unittest

from harness import ENVIRONMENT, RANKS, TINY, Case, command

AWKWARD = ["plain", 'say"hi"', '"', "a,b", "=1+1", "-5", "back\\slash", "é\x01"]


class Output(Case):
    def count_into(self, path, *options, ranks=1):
        self.output("wordcount", "in.txt", "--tokens", "space", "-o", path, *options, ranks=ranks)
        return (self.dir / path).read_bytes()

    def write_words(self, words):
        self.file("in.txt", " ".join(words))
        return [["word", "count"]] + [[word, "1"] for word in sorted(words)]

    def test_every_format_reads_back_exactly(self):
        expected = self.write_words(AWKWARD + [f"w{n}" for n in range(3000)])
        for ranks in (1, 3):
            tsv = self.count_into("out.tsv", *TINY, ranks=ranks).decode()
            self.assertEqual([line.split("\t") for line in tsv.splitlines()], expected)
            self.assertEqual(list(csv.reader(io.StringIO(self.count_into("out.csv", *TINY, ranks=ranks).decode()))), expected)
            records = [json.loads(line) for line in self.count_into("out.jsonl", *TINY, ranks=ranks).splitlines()]
            self.assertEqual(records, [{"word": word, "count": 1} for word, _ in expected[1:]])

    def test_a_special_byte_at_any_place_in_a_cell_gets_quotes(self):
        cells = ["x" * at + special + "y" * (size - at - 1)
                 for size in (2, 15, 16, 17, 31, 32, 33, 47, 48, 49, 80) for at in range(size) for special in '",\n\tz']
        rows = [["a", "b"], *([cell, cell[::-1]] for cell in cells)]
        self.file("in.jsonl", "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]))
        self.output("select", "in.jsonl", "-o", "out.csv")
        expected = io.StringIO()
        csv.writer(expected, lineterminator="\n").writerows(rows)
        self.assertEqual((self.dir / "out.csv").read_text(), expected.getvalue())

    def test_one_tab_anywhere_quotes_the_whole_tsv(self):
        expected = self.write_words(AWKWARD + [f'w"{n}' for n in range(3000)] + ['w"2\tb'])
        printed = self.same_everywhere("wordcount", "in.txt", "--tokens", "space")
        self.assertTrue(printed.startswith('"word"\t"count"\n'))
        self.assertEqual(list(csv.reader(io.StringIO(printed), delimiter="\t")), expected)
        for ranks in RANKS:
            self.assertEqual(self.count_into("out.tsv", *TINY, ranks=ranks).decode(), printed)
        self.assertEqual(gzip.decompress(self.count_into("out.tsv.gz", *TINY, ranks=3)).decode(), printed)

    def test_under_open_mpi_5_the_root_is_silent_after_standard_output(self):
        self.file("in.txt", "a\n")
        for output, speaker in (("-", 1), ("out.tsv", 0)):
            *launcher, program = command(ranks=2)
            subprocess.run([*launcher, "sh", "-c", 'exec "$@" 2>said$OMPI_COMM_WORLD_RANK', "sh", program, "wordcount", "in.txt", "-o", output],
                           cwd=self.dir, env={**os.environ, **ENVIRONMENT, "PRTE_LAUNCHED": "1"}, capture_output=True, check=True)
            self.assertIn("wrote 1 row", (self.dir / f"said{speaker}").read_text())
            self.assertEqual((self.dir / f"said{1 - speaker}").read_text(), "")

    def test_for_spreadsheet(self):
        self.write_words(["=1+1", "@a", "-b", "-5", "c"])
        self.assertEqual(self.count_into("out.csv", "--for-spreadsheet").decode(),
                         "\ufeffword,count\n-5,1\n\"'-b\",1\n\"'=1+1\",1\n\"'@a\",1\nc,1\n")

    def test_compressed_bytes_do_not_depend_on_the_ranks(self):
        self.write_words([f"word-number-{n}" for n in range(250000)])
        plain = self.count_into("out.tsv")
        for name, tool in (("out.tsv.gz", "gzip"), ("out.tsv.zst", "zstd")):
            packed = self.count_into(name)
            self.assertTrue(self.count_into(name, "--memory", "4M", ranks=3) == packed)
            self.assertTrue(subprocess.run([tool, "-dc"], input=packed, capture_output=True, check=True).stdout == plain)

    def test_an_input_is_never_replaced(self):
        self.write_words(["a"])
        os.symlink("in.txt", self.dir / "link.tsv")
        for path in ("in.txt", "./in.txt", "link.tsv"):
            self.assertIn("also an input", self.error("wordcount", "in.txt", "-o", path, ranks=2))
        self.assertIn("also an input", self.error("wordcount", "in.txt", "--report", "in.json", self.file("in.json", "a")))
        self.assertEqual((self.dir / "in.txt").read_text(), "a")

    def test_a_link_and_a_mode_are_kept(self):
        self.write_words(["a"])
        (self.dir / self.file("real.tsv", "old")).chmod(0o600)
        os.symlink("real.tsv", self.dir / "link.tsv")
        self.count_into("link.tsv")
        self.assertEqual((self.dir / "real.tsv").read_text(), "word\tcount\na\t1\n")
        self.assertEqual((self.dir / "real.tsv").stat().st_mode & 0o777, 0o600)

    def test_a_full_disk_keeps_the_older_output(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))

        self.write_words([f"word-number-{n:040}" for n in range(400000)])
        self.file("out.tsv", "old")
        # Open MPI 5's own files would be over the limit.
        limited = {"preexec_fn": limit_files, "env": {"PMIX_MCA_gds": "hash", "OMPI_MCA_btl_sm_segment_size": str(4 << 20)}}
        for ranks in (1, 3):
            self.assertRegex(self.error("wordcount", "in.txt", "--tokens", "space", "-o", "out.tsv", ranks=ranks, **limited),
                             "out.tsv: cannot write: .*Free some space")
            self.assertRegex(self.error("wordcount", "in.txt", "-o", "out.tsv", "--memory", "1M", ranks=ranks, **limited),
                             "scratch folder .*: cannot write: .*--scratch")
            self.assertIn("No space left", self.error("wordcount", "in.txt", "-o", "/dev/full", ranks=ranks))
        self.assertEqual((self.dir / "out.tsv").read_text(), "old")

    def test_a_missing_folder(self):
        self.write_words(["a"])
        self.assertIn("no/out.tsv: cannot create", self.error("wordcount", "in.txt", "-o", "no/out.tsv", ranks=2))

    def interrupt(self, signal_number):
        job = subprocess.Popen(command("wordcount", "-", "-o", "out.tsv"), cwd=self.dir, stdin=subprocess.PIPE,
                               stderr=subprocess.DEVNULL, env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)})
        with job:
            job.stdin.write(b"word\n" * 1000000)
            while not list(self.dir.glob(".rankfold-*")):
                time.sleep(0.01)
            job.send_signal(signal_number)
            self.assertEqual(job.wait(), -signal_number)

    def test_a_signal_leaves_no_output_and_the_next_run_clears_what_a_kill_left(self):
        self.interrupt(signal.SIGTERM)
        self.assertEqual([path for path in self.dir.iterdir() if path.is_file()], [])
        self.interrupt(signal.SIGKILL)
        self.output("wordcount", "-", "-o", "out.tsv", stdin=b"a")
        self.assertEqual([path.name for path in self.dir.iterdir() if path.is_file()], ["out.tsv"])


if __name__ == "__main__":
    unittest.main()
