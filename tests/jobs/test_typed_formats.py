"""JSONL, JSON arrays and HDF5: their types, their missing values, and files that other programs write."""

import gzip
import json
import os
import signal
import subprocess
import time
import unittest

import h5py
import numpy

from harness import ENVIRONMENT, RANKS, TINY, Case, command, rows

RECORD = '{"id":1,"ok":true,"n":null,"tags":["a",2],"meta":{"y":2001},"x":1.50,"s":"\\u00e9"}\n'


class Typed(Case):
    def jsonl(self, *args, **options):
        self.output(*args, "-o", "o.jsonl", **options)
        return (self.dir / "o.jsonl").read_text()

    def hdf5(self, name="t.h5"):
        return h5py.File(self.dir / name, "w", track_order=True)


class Jsonl(Typed):
    def test_values_are_passed_on_as_they_are_written(self):
        self.file("t.jsonl", RECORD * 2)
        for job in (("select",), ("sort", "--key", "s")):
            self.assertEqual(self.jsonl(*job, "t.jsonl"), RECORD * 2)
            self.assertEqual(self.jsonl(*job, "t.jsonl", "--columns", "id,ok,n,tags,meta,x,s"), RECORD * 2)
        self.assertEqual(self.jsonl("select", "t.jsonl", "--columns", "meta.y,tags.0"), '{"meta.y":2001,"tags.0":"a"}\n' * 2)

    def test_join_keeps_the_types_of_both_sides(self):
        self.file("l.jsonl", '{"id":10,"u":{"v":true}}\n{"id":20,"u":null}\n')
        self.file("r.jsonl", '{"id":"10","n":2.50,"t":["x"]}\n')
        job = ("join", "l.jsonl", "r.jsonl", "--on", "id", "--how", "left")
        self.assertEqual(self.jsonl(*job, ranks=2),
                         '{"id":10,"u":{"v":true},"n":2.50,"t":["x"]}\n{"id":20,"u":null,"n":null,"t":null}\n')
        self.output(*job, "-o", "o.h5")
        self.assertEqual(self.jsonl("sort", "o.h5", "--key", "id:n:desc"),
                         '{"id":20,"u.v":null,"n":null,"t":null}\n{"id":10,"u.v":true,"n":2.5,"t":["x"]}\n')

    def test_two_values_with_one_path_are_refused(self):
        apart = '{"a":{"b":1},"x":0}\n{"x":0,"a.b":2}\n{"a":{"b":3},"x":0,"a.b":null}\n'
        self.assertEqual(self.output("select", self.file("t.jsonl", apart)), "a.b\tx\n1\t0\n2\t0\n3\t0\n")
        both = apart + '{"a":{"b":1},"x":0,"a.b":2}\n'
        self.assertRegex(self.error("select", self.file("t.jsonl", both)), r"t.jsonl:4: .*'a\.b'.*JSONL")
        self.assertEqual(self.jsonl("select", "t.jsonl"), both)


class JsonArrays(Typed):
    OBJECTS = [{"k": i, "s": ['a ]}, "[{\\', "é\n", ""][i % 3], "u": {"t": [i, {"x": None}]}} for i in range(900)]
    LINES = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in OBJECTS)

    def test_every_spelling_gives_the_rows(self):
        line, indented = json.dumps(self.OBJECTS), json.dumps(self.OBJECTS, indent=2)
        for ranks, text in zip(RANKS, ("\ufeff" + indented.replace("\n", "\r\n"), line, indented,
                                       "\n".join(json.dumps(row, indent=1) for row in self.OBJECTS))):
            found = self.jsonl("select", self.file("t.json", text), *TINY, "--max-record", "1K", ranks=ranks)
            self.assertTrue(found == self.LINES, ranks)
        expected = self.output("select", self.file("t.jsonl", self.LINES))
        self.assertTrue(self.output("select", self.file("t.json.gz", gzip.compress(line.encode()))) == expected)
        self.assertEqual(rows(self.output("distinct", "-", "--key", "k", stdin=line.encode())), [["900"]])
        self.assertEqual(self.output("select", self.file("a.json", "[]"), self.file("b.json", '[{"a":1},{"a":2}]')), "a\n1\n2\n")

    def test_a_fault_is_reported_at_its_line(self):
        text = json.dumps(self.OBJECTS, indent=2).replace('"k": 700', '"k": 7 00')
        line = text[:text.index("7 00")].count("\n")
        self.assertIn(f"t.json:{line}: ", self.error("select", self.file("t.json", text), *TINY, ranks=3))
        self.assertEqual(rows(self.output("distinct", "t.json", "--key", "k", "--skip-bad")), [["899"]])
        for text, message in (('[{"a":1},\n7]', "t.json:2: '7' is not a JSON object"),
                              ('[{"a":1},\n{"a":2}', "t.json:2: the file ends before"),
                              ('[{"a":1},\n{"a":\n2', "t.json:2: the file ends within"),
                              ('[{\n"a":"x},\n{"a":2}]', "t.json:2: a JSON string is not closed")):
            self.assertIn(message, self.error("select", self.file("t.json", text)))


