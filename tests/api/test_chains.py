"""Commands that a program chains as functions, against plain Python."""

import csv
import json
import random
import unittest
from collections import Counter, defaultdict

from harness import BUILD, RANKS, TINY, Case, rows


def most_common(counts, limit=None):
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit]


class Chains(Case):
    program = BUILD / "tests/chained"

    def table(self, name):
        return rows((self.dir / name).read_text())

    def test_chains_give_the_reference_results(self):
        rng = random.Random(3)
        edits = [(f"u{rng.randrange(1, 25) ** 2 % 400}", rng.randrange(100), f"w{rng.randrange(9)} w{rng.randrange(30)}")
                 for _ in range(1500)]
        homes = {f"u{n}": f"c{n % 7}" for n in range(300)}
        self.file("edits.csv", "user,bytes,note\n" + "".join(f"{user},{size},{note}\n" for user, size, note in edits))
        self.file("users.jsonl", "".join(json.dumps({"user": user, "city": city}) + "\n" for user, city in homes.items()))
        self.file("days.csv", "day,land\n03/04/2020,NA\n05/04/2020,?\n")
        sizes = defaultdict(list)
        for user, size, _ in edits:
            if size > 10:
                sizes[user].append(size)
        joined = [{"user": user, "count": len(own), "sum_bytes": sum(own), "city": homes.get(user)}
                  for user, own in sorted(sizes.items())]
        cities = defaultdict(list)
        for row in joined:
            cities[row["city"] or ""].append(row)
        in_order = sorted((row for row in joined if row["count"] >= 3),
                          key=lambda row: (row["city"] is None, row["city"], -row["sum_bytes"]))

        for ranks in RANKS:
            self.output("edits.csv", "users.jsonl", "days.csv", *(TINY if ranks > 1 else ()), ranks=ranks)
            self.assertEqual(self.table("days.tsv"), [["NA", "04"]])
            self.assertCountEqual(self.table("computed.tsv"),
                                  [[user, str(2 * len(own)), str(sum(own))] for user, own in sizes.items() if len(own) >= 3])
            self.assertEqual([json.loads(line) for line in (self.dir / "joined.jsonl").read_text().splitlines()], joined)
            self.assertEqual(list(csv.reader((self.dir / "sorted.csv").read_text().splitlines()))[1:],
                             [[row["user"], str(row["sum_bytes"])] for row in in_order])
            self.assertEqual(self.table("cities.tsv"), [
                [city, str(count), str(max(row["sum_bytes"] for row in cities[city]))]
                for city, count in most_common({city: len(own) for city, own in cities.items()})])
            self.assertEqual({city: int(count) for city, count in self.table("distinct.tsv")},
                             {city: len({row["count"] for row in own}) for city, own in cities.items()})
            self.assertEqual([(row[-2], int(row[-1])) for row in self.table("top.tsv")],
                             most_common(Counter(homes[user] for user, _, _ in edits if user in homes), 3))
            self.assertEqual([(word, int(count)) for word, count in self.table("words.tsv")],
                             most_common(Counter(word for _, _, note in edits for word in note.split()), 5))
            self.assertEqual([(user, float(twice)) for user, twice in self.table("doubled.tsv")],
                             [(row["user"], 2 * row["count"]) for row in joined])


if __name__ == "__main__":
    unittest.main()
