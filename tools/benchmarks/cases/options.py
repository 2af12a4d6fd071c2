"""Every command with each option that changes its work, to find the slow ones. They have no peers or targets.

The inputs are about 2 GB each, so --scale 0.0005 gives 1 MB and --scale 0.05 gives 100 MB.
"""

import shlex
from pathlib import Path

from .. import inputs
from ..runner import Bench

ITEMS = 15_000_000

# In a line, {input} stands for the case's input, {side} for a file that the job may write, and a last word that
# starts with a dot for the ending of the result.
TABLES = """
    select {input}
    select {input} --columns l_orderkey,l_comment
    select {input} --limit 1000
    select {input} --where 'l_comment ~ a.*b.*c'
    select {input} --filter 'l_quantity > 24 and year(l_shipdate) = 1995'
    select {input} --let 'net=l_extendedprice * (1 - l_discount)' --let 'root=sqrt(l_quantity)' --columns net,root
    select {input} --let 'short=upper(substr(l_comment, 2, 8))' --let "plain=replace(l_comment, ' ', '_')" --columns short,plain
    select {input} --types l_quantity:integer,l_tax:double,l_shipdate:time .jsonl
    select {input} --na AIR --skip-bad
    select {input} --encoding latin1
    select {input} --for-spreadsheet .csv
    select {input} .jsonl
    select {input} .parquet
    select {input} .h5
    select {input} .csv.gz
    select {input} .csv.zst
    select {input} --checkpoint {side}-state.h5 --checkpoint-every 1s
    count {input} --key l_shipmode,l_returnflag
    count {input} --key l_partkey --sum l_extendedprice --mean l_quantity --min l_shipdate --max l_tax
    count {input} --key l_suppkey --median l_extendedprice --quantile l_quantity:0.9
    count {input} --key l_shipdate --sd l_extendedprice --corr l_quantity:l_tax
    count {input} --key l_shipmode --distinct l_partkey
    count {input} --key l_comment --top 10 --min-count 2
    count {input} --key 'month(l_shipdate)' --time-format %Y-%m-%d
    count {input} --key l_comment --memory 64M
    top {input} --key l_partkey --key l_suppkey --weight l_quantity
    top {input} --key l_partkey --approx --save {side}.h5
    distinct {input}
    distinct {input} --key l_partkey --by l_shipdate
    distinct {input} --key l_partkey --by l_shipdate --approx
    bloom {input} --key l_comment --save {side}.h5
    bloom {input} --key l_partkey --by l_shipmode --capacity 1000000 --save {side}.h5
    sort {input} --key l_comment
    sort {input} --key l_shipdate:t,l_extendedprice:n:desc
    sort {input} --key l_comment --top 100
    sort {input} --key l_extendedprice:n --top 3 --by l_suppkey
    sort {input} --key l_comment --memory 64M
    sort {input} --key l_comment --checkpoint {side}-state.h5 --checkpoint-every 1s
    join {input} {orders} --on l_orderkey=o_orderkey
    join {input} {orders} --on l_orderkey=o_orderkey --order left
    join {input} {orders} --on l_orderkey=o_orderkey --how outer --columns l_orderkey,o_clerk
    join {input} {orders} --on l_orderkey=o_orderkey --how anti --right-where 'o_orderstatus = F'
    dedup {input}
    dedup {input} --key l_partkey --groups {side}.tsv
    sample {input} --fraction 0.1
    sample {input} --rows 1000
    sample {input} --shuffle
    wordcount {input} --column l_comment --by l_shipmode
"""
TEXTS = """
    wordcount {input}
    wordcount {input} --tokens space --keep-case --top 10
    wordcount {input} --stop-words {words} --min-count 5
    wordcount {input} --only-words {words}
    wordcount {input} --by-file
    wordcount {input} --ngrams 3
    style {input} {words} --pairs
    pipe {input} --mapper 'cut -c1-8' --combiner uniq --reducer uniq --partitions 8
    dedup {input} --format text --key line --near 0.8
"""
GRAPHS = """
    pagerank {input}
    pagerank {input} --undirected
    pagerank {input} --simple
    pagerank {input} --personalize {pages} --damping 0.95
    pagerank {input} --iterations 10 --top 10
    pagerank {input} --checkpoint {side}-state.h5 --checkpoint-every 10
    components {input}
"""


def _each(bench: Bench, lines: str, **files: Path) -> None:
    """Prints the bytes of input that each job takes in a second of one core."""
    for line in map(str.strip, lines.strip().splitlines()):
        words = [word.format(side=bench.results / "side", **files) for word in shlex.split(line)]
        ending = words.pop() if words[-1].startswith(".") else ".tsv"
        run = bench.rankfold(*words, ending=ending, label=line.replace(" {input}", ""))
        bench.report("  speed", files["input"].stat().st_size / 1e6 / run.cpu_seconds, "MB a CPU second")
        run.output.unlink()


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
