"""Listing many inputs, which the ranks share out."""

import os
import unittest

from meter import MeterCase


class Listing(MeterCase):
    def tree(self, folders, files):
        """Each file holds its own name. Returns the names in the order of reading."""
        return [self.file(name := f"tree/d{folder:02}/f{file:02}", name + "\n")
                for folder in range(folders) for file in range(files)]

    def lines(self, *names, **options):
        return self.output("select", *names, "--format", "text", **options).split("\n")[1:-1]

    def test_no_rank_looks_at_more_than_its_share(self):
        names = self.tree(40, 50)
        for inputs in (["tree"], ["tree/*/f*"], names):
            self.assertEqual(self.lines(*inputs, ranks=3), names)
            ranks = self.metered("wordcount", *inputs, "--plan", "plan.dot", ranks=8, hosts=2)
            # Each host also compares the named files with what the other has seen.
            share = len(names) / 8 * (2 if inputs is names else 1)
            self.assertGreaterEqual(min(rank.stats for rank in ranks), len(names) / 8)
            self.assertLess(max(rank.stats for rank in ranks), 1.5 * share)

    def test_links_and_pipes_in_folders(self):
        names = self.tree(20, 2)
        for folder in (self.dir / "tree").iterdir():
            (folder / "self").symlink_to(".")
            (folder / "up").symlink_to("..")
            os.mkfifo(folder / "fifo")
        self.file("other/last", "last\n")
        (self.dir / "tree/link").symlink_to("../other")
        for ranks in (1, 3):
            self.assertEqual(self.lines("tree/", "tree/d00/f01", ranks=ranks), [*names, "last", names[1]])

    def test_standard_input_keeps_its_place_among_many_names(self):
        names = self.tree(1, 20)
        for stdin in ("-", "/dev/stdin"):
            self.assertEqual(self.lines(names[0], stdin, *names[1:], stdin=b"piped\n", ranks=3),
                             [names[0], "piped", *names[1:]])

    def test_the_first_fault_in_order_is_reported(self):
        self.tree(20, 2)
        for name in ("tree/d07/gone", "tree/d12/gone", "tree/gone"):
            (self.dir / name).symlink_to("nowhere")
        self.assertIn("tree/d07/gone: cannot open: No such file", self.error("wordcount", "tree", "missing", "no*", ranks=3))
        self.assertIn("no*: no file matches", self.error("wordcount", "no*", "tree", ranks=3))

    def test_an_output_may_not_replace_a_file_that_another_rank_listed(self):
        names = self.tree(1, 20)
        for name in names:
            os.utime(self.dir / name, (0, 0))
        (self.dir / "alias").hardlink_to(self.dir / names[1])
        self.assertIn("alias: this is also an input", self.error("wordcount", "tree", "-o", "alias", ranks=3))
        os.utime(self.dir / self.file("alike", names[1] + "\n"), (0, 0))
        self.output("wordcount", "tree", "-o", "alike", ranks=3)

    def test_a_list_that_is_larger_than_the_budget(self):
        names = self.tree(40, 50)
        self.assertEqual(self.lines("tree", "--memory", "64K", ranks=2), names)


if __name__ == "__main__":
    unittest.main()
