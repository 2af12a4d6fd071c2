"""Each job beside the peers' queries for it. The peers are given the schema, so they sniff nothing."""

from pathlib import Path

from .answers import close_ranks
from .inputs import Table
from .runner import Bench, Run

PLAIN = ("--tokens", "whitespace", "--keep-case")
YOUNG = ("--right-where", "age >= 18", "--right-where", "age <= 21")
POLARS_TYPES = {"BIGINT": "pl.Int64", "VARCHAR": "pl.String", "STRUCT(name VARCHAR)": "pl.Struct({'name': pl.String})"}


def _files(path: Path) -> Path | str:
    return f"{path}/*/*" if path.is_dir() else path


def duckdb_table(table: Table) -> str:
    if ".jsonl" in table.path.name:
        return f"read_json('{table.path}', format = 'newline_delimited', columns = {table.columns})"
    return f"""read_csv('{_files(table.path)}', header = true, auto_detect = false, quote = '"', escape = '"',
                        columns = {table.columns})"""


def polars_table(table: Table) -> str:
    types = ", ".join(f"'{name}': {POLARS_TYPES[kind]}" for name, kind in table.columns.items())
    return f"pl.scan_{'ndjson' if '.jsonl' in table.path.name else 'csv'}('{_files(table.path)}', schema={{{types}}})"


def duckdb_lines(path: Path) -> str:
    return f"""read_csv('{_files(path)}', columns = {{line: 'VARCHAR'}}, delim = '\t', quote = '', escape = '',
                        header = false, auto_detect = false)"""


def polars_lines(path: Path) -> str:
    return f"pl.scan_csv('{_files(path)}', schema={{'line': pl.String}}, separator='\\t', quote_char=None, has_header=False)"


def _polars_column(name: str) -> str:
    outer, *inner = name.split(".")
    return f"pl.col('{outer}')" + "".join(f".struct.field('{field}')" for field in inner) + f".alias('{name}')"


def wordcount(bench: Bench, path: Path, lower: bool = False, at_least: float | None = 2) -> None:
    """For text with single spaces only, so that the peers get their fastest split, not a regular expression."""
    ours = bench.rankfold("wordcount", path, *(PLAIN[:2] if lower else PLAIN))
    duckdb = bench.duckdb(f"""
        SELECT word, count(*) AS count
        FROM (SELECT unnest(string_split({'lower(line)' if lower else 'line'}, ' ')) AS word FROM {duckdb_lines(path)})
        GROUP BY word ORDER BY count DESC, word""", quote="")
    polars = bench.polars(f"""{polars_lines(path)}
        .select(word=pl.col('line'){'.str.to_lowercase()' if lower else ''}.str.split(' ')).explode('word')
        .group_by('word').len('count').sort(['count', 'word'], descending=[True, False])""")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def count(bench: Bench, table: Table, key: str = "contributor", at_least: float | None = 2) -> None:
    ours = bench.rankfold("count", table.path, "--key", key)
    duckdb = bench.duckdb(f"""
        SELECT {key} AS "{key}", count(*) AS count FROM {duckdb_table(table)} GROUP BY 1 ORDER BY count DESC, 1""")
    polars = bench.polars(f"""{polars_table(table)}.group_by({_polars_column(key)}).len('count')
        .sort(['count', '{key}'], descending=[True, False])""")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def measures(bench: Bench, table: Table, key: str, sql_key: str, polars_key: str) -> None:
    ours = bench.rankfold("count", table.path, "--key", key, "--sum", "id", "--max", "id")
    duckdb = bench.duckdb(f"""
        SELECT {sql_key} AS "{key}", count(*) AS count, sum(id) AS sum_id, max(id) AS max_id
        FROM {duckdb_table(table)} GROUP BY 1 ORDER BY count DESC, 1""")
    polars = bench.polars(f"""{polars_table(table)}.group_by({polars_key}.alias('{key}'))
        .agg(count=pl.len(), sum_id=pl.col('id').sum(), max_id=pl.col('id').max())
        .sort(['count', '{key}'], descending=[True, False])""")
    bench.compare(ours, duckdb, polars, at_least=2)


def top(bench: Bench, table: Table, key: str, at_least: float | None = 2) -> None:
    ours = bench.rankfold("top", table.path, "--key", key)
    duckdb = bench.duckdb(f"""
        SELECT '{key}' AS "column", {key} AS value, count(*) AS count FROM {duckdb_table(table)}
        GROUP BY value ORDER BY count DESC, value LIMIT 10""")
    polars = bench.polars(f"""{polars_table(table)}.group_by(value='{key}').len('count')
        .sort(['count', 'value'], descending=[True, False]).head(10)
        .select(pl.lit('{key}').alias('column'), 'value', 'count')""")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def select(bench: Bench, table: Table, columns: list[str]) -> None:
    """Some columns of the rows whose id is over 1000."""
    ours = bench.rankfold("select", table.path, "--columns", ",".join(columns), "--where", "id > 1000")
    table = type(table)(table.path, {"id": "BIGINT", **table.columns})
    names = ", ".join(f'{column} AS "{column}"' for column in columns)
    duckdb = bench.duckdb(f"SELECT {names} FROM {duckdb_table(table)} WHERE id > 1000", ordered=True)
    polars = bench.polars(f"{polars_table(table)}.filter(pl.col('id') > 1000).select({', '.join(map(_polars_column, columns))})")
    bench.compare(ours, duckdb, polars, at_least=2)


