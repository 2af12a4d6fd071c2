"""Each job beside the peers' queries for it.

The peers are given the schema, so they sniff nothing. They sort only where the job is a sort, though rankfold always orders its result.
"""

from pathlib import Path

from . import peers
from .analyses import DOUBLE
from .answers import close_ranks, same_order
from .inputs import LONG, Table, lines
from .programs import Program, Run
from .runner import Bench

PLAIN = ("--tokens", "whitespace", "--keep-case")
YOUNG = ("--right-where", "age >= 18", "--right-where", "age <= 21")


def _polars_column(name: str) -> str:
    outer, *inner = name.split(".")
    return f"pl.col('{outer}')" + "".join(f".struct.field('{field}')" for field in inner) + f".alias('{name}')"


def wordcount(bench: Bench, path: Path, lower: str | None = None, at_least: float = 2) -> None:
    """For text with single spaces only, so that the peers get their fastest split, not a regular expression.

    `lower` is the function of ClickHouse that lower-cases the text, if the job does.
    """
    text, line = lines(path), "lower(line)" if lower else "line"
    query = "SELECT word, count(*) FROM (SELECT {words} AS word FROM {{text}}) GROUP BY word"
    bench.race(
        bench.command("wordcount", path, *(PLAIN[:2] if lower else PLAIN)),
        *peers.sql(bench, query.format(words=f"unnest(string_split({line}, ' '))"),
                   {"ClickHouse": query.format(words=f"arrayJoin(splitByChar(' ', {lower or ''}(line)))"),
                    "Spark": query.format(words=f"explode(split({line}, ' '))")}, text=text),
        peers.polars(bench, text, f"""select(word=pl.col('line'){'.str.to_lowercase()' if lower else ''}.str.split(' '))
                                      .explode('word').group_by('word').len()"""),
        at_least=at_least)


def count(bench: Bench, table: Table, key: str = "contributor", at_least: float = 2) -> None:
    bench.race(bench.command("count", table.path, "--key", key),
               peers.polars(bench, table, f"group_by({_polars_column(key)}).len()"),
               *peers.sql(bench, f"SELECT {key}, count(*) FROM {{table}} GROUP BY 1", table=table), at_least=at_least)


def measures(bench: Bench, table: Table, key: str, sql_key: str, polars_key: str) -> None:
    bench.race(bench.command("count", table.path, "--key", key, "--sum", "id", "--max", "id"),
               peers.polars(bench, table, f"group_by({polars_key}).agg(pl.len(), sum=pl.sum('id'), max=pl.max('id'))"),
               *peers.sql(bench, f"SELECT {sql_key}, count(*), sum(id), max(id) FROM {{table}} GROUP BY 1", table=table))


def top(bench: Bench, table: Table, key: str, at_least: float = 2) -> None:
    bench.race(bench.command("top", table.path, "--key", key),
               *peers.sql(bench, f"SELECT '{key}', {key}, count(*) AS n FROM {{table}} GROUP BY {key} ORDER BY n DESC, {key} LIMIT 10",
                          table=table),
               peers.polars(bench, table, f"""group_by('{key}').len().top_k(10, by=['len', '{key}'], reverse=[False, True])
                                              .select(pl.lit('{key}'), '{key}', 'len')"""),
               at_least=at_least)


def select(bench: Bench, table: Table, columns: list[str]) -> None:
    """Some columns of the rows whose id is over 1000."""
    ours = bench.command("select", table.path, "--columns", ",".join(columns), "--where", "id > 1000")
    table = table.with_types(id=LONG)
    bench.race(ours, peers.polars(bench, table, f"filter(pl.col('id') > 1000).select({', '.join(map(_polars_column, columns))})"),
               *peers.sql(bench, f"SELECT {', '.join(columns)} FROM {{table}} WHERE id > 1000", table=table))


def sort(bench: Bench, table: Table, key: str, at_least: float = 2) -> None:
    """Stably. The table's ids follow input order."""
    column, descending = key.split(":")[0], key.endswith(":desc")
    order = f"{column}{' DESC' * descending}{', id' * (column != 'id')}"
    bench.race(bench.command("sort", table.path, "--key", key),
               peers.polars(bench, table, f"sort('{column}', descending={descending}, maintain_order={column != 'id'})"),
               *peers.sql(bench, f"SELECT * FROM {{table}} ORDER BY {order}", table=table), at_least=at_least, difference=same_order)


