"""Count, top, sort, join and distinct on tables."""

from .. import inputs, queries
from ..inputs import ROWS, TEXT, TIME, Table
from ..runner import Bench


def count(bench: Bench) -> None:
    """Revisions by contributor: 60 million rows, a million contributors by Zipf's law."""
    queries.count(bench, inputs.revisions(bench), at_least=3)


def count_quoted(bench: Bench) -> None:
    """The same, with quotes around one title in four."""
    queries.count(bench, inputs.revisions(bench, "quoted.csv", "--punctuate"))


def count_jsonl(bench: Bench) -> None:
    """The same on half the rows as JSONL."""
    path = inputs.revisions(bench, "revisions.jsonl", rows=ROWS // 2).path
    queries.count(bench, Table(path, {"contributor": TEXT}, "jsonl"), at_least=3)


def count_gzip(bench: Bench) -> None:
    """The same on 2 GB as one gzip file."""
    plain = inputs.revisions(bench, rows=35_000_000)
    queries.count(bench, plain.at(inputs.gzipped(bench, plain.path)))


def measures(bench: Bench) -> None:
    """Count, sum and maximum by month."""
    queries.measures(bench, inputs.revisions(bench), "yearmonth(timestamp)", "left(timestamp, 7)", "pl.col('timestamp').str.head(7)")


def top(bench: Bench) -> None:
    """The ten most frequent timestamps, where nearly all are distinct."""
    queries.top(bench, inputs.revisions(bench).with_types(timestamp=TIME), "timestamp", at_least=3)


def sort(bench: Bench) -> None:
    """All rows by timestamp."""
    queries.sort(bench, inputs.revisions(bench).with_types(timestamp=TIME), "timestamp", at_least=4)


def join(bench: Bench) -> None:
    """Each revision with its user. rankfold also sorts them by key."""
    queries.join(bench, inputs.revisions(bench), inputs.users(bench))


def join_streamed(bench: Bench) -> None:
    """The same, left in the order of the revisions."""
    queries.join(bench, inputs.revisions(bench), inputs.users(bench), "--order", "left")


def join_filtered(bench: Bench) -> None:
    """The revisions of the users aged 18 to 21, who are one in twenty."""
    queries.join(bench, inputs.revisions(bench), inputs.users(bench), *queries.YOUNG)


def distinct(bench: Bench) -> None:
    """100 million distinct lines of 31 bytes."""
    queries.distinct_lines(bench, inputs.keys(bench, 100_000_000), at_least=5)


def memory(bench: Bench) -> None:
    """Each job with ten times as much input as all ranks have memory."""
    path, users = inputs.revisions(bench).path, inputs.users(bench).path
    limit = max(1, path.stat().st_size // (10 * bench.ranks) >> 20)
    for job in (("count", path, "--key", "timestamp"), ("top", path, "--key", "timestamp"), ("distinct", path),
                ("sort", path, "--key", "timestamp"), ("join", path, users, "--on", "contributor")):
        free = bench.rankfold(*job, label=f"{job[0]}, no limit")
        limited = bench.rankfold(*job, "--memory", f"{limit}M", label=f"{job[0]}, --memory {limit}M")
        bench.agree(free, limited)
        bench.report("peak memory of a rank", limited.peak_mib, "MiB", at_most=limit + 64)
        bench.report("cost of the limit", limited.seconds / free.seconds, at_most=2)
        free.output.unlink()
        limited.output.unlink()