def sort(bench: Bench, table: Table, key: str, at_least: float | None = 2) -> None:
    """Stably. The table's ids follow input order."""
    column, descending = key.split(":")[0], key.endswith(":desc")
    ours = bench.rankfold("sort", table.path, "--key", key)
    duckdb = bench.duckdb(f"SELECT * FROM {duckdb_table(table)} ORDER BY {column}{' DESC' * descending}, id")
    polars = bench.polars(f"{polars_table(table)}.sort('{column}', descending={descending}, maintain_order=True)")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def join(bench: Bench, revisions: Table, users: Table, young: bool = False) -> None:
    ours = bench.rankfold("join", revisions.path, users.path, "--on", "contributor", *(YOUNG if young else ()))
    duckdb = bench.duckdb(f"""
        SELECT r.*, age, city FROM {duckdb_table(revisions)} r JOIN {duckdb_table(users)} u
        USING (contributor) WHERE {'age BETWEEN 18 AND 21' if young else 'true'} ORDER BY contributor, id""")
    polars = bench.polars(f"""{polars_table(revisions)}
        .join({polars_table(users)}{".filter(pl.col('age').is_between(18, 21))" * young}, on='contributor')
        .sort('contributor', 'id')""")
    bench.compare(ours, duckdb, polars, at_least=2)


def distinct_lines(bench: Bench, path: Path, at_least: float | None = 2) -> None:
    ours = bench.rankfold("distinct", path)
    duckdb = bench.duckdb(f'SELECT count(*) AS "distinct" FROM (SELECT DISTINCT line FROM {duckdb_lines(path)})')
    polars = bench.polars(f"{polars_lines(path)}.select(distinct=pl.col('line').n_unique())")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def distinct_by(bench: Bench, table: Table, key: str, by: str) -> None:
    ours = bench.rankfold("distinct", table.path, "--key", key, "--by", by)
    duckdb = bench.duckdb(f'SELECT {by}, count(DISTINCT {key}) AS "distinct" FROM {duckdb_table(table)} GROUP BY 1 ORDER BY 1')
    polars = bench.polars(f"{polars_table(table)}.select('{by}', '{key}').unique().group_by('{by}').len('distinct').sort('{by}')")
    bench.compare(ours, duckdb, polars, at_least=2)


def pagerank(bench: Bench, edges: Path, at_least: float | None = 2, weighted: bool = False, text_ids: bool = False) -> Run:
    """Returns our run. Only igraph ranks the same graph as we do, so only its answer is compared."""
    ours = bench.rankfold("pagerank", edges, *(("--weight", 3) if weighted else ()))
    write = """
import numpy
ranks = numpy.array(ranks)
order = numpy.argsort(-ranks)
with open('{output}', 'w') as out:
    out.write('page\\trank\\n')
    out.writelines(f'{names[page]}\\t{rank}\\n' for page, rank in zip(order.tolist(), ranks[order].tolist()))"""
    # GAP reads only integer ids and ignores weights. It drops repeats and self-links, loses the rank of pages
    # without links, and writes no result.
    gap = None if weighted or text_ids else bench.peer("GAP pr", "gap-pr", "-f", edges, "-n", 1, "-i", 1000, "-t", "1e-7")
    if gap and not bench.all_peers:
        bench.compare(ours, gap, at_least=at_least, difference=None)
        return ours
    # Its reader drops repeated links.
    networkit = bench.python("NetworKit", "networkit", f"""
import networkit as nk
reader = nk.graphio.EdgeListReader('\\t', 0, continuous={not text_ids}, directed=True)
graph = reader.read('{edges}')
names = {'{node: name for name, node in reader.getNodeMap().items()}' if text_ids else 'range(graph.numberOfNodes())'}
solver = nk.centrality.PageRank(graph, 0.85, 1e-9, distributeSinks=nk.centrality.SinkHandling.DistributeSinks)
solver.norm = nk.centrality.Norm.L1_NORM
ranks = solver.run().scores()""" + write)
    named = weighted or text_ids
    igraph = bench.python("igraph", "igraph", f"""
import igraph
graph = igraph.Graph.Read_{'Ncol' if named else 'Edgelist'}('{edges}', directed=True)
names = {"graph.vs['name']" if named else 'range(graph.vcount())'}
ranks = graph.pagerank(weights={"'weight'" if weighted else None})""" + write)
    if not text_ids:
        bench.agree(ours, igraph, difference=close_ranks)
    bench.compare(ours, gap, networkit, igraph, at_least=at_least, difference=None)
    return ours
