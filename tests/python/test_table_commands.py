"""Each command gives the same bytes from Python as from the command line, alone and in chains."""

import re
import unittest

from harness import RANKS
from scripts import ScriptCase

GENERATED = ("text", "keys", "graph", "revisions", "users", "wiki", "corpus", "groups", "joins", "weather", "lineitem",
             "orders", "customer")

# Each is a command line, and the same in Python. The files that commands save are compared through other commands.
CASES = [
    *((f"generate {kind} --rows 40 --seed 3", f"rf.generate_{kind}(rows=40, seed=3)") for kind in GENERATED),
    ("generate graph --rows 50 --shape web --urls --no-header",
     "rf.generate_graph(rows=50, shape='web', urls=True, no_header=True, pages=None)"),
    ("select edits.csv --columns title --columns id --where id>7 --limit 30",
     "edits.where('id>7').select(columns=['title', 'id'], limit=30)"),
    ("select odd.txt --format csv --delimiter ; --comment=-- --na=-1 --na [none] --encoding latin1 --skip-bad",
     "rf.read(Path('odd.txt'), format='csv', delimiter=';', comment='--', na=['-1', '[none]'], encoding='latin1', "
     "skip_bad=True).select()"),
    ("select [eu]dits.cs[v] --let a=id*2 --let b=a+1 --filter b%3=0", "rf.read('[eu]dits.cs[v]').let(a='id*2', b='a+1').filter('b%3=0')"),
    ("count edits.csv --key contributor --key year(timestamp) --sum id --quantile id:0.9 --min-count 2",
     "edits.count(key=('contributor', 'year(timestamp)'), sum='id', quantile='id:0.9', min_count=2)"),
    ("sort edits.csv --key id:n:desc --by contributor --top 2", "edits.sort(key='id:n:desc', by='contributor', top=2)"),
    ("sample edits.csv --fraction 0.1 --seed 5 --shuffle", "edits.sample(fraction=0.1, seed=5, shuffle=True)"),
    ("dedup corpus.jsonl --key text --near 0.8", "rf.read('corpus.jsonl').dedup(key='text', near=0.8)"),
    ("distinct edits.csv --key title --by contributor --approx", "edits.distinct(key='title', by='contributor', approx=True)"),
    ("top edits.csv --key contributor -n 3", "edits.top(key='contributor', n=3)"),
    ("join edits.csv users.csv --on contributor --how outer --right-where age<40",
     "edits.join(rf.read('users.csv').where('age<40'), on='contributor', how='outer')"),
    ("wordcount books --min-count 2 --stop-words stop.txt", "rf.read('books').wordcount(min_count=2, stop_words=Path('stop.txt'))"),
    ("wordcount wiki.xml --top 30", "rf.read('wiki.xml').wordcount(top=30)"),
    ("style books --most-frequent 20", "rf.read('books').style(most_frequent=20)"),
    ("style books/0.txt books/2.txt --pairs", "rf.style(['books/0.txt', Path('books/2.txt')], pairs=True)"),
    ("pipe books --mapper cat --reducer uniq --partitions 2", "rf.read('books').pipe(mapper='cat', reducer='uniq', partitions=2)"),
    # One mapper gets it all, for pipe has larger splits than the other commands.
    ("pipe long.txt --mapper wc --partitions 0", "rf.read('long.txt').pipe(mapper='wc', partitions=0)"),
    ("pipe long.txt --mapper wc --partitions 0 --split-size 1M", "rf.read('long.txt', split_size='1M').pipe(mapper='wc', partitions=0)"),
    ("pagerank edges.txt --damping 0.5 --scale pages", "rf.read('edges.txt').pagerank(damping=0.5, scale='pages')"),
    ("pagerank graph", "rf.read('graph').pagerank()"),
    ("pagerank site", "rf.read('site').pagerank()"),
    ("pagerank wiki.xml --top 10", "rf.read('wiki.xml').pagerank(top=10)"),
    ("pagerank wiki.xml --where id>5", "rf.read('wiki.xml').cache().where('id>5').pagerank()"),
    ("pagerank both.mtx", "rf.read('both.mtx').cache().pagerank()"),
    ("components edges.txt --where 2<30", "rf.read('edges.txt').where('2<30').components()"),
    ("links site", "rf.links('site')"),
    ("links wiki.xml --where id>5 --where id<40", "rf.read('wiki.xml').where('id>5').links(where='id<40')"),
    ("geowords texts.csv --places places.csv --min-count 1 --min-articles 1",
     "rf.read('texts.csv').geowords(rf.read('places.csv'), min_count=1, min_articles=1)"),
    ("geowords places.csv --text id --min-count 1 --min-articles 1 --by word",
     "rf.read('places.csv').geowords(text='id', min_count=1, min_articles=1, by='word')"),
    ("bloom edits.csv --key contributor --save command.h5", "edits.bloom(key='contributor', save='script.h5')"),
    ("sketch show command.h5", "rf.sketch_show('script.h5')"),
    ("sketch merge command.h5", "rf.sketch_merge('script.h5')"),
    ("sketch query command.h5 -- -x [y] z", "rf.sketch_query('script.h5', ['-x', '[y]', 'z'])"),
]

