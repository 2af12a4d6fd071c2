"""geowords, pipe, and jobs of a user's own. Those are in examples/: configure with -DRANKFOLD_EXAMPLES=ON."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

from .. import inputs, peers
from ..inputs import TIME
from ..runner import Bench


def _same_scores(ours: Path, theirs: Path) -> str | None:
    """The same words in the same tiles, with nearly the same numbers; rounding may reorder a tile's words."""

    def tiles(path: Path) -> Iterator[list]:
        with open(path) as lines:
            rows = (line.split("\t") for line in itertools.islice(lines, 1, None))
            yield from (sorted(group) for _, group in itertools.groupby(rows, lambda row: row[0]))

    for left, right in itertools.zip_longest(*(itertools.chain.from_iterable(tiles(path)) for path in (ours, theirs))):
        if not (left and right and left[:3] == right[:3] and all(
                math.isclose(float(a), float(b), abs_tol=1e-5) for a, b in zip(left[3:], right[3:]))):
            return f"{left} and {right}"
    return None


def user_wordcount(bench: Bench) -> None:
    """The tutorial's word count against the built-in one, on 1 GB."""
    text = inputs.zipf(bench)
    built_in, own = bench.time(bench.command("wordcount", text),
                               bench.command(text, program=bench.example("wordcount"), label="examples/wordcount.cpp"))
    bench.agree(own, built_in)
    bench.report("cost of the user's job", own.seconds / built_in.seconds, at_most=1.1)


def user_struct(bench: Bench) -> None:
    """The tutorial's job with a tuple key and a struct value, on 35 million revisions."""
    table = inputs.revisions(bench, rows=35_000_000).with_types(timestamp=TIME)
    query = "SELECT contributor, year(timestamp), count(*), min({size}(title)), max({size}(title)) FROM {{table}} GROUP BY 1, 2"
    bench.race(bench.command(table.path, program=bench.example("editors"), label="examples/editors.cpp"),
               *peers.sql(bench, query.format(size="octet_length"), {"DuckDB": query.format(size="strlen")}, table=table),
               peers.polars(bench, table, """with_columns(pl.col('title').str.len_bytes()).group_by('contributor', pl.col('timestamp').dt.year())
                                             .agg(pl.len(), least=pl.min('title'), most=pl.max('title'))"""))


def geowords(bench: Bench) -> None:
    """1 GB in 590,000 articles of Zipf text, under --memory 256M. The job lists the words of each tile by their scores."""
    articles, places = inputs.articles(bench), inputs.places(bench)
    # The text is lower case with single spaces, so DuckDB gets its fastest split, not a regular expression.
    ours = bench.command("geowords", articles, "--places", places, "--memory", "256M")
    limited, *_ = bench.race(ours, peers.duckdb(bench, f"""
        WITH cells AS (SELECT id, floor((lon + 180) / 360 * 512)::INT AS x,
                              floor((0.5 - asinh(tan(radians(lat))) / (2 * pi())) * 512)::INT AS y FROM '{places}'),
        bags AS (SELECT id, cell, word, count(*) AS n
                 FROM (SELECT id, y * 512 + x AS cell, unnest(string_split(text, ' ')) AS word
                       FROM read_csv('{articles}', header = true) JOIN cells USING (id)) GROUP BY ALL),
        uses AS MATERIALIZED (SELECT cell, word, sum(n)::DOUBLE AS k, count(*) AS articles FROM bags GROUP BY ALL),
        words AS (SELECT word, sum(k) AS w FROM uses GROUP BY word),
        tiles AS (SELECT cell, sum(k) AS t, sum(sum(k)) OVER () AS n, array_to_string(
                      [(cell >> bit & 1) + 2 * (cell >> (bit + 9) & 1) FOR bit IN range(8, -1, -1)], '') AS tile
                  FROM uses GROUP BY cell)
        SELECT tile, word, k::BIGINT AS count, log2(k * n / (w * t)) AS pmi, 2 * sign(k * n - w * t) * (
                   k * ln(k * n / (w * t)) + if(w > k, (w - k) * ln((w - k) * n / (w * (n - t))), 0)
                   + if(t > k, (t - k) * ln((t - k) * n / ((n - w) * t)), 0)
                   + (n - w - t + k) * ln((n - w - t + k) * n / ((n - w) * (n - t)))) AS score
        FROM uses JOIN words USING (word) JOIN tiles USING (cell)
        WHERE k >= 5 AND articles >= 2 ORDER BY tile, score DESC, word"""), difference=_same_scores)
    bench.report("peak memory of a rank", limited.peak_mib, "MiB", at_most=256 + 64)


def pipe(bench: Bench) -> None:
    """1 GB of lines through cat, the shuffle and cat again, against GNU sort."""
    text = inputs.zipf(bench)
    bench.race(bench.command("pipe", text, "--mapper", "cat", "--reducer", "cat", ending=".txt"),
               peers.program(bench, "GNU sort", "env", "LC_ALL=C", "sort", f"--parallel={bench.ranks}", text, "-o", "{output}", ending=".txt"))
