"""distinct --approx, top --approx, bloom and sketch, against exact answers."""

import collections
import importlib.util
import random
import unittest

import h5py

from harness import DATA, TINY, Case, needs_data, rows


def lines(values):
    return "".join(f"{value}\n" for value in values)


def pieces(path):
    """Each piece's name and data, read as docs/sketches.md describes."""
    with h5py.File(path) as file:
        names, data = file["names"][:].tobytes(), file["data"][:].tobytes()
        return [(names[a:a + b].decode(), data[c:c + d]) for a, b, c, d, *_ in file["index"][:].reshape(-1, 7).tolist()]


class SketchCase(Case):
    def edits(self, name="edits.csv", count=30000, seed=1):
        """A table with skewed users. Returns its rows."""
        rng = random.Random(seed)
        table = [(f"u{int(5000 ** rng.random())}", f"2020-{rng.randint(1, 12):02}-01T{rng.randrange(24):02}:00:00Z",
                  rng.randrange(1000), rng.randrange(10**9)) for _ in range(count)]
        self.file(name, "user,time,size,id\n" + lines(",".join(map(str, row)) for row in table))
        return table

    def saved_everywhere(self, *args, ranks=(2, 3, 7)):
        """The output, once it and s.h5 are the same at each rank count and budget, and `show` repeats it."""
        output = self.output(*args, "--save", "s.h5")
        for count in ranks:
            self.assertTrue(self.output(*args, *TINY, "--save", "other.h5", ranks=count) == output)
            self.assert_same_file("s.h5", "other.h5")
        self.assertTrue(self.output("sketch", "show", "s.h5") == output)
        return output

    def assert_same_file(self, first, second):
        self.assertTrue((self.dir / first).read_bytes() == (self.dir / second).read_bytes(), f"{first} != {second}")


class Distinct(SketchCase):
    def test_days_merge_to_the_sketch_of_one_pass_in_any_order(self):
        for name, first, last in (("a", 1, 3000), ("b", 2001, 9000), ("c", 8001, 60000)):
            self.output("distinct", self.file(name, lines(range(first, last + 1))), "--approx", "--save", name + ".h5")
        whole = self.saved_everywhere("distinct", "a", "b", "c", "--approx")
        self.assertTrue(whole.startswith("distinct\tlow\thigh\n"))
        value, low, high = map(int, rows(whole)[0])
        self.assertTrue(low <= 60000 <= high and low < value < high and high - low < 0.035 * value, whole)
        for order, ranks in (("abc", 1), ("cab", 2), ("bca", 1)):
            files = [name + ".h5" for name in order]
            self.assertEqual(self.output("sketch", "merge", *files, "--save", "m.h5", ranks=ranks), whole)
            self.assert_same_file("m.h5", "s.h5")

    def test_groups(self):
        exact = collections.defaultdict(set)
        for user, _, _, key in self.edits():
            exact[user].add(key)
        output = self.saved_everywhere("distinct", "edits.csv", "--key", "id", "--by", "user", "--approx", ranks=[3])
        self.assertTrue(output.startswith("user\tdistinct\tlow\thigh\n"))
        self.assertEqual([row[0] for row in rows(output)], sorted(exact))
        for user, value, _, _ in rows(output):
            self.assertAlmostEqual(int(value), len(exact[user]), delta=0.02 * len(exact[user]))
        self.assertLess(sum(len(data) for _, data in pieces(self.dir / "s.h5")), 6 * 30000)

    def test_empty_input(self):
        self.assertEqual(rows(self.saved_everywhere("distinct", self.file("e", ""), "--approx", ranks=[3])), [["0"] * 3])

    @needs_data
    def test_reads_the_java_library_files(self):
        for count in (0, 1, 10, 100, 1000, 10000, 1000000):
            widths = {self.output("sketch", "show", DATA / f"sketches/hll{w}_n{count}_java.sk") for w in (4, 6, 8)}
            self.assertEqual(len(widths), 1)
            _, low, high = map(int, rows(widths.pop())[0])
            self.assertTrue(low <= count <= high, (count, low, high))

    @unittest.skipUnless(importlib.util.find_spec("datasketches"), "the datasketches module is not installed")
    def test_round_trips_with_datasketches(self):
        import datasketches

        for bits, count in ((4, 5), (4, 900), (12, 0), (12, 7), (12, 300), (12, 90000), (21, 9000)):
            keys = [f"κλειδί {i}" * (1 + i % 3) for i in range(count)]
            self.output("distinct", self.file("k", lines(keys)), "--approx", "--bits", bits, "--save", "ours.sk")
            ours = datasketches.hll_sketch.deserialize((self.dir / "ours.sk").read_bytes())
            self.assertTrue(ours.get_lower_bound(3) <= count <= ours.get_upper_bound(3))
            for kind in (datasketches.HLL_4, datasketches.HLL_6, datasketches.HLL_8):
                theirs = datasketches.hll_sketch(bits, kind)
                for key in keys:
                    theirs.update(key)
                union = datasketches.hll_union(bits)
                union.update(theirs)
                union.update(ours)
                for image in (theirs.serialize_compact(), theirs.serialize_updatable(),
                              union.get_result(kind).serialize_compact()):
                    self.output("sketch", "merge", self.file("theirs.sk", image), "--save", "back.sk")
                    self.assert_same_file("back.sk", "ours.sk")


