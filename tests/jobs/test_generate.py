"""rankfold generate: the promised shapes, and the same bytes everywhere."""

import collections
import csv
import datetime
import json
import unittest

from harness import Case, rows


class Generate(Case):
    def test_bytes_depend_on_the_seed_alone(self):
        for kind, ranks in (("text", 2), ("keys", 3), ("graph", 7), ("revisions", 2), ("users", 3), ("groups", 2),
                            ("joins", 3), ("weather", 2), ("lineitem", 3), ("orders", 2), ("customer", 2)):
            output = self.same_everywhere("generate", kind, "--rows", 20000, ranks=[ranks])
            self.assertNotEqual(output, self.output("generate", kind, "--rows", 20000, "--seed", 2))

    def test_text_follows_zipf_in_every_script(self):
        def counts(script):
            lines = self.output("generate", "text", "--rows", 20000, "--words", 1000, "--script", script).splitlines()
            self.assertEqual(len(lines), 20000)
            return collections.Counter(word for line in lines for word in line.split(" "))

        latin = counts("latin")
        ranked = sorted(latin.values(), reverse=True)
        self.assertEqual(len(ranked), 1000)
        for rank in (2, 3, 10, 100):
            self.assertAlmostEqual(ranked[rank - 1] * rank / ranked[0], 1, delta=0.1)
        for script, letters in (("greek", "[α-ω]+"), ("russian", "[а-я]+")):
            words = counts(script)
            self.assertEqual(sorted(words.values(), reverse=True), ranked)
            self.assertRegex("".join(words), f"^{letters}$")

    def test_keys_are_distinct(self):
        keys = self.output("generate", "keys", "--rows", 50000).splitlines()
        self.assertEqual((len(set(keys)), set(map(len, keys))), (50000, {31}))
        self.assertEqual(self.output("generate", "keys", "--rows", 0), "")

    def links(self, *options):
        return [tuple(map(int, row)) for row in rows(self.output("generate", "graph", "--rows", 100000, *options))]

    def test_rmat_has_hubs_with_scrambled_ids(self):
        links = self.links("--pages", 4096)
        hub, degree = collections.Counter(target for _, target in links).most_common(1)[0]
        self.assertNotEqual(hub, 0)
        self.assertAlmostEqual(degree / len(links), 0.76**12, delta=0.003)
        self.assertEqual({page for link in self.links("--pages", 11) for page in link}, set(range(11)))

    def test_web_links_stay_near_and_are_listed_by_source(self):
        links = self.links("--shape", "web", "--pages", 1000003)
        sources = [source for source, _ in links]
        self.assertEqual(sources, sorted(sources))
        self.assertLess(max(map(max, links)), 1000003)
        near = sum(source // 4096 == target // 4096 for source, target in links)
        self.assertAlmostEqual(near / len(links), 0.955, delta=0.01)

    def test_urls_name_the_same_graph(self):
        urls = self.output("generate", "graph", "--rows", 100000, "--urls", "--no-header").split()
        ids = [page for link in self.links() for page in link]
        self.assertEqual(len(urls), len(ids))
        self.assertTrue(len(set(zip(urls, ids))) == len(set(urls)) == len(set(ids)))

    def test_revisions_join_with_users(self):
        self.output("generate", "revisions", "--rows", 20000, "--users", 100, "--punctuate", "-o", "r.csv")
        with open(self.dir / "r.csv", newline="") as file:
            revisions = list(csv.DictReader(file))
        self.assertEqual([int(row["id"]) for row in revisions], list(range(1, 20001)))
        self.assertAlmostEqual(sum("," in row["title"] for row in revisions) / 20000, 0.25, delta=0.1)
        times = {datetime.datetime.strptime(row["timestamp"], "%Y-%m-%dT%H:%M:%SZ") for row in revisions}
        self.assertGreater(len(times), 19990)
        self.assertEqual({time.year for time in times}, set(range(2001, 2021)))
        users = [name for name, _, _ in rows(self.output("generate", "users", "--rows", 100))]
        edits = collections.Counter(row["contributor"] for row in revisions)
        self.assertEqual(set(edits), set(users))
        self.assertEqual(edits.most_common(1)[0][0], users[0])

    def table(self, kind, count, *options):
        self.output("generate", kind, "--rows", count, *options, "-o", "table.csv")
        with open(self.dir / "table.csv", newline="") as file:
            return list(csv.DictReader(file))

    def test_groups_have_coarse_and_fine_keys(self):
        table = self.table("groups", 5000, "--groups", 20)
        self.assertEqual({name: len({row[name] for row in table}) for name in table[0] if name != "v3"},
                         {"id1": 20, "id2": 20, "id3": 250, "id4": 20, "id5": 20, "id6": 250, "v1": 5, "v2": 15})

    def test_nine_in_ten_keys_of_a_join_match(self):
        left = self.table("joins", 3000)
        for name, key, count in (("small", "id1", 10), ("medium", "id2", 100), ("big", "id3", 3000)):
            keys = [row[key] for row in self.table("joins", 3000, "--table", name)]
            self.assertEqual((len(keys), len(set(keys))), (count, count))
            self.assertEqual(len(set(keys) & {row[key] for row in left}), count * 9 // 10)

    def test_weather_is_the_same_with_semicolons(self):
        lines = self.output("generate", "weather", "--rows", 9000, "--semicolons").splitlines()
        self.assertEqual(lines, [f"{row['station']};{row['temperature']}" for row in self.table("weather", 9000)])
        self.assertEqual(len({line.split(";")[0] for line in lines}), 413)
        for line in lines:
            self.assertRegex(line, r";-?\d?\d\.\d$")

    def test_lines_orders_and_customers_belong_together(self):
        orders = {row["o_orderkey"]: row for row in self.table("orders", 700)}
        totals = collections.Counter()
        for row in self.table("lineitem", 2800):
            self.assertLess(orders[row["l_orderkey"]]["o_orderdate"], row["l_shipdate"])
            totals[row["l_orderkey"]] += float(row["l_extendedprice"]) * (1 - float(row["l_discount"])) * (1 + float(row["l_tax"]))
        for key, order in orders.items():
            self.assertAlmostEqual(float(order["o_totalprice"]), totals[key], delta=0.07)
        self.assertEqual({row["o_custkey"] for row in orders.values()}, {row["c_custkey"] for row in self.table("customer", 70)})

    def corpus(self, count, *options, ranks=1):
        self.output("generate", "corpus", "--rows", count, *options, "-o", "corpus.jsonl", ranks=ranks)
        return [json.loads(line) for line in (self.dir / "corpus.jsonl").read_bytes().splitlines()]

    def test_a_corpus_has_the_stated_copies(self):
        documents = self.corpus(3000, "--copies", 0.2, "--near-copies", 0.3)
        self.assertEqual(self.corpus(2000, "--copies", 0.2, "--near-copies", 0.3, ranks=3), documents[:2000])
        self.assertEqual([document["id"] for document in documents], list(range(1, 3001)))
        self.assertEqual(len({document["url"] for document in documents}), 3000)
        texts = [document["text"] for document in documents]
        self.assertAlmostEqual(1 - len(set(texts)) / 3000, 0.2, delta=0.03)
        self.assertAlmostEqual(sum(len(text.encode()) for text in texts) / 3000, 2000, delta=300)
        for mark in '\n"“éжλ':
            self.assertIn(mark, "".join(texts))
        near = 0
        originals = collections.defaultdict(list)  # By their number of words, which a near copy keeps.
        for words in map(str.split, dict.fromkeys(texts)):
            changes = min((sum(map(str.__ne__, words, other)) for other in originals[len(words)]), default=len(words))
            if changes <= len(words) // 30 + 1:
                near += 1
            else:
                originals[len(words)].append(words)
        self.assertAlmostEqual(near / 3000, 0.3, delta=0.03)
        self.assertEqual(len({document["text"] for document in self.corpus(300, "--copies", 1, "--near-copies", 0)}), 1)

    def test_wrong_command_lines(self):
        self.assertIn("more than 1", self.error("generate", "corpus", "--rows", 1, "--copies", 1, code=2))
        self.assertIn("--rows", self.error("generate", "text", code=2))
        self.assertIn("--rows", self.error("generate", "text", "--rows", -1, code=2))
        self.assertIn("--words", self.error("generate", "text", "--rows", 1, "--words", 0, code=2))
        self.assertIn("--pages", self.error("generate", "keys", "--rows", 1, "--pages", 5, code=2))


if __name__ == "__main__":
    unittest.main()
