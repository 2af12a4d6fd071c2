"""Lines of a known shape are read without simdjson. Their strings must come out as Python reads them."""

import csv
import io
import json
import random
import unittest

from harness import Case

PIECES = ("plain text ", "x" * 700, "é", "😀", '\\"', "\\\\", "\\/", "\\b", "\\f", "\\n", "\\r", "\\t", "\\u0041", "\\u007f",
          "\\u0080", "\\u07FF", "\\u0800", "\\ud7ff", "\\uE000", "\\uffff", "\\ud800\\udc00", "\\uDBFF\\uDFFF")
BAD = ("\\q", "\\u12", "\\u12g4", "\\ug234", "\\ud800", "\\ud800x", "\\ud800\\u0041", "\\ud800\\ud800", "\t")


def line_of(number, inside):
    return f'{{"before":"{inside}","text":"{inside}","n":{number}}}\n'


class JsonStrings(Case):
    def test_escapes_in_lines_of_any_length(self):
        rng = random.Random(1)
        insides = ["".join(rng.choices(PIECES, k=rng.choice((1, 5, 50, 400)))) for _ in range(300)]
        # An escape, a quote and a number each fall on the border of a window in some line.
        insides += ["y" * size + '\\\\\\"' for middle in (1970, 3950) for size in range(middle - 20, middle + 20)]
        lines = [line_of(10 ** 9 + number, inside) for number, inside in enumerate(insides)]
        self.output("select", self.file("in.jsonl", "".join(lines)), "--columns", "text,n", "-o", "out.csv")
        found = list(csv.reader(io.StringIO((self.dir / "out.csv").read_bytes().decode(), newline="")))[1:]
        self.assertTrue(found == [[record["text"], str(record["n"])] for record in map(json.loads, lines)])

    def test_bad_escapes_are_bad_records(self):
        lines = [line_of(0, "good\\n")] * 3 + [line_of(1, start + bad) for bad in BAD for start in ("", "z" * 5000)]
        self.assertEqual(self.output("count", self.file("in.jsonl", "".join(lines)), "--key", "n", "--distinct", "text",
                                     "--skip-bad").splitlines()[1:], ["0\t3\t1"])


if __name__ == "__main__":
    unittest.main()
