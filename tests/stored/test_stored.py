"""Files that a released rankfold stored open in every later one.

Each folder here holds the files of one format version. They are never written again, and these tests stay.
"""

import csv
import io
import shutil
import unittest
from collections import Counter
from pathlib import Path

import h5py

from harness import Case, rows

STORED = Path(__file__).parent / "version-1"


def table(tsv):
    return list(csv.reader(io.StringIO(tsv), delimiter="\t"))[1:]


class Stored(Case):
    folder = STORED

    def copy_files(self):
        """Every version's jobs read the inputs that lie with version 1."""
        for folder in (STORED, self.folder):
            shutil.copytree(folder, self.dir, dirs_exist_ok=True)

    def setUp(self):
        super().setUp()
        self.copy_files()
        with open(STORED / "posts.csv", newline="") as file:
            self.posts = list(csv.reader(file))[1:]
        self.users = Counter(post[1] for post in self.posts)

    def resume(self, checkpoint, *args, reads, is_redone=False):
        """The result, at 1 and 3 ranks, of a job whose summary must show how much it read."""
        results = []
        for ranks in (1, 3):
            self.copy_files()
            done = self.launch(*args, "--split-size", "1K", "--checkpoint", checkpoint, ranks=ranks)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("redid the job" if is_redone else f"resumed from {checkpoint}", done.stderr)
            if reads:
                self.assertIn(f"read {reads} ", done.stderr)
            else:
                self.assertNotIn("read ", done.stderr)
            results.append(done.stdout)
        self.assertEqual(results[0], results[1])
        self.assertEqual(results[0], self.output(*args))
        return table(results[0])

    def scores(self):
        return {user: sum(float(post[2]) for post in self.posts if post[1] == user) for user in self.users}

    def check_sketch_commands(self, **how):
        self.assertEqual(self.resume("distinct-approx.h5", "distinct", "posts.csv", "--key", "user", "--approx", **how),
                         [[str(len(self.users))] * 3])
        for _, user, count, *_ in self.resume("top-approx.h5", "top", "posts.csv", "--key", "user", "--approx",
                                              "--width", 1024, "-n", 3, **how):
            self.assertEqual(int(count), self.users[user])
        self.resume("bloom-capacity.h5", "bloom", "posts.csv", "--key", "user", "--capacity", 100, "--save", "users.h5", **how)
        self.assertEqual(rows(self.output("sketch", "query", "users.h5", *self.users)), [[user, "true"] for user in self.users])


