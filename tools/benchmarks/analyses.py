"""The queries of db-benchmark, 1BRC and TPC-H as rankfold commands, beside their SQL.

tests/jobs/test_analyses.py checks each against DuckDB, and cases/analyses.py times those that have a form for Polars.
"""

import dataclasses
import shlex
from collections.abc import Mapping
from pathlib import Path

TEXT, INTEGER, DOUBLE, MONEY, DATE = "VARCHAR", "INTEGER", "DOUBLE", "DECIMAL(15,2)", "DATE"


@dataclasses.dataclass(frozen=True)
class Source:
    """A table that `rankfold generate` makes, and the types of its columns in SQL."""

    generate: str
    columns: dict[str, str]
    has_header: bool = True
    delimiter: str = ","

    def reading(self, path: Path | str) -> list[str]:
        """The file as rankfold's arguments."""
        if self.has_header or str(path).endswith(".parquet"):
            return [str(path)]
        return [str(path), "--delimiter", self.delimiter, "--names", ",".join(self.columns)]

    def duckdb(self, path: Path | str) -> str:
        if str(path).endswith(".parquet"):
            return f"read_parquet('{path}')"
        return f"""read_csv('{path}', header = {self.has_header}, delim = '{self.delimiter}', auto_detect = false,
                            quote = '"', escape = '"', columns = {self.columns})"""


