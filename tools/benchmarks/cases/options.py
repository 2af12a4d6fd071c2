"""Every command with each option that changes its work, from the command line and from Python, to find the slow ones.

They have no peers. The inputs are about 2 GB each, so --scale 0.0005 gives 1 MB and --scale 0.05 gives 100 MB.
"""

import shlex
import statistics
from pathlib import Path

from .. import inputs
from ..runner import Bench

ITEMS = 15_000_000

SAVING = "--checkpoint {side}-state.h5 --checkpoint-every 1s"
SAVES = "rf.configure(checkpoint=side + '-state.h5', checkpoint_every='1s'); "

# Each job is a command line, and the same in Python. In the line, {input} stands for the case's input, {side} for a
# file that the job may write, and a last word that starts with a dot for the ending of the result. Python has
# variables of these names, and `table` for the input. Its last expression is written, with the options in `how`.
TABLES = [
    ("select {input}", "table.select()"),
    ("select {input} --columns l_orderkey,l_comment", "table.select(columns='l_orderkey,l_comment')"),
    ("select {input} --limit 1000", "table.select(limit=1000)"),
    ("select {input} --where 'l_comment ~ a.*b.*c'", "table.where('l_comment ~ a.*b.*c')"),
    ("select {input} --filter 'l_quantity > 24 and year(l_shipdate) = 1995'", "table.filter('l_quantity > 24 and year(l_shipdate) = 1995')"),
    ("select {input} --let 'net=l_extendedprice * (1 - l_discount)' --let 'root=sqrt(l_quantity)' --columns net,root",
     "table.let(net='l_extendedprice * (1 - l_discount)', root='sqrt(l_quantity)').select(columns='net,root')"),
    ("""select {input} --let 'short=upper(substr(l_comment, 2, 8))' --let "plain=replace(l_comment, ' ', '_')" --columns short,plain""",
     """table.let(short='upper(substr(l_comment, 2, 8))', plain="replace(l_comment, ' ', '_')").select(columns='short,plain')"""),
    ("select {input} --types l_quantity:integer,l_tax:double,l_shipdate:time .jsonl",
     "rf.read(input, types='l_quantity:integer,l_tax:double,l_shipdate:time')"),
    ("select {input} --na AIR --skip-bad", "rf.read(input, na='AIR', skip_bad=True)"),
    ("select {input} --encoding latin1", "rf.read(input, encoding='latin1')"),
    ("select {input} --for-spreadsheet .csv", "how['for_spreadsheet'] = True; table"),
    *((f"select {{input}} {ending}", "table") for ending in (".jsonl", ".parquet", ".h5", ".csv.gz", ".csv.zst")),
    (f"select {{input}} {SAVING}", SAVES + "table"),
    ("count {input} --key l_shipmode,l_returnflag", "table.count(key='l_shipmode,l_returnflag')"),
    ("count {input} --key l_partkey --sum l_extendedprice --mean l_quantity --min l_shipdate --max l_tax",
     "table.count(key='l_partkey', sum='l_extendedprice', mean='l_quantity', min='l_shipdate', max='l_tax')"),
    ("count {input} --key l_suppkey --median l_extendedprice --quantile l_quantity:0.9",
     "table.count(key='l_suppkey', median='l_extendedprice', quantile='l_quantity:0.9')"),
    ("count {input} --key l_shipdate --sd l_extendedprice --corr l_quantity:l_tax",
     "table.count(key='l_shipdate', sd='l_extendedprice', corr='l_quantity:l_tax')"),
    ("count {input} --key l_shipmode --distinct l_partkey", "table.count(key='l_shipmode', distinct='l_partkey')"),
    ("count {input} --key l_comment --top 10 --min-count 2", "table.count(key='l_comment', top=10, min_count=2)"),
    ("count {input} --key 'month(l_shipdate)' --time-format %Y-%m-%d", "rf.read(input, time_format='%Y-%m-%d').count(key='month(l_shipdate)')"),
    ("count {input} --key l_comment --memory 64M", "rf.configure(memory='64M'); table.count(key='l_comment')"),
    ("top {input} --key l_partkey --key l_suppkey --weight l_quantity", "table.top(key=['l_partkey', 'l_suppkey'], weight='l_quantity')"),
    ("top {input} --key l_partkey --approx --save {side}.h5", "table.top(key='l_partkey', approx=True, save=side + '.h5')"),
    ("distinct {input}", "table.distinct()"),
    ("distinct {input} --key l_partkey --by l_shipdate", "table.distinct(key='l_partkey', by='l_shipdate')"),
    ("distinct {input} --key l_partkey --by l_shipdate --approx", "table.distinct(key='l_partkey', by='l_shipdate', approx=True)"),
    ("bloom {input} --key l_comment --save {side}.h5", "table.bloom(key='l_comment', save=side + '.h5')"),
    ("bloom {input} --key l_partkey --by l_shipmode --capacity 1000000 --save {side}.h5",
     "table.bloom(key='l_partkey', by='l_shipmode', capacity=1000000, save=side + '.h5')"),
    ("sort {input} --key l_comment", "table.sort(key='l_comment')"),
    ("sort {input} --key l_shipdate:t,l_extendedprice:n:desc", "table.sort(key='l_shipdate:t,l_extendedprice:n:desc')"),
    ("sort {input} --key l_comment --top 100", "table.sort(key='l_comment', top=100)"),
    ("sort {input} --key l_extendedprice:n --top 3 --by l_suppkey", "table.sort(key='l_extendedprice:n', top=3, by='l_suppkey')"),
    ("sort {input} --key l_comment --memory 64M", "rf.configure(memory='64M'); table.sort(key='l_comment')"),
    (f"sort {{input}} --key l_comment {SAVING}", SAVES + "table.sort(key='l_comment')"),
    ("join {input} {orders} --on l_orderkey=o_orderkey", "table.join(rf.read(orders), on='l_orderkey=o_orderkey')"),
    ("join {input} {orders} --on l_orderkey=o_orderkey --order left", "table.join(rf.read(orders), on='l_orderkey=o_orderkey', order='left')"),
    ("join {input} {orders} --on l_orderkey=o_orderkey --how outer --columns l_orderkey,o_clerk",
     "table.join(rf.read(orders), on='l_orderkey=o_orderkey', how='outer', columns='l_orderkey,o_clerk')"),
    ("join {input} {orders} --on l_orderkey=o_orderkey --how anti --right-where 'o_orderstatus = F'",
     "table.join(rf.read(orders).where('o_orderstatus = F'), on='l_orderkey=o_orderkey', how='anti')"),
    ("dedup {input}", "table.dedup()"),
    ("dedup {input} --key l_partkey --groups {side}.tsv", "table.dedup(key='l_partkey', groups=side + '.tsv')"),
    ("sample {input} --fraction 0.1", "table.sample(fraction=0.1)"),
    ("sample {input} --rows 1000", "table.sample(rows=1000)"),
    ("sample {input} --shuffle", "table.sample(shuffle=True)"),
    ("wordcount {input} --column l_comment --by l_shipmode", "table.wordcount(column='l_comment', by='l_shipmode')"),
]
TEXTS = [
    ("wordcount {input}", "table.wordcount()"),
    ("wordcount {input} --tokens space --keep-case --top 10", "table.wordcount(tokens='space', keep_case=True, top=10)"),
    ("wordcount {input} --stop-words {words} --min-count 5", "table.wordcount(stop_words=words, min_count=5)"),
    ("wordcount {input} --only-words {words}", "table.wordcount(only_words=words)"),
    ("wordcount {input} --by-file", "table.wordcount(by_file=True)"),
    ("wordcount {input} --ngrams 3", "table.wordcount(ngrams=3)"),
    ("style {input} {words} --pairs", "rf.style([input, words], pairs=True)"),
    ("pipe {input} --mapper 'cut -c1-8' --combiner uniq --reducer uniq --partitions 8",
     "table.pipe(mapper='cut -c1-8', combiner='uniq', reducer='uniq', partitions=8)"),
    ("dedup {input} --format text --key line --near 0.8", "rf.read(input, format='text').dedup(key='line', near=0.8)"),
]
GRAPHS = [
    ("pagerank {input}", "table.pagerank()"),
    ("pagerank {input} --undirected", "table.pagerank(undirected=True)"),
    ("pagerank {input} --simple", "table.pagerank(simple=True)"),
    ("pagerank {input} --personalize {pages} --damping 0.95", "table.pagerank(personalize=pages, damping=0.95)"),
    ("pagerank {input} --iterations 10 --top 10", "table.pagerank(iterations=10, top=10)"),
    (f"pagerank {{input}} {SAVING}", SAVES + "table.pagerank()"),
    ("components {input}", "table.components()"),
]