class Top(SketchCase):
    def test_finds_the_exact_top_of_several_columns(self):
        table = self.edits()
        query = ("top", "edits.csv", "--key", "user", "--key", "hour(time)", "--key", "month(time)", "-n", 20)
        output = self.same_everywhere(*query, "--approx", "--width", 131072, ranks=(2, 7))
        self.assertTrue(output.startswith("column\tvalue\tcount\tlow\thigh\n"))
        self.assertEqual([row[:3] for row in rows(output)], rows(self.output(*query)))
        self.assertEqual(int(rows(output)[0][4]), sum(row[0] == "u1" for row in table))

    def test_a_narrow_sketch_keeps_its_bounds_and_says_when_it_is_too_small(self):
        table = self.edits()
        exact = {"user": collections.Counter(), "id": collections.Counter()}
        for user, _, size, key in table:
            exact["user"][user] += size
            exact["id"][str(key)] += size
        counters = set()
        for ranks in (1, 3):
            done = self.launch("top", "edits.csv", "--key", "user", "--key", "id", "--weight", "size", "-n", 3,
                               "--approx", "--width", 2048, "--save", "s.h5", *TINY, ranks=ranks)
            self.assertEqual([row[1] for row in rows(done.stdout)[:3]], ["u1", "u2", "u3"])
            for column, value, count, low, high in rows(done.stdout):
                self.assertTrue(int(low) <= exact[column][value] <= int(high) and int(low) <= int(count) <= int(high))
            self.assertRegex(done.stderr, r"user: no value with a count above \d+")
            self.assertRegex(done.stderr, "id: the sketch is too small.*--width")
            self.assertNotIn("user: the sketch is too small", done.stderr)
            self.assertEqual(self.output("sketch", "show", "s.h5"), done.stdout)
            counters.add(tuple(data[:8 * (3 + 4 * 2048)] for _, data in pieces(self.dir / "s.h5")))
        self.assertEqual(len(counters), 1)

    def test_a_key_that_leads_in_no_file_is_found(self):
        for day in range(6):
            keys = ["steady"] * 40 + [f"{day}-{key}" for key in range(3000) for _ in range(100 if key < 20 else 1)]
            self.file(f"days/{day}.csv", "a,b\n" + lines(f"{key},x" for key in keys))
            columns = ("--key", "a", "--key", "b") if day % 2 == 0 else ("--key", "B", "--key", "a")
            self.output("top", f"days/{day}.csv", *columns, "-n", 1, "--approx", "--width", 16384, "--save", f"{day}.h5")
        merged = self.output("sketch", "merge", "?.h5", "--save", "all.h5", ranks=2)
        self.assertEqual([row[:2] for row in rows(merged)], [["a", "steady"], ["b", "x"]])
        self.assertEqual(merged, self.output("top", "days", "--key", "a", "--key", "b", "-n", 1, "--approx",
                                             "--width", 16384, *TINY, ranks=3))
        answers = rows(self.output("sketch", "query", "all.h5", "x"))
        self.assertEqual([row[:2] for row in answers], [["a", "x"], ["b", "x"]])
        self.assertEqual((answers[0][3], answers[1][2:]), ("0", [str(6 * 5020)] * 3))

    def test_weights(self):
        def query(*weights):
            return ("top", self.file("w.csv", "k,w\n" + lines(f"a,{weight}" for weight in weights)), "--key", "k",
                    "--weight", "w", "--approx")

        self.assertEqual(rows(self.output(*query(2500000000, "", "2.5e9"))), [["k", "a"] + ["5000000000"] * 3])
        self.assertIn("w.csv:3:", self.error(*query(1, -1)))
        self.assertIn("whole", self.error(*query(0.5)))
        self.assertIn("add up", self.error(*query(*[10**17] * 200), *TINY, ranks=3))


