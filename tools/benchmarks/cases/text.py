"""Word count."""

from .. import inputs, queries
from ..inputs import LINES
from ..queries import PLAIN
from ..runner import Bench


def _start_up(bench: Bench, ranks: int) -> float:
    """The seconds that a job takes with next to nothing to do."""
    line = bench.derive("line.txt", "echo word > {output}")
    return bench.rankfold("wordcount", line, ranks=ranks, label=f"start-up, {ranks} ranks").seconds


def wordcount(bench: Bench) -> None:
    """1 GB of Zipf text with 3 million distinct words; all counts sorted and written."""
    queries.wordcount(bench, inputs.zipf(bench), at_least=2.5)


def tokens(bench: Bench) -> None:
    """The default tokens with lower-casing against plain splitting, and other scripts against Latin."""
    latin = inputs.zipf(bench)
    plain = bench.rankfold("wordcount", latin, *PLAIN, label="Latin, whitespace and keep-case")
    default = bench.rankfold("wordcount", latin, label="Latin, default")
    bench.agree(plain, default)
    bench.report("cost of the default", default.seconds / plain.seconds, at_most=1.25)
    for script in ("greek", "russian"):
        text = inputs.zipf(bench, script, LINES // 2)
        run = bench.rankfold("wordcount", text, label=f"{script.title()}, default")
        ratio = (run.seconds / text.stat().st_size) / (plain.seconds / latin.stat().st_size)
        bench.report(f"cost of a {script.title()} byte against plain Latin", ratio, at_most=3)


def scaling(bench: Bench) -> None:
    """One rank against all, start-up aside."""
    text = inputs.zipf(bench)
    one, many = bench.time(*(bench.command("wordcount", text, *PLAIN, ranks=n, label=f"{n} ranks") for n in (1, bench.ranks)))
    bench.agree(one, many)
    speed_up = (one.seconds - _start_up(bench, 1)) / (many.seconds - _start_up(bench, bench.ranks))
    bench.report("speed-up with start-up", one.seconds / many.seconds)
    bench.report("speed-up", speed_up, at_least=0.9 * bench.ranks)


def distinct_words(bench: Bench) -> None:
    """20 and 40 million distinct words of 31 bytes, start-up aside."""
    half, full = (bench.rankfold("wordcount", inputs.keys(bench, rows), *PLAIN,
                                 label=f"{bench.scaled(rows):,} words") for rows in (20_000_000, 40_000_000))
    start_up = _start_up(bench, bench.ranks)
    bench.report("cost of twice the words", (full.seconds - start_up) / (half.seconds - start_up), at_most=2.3)


def memory(bench: Bench) -> None:
    """40 million distinct words of 31 bytes under --memory 128M."""
    keys = inputs.keys(bench, 40_000_000)
    free = bench.rankfold("wordcount", keys, *PLAIN, label="no limit")
    limited = bench.rankfold("wordcount", keys, *PLAIN, "--memory", "128M", label="--memory 128M")
    bench.agree(free, limited)
    bench.report("peak memory of a rank", limited.peak_mib, "MiB", at_most=128 + 64)
    bench.report("cost of the limit", limited.seconds / free.seconds, at_most=2)


def small_file(bench: Bench) -> None:
    """200 KB of text without mpirun."""
    text = bench.generate("small.txt", "text", 2300, "--words", 5000)
    bench.report("in all", bench.rankfold("wordcount", text, ranks=0).seconds, "s", at_most=0.15)
