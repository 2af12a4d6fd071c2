"""A checkpoint gives no result of other code, is not in the way once it is removed, and heeds an early signal."""

import os
import re
import shutil
import signal
import subprocess
import sys
import unittest

import h5py

from harness import BUILD, RANKS, ROOT, Case, rows

KEEP = ("--checkpoint", "c.h5", "--keep-checkpoint")


class Resuming(Case):
    def setUp(self):
        super().setUp()
        self.file("in", "a 1\nb 2\na 3\n")

    def check_code(self, job, change, name, ranks=1, **options):
        """The job resumes until `change` is called, and is then refused. Returns its results before and after."""
        before = self.output(*job, **options)
        done = self.launch(*job, ranks=ranks, **options)
        self.assertIn("resumed from", done.stderr)
        self.assertEqual(done.stdout, before)
        change()
        done = self.launch(*job, ranks=ranks, **options)
        self.assertEqual((done.returncode, done.stdout), (1, ""), job)
        self.assertIn(f"c.h5: cannot resume: it was saved by other code ({name} has changed)", done.stderr)
        (self.dir / "c.h5").unlink()
        after = self.output(*job, **options)
        (self.dir / "c.h5").unlink()
        return before, after


class Scripts(Resuming):
    def test_an_edited_script_at_any_rank_count(self):
        for ranks, role in zip(RANKS, ("--mapper", "--combiner", "--reducer", "--mapper")):
            self.file("m.sh", "tr a x\n")
            commands = {"--mapper": "cat", role: "sh m.sh"}
            job = ("pipe", "in", *(word for pair in commands.items() for word in pair), "--partitions", 1, *KEEP)
            results = self.check_code(job, lambda: self.file("m.sh", "tr a y\n"), "m.sh", ranks)
            self.assertEqual([sorted(result.splitlines()) for result in results],
                             [["b 2", f"{key} 1", f"{key} 3"] for key in "xy"])

    def test_the_ways_to_name_a_file(self):
        env = {"PATH": f"{self.dir}/bin:{os.environ['PATH']}", "HOME": str(self.dir), "LIB": "lib"}
        for mapper, path, name in (
                ("cat|sh 'a b.sh'", "a b.sh", "a b.sh"), (r"sh a\ b.sh", "a b.sh", "a b.sh"),
                ("env X=1 tool", "bin/tool", "tool"), ('sh -c "cat; ./run"', "run", "./run"),
                ("cd lib && sh m.sh", "lib/m.sh", "m.sh"), ('sh "${LIB}"/m.sh', "lib/m.sh", "lib/m.sh"),
                ("sh ${UNSET:-run}", "run", "run"), ("D=lib; sh $D/m.sh", "lib/m.sh", "lib/m.sh"),
                ("sh ~/run", "run", f"{self.dir}/run"), ("cat lib/*.sh -", "lib/new.sh", "lib/*.sh"),
                ("grep -v --file=run", "run", "run"), ("grep -vc -frun", "run", "run"), ("cat; cat <run", "run", "run"),
                ("cat; : python3 -m jobs.map", "jobs/map.py", "jobs/map.py")):
            (self.dir / self.file(path, "cat\n")).chmod(0o755)
            job = ("pipe", "in", "--mapper", mapper, *KEEP)
            self.output(*job, env=env)
            self.file(path, "cat -\n")
            self.assertIn(f"({name} has changed)", self.error(*job, env=env))
            (self.dir / "c.h5").unlink()

    def test_a_file_that_was_missing(self):
        job = ("pipe", "in", "--mapper", "cat - more | cat", "--partitions", 0, *KEEP)
        before, after = self.check_code(job, lambda: self.file("more", "c 4\n"), "more")
        self.assertEqual(after, before + "c 4\n")

    def test_logs_and_times_are_not_code(self):
        job = ("pipe", "in", "--mapper", "sh m.sh 2>>errors | tee -a log | awk '{ print $2 * 2 }'", *KEEP)
        for _ in range(2):
            self.file("m.sh", "echo $$ >&2; cat\n")
            done = self.launch(*job)
        self.assertIn("resumed from", done.stderr)

    def test_a_script_that_is_named_late_redoes_its_stage(self):
        self.program = "tests/user_program"
        for key in "xy":
            self.file("m.sh", f"tr a {key}\n")
            done = self.launch("late-script", "in", *KEEP, ranks=2)
            self.assertEqual(done.stdout, f"b 2\n{key} 1\n{key} 3\n")
        self.assertIn("redid the job", done.stderr)


