"""Runs one program once, and measures it."""

import dataclasses
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path


class Failure(Exception):
    """A program failed, or two answers differ."""


@dataclasses.dataclass(frozen=True)
class Program:
    """In the command, which is a list or a shell line, {output} stands for the file that it must write."""

    label: str
    command: str | Sequence[object]
    ending: str = ".tsv"


@dataclasses.dataclass
class Run:
    label: str
    seconds: float
    peak_mib: float  # Resident memory of the largest process: one rank, or a whole peer.
    output: Path
    log: str  # Standard output and standard error.
    cpu_seconds: float


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def run(program: Program, output: Path, environment: Mapping[str, str], patience: float | None = None) -> Run | None:
    """Gives None if the program had to be stopped after `patience` seconds."""
    command = program.command
    if isinstance(command, str):
        command = ["sh", "-c", command.replace("{output}", shlex.quote(str(output)))]
    command = [str(word).replace("{output}", str(output)) for word in command]
    remove(output)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, process_group=0)
        stopper = threading.Timer(patience, os.killpg, (process.pid, signal.SIGKILL))
        stopper.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGTERM)
            raise
        finally:
            stopper.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        text = log.read()
    if patience is not None and seconds >= patience:
        remove(output)
        return None
    if process.returncode != 0:
        raise Failure(f"{program.label} exited with {process.returncode}: {shlex.join(command)}\n{text[-2000:]}")
    return Run(program.label, seconds, usage.ru_maxrss / 1024, output, text, usage.ru_utime + usage.ru_stime)
