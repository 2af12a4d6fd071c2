"""The rules for words, written from the docs. Scripts without spaces go through PyICU."""

import re
import unicodedata
from collections import Counter

import icu

UNSPACED = icu.UnicodeSet("[[[:Hani:][:Hira:][:Kana:][:Thai:][:Laoo:][:Khmr:][:Mymr:][:WB=Katakana:]]&[[:L:][:M:][:Nl:]]]")
STRETCHES = re.compile("([" + "".join(f"{UNSPACED.getRangeStart(i)}-{UNSPACED.getRangeEnd(i)}"
                                      for i in range(UNSPACED.getRangeCount())) + "]+)")
BREAKS = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())


def lines_of(text):
    lines = re.split("\r\n|\r|\n", text)
    return lines[:-1] if lines[-1] == "" else lines


def dictionary_words(run):
    """Each stretch is shown to ICU whole, however long it is."""
    for place, stretch in enumerate(STRETCHES.split(run)):
        if place % 2 == 1:
            units = icu.UnicodeString(stretch)
            BREAKS.setText(units)
            ends = list(BREAKS)
            yield from (str(units[start:end]) for start, end in zip([0, *ends], ends))
        elif stretch.strip("'"):
            yield stretch.strip("'")


def is_in_words(character):
    category = unicodedata.category(character)
    return category[0] in "LM" or category == "Nd" or (category == "Nl" and UNSPACED.contains(character))


def words_of(text, tokens="words", keep_case=False):
    if tokens == "space":
        words = [word for line in lines_of(text) for word in line.split(" ")]
    elif tokens == "whitespace":
        words = re.findall("[^ \t\n\r\f\v]+", text)
    else:
        kinds = "".join("w" if is_in_words(c) else "'" if c in "'’" else " " for c in text)
        words = [text[m.start():m.end()].replace("’", "'") for m in re.finditer("w+('w+)*", kinds)]
    words = words if keep_case else [word.lower() for word in words]
    if tokens != "words":
        return words
    return [word for run in words for word in dictionary_words(unicodedata.normalize("NFC", run))]


def ranked(words):
    counts = sorted(Counter(words).items(), key=lambda item: (-item[1], item[0].encode()))
    return [[word, str(count)] for word, count in counts]