class Programs(Resuming):
    def copy_program(self, name):
        self.program = self.dir / os.path.basename(name)
        shutil.copy(BUILD / name, self.program)

    def change_program(self):
        with open(self.program, "ab") as file:
            file.write(b"another build")

    def test_another_build_is_refused(self):
        self.copy_program("tests/user_program")
        self.check_code(("count", "in", *KEEP), self.change_program, "the program", ranks=3)
        self.check_code(("inside", "in"), self.change_program, "the program", ranks=2)

    def test_another_build_of_its_library_is_refused(self):
        def change():
            subprocess.run(["cc", "-shared", "-xc", "-", "-o", self.dir / "libuser_library.so"], check=True,
                           input=b"int user_factor(void) { return 3; }")

        self.program = "tests/user_program"
        path = f"{self.dir}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        results = self.check_code(("count", "in", *KEEP), change, "libuser_library.so", 7, env={"LD_LIBRARY_PATH": path})
        self.assertEqual([rows(result) for result in results], [[["a", "8"], ["b", "4"]], [["a", "12"], ["b", "6"]]])

    def test_version_1_is_redone_since_its_code_is_unknown(self):
        self.program = "tests/user_program"
        expected = self.output("count", "in", *KEEP)
        for path in self.dir.glob("c.*h5"):
            with h5py.File(path, "r+") as file:
                file.attrs["format_version"] = 1
                del file.attrs["code"]
        for words in ("does not say what code made it", "resumed from"):
            done = self.launch("count", "in", *KEEP, ranks=2)
            self.assertIn(words, done.stderr)
            self.assertEqual("resumed from" in done.stderr, "from in" not in done.stderr)
            self.assertEqual(done.stdout, expected)

    def test_a_built_in_command_resumes_in_another_build(self):
        self.copy_program("rankfold")
        self.output("wordcount", "in", *KEEP)
        self.change_program()
        self.assertIn("resumed from", self.launch("wordcount", "in", *KEEP).stderr)

    def test_every_command_of_the_release_is_built_in(self):
        listed = re.search(r"kBuiltIn\{(.*?)\}", (ROOT / "src/rankfold/cli/main.cpp").read_text(), re.S)[1]
        self.assertEqual(set(re.findall(r"\w+", listed)), set(re.findall(r"(?m)^  (\w+)", self.output("--help"))))


class OldParts(Resuming):
    def test_removing_the_main_file_is_a_clean_start(self):
        self.file("t.csv", "a,b\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(2000)))
        saving = ("--checkpoint", "c.h5", "--split-size", "1K", "--checkpoint-every", 1)
        count = ("count", "t.csv", "--key")
        ranking = ("pagerank", "t.csv", "--source", "a", "--target", "b", "--iterations")
        for ranks, job, values in zip(RANKS, (count, ranking, count, count), ("ab", "23", "ba", "ab")):
            self.output(*job, values[0], *saving, "--keep-checkpoint")
            self.assertIn("remove it to start afresh", self.error(*job, values[1], *saving))
            (self.dir / "c.h5").unlink()
            self.assertEqual(self.output(*job, values[1], *saving, ranks=ranks), self.output(*job, values[1]))
            self.assertEqual(list(self.dir.glob("c.*")), [])

    def test_parts_of_version_1(self):
        for name in ("count-whole.part1.h5", "count-whole.part2.h5"):
            shutil.copy(ROOT / "tests/stored/version-1" / name, self.dir)
        self.output("wordcount", "in", "--checkpoint", "count-whole.h5")
        self.assertEqual(os.listdir(self.dir), ["in"])

    def test_other_files_with_such_names_stay(self):
        self.output("wordcount", "in", "--checkpoint", "c.part9.h5", "--keep-checkpoint")
        self.file("c.graph.h5", "notes")
        before = set(os.listdir(self.dir))
        self.output("wordcount", "in", "--top", 1, "--checkpoint", "c.h5")
        self.assertEqual(set(os.listdir(self.dir)), before)


class EarlySignal(Resuming):
    # The signal waits, blocked, until the program has started.
    SIGNALLED = (sys.executable, "-S", "-c", "import os, signal as s, sys; s.pthread_sigmask(s.SIG_BLOCK, [s.SIGUSR1]);"
                 "os.kill(os.getpid(), s.SIGUSR1); os.execv(sys.argv[1], sys.argv[1:])")

    def test_a_job_with_a_checkpoint_exits_75(self):
        self.file("c.toml", 'checkpoint = "c.h5"\n')
        self.file("site/a.md", "[a](a.md)")
        jobs = (("wordcount", "in"), ("pagerank", "in"), ("pipe", "in", "--mapper", "cat"), ("links", "site"))
        for ranks, job in zip(RANKS, jobs):
            done = self.launch(*job, "--config", "c.toml", ranks=ranks, prefix=self.SIGNALLED)
            self.assertEqual((done.returncode, done.stdout), (75, ""), done.stderr)
            self.assertEqual(self.output(*job, "--config", "c.toml"), self.output(*job))

    def test_any_other_job_dies_of_it(self):
        self.assertEqual(self.launch("wordcount", "in", prefix=self.SIGNALLED).returncode, -signal.SIGUSR1)


if __name__ == "__main__":
    unittest.main()
