"""db-benchmark's group-bys, 1BRC, and TPC-H's Q1 and Q6, from CSV and from Parquet, against ClickHouse, DuckDB and Polars."""

import functools
import math
import statistics
from collections.abc import Callable
from pathlib import Path

from .. import peers
from ..analyses import DOUBLE, QUERIES, SOURCES, TEXT, Query
from ..inputs import Table
from ..runner import SHORT, Bench

ROWS = {"groups": 30_000_000, "weather": 100_000_000, "lineitem": 18_000_000}
TARGETS = {"csv": 2, "parquet": 1}

parquet_ratios = []


def _input(bench: Bench, name: str, form: str) -> Table:
    source = SOURCES[name]
    kind, *options = source.generate.split()
    path = bench.generate(f"{name}.csv", kind, ROWS[name], *options)
    if form == "parquet":
        copy = f"COPY (FROM {source.duckdb(path)}) TO '{{output}}' (FORMAT parquet)"
        path = bench.derive(f"{name}.parquet", [peers.required(bench, "duckdb"), "-c", copy], key=copy)
    return Table(path, source.columns, form, source.has_header, source.delimiter)


def _same_answer(bench: Bench, query: Query) -> Callable[[Path, Path], str | None]:
    """Compares the count of rows, and each value's sum under weights that the keys' hashes give, so that no order is needed."""
    keys, values = query.keys.split(), query.values.split()

    @functools.cache
    def sums(path: Path, names: tuple[str, ...]) -> list[float]:
        columns = {name: DOUBLE if name in values else TEXT for name in names}
        weight = f"1 + hash({', '.join(keys) or 0}) % 1000"
        return [float(cell or 0) for cell in peers.ask_duckdb(bench, f"""
            SELECT count(*), sum(weight), {", ".join(f"sum(weight * {name}) FILTER (isfinite({name}))" for name in values)}
            FROM (SELECT *, {weight} AS weight FROM read_csv('{path}', header = true, delim = '\t', quote = '', escape = '',
                                                             auto_detect = false, columns = {columns}))""")]

    def difference(ours: Path, theirs: Path) -> str | None:
        with open(ours) as file:
            mine = sums(ours, tuple(file.readline().split()))
        for name, a, b in zip(["rows", "keys", *values], mine, sums(theirs, (*keys, *values))):
            if not math.isclose(a, b, rel_tol=1e-10):
                return f"the checksums of {name} are {a} and {b}"
        return None

    return difference


def _case(query: Query, form: str) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        [name] = query.tables
        table = _input(bench, name, form)
        ours, *others = bench.race(
            bench.chain(query.arguments({name: table.path}, bench.results, "{output}")),
            peers.polars(bench, table, query.polars), peers.duckdb(bench, query.sql, **{name: table}),
            peers.clickhouse(bench, query.clickhouse or query.sql, **{name: table}),
            at_least=TARGETS[form], difference=_same_answer(bench, query), short=0 if form == "parquet" else SHORT)
        if others and form == "parquet":
            parquet_ratios.append(min(run.seconds for run in others) / ours.seconds)

    case.__doc__ = f"{query.title}, from {'CSV' if form == 'csv' else 'Parquet'}."
    return case


globals().update({f"{name}_{form}": _case(query, form) for form in TARGETS for name, query in QUERIES.items() if query.polars})


def mean_parquet(bench: Bench) -> None:
    """The geometric mean of the ratios from Parquet that this run has found."""
    if parquet_ratios:
        bench.report(f"speed against the fastest peer, in {len(parquet_ratios)} cases", statistics.geometric_mean(parquet_ratios), at_least=1.5)