# Each is commands that are joined by files, and one chain. A command reads the result of the one before as "_".
CHAINS = [
    (["count edits.csv --let kb=id/1024 --filter kb>0.1 --key contributor --sum kb", "join _ users.csv --on contributor"],
     "edits.let(kb='id/1024').filter('kb>0.1').count(key='contributor', sum='kb').join(rf.read('users.csv'), on='contributor')"),
    (["join edits.csv users.csv --on contributor", "count _ --key city --mean age --filter id%2=0", "sort _ --key mean_age:n --top 9"],
     "edits.join(rf.read('users.csv'), on='contributor').filter('id%2=0').count(key='city', mean='age').sort(key='mean_age:n', top=9)"),
    (["count edits.csv --key contributor", "join edits.csv _ --on contributor", "sample _ --rows 20"],
     "edits.join(edits.count(key='contributor'), on='contributor').sample(rows=20)"),
    (["select edits.csv --filter id>100", "select _ --let id=id-200 --where id<0"],
     "edits.filter('id>100').let(id='id-200').where('id<0')"),
    (["dedup corpus.jsonl --key text", "wordcount _ --column text", "count _ --key count"],
     "rf.read('corpus.jsonl').dedup(key='text').cache().wordcount(column='text').count(key='count')"),
    (["links wiki.xml", "pagerank _", "select _ --limit 15"], "rf.links('wiki.xml').pagerank().select(limit=15)"),
    (["generate graph --rows 60 --pages 90", "components _", "top _ --key component"],
     "rf.generate_graph(rows=60, pages=90).components().top(key='component')"),
]

SCRIPT = """
import sys
from pathlib import Path
import rankfold as rf

edits = rf.read("edits.csv")
for number, table in enumerate(sys.argv[1:]):
    eval(table).write(f"script-{number}.tsv")
"""


