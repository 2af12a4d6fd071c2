"""Corners of the library that only a user's program reaches."""

import random
import unittest

from harness import RANKS, TINY, Case, rows


class UserProgram(Case):
    program = "tests/user_program"

    def test_a_signed_sum_fails_only_if_the_whole_does_not_fit(self):
        rng = random.Random(1)
        for job, most in (("sum", 2 ** 63 - 1), ("sum-bytes", 127)):
            terms = [rng.randrange(most) for _ in range(400)]
            totals = {"a": most, "b": -most - 1, "c": 0}
            lines = [f"{key} {term}\n" for key, total in totals.items() for term in (*terms, total, *(-term for term in terms))]
            for ranks in RANKS:
                self.assertEqual(rows(self.output(job, self.file("in", "".join(lines)), *TINY, ranks=ranks)),
                                 [[key, str(total)] for key, total in totals.items()])
                rng.shuffle(lines)
            for ranks, extra in ((1, "a 1\n"), (3, "b -1\n")):
                self.assertIn("does not fit", self.error(job, self.file("in", "".join(lines) + extra), *TINY, ranks=ranks))

    def test_a_bad_record_after_read_text(self):
        self.file("in", "a b\n" * 999 + "oops b\n" + "a b\r\n\noops\n" * 1000 + "a")
        for ranks in RANKS:
            limits = TINY if ranks > 1 else ()
            self.assertIn("in:1000: there is an oops. Fix", self.error("words", "in", *limits, ranks=ranks))
            done = self.launch("words", "in", "--skip-bad", *limits, ranks=ranks)
            self.assertEqual(rows(done.stdout), [["a", "2000"], ["b", "1999"]])
            self.assertRegex(done.stderr, r"1,001 bad records.*\n.*in:1000:.*\n.*in:1003:.*\n.*in:1006:")

    def test_sketches_inside_together(self):
        self.program = "rankfold"
        for key in "xy":
            self.output("bloom", self.file(f"{key}.txt", f"{key}\n"), "--capacity", 1000, "--error", 0.001, "--save", f"{key}.h5")
        self.file("in.csv", "line\n" + "a\n" * 5 + "b\n" * 3 + "c\n")
        for ranks in (1, 3):
            self.program = "tests/user_program"
            self.output("sketches", "in.csv", "x.h5", "y.h5", ranks=ranks)
            self.assertEqual([row[1:3] for row in rows((self.dir / "top.tsv").read_text())], [["a", "5"], ["b", "3"]])
            self.program = "rankfold"
            for name, members in (("members.h5", "ac"), ("one.h5", "x"), ("both.h5", "xy")):
                self.assertEqual(rows(self.output("sketch", "query", name, *"acxy")),
                                 [[key, str(key in members).lower()] for key in "acxy"])


if __name__ == "__main__":
    unittest.main()
