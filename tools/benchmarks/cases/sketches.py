"""HyperLogLog, Count-Min and Bloom filters."""

from pathlib import Path

from .. import inputs, peers
from ..answers import read_rows
from ..programs import Failure
from ..runner import Bench

KEYS = 120_000_000  # 3.8 GB.


def _revisions(bench: Bench) -> Path:
    return inputs.revisions(bench, rows=35_000_000).path


def distinct(bench: Bench) -> None:
    """distinct --approx on 120 million keys."""
    keys = inputs.keys(bench, KEYS)
    text = inputs.lines(keys)

    def errors(ours: Path, theirs: Path) -> None:
        """Estimates cannot be equal, so each is held against the truth."""
        mine, other = (100 * abs(int(read_rows(path)[0][0]) / bench.scaled(KEYS) - 1) for path in (ours, theirs))
        bench.report(f"our error, where a peer's is {other:.1f}%", mine, "%", at_most=2.5)

    bench.race(bench.command("distinct", keys, "--approx"), peers.polars(bench, text, "select(pl.col('line').approx_n_unique())"),
               *peers.sql(bench, "SELECT approx_count_distinct(line) FROM {text}", {"ClickHouse": "SELECT uniq(line) FROM {text}"}, text=text),
               at_least=3, difference=errors, short=0)


def precise(bench: Bench) -> None:
    """distinct --approx --bits 20 on 500 million keys, streamed through standard input."""
    rows = bench.scaled(500_000_000)
    run = bench.rankfold("distinct", "-", "--approx", "--bits", 20, ranks=0, stdin=f"seq {rows}")
    bench.report("error", 100 * abs(int(read_rows(run.output)[0][0]) / rows - 1), "%", at_most=0.3)


def groups(bench: Bench) -> None:
    """distinct --approx --by on a million groups, against the exact count."""
    query = ("distinct", _revisions(bench), "--key", "title", "--by", "contributor")
    approximate = bench.rankfold(*query, "--approx")
    bench.report("speed against the exact job", bench.rankfold(*query, label="exact").seconds / approximate.seconds)


def top(bench: Bench) -> None:
    """top --approx on 35 million revisions by their million contributors, against the peers' sketches. Polars has none."""
    table = inputs.revisions(bench, rows=35_000_000)

    def same_leader(ours: Path, theirs: Path) -> str | None:
        mine, other = read_rows(ours)[0][1], read_rows(theirs)[0][0]
        return None if mine == other else f"the first is {mine} and {other}"

    ours, *_ = bench.race(
        bench.command("top", table.path, "--key", "contributor", "--approx"),
        peers.clickhouse(bench, "SELECT arrayJoin(topK(10, 100)(contributor)) FROM {table}", table=table),
        peers.duckdb(bench, "SELECT unnest(approx_top_k(contributor, 10)) FROM {table}", table=table), difference=same_leader)
    bench.report("peak memory of a rank", ours.peak_mib, "MiB", at_most=128)


def histograms(bench: Bench) -> None:
    """Four histograms from one pass against one, and the top 100 contributors against the exact ones."""
    query = ("top", _revisions(bench), "-n", 100)
    exact = bench.rankfold(*query, "--key", "contributor", label="contributor, exact")
    author = bench.rankfold(*query, "--approx", "--key", "contributor", label="contributor")
    if {row[1] for row in read_rows(author.output)} != {row[1] for row in read_rows(exact.output)}:
        raise Failure("the top 100 contributors are not the exact ones")
    second = bench.rankfold(*query, "--approx", "--key", "second(timestamp)", label="second")
    columns = ("second(timestamp)", "contributor", "month(timestamp)", "hour(timestamp)")
    four = bench.rankfold(*query, "--approx", *(f"--key={column}" for column in columns), label="all four")
    bench.report("cost of four against second alone", four.seconds / second.seconds, at_most=2)
    bench.report("cost of four against contributor alone", four.seconds / author.seconds, at_most=2)


def bloom(bench: Bench) -> None:
    """A Bloom filter of 120 million keys at 2%: its size, its false positives and one query."""
    keys = inputs.keys(bench, KEYS)
    built = bench.rankfold("bloom", keys, "--key", "line", label="build", ending=".h5", output_option="--save")
    bench.report("size of the file", built.output.stat().st_size / bench.scaled(KEYS), "B/key", at_most=1.15)
    others = bench.generate("others.txt", "keys", 2_000_000, "--seed", 2)
    answers = bench.rankfold("sketch", "query", built.output, "--keys", others, label="query 2 million other keys")
    with open(answers.output) as lines:
        present = sum(line.endswith("\ttrue\n") for line in lines)
    bench.report("false positives", 100 * present / bench.scaled(2_000_000), "%", at_most=2.2)
    one = bench.rankfold("sketch", "query", built.output, "a key", ranks=0, label="query one key")
    bench.report("one query, start-up included", one.seconds, "s", at_most=0.1)
