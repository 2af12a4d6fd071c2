"""Prints each word with a count of 1."""
import re
import sys

for line in sys.stdin:
    for word in re.findall(r"\w+", line.lower()):
        print(f"{word}\t1")