def join(bench: Bench, revisions: Table, users: Table, *options: str) -> None:
    """`options` may hold YOUNG."""
    is_young = YOUNG[0] in options
    young = ".filter(pl.col('age').is_between(18, 21))" * is_young
    bench.race(bench.command("join", revisions.path, users.path, "--on", "contributor", *options),
               peers.polars(bench, revisions, f"join({peers.polars_table(users)}{young}, on='contributor')"),
               *peers.sql(bench, f"""SELECT id, title, timestamp, contributor, age, city FROM {{revisions}} AS r JOIN {{users}} AS u
                                     USING (contributor) {'WHERE age BETWEEN 18 AND 21' * is_young}""",
                          revisions=revisions, users=users))


def distinct_lines(bench: Bench, path: Path, at_least: float = 2) -> None:
    """ClickHouse's count(DISTINCT) compares hashes of 128 bits, which it calls exact."""
    bench.race(bench.command("distinct", path), *peers.sql(bench, "SELECT count(DISTINCT line) FROM {text}", text=lines(path)),
               peers.polars(bench, lines(path), "select(pl.col('line').n_unique())"), at_least=at_least)


def distinct_by(bench: Bench, table: Table, key: str, by: str) -> None:
    bench.race(bench.command("distinct", table.path, "--key", key, "--by", by),
               *peers.sql(bench, f"SELECT {by}, count(DISTINCT {key}) FROM {{table}} GROUP BY 1", table=table),
               peers.polars(bench, table, f"select('{by}', '{key}').unique().group_by('{by}').len()"))


def pagerank(bench: Bench, edges: Path, at_least: float = 2) -> Run:
    """Against GAP, which drops repeats and self-links, loses the rank of pages without links, and writes no result."""
    gap = peers.program(bench, "GAP pr", "gap-pr", "-f", edges, "-n", 1, "-i", 1000, "-t", "1e-7")
    return bench.race(bench.command("pagerank", edges), gap, at_least=at_least, difference=None, short=0)[0]


def _graph_library(bench: Bench, label: str, module: str, links: Table, solve: str) -> Program | None:
    """Polars reads the links, numbers their pages and writes the ranks, which is much faster than the libraries' own files."""
    return peers.python(bench, label, module, f"""
import numpy, polars as pl, {module}
links = {peers.polars_table(links)}.collect()
pages = pl.concat([links['source'], links['target']]).unique()
source, target = (links[end].replace_strict(pages, pl.int_range(len(pages), eager=True)).to_numpy() for end in ('source', 'target'))
weight = links['weight'].to_numpy() if 'weight' in links else None
{solve}
pl.DataFrame({{'page': pages, 'rank': ranks}}).write_csv('{{output}}', separator='\\t')""")


def pagerank_beyond_gap(bench: Bench, edges: Path, ids: str, *options: object) -> None:
    """For text ids or weights, which GAP does not read. `ids` is their type, and `options` name the weight."""
    links = Table(edges, {"source": ids, "target": ids, **({"weight": DOUBLE} if options else {})}, "csv", has_header=False, delimiter="\t")
    networkit = _graph_library(bench, "NetworKit", "networkit", links, """
graph = networkit.Graph(len(pages), weighted=weight is not None, directed=True)
graph.addEdges((source, target) if weight is None else (weight.copy(), (source, target)))
solver = networkit.centrality.PageRank(graph, 0.85, 1e-10, distributeSinks=networkit.centrality.SinkHandling.DistributeSinks)
solver.norm = networkit.centrality.Norm.L1_NORM
ranks = solver.run().scores()""")
    igraph = _graph_library(bench, "igraph", "igraph", links, """
graph = igraph.Graph(len(pages), numpy.column_stack([source, target]), directed=True)
ranks = graph.pagerank(weights=weight if weight is None else weight.tolist())""")
    bench.race(bench.command("pagerank", edges, *options), networkit, igraph, difference=close_ranks)
