"""Bigrams and trigrams within lines, all sorted and written, against DuckDB, Polars and ClickHouse.

The text has single spaces only, so that the peers get their fastest split, not a regular expression.
"""

from pathlib import Path

from ..queries import PLAIN, duckdb_lines, polars_lines
from ..runner import Bench, Run

LINES = 1_200_000


def _duckdb(bench: Bench, path: Path, n: int) -> Run | None:
    # Slices of one list are unnested side by side, which beats a lambda and a window function.
    slices = ", ".join(f"unnest(words[{i + 1}:{i - n}]) AS w{i}" for i in range(n))
    return bench.duckdb(f"""
        SELECT {" || ' ' || ".join(f"w{i}" for i in range(n))} AS word, count(*) AS count
        FROM (SELECT {slices} FROM (SELECT string_split(line, ' ') AS words FROM {duckdb_lines(path)}) WHERE len(words) >= {n})
        GROUP BY word ORDER BY count DESC, word""", quote="")


def _polars(bench: Bench, path: Path, n: int) -> Run | None:
    names = [f"w{i}" for i in range(n)]
    slices = ", ".join(f"w{i}=pl.col('words').list.slice({i}, pl.col('words').list.len() - {n - 1})" for i in range(n))
    return bench.polars(f"""{polars_lines(path)}
        .select(words=pl.col('line').str.split(' ')).filter(pl.col('words').list.len() >= {n})
        .select({slices}).explode({names}).select(word=pl.concat_str({names}, separator=' '))
        .group_by('word').len('count').sort(['count', 'word'], descending=[True, False])""")


def _clickhouse(bench: Bench, path: Path, n: int) -> Run | None:
    slices = ", ".join(f"arraySlice(words, {i + 1}, length(words) - {n - 1}) AS w{i}" for i in range(n))
    return bench.clickhouse(f"""
        SELECT concat({", ' ', ".join(f"w{i}" for i in range(n))}) AS word, count() AS count
        FROM (SELECT splitByChar(' ', line) AS words FROM file('{path}', LineAsString) WHERE length(words) >= {n})
        ARRAY JOIN {slices} GROUP BY word ORDER BY count DESC, word""")


def _compare(bench: Bench, n: int) -> None:
    path = bench.generate("phrases.txt", "text", LINES, "--words", bench.scaled(300_000))
    ours = bench.rankfold("wordcount", path, *PLAIN, "--ngrams", n)
    bench.compare(ours, _duckdb(bench, path, n), _polars(bench, path, n), _clickhouse(bench, path, n), at_least=3)


def bigrams(bench: Bench) -> None:
    """100 MB of Zipf text with 300,000 distinct words; all bigrams sorted and written."""
    _compare(bench, 2)


def trigrams(bench: Bench) -> None:
    """Likewise, all trigrams."""
    _compare(bench, 3)