class Version1(Stored):
    def test_a_read_that_was_stopped_within_a_compressed_file(self):
        names = ("compressed/posts.csv.bz2", "posts.csv")
        for ranks in (1, 3):
            self.copy_files()
            done = self.launch("sort", *names, "--key", "user", "--split-size", "1K",
                               "--checkpoint", "compressed/sort.h5", ranks=ranks)
            self.assertIn("resumed from", done.stderr)
            self.assertEqual(table(done.stdout), sorted(2 * self.posts, key=lambda post: post[1]))

    def test_a_count_that_was_stopped(self):
        counted = self.resume("count.h5", "count", "posts.csv", "--key", "user", "--sum", "score", "--mean", "id",
                              "--min", "score", "--max", "id", reads=209)
        self.assertEqual({row[0]: int(row[1]) for row in counted}, self.users)
        self.assertEqual({row[0]: float(row[2]) for row in counted}, self.scores())

    def test_a_count_that_was_kept(self):
        counted = self.resume("count-whole.h5", "count", "posts.csv", "--key", "user", "--sum", "score", reads=0)
        self.assertEqual({row[0]: float(row[2]) for row in counted}, self.scores())

    def test_totals_of_every_form(self):
        """They hold missing cells, zeros, long numbers and times. One that is saved again has both encodings."""
        args = ("count", "amounts.csv", "--key", "key", "--sum", "amount", "--mean", "amount",
                "--min", "amount,time", "--max", "amount,time")
        counted = self.resume("amounts.h5", *args, reads=383)
        self.assertEqual(self.resume("amounts-whole.h5", *args, reads=0), counted)
        self.copy_files()
        kept = (*args, "--split-size", "1K", "--checkpoint", "amounts.h5", "--keep-checkpoint")
        self.output(*kept)
        done = self.launch(*kept, ranks=3)
        self.assertNotIn("read ", done.stderr)
        self.assertEqual(table(done.stdout), counted)

    def test_a_weighted_top_that_was_stopped(self):
        self.resume("top-weight.h5", "top", "posts.csv", "--key", "user", "--key", "id", "--weight", "score", reads=209)

    def test_a_sort_that_was_stopped(self):
        self.assertEqual(self.resume("sort.h5", "sort", "posts.csv", "--key", "user,score:n:desc", reads=209),
                         sorted(self.posts, key=lambda post: (post[1], -float(post[2]))))

    def test_a_sort_that_was_kept(self):
        self.assertEqual(self.resume("sort-whole.h5", "sort", "posts.csv", "--key", "user", reads=0),
                         sorted(self.posts, key=lambda post: post[1]))

    def test_a_select_that_was_stopped(self):
        self.assertEqual(self.resume("select.h5", "select", "posts.csv", "--where", "id > 20", reads=379, is_redone=True),
                         self.posts[21:])

    def test_sketch_commands_that_were_stopped(self):
        """They saved reductions, which these commands no longer have."""
        self.check_sketch_commands(reads=400, is_redone=True)

    def test_a_join_that_was_stopped(self):
        self.assertEqual(sorted(self.resume("join.h5", "join", "posts.csv", "posts.csv", "--on", "id", reads=209)),
                         sorted(post + post[1:] for post in self.posts))

    def test_a_pagerank_that_was_stopped(self):
        done = self.launch("pagerank", "links.tsv", "--checkpoint", "pagerank.h5", ranks=3)
        self.assertIn("resumed from pagerank.h5 at iteration 4", done.stderr)
        links = rows((STORED / "links.tsv").read_text())
        degrees = Counter(source for source, _ in links)
        pages = {page for link in links for page in link}
        expected = dict.fromkeys(pages, 1 / len(pages))
        for _ in range(200):
            stuck = sum(rank for page, rank in expected.items() if page not in degrees)
            before, expected = expected, dict.fromkeys(pages, (0.15 + 0.85 * stuck) / len(pages))
            for source, target in links:
                expected[target] += 0.85 * before[source] / degrees[source]
        ranks = {page: float(rank) for page, rank in rows(done.stdout)}
        self.assertEqual(set(ranks), pages)
        self.assertLess(sum(abs(ranks[page] - expected[page]) for page in pages), 1e-9)

    def test_sketches(self):
        for ranks in (1, 3):
            self.assertEqual(rows(self.output("sketch", "show", "hyperloglog.h5", ranks=ranks)),
                             [[str(len(self.users))] * 3])
            self.assertEqual(rows(self.output("sketch", "query", "count-min.h5", "u1", "u2", ranks=ranks)),
                             [["user", user, *[str(self.users[user])] * 3] for user in ("u1", "u2")])
            self.assertEqual(rows(self.output("sketch", "query", "bloom.h5", *self.users, "u2", ranks=ranks)),
                             [[user, "true"] for user in self.users] + [["u2", "false"]])

    def test_stored_sketches_merge_with_new_ones(self):
        self.file("more.csv", "user\nu1\nnew\n")
        self.output("distinct", "more.csv", "--key", "user", "--approx", "--save", "more.h5")
        self.assertEqual(rows(self.output("sketch", "merge", "hyperloglog.h5", "more.h5"))[0][0], str(len(self.users) + 1))

    def test_a_table(self):
        expected = Counter((post[1], post[3]) for post in self.posts)
        for ranks in (1, 3):
            read = table(self.output("select", "table.h5", ranks=ranks))
            self.assertEqual({(user, text): int(count) for user, text, count, _ in read}, expected)
            self.assertEqual(sum(float(row[3]) for row in read), sum(self.scores().values()))


