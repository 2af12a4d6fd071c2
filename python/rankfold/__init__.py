"""MapReduce for MPI clusters. Every rank runs the script, and makes the same calls in the same order."""

from . import _libstdcxx  # noqa: F401 (It must come before the engine.)
from ._engine import *  # noqa: F403
from ._engine import __version__ as __version__
