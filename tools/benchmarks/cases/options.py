"""Every command with each option that changes its work, from the command line, C++ and Python, to find the slow ones.

They have no peers. The inputs are about 2 GB each, so --scale 0.0005 gives 1 MB and --scale 0.05 gives 100 MB.
"""

import json
import shlex
import statistics
from pathlib import Path

from .. import inputs
from ..option_jobs import GRAPHS, SHARED, TABLES, TEXTS, Job
from ..runner import Bench

ITEMS = 15_000_000


def _script(python: str, files: dict[str, Path]) -> str:
    settings, _, result = python.rpartition("; ")
    return "\n".join(["import rankfold as rf", *(f"{name} = {str(path)!r}" for name, path in files.items()),
                      "table, how = rf.read(input), dict()", settings, f"{result}.write('{{output}}', **how)"])


def _source(jobs: list[Job], files: dict[str, Path]) -> str:
    """One program for all the jobs. Its argument is a job's number."""
    commands = sorted({line.split()[0] for line, _, _ in jobs})
    return "\n".join([
        *(f"#include <rankfold/jobs/{command}.h>" for command in [*commands, "join"]),
        "#include <rankfold/rankfold.h>",
        "using namespace rankfold;",
        "using enum JoinOptions::How;",
        *(f"const std::string {name} = {json.dumps(str(path), ensure_ascii=False)};" for name, path in files.items()),
        "struct Chosen {",
        "  std::uint64_t number = 0;",
        '  void declare(Arguments& add) { add.option("NUMBER", number, "Of the job"); }',
        "  void run(Job& job) const {",
        "    const Table table = open_table(job, {input});",
        *(f"    if (number == {number}) {cpp}.write();" for number, (_, _, cpp) in enumerate(jobs)),
        "  }",
        "};",
        "int main(int argc, char** argv) { return run<Chosen>(argc, argv); }"])


def _shared_options(words: list[str]) -> list[str]:
    return [word for at, option in enumerate(words) if option in SHARED for word in words[at:at + 1 + SHARED[option]]]


def _each(bench: Bench, jobs: list[Job], **files: Path) -> None:
    """Prints the bytes of input that each command takes in a second of one core, and what the libraries add to its time."""
    files["side"] = bench.results / "side"
    program = bench.compile(_source(jobs, files))
    costs = {"C++": [], "Python": []}
    for number, (line, python, _) in enumerate(jobs):
        words = [word.format(**files) for word in shlex.split(line)]
        ending = words.pop() if words[-1].startswith(".") else ".tsv"
        command, *libraries = bench.time(
            bench.command(*words, ending=ending, label=line.replace(" {input}", "")),
            bench.command(number, *_shared_options(words), program=program, label="  from C++", ending=ending),
            bench.script(_script(python, files), label="  from Python", ending=ending))
        bench.agree(command, *libraries)
        bench.report("  speed", files["input"].stat().st_size / 1e6 / command.cpu_seconds, "MB a CPU second")
        for ratios, library in zip(costs.values(), libraries):
            ratios.append(library.seconds / command.seconds)
            library.output.unlink()
        command.output.unlink()
    for language, ratios in costs.items():
        bench.report(f"median cost of {language}", statistics.median(ratios))
        bench.report(f"highest cost of {language}", max(ratios))


def tables(bench: Bench) -> None:
    """On TPC-H's lineitem and orders."""
    _each(bench, TABLES, input=bench.generate("lineitem.csv", "lineitem", ITEMS), orders=bench.generate("orders.csv", "orders", ITEMS // 4))


def texts(bench: Bench) -> None:
    """On English."""
    text = inputs.english(bench)
    _each(bench, TEXTS, input=text, words=bench.derive("words.txt", f"head -n 1000 '{text}' | tr -cs a-z '\\n' > {{output}}"))


def graphs(bench: Bench) -> None:
    """On a web graph."""
    edges = inputs.graph(bench, "web")
    _each(bench, GRAPHS, input=edges, pages=bench.derive("pages.txt", f"head -n 1 '{edges}' | cut -f1 > {{output}}"))
