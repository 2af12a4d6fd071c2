"""geowords in plain Python, from the textbook formulas."""

import collections
import csv
import decimal
import gzip
import math
import unicodedata

import regex

from words import dictionary_words

WORD = regex.compile(r"[\p{L}\p{M}\p{Nd}]+(?:['’][\p{L}\p{M}\p{Nd}]+)*")


def words(text):
    runs = [unicodedata.normalize("NFC", run.lower().replace("’", "'")) for run in WORD.findall(text)]
    return [word for run in runs for word in dictionary_words(run)]


def quadkey(lon, lat, zoom):
    sine = math.sin(math.radians(max(-89, min(89, lat))))
    x = math.floor((lon + 180) / 360 * 2**zoom) % 2**zoom
    y = math.floor((0.5 - math.log((1 + sine) / (1 - sine)) / (4 * math.pi)) * 2**zoom)
    y = max(0, min(2**zoom - 1, y))
    return "".join(str((x >> bit & 1) + 2 * (y >> bit & 1)) for bit in reversed(range(zoom)))


def signed_g2(count, word, tile, total):
    cells = [(count, word, tile), (word - count, word, total - tile), (tile - count, total - word, tile),
             (total - word - tile + count, total - word, total - tile)]
    g2 = 2 * sum(k * (decimal.Decimal(k * total) / (row * column)).ln() for k, row, column in cells if k)
    return math.copysign(g2, count * total - word * tile)


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def geowords(articles, places, zoom, min_count=5, min_articles=2):
    """(tile, word) -> (count, pmi, score)."""
    tiles = collections.defaultdict(set)
    for place in read(places):
        tiles[place["id"]].add(quadkey(float(place["lon"]), float(place["lat"]), zoom))
    counts, spread, of_word, of_tile = (collections.Counter() for _ in range(4))
    for article in read(articles):
        for word, count in collections.Counter(words(article["text"])).items():
            for tile in tiles[article["id"]]:
                counts[tile, word] += count
                spread[tile, word] += 1
                of_word[word] += count
                of_tile[tile] += count
    total = sum(of_tile.values())
    return {(tile, word): (count, math.log2(count * total / (of_word[word] * of_tile[tile])),
                           signed_g2(count, of_word[word], of_tile[tile], total))
            for (tile, word), count in counts.items() if count >= min_count and spread[tile, word] >= min_articles}