def _script(python: str, files: dict[str, Path]) -> str:
    settings, _, result = python.rpartition("; ")
    return "\n".join(["import rankfold as rf", *(f"{name} = {str(path)!r}" for name, path in files.items()),
                      "table, how = rf.read(input), dict()", settings, f"{result}.write('{{output}}', **how)"])


def _each(bench: Bench, jobs: list[tuple[str, str]], **files: Path) -> None:
    """Prints the bytes of input that each command takes in a second of one core, and what Python adds to its time."""
    files["side"] = bench.results / "side"
    costs = []
    for line, python in jobs:
        words = [word.format(**files) for word in shlex.split(line)]
        ending = words.pop() if words[-1].startswith(".") else ".tsv"
        command, script = bench.time(bench.command(*words, ending=ending, label=line.replace(" {input}", "")),
                                     bench.script(_script(python, files), label="  from Python", ending=ending))
        bench.agree(script, command)
        bench.report("  speed", files["input"].stat().st_size / 1e6 / command.cpu_seconds, "MB a CPU second")
        costs.append(script.seconds / command.seconds)
        command.output.unlink()
        script.output.unlink()
    bench.report("median cost of Python", statistics.median(costs))
    bench.report("highest cost of Python", max(costs))


def tables(bench: Bench) -> None:
    """On TPC-H's lineitem and orders."""
    _each(bench, TABLES, input=bench.generate("lineitem.csv", "lineitem", ITEMS), orders=bench.generate("orders.csv", "orders", ITEMS // 4))


def texts(bench: Bench) -> None:
    """On English."""
    text = inputs.english(bench)
    _each(bench, TEXTS, input=text, words=bench.derive("words.txt", f"head -n 1000 '{text}' | tr -cs a-z '\\n' > {{output}}"))


def graphs(bench: Bench) -> None:
    """On a web graph."""
    edges = inputs.graph(bench, "web")
    _each(bench, GRAPHS, input=edges, pages=bench.derive("pages.txt", f"head -n 1 '{edges}' | cut -f1 > {{output}}"))