def _typed(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


SOURCES = {
    "groups": Source("groups", _typed(TEXT, "id1 id2 id3") | _typed(INTEGER, "id4 id5 id6 v1 v2") | {"v3": DOUBLE}),
    "x": Source("joins --table left", _typed(INTEGER, "id1 id2 id3") | _typed(TEXT, "id4 id5 id6") | {"v1": DOUBLE}),
    "small": Source("joins --table small", {"id1": INTEGER, "id4": TEXT, "v2": DOUBLE}),
    "medium": Source("joins --table medium", _typed(INTEGER, "id1 id2") | _typed(TEXT, "id4 id5") | {"v2": DOUBLE}),
    "big": Source("joins --table big", _typed(INTEGER, "id1 id2 id3") | _typed(TEXT, "id4 id5 id6") | {"v2": DOUBLE}),
    "weather": Source("weather --semicolons", {"station": TEXT, "temperature": DOUBLE}, has_header=False, delimiter=";"),
    "lineitem": Source("lineitem", _typed("BIGINT", "l_orderkey l_partkey l_suppkey l_linenumber")
                       | _typed(MONEY, "l_quantity l_extendedprice l_discount l_tax") | _typed(TEXT, "l_returnflag l_linestatus")
                       | _typed(DATE, "l_shipdate l_commitdate l_receiptdate") | _typed(TEXT, "l_shipinstruct l_shipmode l_comment")),
    "orders": Source("orders", {"o_orderkey": "BIGINT", "o_custkey": "BIGINT", "o_orderstatus": TEXT, "o_totalprice": MONEY,
                                "o_orderdate": DATE, "o_orderpriority": TEXT, "o_clerk": TEXT, "o_shippriority": INTEGER, "o_comment": TEXT}),
    "customer": Source("customer", {"c_custkey": "BIGINT", "c_name": TEXT, "c_address": TEXT, "c_nationkey": INTEGER, "c_phone": TEXT,
                                    "c_acctbal": MONEY, "c_mktsegment": TEXT, "c_comment": TEXT}),
}


@dataclasses.dataclass(frozen=True)
class Query:
    """In the commands and the SQL, {name} stands for that one of SOURCES, and {last} for the result of the command before.

    `keys` and then `values` name the columns of the last command's result that the SQL gives. Keys agree as text, and values
    as numbers. `polars` follows the scan of the one table, and `clickhouse` is given where its SQL differs.
    """

    title: str
    commands: list[str]
    sql: str
    keys: str
    values: str
    polars: str = ""
    clickhouse: str = ""

    @property
    def tables(self) -> list[str]:
        return [name for name in SOURCES if f"{{{name}}}" in self.sql]

    def arguments(self, paths: Mapping[str, Path | str], folder: Path, output: Path | str) -> list[list[str]]:
        """Each command's. The results on the way go into `folder`."""
        files = {f"{{{name}}}": SOURCES[name].reading(paths[name]) for name in self.tables}
        commands = []
        for number, command in enumerate(self.commands, 1):
            result = str(output if number == len(self.commands) else folder / f"step{number}.tsv")
            commands.append([part for word in shlex.split(command) for part in files.get(word, [word])] + ["-o", result])
            files["{last}"] = [result]
        return commands

    def duckdb(self, paths: Mapping[str, Path | str]) -> str:
        return self.sql.format(**{name: SOURCES[name].duckdb(paths[name]) for name in self.tables})


def _join(title: str, table: str, key: str, how: str = "inner") -> Query:
    left, right = list(SOURCES["x"].columns), [name for name in SOURCES[table].columns if name != key]
    return Query(
        f"db-benchmark's join with the {table} table, {title}",
        [f"join {{x}} {{{table}}} --on {key} --how {how}"],
        f"""SELECT {", ".join(f"x.{name}" for name in left[:-1])}, {", ".join(f"y.{name}" for name in right[:-1])}, v1, v2
            FROM {{x}} x {how} JOIN {{{table}}} y USING ({key})""",
        " ".join([*left[:-1], *(f"right_{name}" for name in right[:-1])]), "v1 v2")


QUERIES = {
    "q1": Query(
        "db-benchmark's sum by 100 texts",
        ["count {groups} --key id1 --sum v1"],
        "SELECT id1, sum(v1) FROM {groups} GROUP BY id1",
        "id1", "sum_v1",
        polars="group_by('id1').agg(pl.sum('v1'))"),
    "q2": Query(
        "db-benchmark's sum by 10,000 pairs of texts",
        ["count {groups} --key id1,id2 --sum v1"],
        "SELECT id1, id2, sum(v1) FROM {groups} GROUP BY id1, id2",
        "id1 id2", "sum_v1",
        polars="group_by('id1', 'id2').agg(pl.sum('v1'))"),
    "q3": Query(
        "db-benchmark's sum and mean by many texts",
        ["count {groups} --key id3 --sum v1 --mean v3"],
        "SELECT id3, sum(v1), avg(v3) FROM {groups} GROUP BY id3",
        "id3", "sum_v1 mean_v3",
        polars="group_by('id3').agg(pl.sum('v1'), pl.mean('v3'))"),
    "q4": Query(
        "db-benchmark's three means by 100 integers",
        ["count {groups} --key id4 --mean v1,v2,v3"],
        "SELECT id4, avg(v1), avg(v2), avg(v3) FROM {groups} GROUP BY id4",
        "id4", "mean_v1 mean_v2 mean_v3",
        polars="group_by('id4').agg(pl.mean('v1', 'v2', 'v3'))"),
    "q5": Query(
        "db-benchmark's three sums by many integers",
        ["count {groups} --key id6 --sum v1,v2,v3"],
        "SELECT id6, sum(v1), sum(v2), sum(v3) FROM {groups} GROUP BY id6",
        "id6", "sum_v1 sum_v2 sum_v3",
        polars="group_by('id6').agg(pl.sum('v1', 'v2', 'v3'))"),
    "q6": Query(
        "db-benchmark's median and deviation by 10,000 pairs of integers",
        ["count {groups} --key id4,id5 --median v3 --sd v3"],
        "SELECT id4, id5, quantile_cont(v3, 0.5), stddev_samp(v3) FROM {groups} GROUP BY id4, id5",
        "id4 id5", "median_v3 sd_v3",
        polars="group_by('id4', 'id5').agg(median=pl.median('v3'), sd=pl.std('v3'))",
        clickhouse="SELECT id4, id5, quantileExactInclusive(0.5)(v3), stddevSamp(v3) FROM {groups} GROUP BY id4, id5"),
    "q7": Query(
        "db-benchmark's maximum less minimum by many texts",
        ["count {groups} --key id3 --max v1 --min v2", "select {last} --let 'spread=max_v1 - min_v2' --columns id3,spread"],
        "SELECT id3, max(v1) - min(v2) FROM {groups} GROUP BY id3",
        "id3", "spread",
        polars="group_by('id3').agg(pl.max('v1') - pl.min('v2'))"),
    "q8": Query(
        "db-benchmark's two greatest for each of many integers",
        ["sort {groups} --key v3:n:desc --top 2 --by id6 --columns id6,v3"],
        "SELECT id6, v3 FROM {groups} QUALIFY row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) <= 2",
        "id6", "v3",
        polars="group_by('id6').agg(pl.col('v3').top_k(2)).explode('v3')",
        clickhouse="SELECT id6, -arrayJoin(groupArraySorted(2)(-v3)) FROM {groups} GROUP BY id6"),
    "q9": Query(
        "db-benchmark's squared correlation by 10,000 pairs",
        ["count {groups} --key id2,id4 --corr v1:v2", "select {last} --let 'r2=pow(corr_v1_v2, 2)' --columns id2,id4,r2"],
        "SELECT id2, id4, pow(corr(v1, v2), 2) FROM {groups} GROUP BY id2, id4",
        "id2 id4", "r2",
        polars="group_by('id2', 'id4').agg(pl.corr('v1', 'v2') ** 2)"),
    "q10": Query(
        "db-benchmark's sum and count by six keys, with a group for nearly every row",
        ["count {groups} --key id1,id2,id3,id4,id5,id6 --sum v3"],
        "SELECT id1, id2, id3, id4, id5, id6, sum(v3), count(*) FROM {groups} GROUP BY id1, id2, id3, id4, id5, id6",
        "id1 id2 id3 id4 id5 id6", "sum_v3 count",
        polars="group_by('id1', 'id2', 'id3', 'id4', 'id5', 'id6').agg(pl.sum('v3'), pl.len())"),
    "join1": _join("on an integer", "small", "id1"),
    "join2": _join("on an integer", "medium", "id2"),
    "join3": _join("keeping all left rows", "medium", "id2", "left"),
    "join4": _join("on a text", "medium", "id5"),
    "join5": _join("on an integer", "big", "id3"),
    "weather": Query(
        "1BRC's least, mean and greatest temperature for each station",
        ["count {weather} --key station --min temperature --mean temperature --max temperature", "sort {last} --key station"],
        "SELECT station, min(temperature), avg(temperature), max(temperature) FROM {weather} GROUP BY station ORDER BY station",
        "station", "min_temperature mean_temperature max_temperature",
        polars="""group_by('station').agg(min=pl.min('temperature'), mean=pl.mean('temperature'), max=pl.max('temperature'))
                  .sort('station')"""),
    "tpch1": Query(
        "TPC-H's Q1, the summary of prices",
        ["""count {lineitem} --filter "l_shipdate <= '1998-09-02'" --key l_returnflag,l_linestatus
            --let 'net=l_extendedprice * (1 - l_discount)' --let 'charge=net * (1 + l_tax)'
            --sum l_quantity,l_extendedprice,net,charge --mean l_quantity,l_extendedprice,l_discount""",
         "sort {last} --key l_returnflag,l_linestatus"],
        """SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)),
                  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
           FROM {lineitem} WHERE l_shipdate <= DATE '1998-09-02'
           GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus""",
        "l_returnflag l_linestatus",
        "sum_l_quantity sum_l_extendedprice sum_net sum_charge mean_l_quantity mean_l_extendedprice mean_l_discount count",
        polars="""filter(pl.col('l_shipdate') <= pl.date(1998, 9, 2))
                  .with_columns(net=pl.col('l_extendedprice') * (1 - pl.col('l_discount'))).group_by('l_returnflag', 'l_linestatus')
                  .agg(pl.sum('l_quantity', 'l_extendedprice', 'net'), (pl.col('net') * (1 + pl.col('l_tax'))).sum().alias('charge'),
                       pl.mean('l_quantity', 'l_extendedprice', 'l_discount').name.prefix('mean_'), pl.len())
                  .sort('l_returnflag', 'l_linestatus')"""),
    "tpch3": Query(
        "TPC-H's Q3, the ten unshipped orders that are worth most",
        ["""join {orders} {customer} --on o_custkey=c_custkey --columns o_orderkey,o_orderdate,o_shippriority
            --left-filter "o_orderdate < '1995-03-15'" --right-filter "c_mktsegment = 'BUILDING'" """,
         """join {lineitem} {last} --on l_orderkey=o_orderkey --columns l_orderkey,o_orderdate,o_shippriority,net
            --left-filter "l_shipdate > '1995-03-15'" --left-let 'net=l_extendedprice * (1 - l_discount)'""",
         "count {last} --key l_orderkey,o_orderdate,o_shippriority --sum net",
         "sort {last} --key sum_net:n:desc,o_orderdate --top 10"],
        """SELECT l_orderkey, o_orderdate, o_shippriority, sum(l_extendedprice * (1 - l_discount)) AS revenue
           FROM {customer} JOIN {orders} ON c_custkey = o_custkey JOIN {lineitem} ON l_orderkey = o_orderkey
           WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
           GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY revenue DESC, o_orderdate LIMIT 10""",
        "l_orderkey o_orderdate o_shippriority", "sum_net"),
    "tpch6": Query(
        "TPC-H's Q6, the revenue that small discounts cost",
        ["""count {lineitem} --filter "l_shipdate >= '1994-01-01' and l_shipdate < '1995-01-01'"
            --filter 'l_discount between 0.05 and 0.07 and l_quantity < 24' --let 'lost=l_extendedprice * l_discount' --sum lost"""],
        """SELECT sum(l_extendedprice * l_discount) FROM {lineitem}
           WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
             AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
        "", "sum_lost",
        polars="""filter(pl.col('l_shipdate').is_between(pl.date(1994, 1, 1), pl.date(1994, 12, 31)),
                         pl.col('l_discount').is_between(0.05, 0.07), pl.col('l_quantity') < 24)
                  .select((pl.col('l_extendedprice') * pl.col('l_discount')).sum())"""),
}
