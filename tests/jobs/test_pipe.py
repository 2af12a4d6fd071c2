import collections
import itertools
import os
import random
import subprocess
import sys
import unittest

from harness import BUILD, ENVIRONMENT, ROOT, TINY, Case, command

MAPPER, REDUCER = (f"'{sys.executable}' '{ROOT}/examples/pipe/{name}.py'" for name in ("mapper", "reducer"))


def key(line):
    return line.split("\t")[0]


class Pipe(Case):
    def setUp(self):
        super().setUp()
        self.file("big", "".join(f"{n}\n" for n in range(200_000)))
        self.file("small", "b\na\n")

    def test_keys_are_sorted_and_grouped_with_values_in_input_order(self):
        rng = random.Random(3)
        keys = ["", "a", "a\x01", "a\0b", "a b", "é", "hot", "hot", "hot"] + [f"k{n}" for n in range(50)]
        lines = [rng.choice(keys) + rng.choice(["", f"\t{rng.random()}", "\t\tx"]) for _ in range(3000)]
        lines.append("long\t" + "x" * 100_000)
        self.file("in", "\n".join(lines))
        expected = sorted(lines, key=lambda line: key(line).encode())
        job = ("pipe", "in", "--mapper", "cat")
        self.assertEqual(self.output(*job, "--partitions", 1, *TINY, ranks=2).split("\n")[:-1], expected)
        self.assertEqual(self.output(*job, "--partitions", 0, *TINY, ranks=3).split("\n")[:-1], lines)

        parts = self.same_everywhere(*job, "--reducer", "cat; echo END").split("END\n")[:-1]
        self.assertGreater(len(parts), 20)
        parts = [part.split("\n")[:-1] for part in parts]
        for part in parts:
            own = set(map(key, part))
            self.assertEqual(part, [line for line in expected if key(line) in own])
        self.assertEqual(sorted(itertools.chain(*parts)), sorted(lines))

    def test_python_example(self):
        words = random.Random(4).choices(["a", "b", "Ünï", "d"], k=3000)
        self.file("in", "\n".join(words))
        found = self.output("pipe", "in", "--mapper", MAPPER, "--combiner", REDUCER, "--reducer", REDUCER, "--split-size", "4K",
                            ranks=3)
        self.assertEqual(sorted(found.splitlines()), sorted(f"{w.lower()}\t{n}" for w, n in collections.Counter(words).items()))

    def test_a_combiner_gets_one_split_sorted(self):
        self.assertEqual(self.output("pipe", "small", self.file("more", "z\t2\ny\nz\t1\n"), "--mapper", "cat", "--combiner",
                                     "paste -sd,", "--partitions", 0), "a,b\ny,z\t2,z\t1\n")

    def test_splits_do_not_depend_on_ranks_or_memory(self):
        job = ("pipe", "big", "--mapper", "wc -l", "--partitions", 0, "--split-size", "200K")
        sizes = self.output(*job)
        self.assertEqual((len(sizes.split()), sum(map(int, sizes.split()))), (7, 200_000))
        self.assertEqual(self.output(*job, "--memory", "64K", ranks=3), sizes)

    def test_what_a_mapper_sees(self):
        name = self.file("$(x) y", "\ufeffa\r\nb\rc")
        self.assertEqual(self.output("pipe", name, "--mapper", 'tr "\\n\\r" nr; printf " $mapreduce_map_input_file"'),
                         "anbncn $(x) y\n")
        self.assertEqual(self.output("pipe", self.file("empty", ""), "--mapper", "cat", "--reducer", "cat", ranks=3), "")

    def test_a_command_may_be_an_mpi_program(self):
        self.assertEqual(self.output("pipe", "small", "--mapper", f"'{BUILD}/rankfold' wordcount -q -", "--partitions", 0, ranks=2),
                         "word\tcount\na\t1\nb\t1\n")

    def test_failures(self):
        for name, role, line, cause in [
                ("big", "mapper", "cat; exit 3", "exited with status 3"),
                ("big", "mapper", "no-such-program", "exited with status 127"),
                ("big", "mapper", "head -n 1", "before it had read all its input"),
                ("small", "mapper", "true", "before it had read all its input"),
                ("small", "mapper", "sleep 500 & exit 4", "exited with status 4"),
                ("small", "mapper", "cat /dev/zero", "a line longer than"),
                ("big", "combiner", "kill -9 $$", "killed by signal 9"),
                ("big", "reducer", "cat; false", "exited with status 1")]:
            with self.subTest(line):
                mapper = [] if role == "mapper" else ["--mapper", "cat"]
                message = self.error("pipe", name, *mapper, f"--{role}", line, "--max-record", "1M", "-o", "out", ranks=2)
                self.assertIn(f"the {role} `{line}`", message)
                self.assertIn(cause, message)

    def test_much_output_before_any_input_is_read(self):
        done = self.launch("pipe", "big", "--mapper", "seq 100000 >&2; seq 300000; cat; printf last >&2", "--reducer", "wc -l",
                           "--partitions", 1, "--memory", "1M", "-q")
        self.assertEqual(done.stdout, "500000\n")
        self.assertTrue(done.stderr == "".join(f"[rank 0, mapper] {line}\n" for line in [*range(1, 100_001), "last"]))

    def test_standard_error_names_the_rank(self):
        done = self.launch("pipe", "big", "--mapper", "cat", "--reducer", "wc -l; echo hello >&2", "--partitions", 2, "-q", ranks=2)
        self.assertEqual(sorted(done.stderr.splitlines()), ["[rank 0, reducer] hello", "[rank 1, reducer] hello"])

    def test_commands_end_with_a_killed_rank(self):
        job = subprocess.Popen(command("pipe", "small", "--mapper", "flock lock sh -c 'echo up >&2; sleep 100'; cat"),
                               cwd=self.dir, env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)}, stderr=subprocess.PIPE)
        with job:
            self.assertEqual(job.stderr.readline(), b"[rank 0, mapper] up\n")
            job.kill()
        self.assertEqual(subprocess.run(["flock", "--timeout", "30", self.dir / "lock", "true"]).returncode, 0)


if __name__ == "__main__":
    unittest.main()
