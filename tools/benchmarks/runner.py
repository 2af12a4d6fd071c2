"""What a case can do: make inputs, time programs, compare answers and report figures."""

import argparse
import dataclasses
import hashlib
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import meter
from harness import LAUNCHER

from .answers import same_bytes

SHORT = 2  # Seconds. Below this, start-up decides the ratio.

# Describes how our file differs from theirs, or returns None.
Difference = Callable[[Path, Path], str | None]


class Failure(Exception):
    """A program failed, or two answers differ. A missed target is only reported."""


@dataclasses.dataclass
class Run:
    label: str
    seconds: float
    peak_mib: float  # Resident memory of the largest process: one rank, or a whole peer.
    output: Path
    log: str  # Standard output and standard error.
    cpu_seconds: float


class Bench:
    """In a command, query or script, {output} stands for the file that it must write.

    A peer that is not installed gives None in place of a Run, which compare() passes over.
    """

    def __init__(self, options: argparse.Namespace, results: Path) -> None:
        self.ranks = options.ranks
        self.scale = options.scale
        self.all_peers = options.all_peers
        self.comparison = None  # Our run and the fastest peer's.
        self.results = results  # Removed after the case.
        self._options = options
        self._numbers = itertools.count()
        self._peer_path = os.pathsep.join([*(str(path.resolve()) for path in options.peer_path), os.environ["PATH"]])
        self._environment = {
            **os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "POLARS_MAX_THREADS": str(self.ranks), "OMP_NUM_THREADS": str(self.ranks),
            "NODE_PATH": os.pathsep.join([*(str(path.resolve() / "node_modules") for path in options.peer_path),
                                          *filter(None, [os.environ.get("NODE_PATH")])])}

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def generate(self, name: str, kind: str, rows: int, *args: object) -> Path:
        """An input from `rankfold generate KIND`, with --scale applied to `rows`. `name` gives the format."""
        arguments = ["generate", kind, "--rows", self.scaled(rows), *args]
        return self.derive(name, self._rankfold_command([*arguments, "-o", "{output}"], self.ranks), key=arguments)

    def derive(self, name: str, command: str | Sequence[object], key: object = None) -> Path:
        """An input made by `command`, a list or a shell line, and kept for later runs."""
        digest = hashlib.sha256(repr(key or command).encode()).hexdigest()[:8]
        path = self._options.inputs.resolve() / f"{digest}-{name}"
        if not path.exists():
            self._run_once(name, command, self.results / name).output.rename(path)
        return path

    def rankfold(self, *args: object, label: str = "rankfold", ranks: int | None = None, ending: str = ".tsv",
                 output_option: str | None = "-o", stdin: str | None = None, example: str | None = None) -> Run:
        """Times rankfold under mpirun, or by itself if `ranks` is 0. `stdin` is a shell line that feeds it.

        `example` names a program of examples/ to time instead.
        """
        output = [output_option, "{output}"] if output_option else []
        if ranks is None:
            ranks = 0 if self._options.alone else self.ranks
        command = self._rankfold_command([*args, *output], ranks, example)
        if stdin:
            command = ["sh", "-c", f'{stdin} | "$@"', "sh", *command]
        return self._time(label, command, ending, self._options.repeat)

    def script(self, source: str, label: str = "rankfold", ranks: int | None = None, ending: str = ".tsv") -> Run:
        """Times a script that imports the package beside the program, under mpirun or by itself if `ranks` is 0."""
        build = self._options.rankfold.resolve().parent
        if not any(build.glob("python/rankfold/_engine*.so")):
            raise Failure(f"the Python package is missing from {build}; tools/setup builds it")
        python = re.search(r"^_Python3_EXECUTABLE:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[1]
        if ranks is None:
            ranks = 0 if self._options.alone else self.ranks
        command = ["env", f"PYTHONPATH={build / 'python'}", *self._launcher(ranks), python, "-c", source]
        return self._time(label, command, ending, self._options.repeat)

    def rankfold_chain(self, commands: Sequence[Sequence[object]]) -> Run:
        """Times commands that follow each other. Only the first has much input, so the others run without mpirun."""
        ranks = [0 if self._options.alone else self.ranks] + [0] * (len(commands) - 1)
        lines = (shlex.join(map(str, self._rankfold_command(args, count))) for args, count in zip(commands, ranks))
        return self._time("rankfold", ["sh", "-c", " && ".join(lines)], ".tsv", self._options.repeat)

    def cpu(self, *args: str | Path, repeat: int | None = None) -> Run:
        """Runs rankfold as one process. The seconds are its CPU time, the kernel's included, and the least of the repeats."""
        output = [] if "-o" in args else ["-o", "{output}"]
        command = self._rankfold_command([*args, *output], 0)
        runs = [self._run_once(str(args[0]), command, self.results / "cpu.tsv") for _ in range(repeat or self._options.repeat)]
        return dataclasses.replace(runs[0], seconds=min(run.cpu_seconds for run in runs),
                                   peak_mib=max(run.peak_mib for run in runs))

    def launched(self, label: str, launcher: Sequence[object], *args: object, ending: str) -> Run:
        """Times rankfold under a launcher of the case's own."""
        return self._time(label, [*launcher, self._options.rankfold.resolve(), *args], ending, self._options.repeat)

    def metered(self, *args: object, ranks: int) -> meter.Ranks:
        """Each rank's counts in one run under the tests' meter. The ranks may outnumber the cores."""
        program = self._options.rankfold.resolve()
        if not meter.LIBRARY.is_file():
            raise Failure(f"{meter.LIBRARY} is missing; configure with -DRANKFOLD_TESTS=ON, and build the target meter")
        with tempfile.TemporaryDirectory(dir=self.results) as counts:
            self._run_once(f"{ranks} ranks", [*LAUNCHER, "-np", ranks, *meter.prefix(counts, ranks), program, *args,
                                              "-o", "{output}"], Path(counts, "out.tsv"))
            return meter.load(counts, ranks, counts)

    def peer(self, label: str, program: str, *args: object, ending: str = ".tsv") -> Run | None:
        """Times a program found on --peer-path or PATH."""
        if self._options.peer_repeat == 0:
            return None
        path = shutil.which(program, path=self._peer_path)
        if path is None:
            return self._absent(label)
        return self._time(label, [path, *args], ending, self._options.peer_repeat)

    def duckdb(self, query: str, label: str = "DuckDB", ordered: bool = False, quote: str = '"',
               ending: str = ".tsv") -> Run | None:
        """Times a SELECT written as TSV or JSONL. `ordered` is for a query that relies on input order."""
        form = {".tsv": f"csv, DELIMITER '\t', QUOTE '{quote}', HEADER", ".jsonl": "json"}[ending]
        return self.peer(label, "duckdb", "-c", f"""
            SET threads = {self.ranks}; SET preserve_insertion_order = {ordered};
            SET temp_directory = '{self.results / "duckdb"}';
            COPY ({query}) TO '{{output}}' (FORMAT {form})""", ending=ending)

    def required(self, program: str) -> str:
        """The path of a peer without which the case cannot run."""
        path = shutil.which(program, path=self._peer_path)
        if path is None:
            raise Failure(f"{program} is missing; pass its folder as --peer-path")
        return path

    def ask_duckdb(self, query: str) -> list[str]:
        """The cells of a query's one row. It is not timed."""
        command = [self.required("duckdb"), "-csv", "-noheader", "-nullvalue", "", "-c", query]
        return self._run_once("DuckDB", command, self.results / "unused").log.strip().split(",")

    def clickhouse(self, query: str, delimiter: str = ",", label: str = "ClickHouse", ending: str = ".tsv") -> Run | None:
        """Times a SELECT written as TSV or JSONL, through npm's chdb. `delimiter` is that of the CSV that it reads."""
        node = shutil.which("node", path=self._peer_path)
        if self._options.peer_repeat == 0:
            return None
        if node is None or subprocess.run([node, "-e", "require.resolve('chdb')"], capture_output=True, env=self._environment).returncode:
            return self._absent(label)
        form = {".tsv": "TSVWithNames", ".jsonl": "JSONEachRow"}[ending]
        statement = f"""INSERT INTO FUNCTION file('{{output}}', {form})
                        SETTINGS max_threads = {self.ranks}, format_csv_delimiter = '{delimiter}',
                                 output_format_json_quote_64bit_integers = 0, output_format_json_escape_forward_slashes = 0 {query}"""
        return self.peer(label, node, "-e", f"require('chdb').query({json.dumps(statement)}, 'CSV')", ending=ending)

    def python(self, label: str, module: str, script: str, ending: str = ".tsv") -> Run | None:
        """Times a script that needs `module`."""
        python = shutil.which("python3", path=self._peer_path)
        if self._options.peer_repeat == 0:
            return None
        if python is None or subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode:
            return self._absent(label)
        return self.peer(label, python, "-c", script, ending=ending)

    def polars(self, frame: str, label: str = "Polars", ending: str = ".tsv") -> Run | None:
        """Times an expression that gives a LazyFrame, on the streaming engine, written as TSV or JSONL."""
        sink = {".tsv": "sink_csv('{output}', separator='\\t', quote_style='never'", ".jsonl": "sink_ndjson('{output}'"}[ending]
        return self.python(label, "polars", f"import polars as pl\n({frame}).{sink}, engine='streaming')", ending)

    def agree(self, ours: Run, *others: Run | None, difference: Difference = same_bytes) -> None:
        """Fails unless `difference(our file, their file)`, one of answers.py, finds none."""
        for other in filter(None, others):
            found = difference(ours.output, other.output)
            if found:
                raise Failure(f"{ours.label} and {other.label} disagree: {found}")

    def compare(self, ours: Run, *peers: Run | None, at_least: float | None = None,
                difference: Difference | None = same_bytes, short: float = SHORT) -> None:
        """Checks the answers, unless `difference` is None, and reports our speed against the fastest peer's.

        The target holds if that peer takes more than `short` seconds.
        """
        if difference:
            self.agree(ours, *peers, difference=difference)
        fastest = min(filter(None, peers), key=lambda run: run.seconds, default=None)
        if fastest is None:
            return
        self.comparison = ours, fastest
        self.report(f"speed against {fastest.label}", fastest.seconds / ours.seconds,
                    at_least=at_least if fastest.seconds > short else None)
        if self._options.alone:
            self.report("behind it", ours.seconds - fastest.seconds, "s", at_most=0.1)

    def report(self, label: str, value: float, unit: str = "x", at_least: float | None = None,
               at_most: float | None = None) -> None:
        target = ""
        if at_least is not None:
            target = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
        elif at_most is not None:
            target = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
        print(f"  {label:52} {value:8.2f} {unit:4} {target}".rstrip())

    def _launcher(self, ranks: int) -> list[object]:
        # Unbound, the ranks stay on the cores that this process is confined to, as the peers' threads do.
        return ["mpirun", "--use-hwthread-cpus", "--bind-to", "none", "-np", ranks] if ranks else []

    def _rankfold_command(self, args: Sequence[object], ranks: int, example: str | None = None) -> list[object]:
        program = self._options.rankfold.resolve()
        if example:
            program = program.parent / "examples" / example
            if not program.is_file():
                raise Failure(f"{program} is missing; configure with -DRANKFOLD_EXAMPLES=ON")
        return [*self._launcher(ranks), program, *args]

    def _absent(self, label: str) -> None:
        print(f"  {label:52} not installed")

    def _time(self, label: str, command: str | Sequence[object], ending: str, repeat: int) -> Run:
        output = self.results / f"{next(self._numbers)}{ending}"
        best, peak = None, 0
        for _ in range(repeat):
            run = self._run_once(label, command, output.with_stem(output.stem + "-next"))
            peak = max(peak, run.peak_mib)
            if best is None or run.seconds < best.seconds:
                best = run
                if run.output.exists():
                    run.output.replace(output)
            run.output.unlink(missing_ok=True)
        best = dataclasses.replace(best, peak_mib=peak, output=output)
        print(f"  {label:52} {best.seconds:8.2f} s    {best.peak_mib:6.0f} MiB in the largest process")
        return best

    def _run_once(self, label: str, command: str | Sequence[object], output: Path) -> Run:
        if isinstance(command, str):
            command = ["sh", "-c", command.replace("{output}", shlex.quote(str(output)))]
        command = [str(word).replace("{output}", str(output)) for word in command]
        output.unlink(missing_ok=True)
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            text = log.read()
        if process.returncode != 0:
            raise Failure(f"{label} exited with {process.returncode}: {shlex.join(command)}\n{text[-2000:]}")
        return Run(label, seconds, usage.ru_maxrss / 1024, output, text, usage.ru_utime + usage.ru_stime)