class Commands(ScriptCase):
    def make_inputs(self):
        for kind, rows, name, *more in [
                ("revisions", 400, "edits.csv", "--users", 30, "--punctuate"), ("users", 25, "users.csv"),
                ("corpus", 30, "corpus.jsonl"), ("wiki", 60, "wiki.xml"), ("keys", 40000, "long.txt")]:
            self.output("generate", kind, "--rows", rows, "-o", name, *more)
        for book in range(3):
            self.file(f"books/{book}.txt", "".join(f"w{line * line % (7 + book)} the w{line % 5}\n" for line in range(60)))
        self.file("stop.txt", "the\n")
        self.file("odd.txt", "-- a note\nname;n\nZoë;-1\n[none];2\nshort\n".encode("latin1"))
        edges = "# links\n" + "".join(f"{page} {page * page % 41}\n" for page in range(50))
        self.file("edges.txt", edges)
        self.file("both.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 1\n")
        self.file("graph/edges.txt", edges)
        self.file("graph/README.md", "These are [links](edges.txt).\n")
        for page in range(4):
            self.file(f"site/{page}.md", f"[a]({(page + 1) % 4}.md) [b](0.md)\n")
        self.file("site/logo.png", b"\x89PNG\r\n\x1a\n\0\0")
        self.file("texts.csv", "id,text\nparis,the seine\noslo,the fjord\nlima,the sea\n")
        self.file("places.csv", "id,lon,lat\nparis,2.3,48.9\noslo,10.7,59.9\n")

    def assert_script_gives(self, cases, expected):
        for ranks in RANKS:
            self.script_output(SCRIPT, *(table for _, table in cases), ranks=ranks)
            for number, content in expected.items():
                with self.subTest(cases[number][1], ranks=ranks):
                    path = self.dir / f"script-{number}.tsv"
                    self.assertEqual(path.read_bytes(), content)
                    path.unlink()

    def written(self, line, name):
        """What a command writes, which is more than a header."""
        words = line.split()
        end = words.index("--") if "--" in words else len(words)
        self.output(*words[:end], "-o", name, *words[end:])
        content = (self.dir / name).read_bytes()
        self.assertTrue(content.count(b"\n") > 1 or words[0] == "pipe", line)
        return content

    def test_every_command_has_a_case_and_all_its_options(self):
        commands = re.findall(r"^  (\w+(?: \w+)?)  ", self.output("--help"), re.M)
        self.assertGreater(len(commands), 30)
        self.assertEqual([name for name in commands if not any(line.startswith(name + " ") for line, _ in CASES)], [])
        keywords = self.script_result("""
            import inspect, rankfold as rf
            functions = {name: getattr(owner, name) for owner in (rf, rf.Table) for name in vars(owner)}
            result = {name: [list(inspect.signature(function).parameters), function.__doc__]
                      for name, function in functions.items() if getattr(function, "__text_signature__", None)}
        """)
        for name in commands:
            with self.subTest(name):
                summary, _, rest = self.output(*name.split(), "--help").partition("\n")
                own = re.findall(r"^  --?([a-z][a-z-]*)\b(?!,)", rest.partition("Input and output:")[0], re.M)
                parameters, docstring = keywords[name.replace(" ", "_")]
                self.assertIn(summary, docstring)
                self.assertEqual({re.sub("^(left|right)-", "", option).replace("-", "_") for option in own} -
                                 {*parameters, *keywords["read"][0], "config"}, set())

    def test_each_command_gives_the_same_bytes(self):
        self.make_inputs()
        expected = {number: self.written(line, "command.tsv") for number, (line, _) in enumerate(CASES)}
        self.assert_script_gives(CASES, expected)

    def test_a_chain_gives_the_bytes_of_commands_that_are_joined_by_files(self):
        self.make_inputs()
        expected = {}
        for number, (lines, _) in enumerate(CHAINS):
            for step, line in enumerate(lines):
                expected[number] = self.written(line.replace(" _", f" {step - 1}.tsv"), f"{step}.tsv")
        self.assert_script_gives(CHAINS, expected)

    def test_write_has_the_options_of_the_output_for_that_call_alone(self):
        self.output("generate", "revisions", "--rows", 50, "-o", "edits.csv")
        cases = [("a.parquet", "", {}), ("b{}.csv.gz", "--shard-rows 20 --omit-header", {"shard_rows": 20, "omit_header": True}),
                 ("c.csv", "--for-spreadsheet", {"for_spreadsheet": True}), ("d.csv", "", {}), ("e.jsonl", "", {})]
        for folder in ("command", "script"):
            (self.dir / folder).mkdir()
        for name, options, _ in cases:
            self.output("count", "edits.csv", "--key", "title", "--sum", "id", "-o", f"command/{name}", *options.split())
        printed = self.script_output(f"""
            import rankfold as rf
            counts = rf.read("edits.csv").count(key="title", sum="id")
            for name, _, options in {cases}:
                counts.write("script/" + name, **options)
            counts.write("-")
        """, ranks=2)
        command, script = ({path.name: path.read_bytes() for path in (self.dir / folder).iterdir()}
                           for folder in ("command", "script"))
        self.assertEqual(script, command)
        self.assertEqual(printed, self.output("count", "edits.csv", "--key", "title", "--sum", "id"))


if __name__ == "__main__":
    unittest.main()
