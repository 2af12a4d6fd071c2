"""What the summary says of sketches does not depend on which ranks hold them."""

import re
import unittest

from harness import RANKS, Case


class SketchNotes(Case):
    def test_a_merge_says_how_accurate_each_histogram_is(self):
        self.file("in.csv", "c,a,b\n" + "".join(f"{n % 3},{n % 5},{n % 7}\n" for n in range(200)))
        for name in ("one.h5", "two.h5"):
            self.output("top", "in.csv", "--key", "c,a,b", "--approx", "--save", name)
        for ranks in RANKS:
            done = self.launch("sketch", "merge", "one.h5", "two.h5", ranks=ranks)
            self.assertEqual(re.findall(r"(\w): no value with a count above", done.stderr), ["c", "a", "b"], done.stderr)


if __name__ == "__main__":
    unittest.main()
