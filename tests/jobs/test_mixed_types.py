"""Typed files of one table that give a column different types: a cell keeps its value, or the job says so."""

import unittest

from harness import Case


class MixedTypes(Case):
    def tables(self, ending, first, second):
        """Two files, each from a type and the JSON of its one cell."""
        for name, (kind, value) in (("a", first), ("b", second)):
            self.file("in.jsonl", f'{{"k":"{name}","v":{value}}}\n')
            self.output("select", "in.jsonl", "--types", f"v:{kind}", "-o", f"{name}.{ending}")
        return f"a.{ending}", f"b.{ending}"

    def last_cell(self, *args):
        self.output("select", *args, "-o", "out.jsonl", ranks=2)
        return (self.dir / "out.jsonl").read_text().splitlines()[-1].removeprefix('{"k":"b","v":').removesuffix("}")

    def test_a_cell_takes_the_first_type_if_it_keeps_its_value(self):
        for first, second, expected in ((("double", 0.5), ("integer", 7), "7"), (("integer", 1), ("text", '"12"'), "12"),
                                        (("text", '"x"'), ("integer", 7), '"7"'), (("text", '"x"'), ("integer", "null"), "null"),
                                        (("time", '"2004-05-29T06:20:10Z"'), ("date", '"2004-05-30"'), '"2004-05-30T00:00:00Z"')):
            with self.subTest(first=first, second=second):
                self.assertEqual(self.last_cell(*self.tables("parquet", first, second)), expected)

    def test_a_cell_that_would_change_is_refused_with_a_way_out(self):
        for ending in ("parquet", "h5"):
            for first, second in ((("integer", 1), ("text", '"007"')), (("double", 0.5), ("integer", 2**53 + 1)),
                                  (("integer", 1), ("text", '"x"'))):
                with self.subTest(ending, second=second):
                    (self.dir / "out.jsonl").unlink(missing_ok=True)
                    files = self.tables(ending, first, second)
                    self.assertRegex(self.error("select", *files, "-o", "out.jsonl"), rf"b\.{ending}:1: column v .* Pass --types v:text")
                    self.assertEqual(self.last_cell(*files, "--types", "v:text").strip('"'), str(second[1]).strip('"'))


if __name__ == "__main__":
    unittest.main()
