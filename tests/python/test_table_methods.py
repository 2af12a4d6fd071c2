"""A Table's values, what it shows, and what it says of wrong calls."""

import textwrap
import unittest

from scripts import ScriptCase

# `said` gives the exception of a call, as "Type: message".
PRELUDE = """
import pickle
from datetime import date, datetime, timezone
from decimal import Decimal
import rankfold as rf

def said(call):
    try:
        eval(call)
    except Exception as error:
        return f"{type(error).__name__}: {error}"

def check(found, expected):
    assert repr(found) == repr(expected), (found, expected)
"""


class Tables(ScriptCase):
    def result_of(self, source, **options):
        return self.script_result(PRELUDE + "result = None\n" + textwrap.dedent(source), **options)

    def assert_messages(self, cases, **options):
        found = self.result_of(f"t = rf.read('t.csv')\nresult = [said(call) for call in {list(cases)!r}]", **options)
        for (call, expected), message in zip(cases.items(), found):
            with self.subTest(call):
                self.assertIn(expected, message or "nothing was raised")

    def test_cells_become_the_values_that_python_has(self):
        self.file("t.csv", "s,i,d,f,b,day,t,x\n"
                           "é,-7,1.50,0.1,true,2004-05-29,2004-05-29 08:20:10.1234567+02:00,00ff\n"
                           ",18446744073709551615,,,false,,1969-12-31T23:59:59.5Z,\nNA,,-0.001,-1e300,,0001-01-01,,7a\n")
        self.file("t.jsonl", '{"a":1,"b":[1,2.5,{"c":null}],"s":"\\u00e9\\n"}\n{"a":123456789012345678901234567890,"s":""}\n')
        for ranks in (1, 3):
            self.result_of("""
                types = "i:integer,d:decimal,f:double,b:boolean,day:date,t:time,x:binary"
                expected = [
                    ("é", -7, Decimal("1.50"), 0.1, True, date(2004, 5, 29),
                     datetime(2004, 5, 29, 6, 20, 10, 123456, timezone.utc), b"\\0\\xff"),
                    ("", 2**64 - 1, None, None, False, None, datetime(1969, 12, 31, 23, 59, 59, 500000, timezone.utc), None),
                    (None, None, Decimal("-0.001"), -1e300, None, date(1, 1, 1), None, b"z")]
                typed = rf.read("t.csv", types=types, na="NA", split_size=20)
                for table in (typed, typed.cache(), typed.select(limit=5), typed.sort(key="d").cache().sort(key="s:desc")):
                    check(sorted(map(repr, map(tuple, table.collect()))), sorted(map(repr, expected)))
                    check(table.schema, {"s": "text", **dict(pair.split(":") for pair in types.split(","))})
                check([tuple(row) for row in typed.collect()], expected)
                for place, name in enumerate(typed.columns[1:], 1):
                    check(sorted(repr(row[0]) for row in typed.dedup(key=name).count(key=name).collect()),
                          sorted({repr(row[place]) for row in expected}))
                typed.select(columns=["d", "day"]).write("t.parquet")
                assert rf.read("t.parquet").collect() == [(row[2], row[5]) for row in expected]
                check(tuple(rf.read("t.csv").collect()[0][:3]), ("é", "-7", "1.50"))
                check([row._asdict() for row in rf.read("t.jsonl").collect()],
                      [{"a": 1, "b": [1, 2.5, {"c": None}], "s": "é\\n"}, {"a": 123456789012345678901234567890, "b": None, "s": ""}])
                check(typed.filter("false").collect(), [])
            """, ranks=ranks)

    def test_any_name_can_be_a_field(self):
        self.file("t.csv", "count,class,a b,_x,1,__class__,_asdict\n1,2,3,4,5,6,7\n")
        self.result_of("""
            table = rf.read("t.csv", header=True).let(**{'x=y, "z"': "1", "self": "2"})
            [row] = table.collect()
            check(list(row._fields), table.columns)
            check(list(row._asdict().items())[-3:], [("_asdict", "7"), ('x=y, "z"', 1), ("self", 2)])
            check([row.count, getattr(row, "class"), getattr(row, "a b"), row._x, row[4]], list("12345"))
            again = pickle.loads(pickle.dumps(row))
            assert again == row and type(again) is type(row)
            check(repr(table.select(columns=["count", "a b"]).collect()), "[Row(count='1', 'a b'='3')]")
        """)

    def test_a_chain_reads_cells_as_their_file_spells_them(self):
        self.file("t.csv", "n;day;land\n1,234;03/04/2020;NA\n2;05/04/2020;?\n")
        self.result_of("""
            read = rf.read("t.csv", decimal="comma", time_format="%d/%m/%Y", na="?")
            for table in (read, read.cache(), read.sort(key="land").select(limit=9), read.join(read, on="day").cache()):
                check(tuple(table.count(sum="n", max="day").collect()[0]), (2, Decimal("3.234"), "2020-04-05"))
                check([row.land for row in table.filter("land is not null").collect()], ["NA"])
        """)

    def test_a_cache_outlives_its_file_and_keeps_plain_lines_plain(self):
        self.file("t.csv", "a\n1\n2\n")
        self.result_of("""
            import os
            kept = rf.read("t.csv").cache()
            os.remove("t.csv")
            check(repr(kept), "<Table read('t.csv').cache()>")
            check(kept.count(sum="a").collect()[0].sum_a, Decimal(3))
            rf.generate_keys(rows=3).write("keys.txt")
            rf.generate_keys(rows=3).cache().write("kept.txt")
            assert open("keys.txt").read() == open("kept.txt").read()
        """)

    def test_commands_on_graphs_use_a_cache_that_holds_all_that_its_files_say(self):
        links = [(f"{page % 7:02}", page * page % 11, page % 4) for page in range(30)]
        self.file("usual.csv", "weight,to,from\n" + "".join(f"{w},{t},{s}\n" for s, t, w in links))
        self.file("comma.csv", "source;target;weight\n" + "".join(f"{s};{t};{w},5\n" for s, t, w in links))
        self.file("named.tsv", "user\tfriend\n" + "".join(f"{s}\t{t}\n" for s, t, _ in links))
        self.file("keys.jsonl", "".join(f'{{"source": "{s}", "target": {t}, "weight": {w}}}\n' for s, t, w in links))
        self.file("both.csv", "# Undirected graph\nsource,target\na,b\nb,c\n")
        self.file("index.csv", ",source,target\n0,a,b\n1,b,c\n")
        self.file("bare.csv", "1,2\n2,3\n")
        self.file("doubt.csv", "ann,bob\nbob,cy\n")
        self.result_of("""
            import os
            rf.read("usual.csv", types="to:integer,weight:double").write("typed.parquet")
            results = lambda table, ends: [table.pagerank(**ends).collect(), table.components(**ends).collect()]
            for name in ("usual.csv", "comma.csv", "named.tsv", "keys.jsonl", "typed.parquet"):
                ends = {"source": "user", "target": "friend"} if name == "named.tsv" else {}
                expected, kept = results(rf.read(name), ends), rf.read(name).cache()
                if rf.rank() == 0:
                    os.remove(name)
                for table in (kept, kept.filter("1 = 1").cache()):
                    assert results(table, ends) == expected, name
            for name in ("both.csv", "index.csv", "bare.csv"):
                assert results(rf.read(name).cache(), {}) == results(rf.read(name), {}), name
            assert "may be a header or a link" in said("rf.read('doubt.csv').cache().pagerank().collect()")
        """, ranks=2)

    def test_show_prints_once_aligned_and_harmless(self):
        self.file("t.csv", 'name,n\n漢字,1\n"a\nb\x1b[2J\u202e\x9b",-20.5\ne\u0301,\nabcdefghijklmnopqrstuvwxyz0123,3\nlast,4\n')
        self.file("t.jsonl", '{"a":{"b":1,"c":[{}]},"s":"x\\":,}"}\n{}\n{"z":null}\n')
        self.assertEqual(self.script_output("""
            import rankfold as rf
            rf.read("t.csv").show(4, width=24)
            rf.read("t.csv").filter("n > 9").show()
            rf.read("t.jsonl").show()
        """, ranks=3), textwrap.dedent("""\
            name                          n
            ------------------------  -----
            漢字                          1
            a\\nb\\x1b[2J\\u202e\\x9b     -20.5
            e\u0301
            abcdefghijklmnopqrstuvw…      3
            (more than 4 rows)
            name  n
            ----  -
            (no rows)
            a.b  a.c   s      z
            ---  ----  -----  -
              1  [{}]  x":,}


        """))

    def test_show_stops_early_and_collect_refuses_what_cannot_fit(self):
        self.file("t.csv", "a,b\n" + "1,2\n" * 300_000 + "short\n")
        self.file("t.jsonl", '{"a":1}\n' * 100_000 + "broken\n")
        self.assert_messages({
            "rf.read('t.csv', split_size='16K').show()": "nothing was raised",
            "rf.read('t.jsonl', split_size='16K').show()": "nothing was raised",
            "t.collect()": "t.csv:300002: ",
            "rf.configure(memory='1M') or rf.generate_keys(rows=500_000).collect()": "a budget of 1 MiB cannot give. Pass memory=",
        }, ranks=2)

    def test_keys_sort_by_the_types_that_they_had(self):
        self.file("t.csv", "i,d,f,t\n10,1.5,1e-7,2020-01-01T00:00:00.5Z\n9,-2,1e300,2020-01-01T00:00:00Z\n-1,10,-0.5,2019-01-01T00:00:00Z\n"
                           ",,,\n-20,9,2,2020-01-01T00:00:01Z\n")
        self.result_of("""
            table = rf.read("t.csv", types="i:integer,d:decimal,f:double,t:time")
            for name in table.columns:
                for key, top in ((name, None), (name + ":desc", None), (name, 2)):
                    expected = [row[0] for row in table.select(columns=name).sort(key=key, top=top).collect()]
                    for counts in (table.count(key=name), table.count(key=name).cache()):
                        found = [row[0] for row in counts.sort(key=key, top=top).collect()]
                        assert found == expected, (key, found, expected)
        """, ranks=2)

    def test_a_first_row_that_is_no_header_is_kept(self):
        self.file("t.csv", "a,b\nc,d\n")
        self.result_of("""
            assert rf.read("t.csv", header=False).collect() == [("a", "b"), ("c", "d")]
            assert rf.read("t.csv", header=True).collect() == [("c", "d")]
            assert "Pass header=False" in said("rf.read('t.csv', header=None)")
        """)

    def test_two_results_of_an_action_cannot_share_a_file(self):
        self.file("t.csv", "a,b\n1,2\n1,3\n")
        self.assert_messages({
            "t.dedup(key='a', groups='x.csv').write('./x.csv')": "groups= and write() name the same file",
            "t.dedup(key='a', groups='x.csv').sort(key='b').write('x.csv')": "name the same file",
            "t.distinct(key='a', approx=True, save='x.h5').write('x.h5')": "save= and write() name the same file",
            "t.dedup(key='a', groups='x.csv').dedup(key='b', groups='./x.csv').collect()":
                "groups= of dedup() and groups= of dedup() name the same file",
            "t.top(key='a', approx=True, save='x.h5').join(t.bloom(key='a', save='x.h5'), on='count=bytes').rows().count()":
                "save= of top() and save= of bloom() name the same file",
            "t.dedup(key='a', groups='x.{}.csv').dedup(key='b', groups='x.00000.csv').collect()": "name the same file",
            "[d.join(d, on='a').collect() for d in [t.dedup(key='a', groups='once.csv')]]": "nothing was raised",
            "t.dedup(key='a', groups='z.csv').cache().dedup(key='b', groups='z.csv').collect()": "nothing was raised",
            "t.write('y.csv') or t.dedup(key='a', groups='y.csv').collect()": "nothing was raised",
            "rf.configure(report='r.json') or t.write('r.json')": "both the output and the report",
        }, ranks=2)
        self.assertEqual(list(self.dir.glob("x.*")), [])

    def test_describing_runs_nothing(self):
        self.assertEqual(self.result_of("""
            missing = rf.read("missing.csv", header=True, comment=None)
            result = repr(missing.let(a="b + 1").count(top=3, key=["a", "b"]).join(missing, on="it's"))
        """), "<Table read('missing.csv', header=True).let(a='b + 1').count(key=['a', 'b'], top=3)"
              ".join(read('missing.csv', header=True), on=\"it's\")>")

    def test_a_wrong_call_raises_at_once(self):
        self.assert_messages({
            "t.count(min_cuont=1)": "TypeError: count() has no option min_cuont=. Did you mean min_count=?",
            "rf.read('x', delimeter=',')": "Did you mean delimiter=?",
            "t.select(zzz=1)": "It has columns=, limit=.",
            "t.count(skip_bad=True)": "Give that to read().",
            "t.count(memory='1G')": "Give that to configure().",
            "t.count('a')": "TypeError: count() got too many arguments. Name each option, as in key=.",
            "t.count(top='1')": "TypeError: count(): top= must be an int, not str.",
            "t.count(top=True)": "must be an int, not bool.",
            "t.count(top=1.5)": "must be an int, not float.",
            "t.count(key={'a', 'b'})": "key= must be a str or a list of them, not set.",
            "t.count(key=['a', 1])": "not int.",
            "t.sample(shuffle='no')": "shuffle= must be True or False, not str.",
            "t.sample(fraction='0.5')": "fraction= must be a number, not str.",
            "t.count(top=-1)": "UsageError: count(): top=-1: expected a whole number",
            "t.count(top=2**64)": "expected a whole number",
            "t.top(key='a', approx=True, width=0)": "top(): width: expected a number from 1 to",
            "t.sort(key='a', by='b')": "sort(): by= requires top=.",
            "t.join(t)": "TypeError: join() needs on=.",
            "t.join(on='a')": "TypeError: join() needs other=.",
            "t.join('t.csv', on='a')": "join(): other= must be a Table",
            "t.join(t, other=t, on='a')": "got other= twice",
            "t.join(t, on='a', how='full')": "how='full': expected one of inner|left",
            "t.let(a=1)": "TypeError: let(): a= must be a str, not int.",
            "t.filter(len)": "For a function, use rows().filter().",
            "t.filter('a\\0b')": "ValueError",
            "rf.read([])": "the list of inputs is empty",
            "rf.read(3)": "TypeError",
            "t.count().style()": "style() reads whole files, and this table is computed.",
            "t.filter('a > 1').pipe(mapper='cat')": "pipe() reads whole files",
            "t.write('x.csv', shard_rows=3)": "shard_rows= needs {} in the output's file name, as in write('out/part-{}.tsv').",
            "t.show(-1)": "show(): rows=-1: expected",
            "rf.Table.count(3)": "must be a Table",
        })

    def test_messages_name_keywords_and_leave_the_users_text(self):
        self.file("t.csv", "a,--top\nit's --skip-bad,1\n")
        self.file("folder/a --top b.csv", "a,b\n1\n")
        self.file("names.csv", "a,--top\n1,x\n")
        self.file("latin.csv", b"a,b\n\xe9,1\n")
        self.file("sum.csv", "a,b,c\nx,u,1\ny,v,2\nTotal,,3\n")
        self.assert_messages({
            "t.count(sum='a').collect()": "'it's --skip-bad' in column a",
            "t.count(sum='a',).collect()": "name it with na= if it stands for a missing number, or pass skip_bad=True.",
            "rf.read('names.csv').count(sum='--top').collect()": "in column --top",
            "t.count(key='--min-count').collect()": "no column is named '--min-count'. Use one of 'a', '--top'.",
            "rf.read('folder').collect()": "folder/a --top b.csv:2: ",
            "rf.read('latin.csv').collect()": "as in encoding='latin1'",
            "rf.read('sum.csv').collect()": "Pass totals='skip' or totals='keep'",
            "t.sample().collect()": "keep: fraction=F, rows=N, or shuffle=True for all",
            "t.pipe(mapper='false --top 3').collect()": "`false --top 3`",
            "rf.generate_wiki(rows=9).write('w.xml') or rf.read('w.xml').sample(rows=5).pagerank().show()":
                "this table is computed. Choose articles with where= or filter= on the dump itself",
            "t.pagerank(damping=2).collect()": "damping=2: expected",
            "rf.read('t.csv', time_format='my --top').count(key='year(a)').collect()": "time_format='my --top' is not",
        })


if __name__ == "__main__":
    unittest.main()
