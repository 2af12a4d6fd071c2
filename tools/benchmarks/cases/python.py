"""The Python package, against PySpark and against the commands.

Both sides run the same functions, and write lines. rankfold sorts its lines, which Spark is not asked to do.
Spark's peak memory is not its JVM's.
"""

import re
import textwrap

from .. import inputs, peers
from ..programs import Program
from ..runner import Bench

EDITS = 4_000_000
TABLE_ROWS = 15_000_000

OURS = """
import operator
import rankfold as rf

{functions}
({records}).write('{{output}}')
"""

SPARK = """
import operator, time
spark = spark.sparkContext
start = time.perf_counter()
{functions}
({records}).saveAsTextFile('{{output}}')
print('the job took', time.perf_counter() - start)
"""

EDIT = """
    def edit(line):
        number, _, _, contributor = line.split(',')
        return contributor, int(number)
"""


def _ours(bench: Bench, functions: str, records: str) -> Program:
    return bench.script(OURS.format(functions=textwrap.dedent(functions), records=records), ending=".txt")


def _spark(bench: Bench, functions: str, records: str, label: str = "Spark") -> Program | None:
    return peers.spark_script(bench, SPARK.format(functions=textwrap.dedent(functions), records=records), label, ".txt")


def _compare(bench: Bench, ours: Program, *sparks: Program | None, at_least: float) -> None:
    our_run, *others = bench.race(ours, *sparks, at_least=at_least)
    if jobs := [float(re.search(r"the job took (\S+)", run.log)[1]) for run in others]:
        bench.report("the same, without the start of Spark's JVM", min(jobs) / our_run.seconds)


def _without_header(bench: Bench, table: inputs.Table) -> str:
    return str(bench.derive("rows.txt", f"tail -n +2 '{table.path}' > {{output}}"))


def wordcount(bench: Bench) -> None:
    """400 MB of Zipf text with 300,000 distinct words through flat_map, map and reduce_by_key, with Python functions."""
    text = bench.generate("words.txt", "text", inputs.LINES * 2 // 5, "--words", 300_000)
    line = "map(lambda pair: f'{pair[0]} {pair[1]}')"
    ours = _ours(bench, "", f"rf.read_lines('{text}').flat_map(str.split).map(lambda word: (word, 1)).reduce_by_key(operator.add).{line}")
    spark = _spark(bench, "", f"""spark.textFile('{text}').flatMap(str.split).map(lambda word: (word, 1))
                                  .reduceByKey(operator.add, {bench.ranks}).{line}""")
    _compare(bench, ours, spark, at_least=5)


def join(bench: Bench) -> None:
    """4 million revisions with a million users, parsed and printed by Python functions."""
    edits, users = _without_header(bench, inputs.revisions(bench, rows=EDITS)), _without_header(bench, inputs.users(bench))
    functions = EDIT + """
    def user(line):
        contributor, _, city = line.split(',')
        return contributor, city
    """
    ours = _ours(bench, functions, f"""rf.read_lines('{edits}').map(edit).join(rf.read_lines('{users}').map(user))
                                       .map(lambda row: f'{{row[0]}} {{row[1]}} {{row[2]}}')""")
    shuffled = _spark(bench, functions, f"""spark.textFile('{edits}').map(edit).join(spark.textFile('{users}').map(user), {bench.ranks})
                                            .map(lambda row: f'{{row[0]}} {{row[1][0]}} {{row[1][1]}}')""")
    # The users' keys are distinct and fit in memory, so Spark can do without a shuffle.
    broadcast = _spark(bench, functions + f"""
    cities = spark.broadcast(spark.textFile('{users}').map(user).collectAsMap())

    def joined(edits):
        city = cities.value
        return (f'{{name}} {{number}} {{city[name]}}' for name, number in edits if name in city)
    """, f"spark.textFile('{edits}').map(edit).mapPartitions(joined)", "Spark, with a broadcast dict")
    _compare(bench, ours, shuffled, broadcast, at_least=3)


def group_by_key(bench: Bench) -> None:
    """Each contributor's longest pause in 4 million revisions, by a Python function of the whole group."""
    edits = _without_header(bench, inputs.revisions(bench, rows=EDITS))
    functions = EDIT + """
    def longest_pause(group):
        numbers = sorted(group[1])
        return f'{group[0]} {max(map(operator.sub, numbers[1:], numbers), default=0)}'
    """
    ours = _ours(bench, functions, f"rf.read_lines('{edits}').map(edit).group_by_key().map(longest_pause)")
    spark = _spark(bench, functions, f"spark.textFile('{edits}').map(edit).groupByKey({bench.ranks}).map(longest_pause)")
    _compare(bench, ours, spark, at_least=3)


def table_methods(bench: Bench) -> None:
    """Methods of Table against their commands, on 15 million revisions and 30 million links."""
    edits, users = inputs.revisions(bench, rows=TABLE_ROWS).path, inputs.users(bench).path
    links = inputs.graph(bench, "rmat", part=2)
    for (name, path, *options), method in (
        (("count", edits, "--key", "contributor", "--sum", "id"), "count(key='contributor', sum='id')"),
        (("sort", edits, "--key", "timestamp"), "sort(key='timestamp')"),
        (("join", edits, users, "--on", "contributor"), f"join(rf.read('{users}'), on='contributor')"),
        (("pagerank", links), "pagerank()"),
    ):
        command, script = bench.time(
            bench.command(name, path, *options, label=f"rankfold {name}"),
            bench.script(f"import rankfold as rf\nrf.read('{path}').{method}.write('{{output}}')", label=f"Table.{name}"))
        bench.agree(script, command)
        bench.report("cost of the method", script.seconds / command.seconds, at_most=1.1)
        command.output.unlink()
        script.output.unlink()


def start_up(bench: Bench) -> None:
    """Importing the package and running a tiny job without mpirun, against starting Python."""
    python, job = bench.time(bench.script("pass", label="Python alone", ranks=0),
                             bench.script("import rankfold as rf\nassert rf.range(100).map(lambda n: n * n).sum() == 328350", ranks=0))
    bench.report("more than Python", job.seconds - python.seconds, "s", at_most=0.15)
