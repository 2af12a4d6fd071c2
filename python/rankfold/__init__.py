"""MapReduce for MPI clusters. Every rank runs the script, and makes the same calls in the same order."""

from ._engine import *  # noqa: F403
from ._engine import __version__ as __version__