class Version2(Stored):
    """Checkpoints and a table. The format of sketches is still at version 1."""
    folder = STORED.with_name("version-2")

    def test_a_table(self):
        for ranks in (1, 3):
            self.output("select", "table.h5", "-o", "out.jsonl", ranks=ranks)
            self.assertEqual((self.dir / "out.jsonl").read_bytes(), (self.folder / "table.jsonl").read_bytes())

    def test_a_parquet_table(self):
        for ranks in (1, 3):
            self.output("select", "table.parquet", "-o", "out.jsonl", ranks=ranks)
            self.assertEqual((self.dir / "out.jsonl").read_bytes(), (self.folder / "table.parquet.jsonl").read_bytes())

    def test_a_reduction(self):
        counted = self.resume("count.h5", "count", "posts.csv", "--key", "user", "--sum", "score", reads=209)
        self.assertEqual({row[0]: float(row[2]) for row in counted}, self.scores())

    def test_a_sort(self):
        self.assertEqual(self.resume("sort.h5", "sort", "posts.csv", "--key", "user", reads=209),
                         sorted(self.posts, key=lambda post: post[1]))

    def test_a_join(self):
        self.assertEqual(sorted(self.resume("join.h5", "join", "posts.csv", "posts.csv", "--on", "id", reads=209)),
                         sorted(post + post[1:] for post in self.posts))

    def test_a_writer(self):
        self.assertEqual(self.resume("select.h5", "select", "posts.csv", reads=209), self.posts)

    def test_a_writer_of_typed_rows(self):
        done = self.launch("select", "posts.csv", "-o", "out.h5", "--split-size", "1K", "--checkpoint", "typed.h5", ranks=3)
        self.assertIn("read 209 ", done.stderr)
        self.assertEqual(self.output("select", "out.h5", "--columns", "id,user,text"),
                         self.output("select", "posts.csv", "--columns", "id,user,text"))

    def test_a_cache(self):
        self.resume("cache.h5", "bloom", "posts.csv", "--key", "user", "--save", "users.h5", reads=209)

    def test_partitions(self):
        self.resume("pipe.h5", "pipe", "posts.csv", "--mapper", "cat", "--reducer", "cut -c1-2", "--partitions", 2, reads="5.59")

    def test_sketches(self):
        self.check_sketch_commands(reads=209)

    def test_clauses_that_were_saved_as_words(self):
        """Scripts without spaces were not yet cut into words. Other tokens are as they were."""
        text = "words/places.csv"
        self.assertIn(["我们", "2"], self.resume("words/wordcount.h5", "wordcount", text, reads=70, is_redone=True))
        self.resume("words/whitespace.h5", "wordcount", text, "--tokens", "whitespace", reads=0)
        self.resume("words/style.h5", "style", text, "posts.csv", reads="10.7", is_redone=True)
        self.resume("words/geowords.h5", "geowords", text, "--places", text, "--min-count", 1, "--min-articles", 1,
                    reads=0, is_redone=True)

    def test_a_ranking_of_files(self):
        job = ("pagerank", "links.tsv", "--iterations", 5)
        self.resume("ranks.h5", *job, reads=0)
        self.copy_files()
        (self.dir / "ranks.stages.h5").unlink()
        done = self.launch(*job, "--checkpoint", "ranks.h5", ranks=2)
        self.assertIn("at iteration 5", done.stderr)
        self.assertEqual(done.stdout, self.output(*job))

    def test_a_ranking_between_stages(self):
        self.program = "tests/rank_stages"
        self.assertIn("other code", self.error("posts.csv", "--split-size", "1K", "--checkpoint", "stages.h5"))
        # Only the build that saved them may resume from these files, so they are passed off as this build's.
        self.output("posts.csv", "--checkpoint", "new.h5", "--keep-checkpoint")
        with h5py.File(self.dir / "new.h5") as new:
            code = new.attrs["code"]
        self.folder = shutil.copytree(self.folder, self.dir / "adopted")
        for path in self.folder.glob("stages*"):
            with h5py.File(path, "r+") as file:
                file.attrs["code"] = code
        self.resume("stages.h5", "posts.csv", reads=0)


if __name__ == "__main__":
    unittest.main()
