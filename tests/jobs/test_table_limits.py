"""Tables that are very wide, long or deep stay within the budget, or are refused with one that does."""

import json
import random
import unittest

import h5py
import numpy

from harness import RANKS, TINY
from peaks import PeakCase

MIB = 1 << 20


def tsv(names, rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in (names, *rows))


class Limits(PeakCase):
    def gives(self, expected, *args, budget=8, ranks=1):
        self.assertTrue(self.fits(budget, *args, ranks=ranks) == expected)

    def hdf5(self):
        return h5py.File(self.dir / "t.h5", "w", track_order=True)


class Columns(Limits):
    def wide(self, columns, rows):
        text = tsv([f"c{column}" for column in range(columns)], [range(row, row + columns) for row in range(rows)])
        self.file("t.tsv", text)
        return text

    def test_ten_thousand_columns_to_hdf5_and_back(self):
        text = self.wide(10000, 100)
        self.fits(32, "select", "t.tsv", "-o", "t.h5", ranks=2)
        with h5py.File(self.dir / "t.h5") as file:
            self.assertEqual([int(cell) for cell in file["c9999"][:]], list(range(9999, 10099)))
        self.gives(text, "select", "t.h5", budget=32)

    def test_the_most_columns(self):
        text = self.wide(100000, 12)
        self.assertTrue(self.fits_when_told(r"t\.tsv: a table of 100,000 columns", 8, "sort", "t.tsv", "--key", "c7:n") == text)

    def test_hdf5_of_many_columns_has_the_same_bytes_everywhere(self):
        """The first two columns are packed. From nine links on, HDF5 stores a group in another way."""
        for columns in (9, 1500):
            self.file("t.jsonl", "".join(
                json.dumps({f"c{column}": f"{row}\0" if column < 2 else row + column for column in range(columns)}) + "\n"
                for row in range(40)))
            files = set()
            for ranks in RANKS:
                self.output("select", "t.jsonl", "-o", "t.h5", *(TINY if ranks > 2 else ()), ranks=ranks)
                files.add((self.dir / "t.h5").read_bytes())
            self.assertEqual(len(files), 1)
            with h5py.File(self.dir / "t.h5") as file:
                self.assertEqual(file["c1/bytes"][:].tobytes().decode(), "".join(f"{row}\0" for row in range(40)))

    def test_a_join_renames_many_columns(self):
        names = [f"é{column}" for column in range(3000)]
        self.file("l.tsv", tsv(["k", *names], [["a", *range(3000)]]))
        self.file("r.tsv", tsv(["k", *map(str.upper, names), "right_É0"], [["a", *range(3001)]]))
        added = ["right_right_É0", *(f"right_{name.upper()}" for name in names[1:]), "right_É0"]
        self.gives(tsv(["k", *names, *added], [["a", *range(3000), *range(3001)]]), "join", "l.tsv", "r.tsv", "--on", "K")

    def test_a_name_that_is_too_long(self):
        self.file("t.csv", f"a,{'b' * 65537}\n1,2\n")
        self.assertRegex(self.error("select", "t.csv"), r"t\.csv:1: a column's name may have at most 65536 bytes")


