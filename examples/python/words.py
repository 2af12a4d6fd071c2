"""Counts the words of a play, without its stop words: words.py PLAY STOP_WORDS OUTPUT"""

import operator
import re
import sys

import rankfold as rf

WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")

play, stop_list, output = sys.argv[1:]
stop_words = set(rf.read_lines(stop_list).collect())

counts = (
    rf.read_lines(play)
    .flat_map(lambda line: WORD.findall(line.lower()))
    .filter(lambda word: word not in stop_words)
    .map(lambda word: (word, 1))
    .reduce_by_key(operator.add)
    .sort_by(lambda pair: -pair[1])
)
counts.write(output, ["word", "count"])
