"""The page of `geowords --map`, in Chromium."""

import unittest

from browser import BrowserCase
from harness import ROOT, rows

SAMPLE = (ROOT / "inputs/articles.csv", "--places", ROOT / "inputs/places.csv")
# Keys, as WebDriver names them.
ESCAPE, LEFT, RIGHT = "\ue00c", "\ue012", "\ue014"


def plain(text):
    """Without the marks that isolate a word's direction."""
    return text.replace("\u2068", "").replace("\u2069", "")


class WordMap(BrowserCase):
    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)

    def open(self, *args):
        table = self.output("geowords", *args, "--map", "map.html")
        self.visit("map.html")
        return rows(table)

    def open_texts(self, texts, *args):
        """`texts` has the text at each (longitude, latitude)."""
        self.file("a.csv", "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts.values())))
        self.file("p.csv", "id,lon,lat\n" + "".join(f"{n},{lon},{lat}\n" for n, (lon, lat) in enumerate(texts)))
        return self.open("a.csv", "--places", "p.csv", "--min-count", 1, "--min-articles", 1, *args)

    def search(self, keys):
        self.element("search").clear()
        self.element("search").send_keys(keys)
        return self.status()

    def status(self):
        return plain(self.element("status").text)

    def press(self, keys):
        self.actions().send_keys(keys).perform()

    def view(self):
        return self.browser.execute_script("return view")

    def listed(self):
        return self.texts("#tip:not([hidden]) td:first-child")

    def labels(self):
        """The texts that the canvas draws within the screen."""
        return [plain(label) for label in self.browser.execute_script("""
            const labels = [], pen = document.getElementById("map").getContext("2d");
            pen.fillText = (text, x, y) => x > 0 && x < innerWidth && y > 0 && y < innerHeight && labels.push(text);
            draw();
            delete pen.fillText;
            return labels;""") if label]

    def hover(self, x=0, y=0):
        self.actions().move_to_element_with_offset(self.element("map"), x, y).perform()
        return self.element("tip").text

    def colour(self, x=0, y=0):
        """Of the pixel that far from the middle."""
        return self.browser.execute_async_script("""
            const [x, y, done] = arguments, map = document.getElementById("map");
            requestAnimationFrame(() => done([...map.getContext("2d")
                .getImageData(map.width / 2 + x, map.height / 2 + y, 1, 1).data].slice(0, 3)));""", x, y)

    def test_search_hover_pan_and_zoom(self):
        table = self.open(*SAMPLE, "--zoom", 5, "--min-count", 2)
        self.assertEqual(self.status(), f"{len({row[1] for row in table})} words in 3 tiles.")
        self.element("search").send_keys("Rain\n")
        self.assertEqual(self.status(), "“rain” is in 1 tile. Press Enter to see the best.")
        tile, _, count, pmi, score = next(row for row in table if row[1] == "rain")
        self.assertEqual(self.hover().splitlines()[:4],
                         ["Around 58.8° N, 5.6° E", f"Tile {tile}", "Word Uses How common Score",
                          f"rain {count} {2 ** float(pmi):.1f}× {float(score):.0f}"])
        self.assertEqual(self.labels(), [f"score {float(score):.0f}"])
        self.assertEqual(self.element("ticks").text.split()[-1], f"{float(score):.0f}")
        red, green, _ = self.colour(50, 50)
        self.assertGreater(red, 2 * green)

        # The tile is 200 pixels wide.
        self.assertEqual(self.hover(150), "")
        self.element("in").click()
        self.assertIn(tile, self.hover(150))
        self.actions().drag_and_drop_by_offset(self.element("map"), -100, 0).perform()
        self.assertEqual(self.hover(150), "")
        self.assertIn(tile, self.hover(-250))

        self.element("search").send_keys("<b>x")
        self.assertEqual(self.status(), "No tile has “rain<b>x”. The map has only the words that pass --min-count 2 and "
                                        "--min-articles 2 in a tile.")

    def test_tiles_lie_on_the_right_land_and_across_the_date_line(self):
        self.open_texts({(12, 26): "sahara", (-140, -40): "pacific", (179.9, -16.8): "fiji", (-179.9, -16.8): "fiji fiji"})
        for word, ground in (("sahara", [244, 243, 239]), ("pacific", [213, 227, 236])):
            self.search(word + "\n")
            self.assertEqual(self.colour(130), ground)
        self.search("fiji\n")
        self.assertEqual([self.hover(x).splitlines()[1][:6] for x in (-200, 0)], ["Tile 3", "Tile 2"])

    def test_enter_goes_to_the_best_tile_and_fit_comes_back(self):
        self.open_texts({(-100, 40): "tea corn corn", (100, 30): "tea tea tea tea rice", (20, -20): "sand " * 9})
        whole = self.view()
        self.search("tea\n")
        self.assertEqual(self.listed(), ["tea", "rice"])
        self.element("fit").click()
        self.assertEqual(self.view(), whole)
        self.assertEqual(self.listed(), [])
        self.assertIn("is in 2 tiles", self.status())

    def test_keys_work_without_a_click_but_not_while_typing(self):
        self.open(*SAMPLE, "--zoom", 5, "--min-count", 2)
        whole = self.view()
        self.press(RIGHT + "+")
        self.assertAlmostEqual(self.view()["x"], whole["x"] + 80 / whole["scale"])
        self.assertEqual(self.view()["scale"], 2 * whole["scale"])
        self.press("0/-0" + LEFT)
        self.assertEqual((self.view(), self.element("search").get_property("value")), (whole, "-0"))
        self.search("rain\n")
        self.press(ESCAPE)
        self.assertEqual(self.listed(), [])
        self.press("\n")
        self.assertIn("rain", self.listed())

    def test_the_list_closes_when_the_map_moves(self):
        self.open(*SAMPLE, "--zoom", 5, "--min-count", 2)
        for move in (lambda: self.press(LEFT), lambda: self.press("-"),
                     lambda: self.actions().drag_and_drop_by_offset(self.element("map"), 30, 0).perform()):
            self.search("rain\n")
            self.assertIn("rain", self.listed())
            move()
            self.assertEqual(self.listed(), [])

    def test_a_word_that_is_rarer_in_a_tile_is_listed_only_when_it_is_sought(self):
        texts = {(0, 0): "tea " * 9 + "corn", (60, 0): "corn " * 9 + "tea"}
        self.open_texts(texts, "--zoom", 3)
        self.search("corn\n")
        self.assertEqual(self.listed(), ["corn"])
        self.assertIn("in 2 tiles, and rarer than elsewhere in 1.", self.status())
        self.assertRegex(self.hover(-200), r"corn 1 0.2× -15 \(rarer\)")

        self.open_texts(texts, "--zoom", 3, "--word", "tea")
        self.assertEqual(self.labels(), ["tea"])
        self.assertIn("No word on the map is more common here", self.hover(100))
        self.assertIn("pass --word, --min-count 1", self.search("corn"))

    def test_an_upright_phone_shows_words_and_a_hint_and_takes_touches(self):
        self.use_phone()
        self.open_texts({(-100, 40): "corn", (0, 0): "gulf", (100, -40): "waves"})
        self.assertCountEqual(self.labels(), ["corn", "gulf", "waves"])
        self.assertRegex(self.element("hint").text, "^Tap a tile")
        self.assertLess(sum(self.element("controls").rect[side] for side in ("x", "width")), self.element("in").rect["x"])
        self.touch([(190, 336)])
        self.assertEqual(self.listed(), ["gulf"])
        tip = self.element("tip").rect
        self.assertTrue(0 <= tip["x"] <= 375 - tip["width"] + 1)
        before = self.view()
        self.touch([(190, 336)], [(150, 336)])
        self.assertEqual(self.listed(), [])
        self.assertGreater(self.view()["x"], before["x"])
        self.touch([(150, 300), (200, 300)], [(150, 300), (250, 300)])
        self.assertAlmostEqual(self.view()["scale"] / before["scale"], 2)

    def test_words_in_other_scripts(self):
        typed = ["القاهرة", "\u200fירושלים", "東京タワー", "서울", "दिल्ली", "ΟΔΟΣ", "İzmir", "𠮷", "می‌رود"]
        table = self.open_texts({(30 * n - 120, 25 * (n % 3)): word for n, word in enumerate(typed)}, "--zoom", 5)
        self.assertCountEqual(self.labels(), [row[1] for row in table])
        for word in typed:
            self.assertIn("is in 1 tile", self.search(word + "\n"), word)
            self.assertEqual(len(self.listed()), 1)
        self.search("タワー")
        self.assertEqual([option.get_property("value") for option in self.find("option")], ["東京タワー"])
        # The Enter that ends a composition is not a command.
        self.search("서울")
        before = self.view()
        self.browser.execute_script("""arguments[0].dispatchEvent(
            new KeyboardEvent("keydown", {key: "Enter", isComposing: true, bubbles: true}))""", self.element("search"))
        self.assertEqual(self.view(), before)

    def test_no_rows(self):
        self.open(*SAMPLE, "--min-count", 99)
        self.assertRegex(self.status(), r"^0 words in 0 tiles\. .* --min-count 99 ")
        self.press("+\n0")


if __name__ == "__main__":
    unittest.main()