class ReadingHdf5(Typed):
    def test_types(self):
        with self.hdf5() as file:
            file["i"] = numpy.array([-1, 2], ">i2")
            file["u"] = numpy.array([2**64 - 1, 0], "u8")
            file["f"] = numpy.array([0.1, numpy.nan], "f4")
            file["b"] = [True, False]
            file["s"] = numpy.array(["7", ""], h5py.string_dtype())
        self.assertEqual(self.jsonl("select", "t.h5"), '{"i":-1,"u":18446744073709551615,"f":0.1,"b":true,"s":"7"}\n'
                                                       '{"i":2,"u":0,"f":null,"b":false,"s":""}\n')
        self.output("sort", "t.h5", "--key", "s", "-o", "o.h5")
        with h5py.File(self.dir / "o.h5") as file:
            self.assertEqual([column.dtype.str for column in file["/"].values()], ["<i8", "<u8", "<f4", "|b1", "|S1"])

    def test_the_cf_conventions(self):
        i2, f4 = numpy.int16, numpy.float32
        cases = (("i2", [1000, 2000, -32767], dict(scale_factor=0.01, add_offset=273.15, _FillValue=i2(-32767)), [283.15, 293.15, None]),
                 ("i2", [1000, 2000, 9], dict(scale_factor=[f4(0.01)], missing_value=i2([8, 9]), valid_range=f4([0, 50])), [10, 20, None]),
                 ("f4", [-999.9, 1.5, 9.96921e36], dict(missing_value=-999.9), [None, 1.5, None]),
                 ("i4", [-1, 5, 11], dict(valid_range=[0, 10]), [None, 5, None]),
                 ("i1", [-1, -2, 3], dict(_Unsigned="true", _FillValue=numpy.int8(-1)), [None, 254, 3]))
        with self.hdf5("t.nc") as file:
            file.attrs["_NCProperties"] = "version=2"
            file.create_dataset("time", (3,), "f4").attrs["NAME"] = numpy.bytes_(
                "This is a netCDF dimension but not a netCDF variable.         3")
            for number, (dtype, stored, attributes, _) in enumerate(cases):
                file.create_dataset(f"c{number}", data=stored, dtype=dtype).attrs.update(attributes)
            file["k"] = [0, 0, 0]
        found = [list(json.loads(line).values()) for line in self.jsonl("select", "t.nc").splitlines()]
        self.assertEqual([list(column) for column in zip(*found)], [case[3] for case in cases] + [[0, 0, 0]])
        self.assertEqual(rows(self.output("count", "t.nc", "--key", "k", "--mean", "c0")), [["0", "3", "288.15"]])
        self.assertIn("nccopy", self.error("select", self.file("old.nc", b"CDF\1" + bytes(28))))

    def test_a_file_may_hold_more_than_the_columns(self):
        with self.hdf5() as file:
            file.create_group("Header").attrs["n"] = 1
            file["short"], file["x"], file["Part/m"] = [7], numpy.arange(500), numpy.arange(500) % 2
            file["long"], file["grid"], file["lost"] = numpy.zeros(900), numpy.zeros((2, 2)), h5py.SoftLink("/nowhere")
        self.assertEqual(rows(self.same_everywhere("count", "t.h5", "--key", "Part/m", "--sum", "x")),
                         [["0", "250", str(sum(range(0, 500, 2)))], ["1", "250", str(sum(range(1, 500, 2)))]])
        self.assertEqual(self.output("select", "t.h5", "--columns", "short"), "short\n7\n")
        self.assertRegex(self.error("select", "t.h5"), "'short' has 1 values and 'x' has 500.*--columns")
        self.assertRegex(self.error("select", "t.h5", "--columns", "grid"), "grid has 2 dimensions")

    def test_a_stopped_job_resumes_on_other_ranks(self):
        count = 600000
        with self.hdf5() as file:
            file["k"], file["v"] = numpy.arange(count) % 5, numpy.arange(count)
        job = ("count", "t.h5", "--key", "k", "--sum", "v", "--checkpoint", "c.h5", "--split-size", "4K")
        running = subprocess.Popen(command(*job, "--checkpoint-every", 1), cwd=self.dir, env={**os.environ, **ENVIRONMENT},
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while running.poll() is None and not (self.dir / "c.part2.h5").exists():
            time.sleep(0.002)
        running.send_signal(signal.SIGUSR1)
        self.assertEqual(running.wait(), 75)
        done = self.launch(*job, ranks=3)
        self.assertIn("resumed from c.h5", done.stderr)
        self.assertNotIn("read 600,000 rows", done.stderr)
        self.assertEqual(rows(done.stdout), [[str(k), str(count // 5), str(sum(range(k, count, 5)))] for k in range(5)])


class WritingHdf5(Typed):
    def test_h5py_gets_the_types_that_pandas_would_choose(self):
        self.file("t.jsonl", '{"i":1,"gap":1,"x":1.0,"b":true,"maybe":true,"s":"é","e":"","id":9007199254740993,"t":[1]}\n'
                             '{"i":2,"gap":null,"x":2.50,"b":false,"e":null,"t":"a"}\n')
        self.output("select", "t.jsonl", "-o", "o.h5", ranks=2)
        with h5py.File(self.dir / "o.h5") as file:
            found = {name: (column.dtype.kind, column[:].tolist(), *column.attrs.values()) for name, column in file.items()}
            numpy.testing.assert_equal(found, {
                "i": ("i", [1, 2]), "gap": ("f", [1, numpy.nan], b"integer"), "x": ("f", [1, 2.5]), "b": ("b", [True, False]),
                "maybe": ("f", [1, numpy.nan], b"boolean"), "s": ("S", ["é".encode(), b""], b""), "e": ("S", [b"", b"\\N"], b"\\N"),
                "id": ("S", [b"9007199254740993", b""], b"decimal"), "t": ("S", [b"[1]", b'"a"'], b"nested")})

    def test_uneven_json_is_the_same_at_any_rank_count_and_in_shards(self):
        text = '{"v":1}\n{"v":"a\\n"}\n{"v":null}\n' * 2000 + '{"v":"' + "x" * 5000 + '"}\n{"v":[]}\n'
        self.file("t.jsonl", text)
        self.output("select", "t.jsonl", "-o", "one.h5")
        self.output("select", "t.jsonl", "-o", "three.h5", *TINY, ranks=3)
        self.assertTrue((self.dir / "one.h5").read_bytes() == (self.dir / "three.h5").read_bytes())
        self.output("select", "one.h5", "-o", "shards/{}.h5", "--shard-rows", 2500, ranks=2)
        self.assertTrue(self.jsonl("select", "shards") == text)

    def test_a_later_version_is_refused(self):
        with self.hdf5() as file:
            file["a"], file.attrs["rankfold_table_version"] = [1], 3
        self.assertIn("a later rankfold", self.error("select", "t.h5"))


if __name__ == "__main__":
    unittest.main()
