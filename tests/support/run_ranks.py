"""Starts a built program as the Python tests do: `run_ranks.py RANKS PROGRAM [ARGUMENT...]`."""

import os
import sys

from harness import ENVIRONMENT, command

if __name__ == "__main__":
    words = command(*sys.argv[3:], ranks=int(sys.argv[1]), program=sys.argv[2])
    os.execvpe(words[0], words, {**os.environ, **ENVIRONMENT})
