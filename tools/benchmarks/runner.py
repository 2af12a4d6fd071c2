"""What a case can do: make inputs, time programs, race them and report figures."""

import argparse
import dataclasses
import hashlib
import itertools
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import meter
from harness import LAUNCHER

from . import programs
from .answers import same_bytes, same_rows
from .programs import Failure, Program, Run

SHORT = 2  # Seconds. Below this, start-up decides the ratio.
SMALL = 0.1  # Up to this --scale, the target is not to be behind.
BEATEN = 1.5  # A peer whose first run takes this many times another peer's first is stopped.

# Describes how our file differs from theirs, or returns None.
Difference = Callable[[Path, Path], str | None]


def _median(runs: list[Run]) -> Run:
    """The first run, whose output is kept, with the median time and the highest peak."""
    return dataclasses.replace(runs[0], seconds=statistics.median(run.seconds for run in runs),
                               cpu_seconds=statistics.median(run.cpu_seconds for run in runs),
                               peak_mib=max(run.peak_mib for run in runs))


class Bench:
    """A peer that is not installed, or not asked for, is None in place of a Program."""

    def __init__(self, options: argparse.Namespace, results: Path) -> None:
        self.options = options
        self.ranks = options.ranks
        self.comparison = None  # Our run and the fastest peer's.
        self.missed = []  # The figures that missed their targets.
        self.results = results  # Removed after the case.
        self._numbers = itertools.count()
        self._inputs = set()
        self.environment = {
            **os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "POLARS_MAX_THREADS": str(self.ranks), "OMP_NUM_THREADS": str(self.ranks),
            "NODE_PATH": os.pathsep.join([*(str(path.resolve() / "node_modules") for path in options.peer_path),
                                          *filter(None, [os.environ.get("NODE_PATH")])])}

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.options.scale))

    def generate(self, name: str, kind: str, rows: int, *args: object) -> Path:
        """An input from `rankfold generate KIND`, with --scale applied to `rows`. `name` gives the format."""
        arguments = ["generate", kind, "--rows", self.scaled(rows), *args]
        return self.derive(name, self.command(*arguments, ranks=self.ranks).command, key=arguments)

    def derive(self, name: str, command: str | Sequence[object], key: object = None) -> Path:
        """An input made by `command`, a list or a shell line, and kept for later runs."""
        digest = hashlib.sha256(repr(key or command).encode()).hexdigest()[:8]
        path = self.options.inputs.resolve() / f"{digest}-{name}"
        if not path.exists():
            programs.run(Program(name, command), self.results / name, self.environment).output.rename(path)
            os.sync()
        self._inputs.add(path)
        return path

    def command(self, *args: object, label: str = "rankfold", ranks: int | None = None, ending: str = ".tsv",
                output_option: str | None = "-o", stdin: str | None = None, program: Path | None = None) -> Program:
        """rankfold under mpirun, or by itself if `ranks` is 0. `stdin` is a shell line that feeds it.

        `program` is one from example() or compile(), to run instead.
        """
        program = program or self.options.rankfold.resolve()
        command = [*self._launcher(ranks), program, *args, *([output_option, "{output}"] if output_option else [])]
        if stdin:
            command = ["sh", "-c", f'{stdin} | "$@"', "sh", *command]
        return Program(label, command, ending)

    def example(self, name: str) -> Path:
        program = self.options.rankfold.resolve().parent / "examples" / name
        if not program.is_file():
            raise Failure(f"{program} is missing; configure with -DRANKFOLD_EXAMPLES=ON")
        return program

    def compile(self, source: str) -> Path:
        """Builds a C++ program as a user does, against an installed copy of the library."""
        project = self.results / "project"
        project.mkdir()
        shutil.copy(Path(__file__).resolve().parents[2] / "examples" / "CMakeLists.txt", project)
        (project / "wordcount.cpp").write_text(source)  # The one program that this CMakeLists.txt builds.
        for args in (["--install", self.options.rankfold.resolve().parent, "--prefix", project / "installed"],
                     ["-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={project / 'installed'}", "-DCMAKE_BUILD_TYPE=Release"],
                     ["--build", project / "build"]):
            self.once(Program("cmake", ["cmake", *args]))
        return project / "build" / "wordcount"

    def chain(self, commands: Sequence[Sequence[object]]) -> Program:
        """Commands that follow each other. Only the first has much input, so the others run without mpirun."""
        lines = (shlex.join(map(str, self.command(*args, ranks=0 if number else None, output_option=None).command))
                 for number, args in enumerate(commands))
        return Program("rankfold", ["sh", "-c", " && ".join(lines)])

    def script(self, source: str, label: str = "rankfold", ranks: int | None = None, ending: str = ".tsv") -> Program:
        """A script that imports the package beside the program, under mpirun or by itself if `ranks` is 0."""
        build = self.options.rankfold.resolve().parent
        if not any(build.glob("python/rankfold/_engine*.so")):
            raise Failure(f"the Python package is missing from {build}; tools/setup builds it")
        python = re.search(r"^_Python3_EXECUTABLE:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[1]
        return Program(label, ["env", f"PYTHONPATH={build / 'python'}", *self._launcher(ranks), python, "-c", source], ending)

    def once(self, program: Program, patience: float | None = None) -> Run | None:
        return programs.run(program, self.results / f"{next(self._numbers)}{program.ending}", self.environment, patience)

    def time(self, *sides: Program) -> list[Run]:
        """Runs each side --repeat times."""
        self._cache_inputs(sides)
        return [self._finish(side, self.once(side)) for side in sides]

    def rankfold(self, *args: object, **how: object) -> Run:
        """Times a command()."""
        return self.time(self.command(*args, **how))[0]

    def cpu(self, *args: str | Path) -> Run:
        """Runs rankfold as one process. The seconds are its CPU time, the kernel's included."""
        program = self.command(*args, label=str(args[0]), ranks=0, output_option=None if "-o" in args else "-o")
        run = _median([programs.run(program, self.results / "cpu.tsv", self.environment) for _ in range(self.options.repeat)])
        return dataclasses.replace(run, seconds=run.cpu_seconds)

    def metered(self, *args: object, ranks: int) -> meter.Ranks:
        """Each rank's counts in one run under the tests' meter. The ranks may outnumber the cores."""
        if not meter.LIBRARY.is_file():
            raise Failure(f"{meter.LIBRARY} is missing; configure with -DRANKFOLD_TESTS=ON, and build the target meter")
        with tempfile.TemporaryDirectory(dir=self.results) as counts:
            command = [*LAUNCHER, "-np", ranks, *meter.prefix(counts, ranks), *self.command(*args, ranks=0).command]
            programs.run(Program(f"{ranks} ranks", command), Path(counts, "out.tsv"), self.environment)
            return meter.load(counts, ranks, counts)

    def agree(self, ours: Run, *others: Run, difference: Difference = same_bytes) -> None:
        """Fails unless `difference(our file, their file)`, one of answers.py, finds none."""
        for other in others:
            if found := difference(ours.output, other.output):
                raise Failure(f"{ours.label} and {other.label} disagree: {found}")

    def race(self, ours: Program, *peers: Program | None, at_least: float | None = 2, difference: Difference | None = same_rows,
             short: float = SHORT) -> list[Run]:
        """Reports our speed against the fastest peer's, and returns our run and those of the peers that were not stopped.

        Their answers are checked unless `difference` is None. `at_least` holds if that peer takes more than `short`
        seconds, and the inputs are not SMALL.
        """
        [our_run], others, patience = self.time(ours), [], None
        for peer in filter(None, peers):
            if (first := self.once(peer, patience)) is None:
                print(f"  {peer.label:52} stopped after {patience:.2f} s")
                continue
            others.append(self._finish(peer, first))
            if difference:
                self.agree(our_run, first, difference=difference)
            programs.remove(first.output)
            if not self.options.keep_slow_peers:
                patience = min(BEATEN * first.seconds, patience or math.inf)
        if others:
            self._judge(our_run, min(others, key=lambda run: run.seconds), at_least, short)
        return [our_run, *others]

    def report(self, label: str, value: float, unit: str = "x", at_least: float | None = None,
               at_most: float | None = None) -> None:
        target = ""
        if at_least is not None or at_most is not None:
            is_met = value <= at_most if at_least is None else value >= at_least
            target = f"target <= {at_most:g}" if at_least is None else f"target >= {at_least:g}"
            if not is_met:
                self.missed.append(f"{label.strip()}: {value:.2f} {unit}, {target}")
            target += ": met" if is_met else ": MISSED"
        print(f"  {label:52} {value:8.2f} {unit:4} {target}".rstrip())

    def _launcher(self, ranks: int | None) -> list[object]:
        if ranks is None:
            ranks = 0 if self.options.alone else self.ranks
        # Unbound, the ranks stay on the cores that this process is confined to, as the peers' threads do.
        binding = [] if self.ranks == os.cpu_count() else ["--bind-to", "none"]
        return ["mpirun", "--use-hwthread-cpus", *binding, "-np", ranks] if ranks else []

    def _cache_inputs(self, sides: Sequence[Program]) -> None:
        """Reads the inputs that the sides name, so that the first side does not get them from the disk."""
        for path in [path for path in self._inputs if any(str(path) in str(side.command) for side in sides)]:
            subprocess.run(["find", path, "-type", "f", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True)
            self._inputs.remove(path)

    def _finish(self, program: Program, first: Run) -> Run:
        """Gives a side its other runs. They follow each other, so that it finds the memory that it has just freed.

        A virtual machine is slow to touch any other, which would count against the peers that need much.
        """
        runs = [first]
        while len(runs) < self.options.repeat:
            runs.append(self.once(program))
            programs.remove(runs[-1].output)
        median = _median(runs)
        print(f"  {median.label:52} {median.seconds:8.2f} s    {median.peak_mib:6.0f} MiB in the largest process;",
              *(f"{run.seconds:.2f}" for run in runs))
        return median

    def _judge(self, ours: Run, peer: Run, at_least: float | None, short: float) -> None:
        self.comparison = ours, peer
        if self.options.alone:
            at_least = None
            self.report("behind the fastest peer", ours.seconds - peer.seconds, "s", at_most=0.1)
        elif self.options.scale <= SMALL:
            at_least = 1
        elif peer.seconds <= short:
            at_least = None
        self.report(f"speed against {peer.label}", peer.seconds / ours.seconds, at_least=at_least)
