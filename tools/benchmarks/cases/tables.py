"""Count, top, sort, join and distinct on tables. The peers are given the schema, so they sniff nothing."""


ROWS = 50_000_000  # 3 GB.
USERS = 1_000_000
KEYS = 100_000_000  # 3 GB.
REVISIONS = {"id": "BIGINT", "title": "VARCHAR", "timestamp": "VARCHAR", "contributor": "VARCHAR"}
USER_COLUMNS = {"contributor": "VARCHAR", "age": "BIGINT", "city": "VARCHAR"}
YOUNG = ("--right-where", "age >= 18", "--right-where", "age <= 21")


def _revisions(bench, name="revisions.csv", *options, rows=ROWS):
    return bench.generate(name, "revisions", rows, "--users", bench.scaled(USERS), *options)


def _users(bench):
    return bench.generate("users.csv", "users", USERS)


def _duckdb_table(path, columns=REVISIONS):
    if ".jsonl" in path.name:
        return f"read_json('{path}', format = 'newline_delimited', columns = {columns})"
    return f"""read_csv('{path}', header = true, auto_detect = false, quote = '"', escape = '"', columns = {columns})"""


def _polars_table(path, columns=REVISIONS):
    types = ", ".join(f"'{name}': pl.{'Int64' if kind == 'BIGINT' else 'String'}" for name, kind in columns.items())
    if ".jsonl" in path.name:
        return f"pl.scan_ndjson('{path}', schema={{{types}}})"
    return f"pl.scan_csv('{path}', schema={{{types}}})"


def _count(bench, path, at_least, columns=REVISIONS):
    ours = bench.rankfold("count", path, "--key", "contributor")
    duckdb = bench.duckdb(f"""
        SELECT contributor, count(*) AS count FROM {_duckdb_table(path, columns)}
        GROUP BY contributor ORDER BY count DESC, contributor""")
    polars = bench.polars(f"""{_polars_table(path, columns)}.group_by('contributor').len('count')
        .sort(['count', 'contributor'], descending=[True, False])""")
    bench.compare(ours, duckdb, polars, at_least=at_least)


def count(bench):
    """Revisions by contributor: 3 GB, a million contributors by Zipf's law."""
    _count(bench, _revisions(bench), at_least=2)


def count_quoted(bench):
    """The same, with quotes around one title in four."""
    _count(bench, _revisions(bench, "quoted.csv", "--punctuate"), at_least=1.5)


def count_jsonl(bench):
    """The same on half the rows as JSONL."""
    _count(bench, _revisions(bench, "revisions.jsonl", rows=ROWS // 2), at_least=1.5, columns={"contributor": "VARCHAR"})


def count_gzip(bench):
    """The same on half the rows as one gzip file."""
    plain = _revisions(bench, rows=ROWS // 2)
    _count(bench, bench.derive("revisions.csv.gz", f"gzip -1 < '{plain}' > {{output}}"), at_least=1.5)


def measures(bench):
    """Count, sum, maximum and mean by month."""
    path = _revisions(bench)
    ours = bench.rankfold("count", path, "--key", "yearmonth(timestamp)", "--sum", "id", "--max", "id")
    duckdb = bench.duckdb(f"""
        SELECT timestamp[:7] AS "yearmonth(timestamp)", count(*) AS count, sum(id) AS sum_id, max(id) AS max_id
        FROM {_duckdb_table(path)} GROUP BY 1 ORDER BY count DESC, 1""")
    polars = bench.polars(f"""{_polars_table(path)}
        .group_by(pl.col('timestamp').str.head(7).alias('yearmonth(timestamp)'))
        .agg(count=pl.len(), sum_id=pl.col('id').sum(), max_id=pl.col('id').max())
        .sort(['count', 'yearmonth(timestamp)'], descending=[True, False])""")
    bench.compare(ours, duckdb, polars)


def top(bench):
    """The ten most frequent timestamps, where nearly all are distinct."""
    path = _revisions(bench)
    ours = bench.rankfold("top", path, "--key", "timestamp")
    duckdb = bench.duckdb(f"""
        SELECT 'timestamp' AS "column", timestamp AS value, count(*) AS count FROM {_duckdb_table(path)}
        GROUP BY value ORDER BY count DESC, value LIMIT 10""")
    polars = bench.polars(f"""{_polars_table(path)}.group_by(value='timestamp').len('count')
        .sort(['count', 'value'], descending=[True, False]).head(10)
        .select(pl.lit('timestamp').alias('column'), 'value', 'count')""")
    bench.compare(ours, duckdb, polars, at_least=2.5)


def sort(bench):
    """All rows by timestamp, stably. The ids follow input order."""
    path = _revisions(bench)
    ours = bench.rankfold("sort", path, "--key", "timestamp")
    duckdb = bench.duckdb(f"SELECT * FROM {_duckdb_table(path)} ORDER BY timestamp, id")
    polars = bench.polars(f"{_polars_table(path)}.sort('timestamp', maintain_order=True)")
    bench.compare(ours, duckdb, polars, at_least=2.5)


def _join(bench, where, sql_test, polars_test):
    path, users = _revisions(bench), _users(bench)
    ours = bench.rankfold("join", path, users, "--on", "contributor", *where)
    duckdb = bench.duckdb(f"""
        SELECT r.*, age, city FROM {_duckdb_table(path)} r JOIN {_duckdb_table(users, USER_COLUMNS)} u
        USING (contributor) WHERE {sql_test} ORDER BY contributor, id""")
    polars = bench.polars(f"""{_polars_table(path)}
        .join({_polars_table(users, USER_COLUMNS)}.filter({polars_test}), on='contributor')
        .sort('contributor', 'id')""")
    bench.compare(ours, duckdb, polars, at_least=2)


def join(bench):
    """Each revision with its user, in key order."""
    _join(bench, (), "true", "True")


def join_filtered(bench):
    """The revisions of the users aged 18 to 21, who are one in twenty."""
    _join(bench, YOUNG, "age BETWEEN 18 AND 21", "pl.col('age').is_between(18, 21)")


def distinct(bench):
    """100 million distinct lines of 31 bytes."""
    path = bench.generate("keys.txt", "keys", KEYS)
    ours = bench.rankfold("distinct", path)
    duckdb = bench.duckdb(f"""
        SELECT count(*) AS "distinct" FROM (SELECT DISTINCT line FROM read_csv('{path}',
            columns = {{line: 'VARCHAR'}}, quote = '', escape = '', header = false, auto_detect = false))""")
    polars = bench.polars(f"""pl.scan_csv('{path}', schema={{'line': pl.String}}, quote_char=None, has_header=False)
        .select(distinct=pl.col('line').n_unique())""")
    bench.compare(ours, duckdb, polars, at_least=2.5)


def memory(bench):
    """Each job with ten times as much input as all ranks have memory."""
    path, users = _revisions(bench), _users(bench)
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