class Json(Limits):
    def test_a_key_of_many_dotted_parts(self):
        key = ".".join(f"p{part}" for part in range(5000))
        self.file("t.jsonl", json.dumps({key: 1}) + "\n" + json.dumps({"p0": {key[3:]: 2}}) + "\n")
        self.gives(tsv([key], [[1], [2]]), "select", "t.jsonl")

    def test_deep_values(self):
        for depth in (2000, 200000):
            value = "[1," * depth + "1" + "]" * depth
            self.file("t.jsonl", f'{{"a":{value},"b":2}}\n' * 3)
            self.gives(tsv("ab", [[value, 2]] * 3), "select", "t.jsonl")

    def test_the_deepest_path(self):
        for depth in (1000, 1001):
            self.file(f"{depth}.jsonl", '{"a":' * depth + "7" + "}" * depth + "\n")
        path = ".".join("a" * 1000)
        self.gives(f"{path}\n7\n", "select", "1000.jsonl", "--columns", path)
        self.assertRegex(self.error("select", "1001.jsonl", "--columns", path + ".a"), r"1001\.jsonl:1: .*more than 1000 levels")

    def test_long_records_of_many_tokens(self):
        for file in range(10):
            self.file(f"in/{file}.jsonl", f'{{"a":[{"1," * MIB}1],"b":"\\u0041{file}"}}\n')
        self.gives(tsv("b", [[f"A{file}"] for file in range(10)]), "select", "in", "--columns", "b")

    def test_many_keys_below_a_long_one(self):
        self.file("t.jsonl", json.dumps({"k" * 100000: {str(key): 1 for key in range(4000)}, "b": 2}) + "\n")
        self.assertIn("Name the columns with select --columns", self.refusal(64, "select", "t.jsonl", ranks=2))
        self.gives("b\n2\n", "select", "t.jsonl", "--columns", "b", budget=64)

    def test_keys_in_any_order(self):
        rng = random.Random(1)
        names = [f"{prefix}k{key}" for key in range(100) for prefix in ("", "a.", "é")]
        rows = [{name: rng.randrange(99) for name in (rng.sample(names, 250) if row else names)} for row in range(60)]
        self.file("t.jsonl", "".join(json.dumps(row, ensure_ascii=i % 3 == 0) + "\n" for i, row in enumerate(rows)))
        for columns, options in ((names, ()), (names[::7], ("--columns", ",".join(names[::7])))):
            self.assertTrue(self.same_everywhere("select", "t.jsonl", *options, ranks=(3,))
                            == tsv(columns, [[row.get(name, "") for name in columns] for row in rows]))


class Hdf5(Limits):
    def test_one_compressed_chunk(self):
        values = numpy.arange(3_000_000) % 3
        with self.hdf5() as file:
            file.create_dataset("a", data=values, chunks=values.shape, compression=1, shuffle=True)
        counts = self.fits_when_told(r"t\.h5: reading 1 column in compressed chunks of up to 22\.9 MiB", 8,
                                     "count", "t.h5", "--key", "a", ranks=2)
        self.assertEqual(counts, tsv(["a", "count"], [[key, 1_000_000] for key in range(3)]))

    def test_a_chunk_for_each_row(self):
        with self.hdf5() as file:
            for start in range(0, 40000, 1000):
                file.require_dataset("a", (40000,), int, chunks=(1,))[start:start + 1000] = range(start, start + 1000)
        self.gives(tsv("a", [[row] for row in range(40000)]), "select", "t.h5")

    def test_long_strings_among_short_ones(self):
        texts = [str(row % 10) * (MIB if 50 <= row < 130 else 3) for row in range(3000)]
        with self.hdf5() as file:
            file["n"] = range(3000)
            file.create_dataset("v", data=texts, dtype=h5py.string_dtype())
        expected = tsv("nv", enumerate(texts))
        self.gives(expected, "select", "t.h5")
        self.output("select", "t.h5", "-o", "packed.h5")
        self.gives(expected, "select", "packed.h5", ranks=2)

    def test_a_row_that_is_too_long(self):
        with self.hdf5() as file:
            for name in "abcde":
                file.create_dataset(name, data=["x", name * MIB], dtype=h5py.string_dtype())
        rows = self.fits_when_told(r"t\.h5:2: a row of 5.* too long for a budget of 8", 8, "select", "t.h5")
        self.assertTrue(rows == tsv("abcde", ["xxxxx", [name * MIB for name in "abcde"]]))

    def test_compounds_of_many_members(self):
        kinds = [">i2", "<f4", "S5", "?", "<u8"] * 40
        names = [f"m{member}" for member in range(len(kinds))]
        rows = [(row - 9, row + 0.5, str(row), row % 2 == 0, row) * 40 for row in range(700)]
        with self.hdf5() as file:
            file.create_dataset("t", data=numpy.array(rows, list(zip(names, kinds, strict=True))), compression=1)
        self.gives(tsv(names, rows).lower(), "select", "t.h5", ranks=3)


if __name__ == "__main__":
    unittest.main()
