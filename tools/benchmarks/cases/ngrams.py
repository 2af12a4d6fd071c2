"""Bigrams and trigrams within lines, against DuckDB, Polars and ClickHouse.

The text has single spaces only, so that the peers get their fastest split, not a regular expression.
"""

from .. import inputs, peers
from ..inputs import Table
from ..programs import Program
from ..queries import PLAIN
from ..runner import Bench

LINES = 1_200_000


def _duckdb(bench: Bench, text: Table, n: int) -> Program | None:
    # Slices of one list are unnested side by side, which beats a lambda and a window function.
    slices = ", ".join(f"unnest(words[{i + 1}:{i - n}]) AS w{i}" for i in range(n))
    return peers.duckdb(bench, f"""
        SELECT {" || ' ' || ".join(f"w{i}" for i in range(n))} AS word, count(*)
        FROM (SELECT {slices} FROM (SELECT string_split(line, ' ') AS words FROM {{text}}) WHERE len(words) >= {n})
        GROUP BY word""", text=text)


def _polars(bench: Bench, text: Table, n: int) -> Program | None:
    names = [f"w{i}" for i in range(n)]
    slices = ", ".join(f"w{i}=pl.col('words').list.slice({i}, pl.col('words').list.len() - {n - 1})" for i in range(n))
    return peers.polars(bench, text, f"""
        select(words=pl.col('line').str.split(' ')).filter(pl.col('words').list.len() >= {n})
        .select({slices}).explode({names}).select(word=pl.concat_str({names}, separator=' ')).group_by('word').len()""")


def _clickhouse(bench: Bench, text: Table, n: int) -> Program | None:
    slices = ", ".join(f"arraySlice(words, {i + 1}, length(words) - {n - 1}) AS w{i}" for i in range(n))
    return peers.clickhouse(bench, f"""
        SELECT concat({", ' ', ".join(f"w{i}" for i in range(n))}) AS word, count()
        FROM (SELECT splitByChar(' ', line) AS words FROM {{text}} WHERE length(words) >= {n})
        ARRAY JOIN {slices} GROUP BY word""", text=text)


def _compare(bench: Bench, n: int) -> None:
    text = inputs.lines(bench.generate("phrases.txt", "text", LINES, "--words", bench.scaled(300_000)))
    bench.race(bench.command("wordcount", text.path, *PLAIN, "--ngrams", n),
               *(peer(bench, text, n) for peer in (_clickhouse, _duckdb, _polars)), at_least=3, short=0)


def bigrams(bench: Bench) -> None:
    """100 MB of Zipf text with 300,000 distinct words; all bigrams are written."""
    _compare(bench, 2)


def trigrams(bench: Bench) -> None:
    """Likewise, all trigrams."""
    _compare(bench, 3)
