import itertools
import random
import unittest

import geo
from harness import DATA, RANKS, Case, needs_data, rows

ALL = ("--min-count", 1, "--min-articles", 1)


class Geowords(Case):
    def write_random(self):
        """Half of the articles are in one tile, some in two places and some in none."""
        rng = random.Random(6)
        vocabulary = ["the", "Ölfeld", "it’s", "東京"] + [f"w{n}" * (1 + n % 9) for n in range(200)]
        weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
        self.file("a.csv", "id,text\n" + "".join(
            f'{n},"{rng.choice([" ", ", ", chr(10)]).join(rng.choices(vocabulary, weights, k=rng.randrange(60)))}"\n'
            for n in range(400)))
        self.file("p.csv", "lat,id,lon\n" + "".join(
            f"40.78,{n},-73.97\n" if n % 2 else f"{rng.uniform(-90, 90)},{n},{rng.uniform(-180, 180)}\n"
            for n in [*range(20, 420), *range(100, 130)]))
        return "geowords", "a.csv", "--places", "p.csv", "--zoom", 3

    def check(self, found, expected):
        self.assertEqual(sorted((tile, word) for tile, word, *_ in found), sorted(expected))
        for tile, word, count, pmi, score in found:
            self.assertEqual(int(count), expected[tile, word][0])
            self.assertAlmostEqual(float(pmi), expected[tile, word][1], delta=1e-12)
            self.assertAlmostEqual(float(score), expected[tile, word][2], delta=1e-11)
        self.assertEqual(found, sorted(found, key=lambda row: (row[0], -float(row[4]), row[1].encode())))

    def tiles(self, zoom, *points):
        self.file("a.csv", "id,text\n" + "".join(f"{n},w{n}\n" for n in range(len(points))))
        self.file("p.csv", "id,lon,lat\n" + "".join(f"{n},{lon},{lat}\n" for n, (lon, lat) in enumerate(points)))
        found = rows(self.output("geowords", "a.csv", "--places", "p.csv", "--zoom", zoom, *ALL))
        return [row[0] for row in sorted(found, key=lambda row: row[1])]

    def test_matches_the_reference_everywhere(self):
        found = rows(self.same_everywhere(*self.write_random()))
        self.assertGreater(len(found), 200)
        self.check(found, geo.geowords(self.dir / "a.csv", self.dir / "p.csv", 3))

    def test_filters_leave_the_scores_alone(self):
        job = (*self.write_random(), *ALL)
        everything = rows(self.output(*job))
        self.check(everything, geo.geowords(self.dir / "a.csv", self.dir / "p.csv", 3, 1, 1))
        self.assertEqual(rows(self.output(*job, "--word", "ÖLFELD", "--word", "it's")),
                         [row for row in everything if row[1] in ("ölfeld", "it's")])
        self.assertEqual(rows(self.same_everywhere(*job, "--top", 2, ranks=[3])),
                         [row for _, group in itertools.groupby(everything, lambda row: row[0]) for row in list(group)[:2]])

        best = {}
        for tile, word, *rest in sorted(everything, key=lambda row: (-float(row[4]), row[0])):
            if float(rest[2]) > 0:
                best.setdefault(word, []).append([word, tile, *rest])
        ranked = sorted(best.values(), key=lambda group: (-float(group[0][4]), group[0][0].encode()))
        self.assertEqual(rows(self.same_everywhere(*job, "--by", "word", ranks=[3])),
                         [row for group in ranked for row in group[:3]])

    def test_no_rows_is_a_warning_that_names_the_filters(self):
        self.tiles(3, (0, 0))
        done = self.launch("geowords", "a.csv", "--places", "p.csv", "-q", ranks=2)
        self.assertIn("no word reaches --min-count 5 and --min-articles 2 in any tile", done.stderr)
        self.assertEqual(self.launch("geowords", "a.csv", "--places", "p.csv", "-q", *ALL).stderr, "")

    def test_tiles(self):
        self.assertEqual(self.tiles(9, (-97.01, 30.41)), ["023130130"])
        self.assertEqual(self.tiles(2, (0, 90), (0, -90), (180, 10), (-180, 10), (179.99, 10), (0, 0), (-1e-20, 1e-20)),
                         ["10", "32", "02", "02", "13", "30", "03"])
        self.assertEqual(self.tiles(30, (-97.01, 30.41)), [geo.quadkey(-97.01, 30.41, 30)])

    def test_bad_coordinates(self):
        self.file("a.csv", "id,text\n1,one\n2,two\n")
        job = ("geowords", "a.csv", "--places", "p.csv", *ALL)
        for place, cause in [("181,0", "longitude 181"), ("30,-97", "latitude -97"), ("5,", "no latitude"), ("5,north", "north")]:
            self.file("p.csv", f"id,lon,lat\n1,0,0\n2,{place}\n")
            self.assertRegex(self.error(*job), f"p.csv:3: .*{cause}")
        self.assertEqual([row[1] for row in rows(self.output(*job, "--skip-bad"))], ["one"])

    def test_articles_without_a_place_are_counted(self):
        self.file("p.csv", "Key;X;Y\na;1,5;2,5\nb;;\n;3;3\n")
        self.file("a.jsonl", "".join(f'{{"Key": "{key}", "body": "x y"}}\n' for key in ["a", "b", "c", ""]))
        done = self.launch("geowords", "a.jsonl", "--places", "p.csv", "--id", "Key", "--text", "body", "--lon", "X",
                           "--lat", "Y", *ALL, ranks=2)
        self.assertIn("2 words in 1 tile, and left out 3 articles without a place", done.stderr)
        self.assertEqual(rows(done.stdout), [[geo.quadkey(1.5, 2.5, 9), word, "1", "0", "0"] for word in "xy"])

    def test_paragraphs_in_an_array_are_read_as_their_text(self):
        self.file("p.csv", "id,lon,lat\n7,1,1\n")
        self.file("plain.jsonl", '{"id":7,"lon":1,"lat":1,"text":"Ulm an der Donau"}\n')
        self.file("nested.jsonl", '{"id":7,"lon":1,"lat":1,"text":[{"p":"Ulm\\nan"},{"p":"der Donau"}]}\n')
        for places in ((), ("--places", "p.csv")):
            found = self.output("geowords", "nested.jsonl", *places, *ALL)
            self.assertEqual(len(rows(found)), 4)
            self.assertEqual(found, self.output("geowords", "plain.jsonl", *places, *ALL))

    def test_ids_that_never_match_are_an_error(self):
        message = self.error("geowords", self.file("a.csv", "id,text\n7,x\n"), "--places", self.file("p.csv", "id,lon,lat\n7.0,1,1\n"))
        self.assertIn("p.csv: no article has a place", message)

    def test_articles_are_read_once_and_the_map_is_the_same_everywhere(self):
        job = self.write_random()
        expected = self.output(*job, "--map", "1.html")
        self.assertEqual(expected, self.output("geowords", "-", "--format", "csv", *job[2:], "--map", "3.html", ranks=3,
                                               stdin=(self.dir / "a.csv").read_bytes()))
        self.assertTrue((self.dir / "1.html").read_bytes() == (self.dir / "3.html").read_bytes())
        self.assertIn("also an input", self.error(*job, "--map", "p.csv"))

    @needs_data
    def test_real_data(self):
        for articles, places, zoom, summary, size, scores in [
                ("texas-articles.csv.gz", "texas-places.csv", 7, "303,438 words in 16 tiles", 8559,
                 {("0231210", "el"): 699.736913, ("0231312", "galveston"): 215.659717}),
                ("factbook-articles.csv", "factbook-places.csv", 3, "72,172 words in 32 tiles", 2314,
                 {("132", "korea"): 157.174227, ("310", "australia"): 140.189047})]:
            articles, places = DATA / "geo" / articles, DATA / "geo" / places
            job = ("geowords", articles, "--places", places, "--zoom", zoom)
            done = self.launch(*job)
            self.assertIn(summary, done.stderr)
            for ranks in RANKS:
                self.assertTrue(self.output(*job, "--memory", "2M", "--split-size", "32K", ranks=ranks) == done.stdout, ranks)
            found = rows(done.stdout)
            self.assertEqual(len(found), size)
            self.check(found, geo.geowords(articles, places, zoom))
            self.assertEqual({(t, w): round(float(score), 6) for t, w, _, _, score in found if (t, w) in scores}, scores)


if __name__ == "__main__":
    unittest.main()
