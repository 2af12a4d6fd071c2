"""A script's one job: its actions, settings and failures, and how it ends."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
import unittest

from harness import BUILD, ENVIRONMENT, OPEN_MPI, command
from scripts import ScriptCase

needs_mpi4py = unittest.skipUnless(
    OPEN_MPI and importlib.util.find_spec("mpi4py") and importlib.util.find_spec("h5py"), "needs mpi4py and h5py")

PRELUDE = """
        import operator, os, signal, sys, time
        import rankfold as rf

        def raised(action):
            try:
                action()
            except BaseException as error:
                return error
            raise AssertionError("nothing was raised")
"""


class Actions(ScriptCase):
    def test_files_caches_and_settings_from_one_action_to_the_next(self):
        self.file("bad.csv", "a,b\n1,2\n3\n")
        self.file("latin.csv", b"a\n\xe9\n")
        source = PRELUDE + """
        assert 0 <= rf.rank() < rf.size() == int(sys.argv[1])
        for n in (3, 5):
            rf.range(n).write("n.csv", ["n"])
            assert len(rf.read("n.csv").collect()) == n
        assert "also an input" in str(raised(lambda: rf.read("n.csv").write("n.csv")))

        # Options belong to one read or one write.
        rf.read("latin.csv", encoding="latin1").write("bare.csv", omit_header=True)
        rf.read("bad.csv", skip_bad=True).write("good.csv")
        assert (open("bare.csv").read(), open("good.csv").read()) == ("é\\n", "a,b\\n1,2\\n")
        error = raised(rf.read("bad.csv").collect)
        assert type(error) is rf.Error and "bad.csv:3" in str(error) and "skip_bad=True" in str(error), error

        calls = []
        kept = rf.range(10).map(lambda n: calls.append(n) or n).cache().map(lambda n: 2 * n)
        made = lambda: rf.from_ranks([len(calls)]).sum()
        assert (kept.sum(), kept.sum(), made()) == (90, 90, 10)
        rf.configure(quiet=True)
        assert (kept.sum(), made()) == (90, 10)
        raised(rf.range(1).map(lambda n: 1 / n).count)
        assert (kept.sum(), kept.sum(), made()) == (90, 90, 20)

        # A loop holds one round's data, and can make it again.
        rf.configure(memory="8M", scratch=".", report="loop.json")
        rounds = rf.range(3000).map(lambda n: (n, bytes(100))).cache()
        for _ in range(40):
            rounds = rounds.map(lambda pair: (pair[0] + 1, pair[1])).cache()
        rf.configure(memory="64K", report="spill.json")
        assert rounds.sort_by(lambda pair: -pair[0]).first(1).collect()[0][0] == 3039
        rf.configure(memory=None, report=None, quiet=False)

        assert isinstance(raised(lambda: rf.configure(memory="much")), rf.UsageError)
        assert isinstance(raised(lambda: rf.configure(memry="1G")), TypeError)
        for n in range(100):
            assert rf.range(n).count() == n
        """
        for ranks in (1, 3):
            done = self.launch_script(source, ranks, ranks=ranks)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(done.stderr.count("ran 100 actions"), 1, done.stderr)
            self.assertEqual(done.stderr.count("skipped 1"), 1, done.stderr)
            self.assertNotRegex((self.dir / "loop.json").read_text(), r'spilled": *[1-9]')
            self.assertRegex((self.dir / "spill.json").read_text(), r'spilled": *[1-9]')

    def test_every_rank_catches_the_same_exception_and_goes_on(self):
        self.file("numbers.txt", "1\n2\nthree\n")
        source = PRELUDE + """
        import threading, traceback

        class Formatted(Exception):
            def __init__(self, count, unit="rows"):
                super().__init__(f"{count} {unit}")
                self.count = count

        def local_class():
            class Local(KeyError):
                pass
            return Local
        Local = local_class()

        def fail_on_last_rank(error):
            def users_function(rank):
                if rank == rf.size() - 1:
                    raise error
            caught = raised(rf.from_ranks([rf.rank()]).map(users_function).count)
            assert type(caught) is type(error), (caught, error)
            assert "users_function" in "".join(traceback.format_exception(caught))
            return caught

        assert fail_on_last_rank(KeyError("k", 7)).args == ("k", 7)
        assert fail_on_last_rank(FileNotFoundError(2, "gone", "x.txt")).filename == "x.txt"
        error = fail_on_last_rank(Formatted(3))
        assert (error.args, error.count) == (("3 rows",), 3)
        assert fail_on_last_rank(Local(1, threading.Lock())).args[0] == 1
        assert fail_on_last_rank(SystemExit(4)).code == 4
        fail_on_last_rank(KeyboardInterrupt())

        error = raised(rf.read_lines("numbers.txt").map(int).sum)
        assert type(error) is ValueError and "while processing numbers.txt:3" in error.__notes__, error.__notes__
        assert type(raised(rf.read_lines("numbers.txt", skip_bad=True).map(int).sum)) is ValueError
        pairs = rf.range(100_000).map(lambda n: (n % 50_000, n))
        assert type(raised(pairs.reduce_by_key(lambda a, b: a.missing).count)) is AttributeError
        assert type(raised(rf.read("missing.csv").collect)) in (rf.Error, rf.UsageError)

        error = raised(rf.range(3).map(lambda n: rf.range(n).count()).collect)
        assert type(error) is rf.UsageError and "inside an action" in str(error)
        errors = []
        thread = threading.Thread(target=lambda: errors.append(raised(rf.range(3).count)))
        thread.start()
        thread.join()
        assert "main thread" in str(errors[0])

        if rf.size() > 1:
            error = raised(rf.range(5 + (rf.rank() == 1)).count)
            assert type(error) is rf.UsageError and "different plans" in str(error) and "rank 1" in str(error), error
            raised(rf.range(5).map(abs if rf.rank() else str).collect)
        result = rf.range(5).sum()
        """
        self.assertEqual(self.same_result_everywhere(source, ranks=(1, 2, 7)), 10)

    def test_a_pipe_is_never_taken_for_empty_the_second_time(self):
        source = PRELUDE + """
        lines = rf.read_lines("-")
        result = [lines.collect(), *(type(raised(lines.collect)) is rf.Error for _ in range(2))]
        """
        self.assertEqual(self.script_result(source, stdin=b"a\nb\n"), [["a", "b"], True, True])

    def test_a_lost_cache_is_not_made_again_of_other_things(self):
        self.script_result(PRELUDE + """
        late = early = rf.range(3)
        for real in range(3):
            late = late.map(lambda n: n + real).cache()
            early = early.map(lambda n, step=real: n.real + step).cache()
        rf.range(3).write("n.csv", ["n"])
        doubled = rf.read("n.csv").let(n="n * 2").cache()
        doubled.write("n.csv")
        assert late.collect() == early.collect() == [3, 4, 5]
        raised(rf.range(1).map(lambda n: 1 / n).count)
        assert "a variable that its functions use has changed" in str(raised(late.collect))
        assert "its input n.csv has changed" in str(raised(doubled.collect))
        assert early.collect() == [3, 4, 5]
        result = None
        """, ranks=3)

    def test_a_cache_that_is_computed_again_says_so_once(self):
        done = self.launch_script(PRELUDE + """
        data = rf.range(3).cache().map(abs).cache()
        raised(rf.read("absent.csv").show)
        assert data.count() == 3
        """, ranks=2)
        self.assertEqual((done.returncode, done.stderr.count("a cache was lost")), (0, 1), done.stderr)

    def test_forks_and_subprocesses_leave_the_job_alone(self):
        self.file("child.py", "import rankfold as rf; print(rf.size(), rf.range(4).sum())")
        self.file("words.txt", "a b a\n")
        source = PRELUDE + """
        import subprocess
        rf.configure(memory="64K")
        kept = rf.range(50_000).cache()
        if (child := os.fork()) == 0:
            del kept
            sys.exit(7 if "forked" in str(raised(rf.range(1).count)) else 1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        if rf.rank() == 0:
            assert subprocess.check_output([sys.executable, "child.py"], env=os.environ.copy()) == b"1 6\\n"
            assert b"a\\t2" in subprocess.check_output([sys.argv[1], "wordcount", "words.txt", "-q"])
        result = kept.sum()
        """
        self.assertEqual(self.same_result_everywhere(source, BUILD / "rankfold", ranks=(1, 2)), sum(range(50_000)))

    def test_the_prompt_survives_errors_and_ctrl_c(self):
        lines = b"""import os, signal, rankfold as rf
kept = rf.range(5).cache()
kept.map(lambda n: 1 / n).collect()
rf.range(10**12).map(lambda n: n == 9 and os.kill(os.getpid(), signal.SIGINT)).write("out.txt")
print("sum", kept.sum())
"""
        _, how = self.script("")
        done = self.launch("-i", "-q", stdin=lines, preexec_fn=hear_ctrl_c, **how)
        self.assertEqual((done.returncode, done.stdout), (0, "sum 10\n"), done.stderr)
        self.assertRegex(done.stderr, "(?s)ZeroDivisionError.*KeyboardInterrupt")
        self.assertEqual(os.listdir(self.dir), ["script.py"])

    @needs_mpi4py
    def test_beside_mpi4py_and_h5py(self):
        source = """
        import sys
        for name in sys.argv[1:3]:
            __import__(name)
        import h5py, rankfold as rf
        from mpi4py import MPI

        world = MPI.COMM_WORLD
        rf.range(4).write("all.h5", ["n"])
        with h5py.File("all.h5") as file:
            assert list(file["n"]) == [0, 1, 2, 3]
        half = world.Split(world.rank % 2)
        rf.configure(comm=half)
        assert (rf.rank(), rf.size()) == (half.rank, half.size)
        half.Free()
        result = world.allgather(rf.from_ranks([world.rank] * (1 + world.rank % 2)).collect())
        if "finalize" in sys.argv:
            rf.configure(comm=None, report="report.json")
            assert rf.from_ranks([1]).sum() == world.size
            MPI.Finalize()
            try:
                rf.range(1).count()
            except rf.UsageError as error:
                assert "finalized" in str(error)
        """
        for words in (["rankfold", "mpi4py.MPI"], ["mpi4py.MPI", "h5py"], ["rankfold", "h5py", "finalize"]):
            self.assertEqual(self.script_result(source, *words, ranks=3), [[0, 2], [1, 1], [0, 2]])
        json.loads((self.dir / "report.json").read_text())


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Endings(ScriptCase):
    def ending(self, source, ranks=3):
        done = self.launch_script(PRELUDE + "        " + source, ranks=ranks)
        self.assertNotIn("Signal:", done.stderr)
        return done

    def test_an_uncaught_exception_is_shown_once(self):
        for source, message in [
            ("rf.from_ranks([rf.rank()]).map(lambda rank: 1 / (rank - 2)).count()", "in <lambda>"),
            ("raise ValueError(f'bad {rf.rank()}')", "ValueError: bad 0"),
            ("rf.range(3).count(); assert rf.rank() != 1; rf.range(3).count()", "AssertionError"),
            ("assert rf.rank() != 1; time.sleep(1000)", "AssertionError"),
            ("rf.range(3).count(); rf.rank() == 0 and rf.range(3).collect()", "rank 1 has left the script"),
            ("rf.rank() == 1 and sys.exit(); rf.range(3).collect()", "rank 1 has left the script"),
        ]:
            with self.subTest(source):
                done = self.ending(source)
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assertEqual(done.stderr.count("Traceback"), 1, done.stderr)
                self.assertIn(message, done.stderr)

    def test_one_ranks_exit_status_is_the_scripts(self):
        done = self.ending("rf.range(3).count(); rf.rank() == 1 and sys.exit(5); rf.range(3).count()")
        self.assertEqual(done.returncode, 5)
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(self.ending("pass").returncode, 0)

    def test_a_signal_stops_an_action_and_leaves_no_file(self):
        name, how = self.script("""
        import rankfold as rf
        rf.generate_text(rows=10**10).write("out.txt.gz")
        """)
        for ranks, sent in [(1, signal.SIGINT), (1, signal.SIGTERM), (2, signal.SIGINT)]:
            environment = {**os.environ, **ENVIRONMENT, **how["env"], "OMPI_MCA_odls_base_sigkill_timeout": "1"}
            with subprocess.Popen(command(name, ranks=ranks, program=sys.executable), cwd=self.dir, env=environment,
                                  stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as script:
                while not any(path.stat().st_size for path in self.dir.glob(".rankfold-*")) and script.poll() is None:
                    time.sleep(0.02)
                script.send_signal(sent)
                said = script.communicate()[1].decode()
            self.assertNotEqual(script.returncode, 0)
            self.assertEqual(os.listdir(self.dir), [name], said)
            if ranks == 1:
                self.assertEqual(script.returncode, -sent, said)
                self.assertEqual("KeyboardInterrupt" in said, sent == signal.SIGINT, said)


class Checkpoints(ScriptCase):
    # Each call of a function leaves a byte in a file, so the test sees which stages ran.
    SOURCE = PRELUDE + """
        import re
        rf.configure(checkpoint="state.h5", checkpoint_every=1)
        STOP = {"a", "b", "c", "d"}
        PATTERN = re.compile("[a-z]+")
        SCALE = int(os.environ.get("SCALE", 1))

        def called(stage):
            with open(stage + ".calls", "ab") as file:
                file.write(b".")

        def words(line):
            called("first")
            return [(word, 1) for word in PATTERN.findall(line) if word not in STOP and word not in {"x", "y", "z"}]

        def scaled(line):
            import helper
            called("second")
            if line.startswith("w") and "SIGNAL" in os.environ:
                os.kill(os.getpid(), int(os.environ["SIGNAL"]))
            return "all", int(line.split()[1]) * SCALE + helper.EXTRA

        raised(rf.read_lines("words.txt").map(lambda line: (1 / 0, 1)).reduce_by_key(max).count)
        rf.read_lines("words.txt").flat_map(words).reduce_by_key(operator.add).write("counts.txt")
        raised(rf.range(1).map(lambda n: 1 / n).count)
        total = rf.read_lines("counts.txt", split_size=16).map(scaled).reduce_by_key(operator.add).collect()
        if rf.rank() == 0:
            print(total[0][1])
        sys.exit(int(os.environ.get("STATUS", 0)))
    """

    def setUp(self):
        super().setUp()
        self.file("words.txt", "".join(f"a {letter * 3} x\n" for letter in "efghijklmnopqrstuvw"))
        self.file("helper.py", "EXTRA = 0")

    def run_script(self, *args, ranks=1, **variables):
        """The exit code, the output, and the calls in each stage."""
        self.done = self.launch_script(self.SOURCE, *args, ranks=ranks, env={k: str(v) for k, v in variables.items()})
        calls = []
        for path in (self.dir / "first.calls", self.dir / "second.calls"):
            calls.append(path.stat().st_size if path.exists() else 0)
            path.unlink(missing_ok=True)
        return self.done.returncode, self.done.stdout.strip(), *calls

    def test_a_stopped_or_killed_script_resumes_on_other_ranks(self):
        for sent, code, before, after in [(signal.SIGUSR1, 75, 2, 3), (signal.SIGKILL, -signal.SIGKILL, 1, 2)]:
            stopped = self.run_script(ranks=before, SIGNAL=int(sent), PYTHONHASHSEED=1)
            self.assertEqual(stopped[:3], (code, "", 19), self.done.stderr)
            resumed = self.run_script(ranks=after, PYTHONHASHSEED=2)
            self.assertEqual(resumed[:3], (0, "19", 0), self.done.stderr)
            self.assertLess(resumed[3], 19)
            self.assertEqual(list(self.dir.glob("state*")), [])

    def test_other_code_values_input_or_arguments_never_get_saved_results(self):
        self.assertEqual(self.run_script(STATUS=3), (3, "19", 19, 19), self.done.stderr)
        self.assertEqual(self.run_script(STATUS=3), (3, "19", 0, 0), self.done.stderr)
        self.assertEqual(self.run_script(STATUS=3, SCALE=2), (3, "38", 0, 19))
        self.assertIn("redid", self.done.stderr)
        self.file("helper.py", "EXTRA = 1")
        self.assertEqual(self.run_script(STATUS=3, SCALE=2), (3, "57", 19, 19))
        self.file("words.txt", "e f\n")
        self.assertEqual(self.run_script(STATUS=3, SCALE=2), (3, "6", 1, 2))
        self.assertEqual(self.run_script("--other")[:2], (1, ""))
        self.assertIn("cannot resume", self.done.stderr)

    def test_values_that_a_function_reaches_indirectly_count(self):
        source = PRELUDE + """
        import helper, types
        rf.configure(checkpoint="state.h5", checkpoint_every=1)
        def value(line):
            import helper as own
            return "all", value.attribute + own.EXTRA + sum(VIEW) + PROXY["a"]
        value.attribute, helper.EXTRA, seen, shown = map(int, os.environ["VALUES"])
        VIEW, PROXY = {"a": seen}.values(), types.MappingProxyType({"a": shown})
        print(rf.read_lines("one.txt").map(value).reduce_by_key(operator.add).collect()[0][1])
        sys.exit(3)
        """
        self.file("one.txt", "a\n")
        for total, values in enumerate(("0000", "1000", "1100", "1110", "1111")):
            self.assertEqual(self.launch_script(source, env={"VALUES": values}).stdout, f"{total}\n")

    def test_a_ranking_resumes_after_other_actions(self):
        self.file("edges.csv", "source,target\n" + "".join(f"{n},{n * n % 31}\n" for n in range(31)))
        source = """
        import os, sys, rankfold as rf
        rf.configure(checkpoint="state.h5", keep_checkpoint=True)
        print(rf.read("edges.csv").pagerank(top=3).collect(), rf.read("edges.csv").pagerank(top=3, damping=0.5).collect())
        """
        first, again = self.script_output(source), self.launch_script(source)
        self.assertEqual(again.stdout, first)
        self.assertIn("resumed", again.stderr)
        self.assertNotIn("redid", again.stderr)


if __name__ == "__main__":
    unittest.main()
