"""The page of `geowords --map`, in Chromium."""

import unittest

from browser import BrowserCase
from harness import ROOT, rows


class WordMap(BrowserCase):
    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)

    def open(self, *args):
        table = self.output("geowords", *args, "--map", "map.html")
        self.browser.get((self.dir / "map.html").as_uri())
        return rows(table)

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
        table = self.open(ROOT / "inputs/articles.csv", "--places", ROOT / "inputs/places.csv", "--zoom", 5, "--min-count", 2)
        self.assertEqual(self.element("status").text, f"{len({row[1] for row in table})} words in 3 tiles.")
        self.element("search").send_keys("Rain\n")
        self.assertEqual(self.element("status").text, "“rain” is in 1 tile.")
        tile, _, count, pmi, score = next(row for row in table if row[1] == "rain")
        self.assertEqual(self.hover().splitlines()[:3],
                         [f"Tile {tile}", "word count PMI G²", f"rain {count} {float(pmi):.2f} {float(score):.0f}"])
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
        self.assertEqual(self.element("status").text, "No tile has “rain<b>x”.")

    def test_tiles_lie_on_the_right_land_and_across_the_date_line(self):
        self.file("a.csv", "id,text\n1,sahara\n2,pacific\n3,fiji\n4,fiji\n")
        self.file("p.csv", "id,lon,lat\n1,12,26\n2,-140,-40\n3,179.9,-16.8\n4,-179.9,-16.8\n")
        self.open("a.csv", "--places", "p.csv", "--min-count", 1, "--min-articles", 1)
        for word, ground in (("sahara", [244, 243, 239]), ("pacific", [213, 227, 236])):
            self.element("search").clear()
            self.element("search").send_keys(word + "\n")
            self.assertEqual(self.colour(130), ground)
        self.element("search").clear()
        self.element("search").send_keys("fiji\n")
        self.assertEqual([self.hover(x)[:6] for x in (-50, 50)], ["Tile 3", "Tile 2"])

    def test_no_rows(self):
        self.open(ROOT / "inputs/articles.csv", "--places", ROOT / "inputs/places.csv", "--min-count", 99)
        self.assertEqual(self.element("status").text, "0 words in 0 tiles.")


if __name__ == "__main__":
    unittest.main()