class Bloom(SketchCase):
    def present(self, file, keys, **options):
        answers = rows(self.output("sketch", "query", file, "--keys", self.file("keys", lines(keys)), **options))
        self.assertTrue([key for key, _ in answers] == list(map(str, keys)))
        return sum(answer == "true" for _, answer in answers)

    def test_sizes_itself_for_the_error(self):
        self.file("k", lines(range(100000)) + lines(range(50000)))
        ((size, _, error),) = rows(self.saved_everywhere("bloom", "k", "--key", "line"))
        self.assertLess(int(size), 1.15 * 100000)
        self.assertAlmostEqual(float(error), 0.02, delta=0.002)
        self.assertEqual(self.present("s.h5", range(100000), ranks=2), 100000)
        self.assertAlmostEqual(self.present("s.h5", range(100000, 200000)), 2000, delta=200)
        self.output("bloom", "-", "--key", "line", "--save", "piped.h5", stdin=(self.dir / "k").read_bytes())
        self.assert_same_file("piped.h5", "s.h5")

    def test_groups(self):
        table = self.edits()
        for key, column, by, group_of in (("user", 0, "month(time)", lambda row: row[1][5:7]),
                                          ("id", 3, "user", lambda row: row[0])):
            self.saved_everywhere("bloom", "edits.csv", "--key", key, "--by", by, "--error", 1e-9, ranks=[3])
            asked = [str(row[column]) for row in table[:5]]
            output = self.same_everywhere("sketch", "query", "s.h5", *asked, ranks=[2])
            self.assertTrue(output.startswith(f"{by}\tkey\tpresent\n"))
            self.assertEqual(len(rows(output)), 5 * len(set(map(group_of, table))))
            self.assertEqual({(group, key) for group, key, present in rows(output) if present == "true"},
                             {(group_of(row), str(row[column])) for row in table if str(row[column]) in asked})

    def test_filters_of_one_capacity_merge(self):
        self.file("a", lines(range(5)))
        self.file("b", lines(range(5, 30000)))
        self.file("empty", "")
        for name in ("a", "b", "empty"):
            self.output("bloom", name, "--key", "line", "--capacity", 300000, "--save", name + ".h5")
            self.output("bloom", name, "--key", "line", "--save", name + "-own.h5")
        self.assertEqual((self.present("a.h5", range(1000)), self.present("empty.h5", range(10))), (5, 0))
        whole = self.saved_everywhere("bloom", "a", "b", "--key", "line", "--capacity", 300000, ranks=[3])
        self.assertEqual(self.output("sketch", "merge", "b.h5", "a.h5", "empty.h5", "--save", "m.h5", ranks=2), whole)
        self.assert_same_file("m.h5", "s.h5")
        self.assertIn("--capacity", self.error("sketch", "merge", "a-own.h5", "b-own.h5", "--save", "x.h5", ranks=2))
        overfull = self.launch("bloom", "b", "--key", "line", "--capacity", 20000, "--save", "x.h5")
        self.assertRegex(overfull.stderr, "warning.*--capacity")


class Files(SketchCase):
    def setUp(self):
        super().setUp()
        self.edits(count=300)

    def save(self, name, *args):
        self.output(args[0], "edits.csv", "--key", "user", *args[1:], "--save", name)
        return name

    def test_unlike_sketches_are_refused(self):
        distinct = self.save("d.h5", "distinct", "--approx")
        top = self.save("t.h5", "top", "--approx", "--width", 64)
        bloom = self.save("b.h5", "bloom")
        for first, other, cause in ((distinct, ("bloom",), "one kind"),
                                    (distinct, ("distinct", "--approx", "--bits", 12), "--bits"),
                                    (distinct, ("distinct", "--approx", "--by", "size"), "--by"),
                                    (top, ("top", "--approx", "--width", 65), "--width"),
                                    (top, ("top", "--approx", "--width", 64, "--key", "id"), "--key"),
                                    (top, ("top", "--approx", "--width", 64, "--weight", "size"), "--weight"),
                                    (bloom, ("bloom", "--error", 0.021), "--error")):
            message = self.error("sketch", "merge", first, self.save("other.h5", *other), "--save", "m.h5")
            self.assertRegex(message, f"{first} and other.h5.*{cause}")
        self.assertIn("sketch show", self.error("sketch", "query", distinct, "u1"))

    def test_damage_is_noticed(self):
        good = (self.dir / self.save("s.h5", "bloom", "--by", "hour(time)")).read_bytes()
        with h5py.File(self.dir / "s.h5") as file:
            places = [dataset.id.get_offset() + step for dataset in file.values() for step in (0, 8, 15, 33, 40)]
        for place in places:
            self.file("bad.h5", good[:place] + bytes([good[place] ^ 0x10]) + good[place + 1:])
            self.assertIn("bad.h5: the sketch file is damaged", self.error("sketch", "query", "bad.h5", "u1"))
        self.assertIn("cut.h5", self.error("sketch", "show", self.file("cut.h5", good[:-10]), ranks=3))
        for attribute, value, cause in (("hashes", 5, "damaged"), ("version", 2, "version 2"), ("format", "", "no sk")):
            with h5py.File(self.dir / self.file("edited.h5", good), "r+") as file:
                file.attrs[attribute] = value
            self.assertIn(cause, self.error("sketch", "show", "edited.h5"))
        self.assertIn("edits.csv", self.error("sketch", "show", "edits.csv"))
        self.assertIn("x.sk: not a HyperLogLog", self.error("sketch", "show", self.file("x.sk", "user,time\n")))

    def test_saving_never_destroys(self):
        build = ("bloom", "edits.csv", "--key", "user")
        self.assertIn("input", self.error(*build, "--save", "./edits.csv"))
        self.assertIn("input", self.error("sketch", "merge", self.save("s.h5", "bloom"), "--save", "s.h5"))
        self.assertIn("same file", self.error(*build, "--save", "x.h5", "-o", "./x.h5", code=2))
        self.assertIn(".h5", self.error(*build, "--save", "x.sk", code=2))
        self.assertIn("missing", self.error(*build, "--save", "missing/x.h5", ranks=2))
        self.assertIn("--approx", self.error("distinct", "edits.csv", "--save", "x.h5", code=2))
        self.output(*build, "--save", "planned.h5", "--plan", "plan.dot")
        self.assertIn("save planned.h5", (self.dir / "plan.dot").read_text())
        self.assertFalse((self.dir / "planned.h5").exists())


if __name__ == "__main__":
    unittest.main()
