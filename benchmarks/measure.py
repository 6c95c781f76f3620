"""What every benchmark needs: a child process with its time and memory, and a table to print."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.conftest import LOOPBACK

ROOT = Path(__file__).parent.parent
NEWSDIGEST = Path(sys.executable).with_name("newsdigest")

# Linux starts a child's peak memory at its parent's, and ours may hold a whole fake mailbox.
# So a bare interpreter stands between the two, and writes down what its own child used.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = os.waitstatus_to_exitcode(status), time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss
with open(sys.argv[1], "w") as file:
    print(*figures, file=file)
"""
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Measured:
    status: int
    seconds: float
    cpu_seconds: float
    peak_mb: float
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def measure(command: Sequence[object], variables: Mapping[str, object] | None = None, check: bool = True) -> Measured:
    """Run a command to its end. It sees none of the user's accounts or state, only `variables`."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as scratch:
        record = Path(scratch, "figures")
        child = subprocess.run(
            [sys.executable, "-I", "-S", "-c", STOPWATCH, record, *words],
            env=environment({"NEWSDIGEST_HOME": Path(scratch, "home"), **(variables or {})}),
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if child.returncode:
            raise RuntimeError(f"{words[0]} could not be started:\n{child.stderr}")
        status, seconds, cpu_seconds, peak = map(float, record.read_text().split())
    if check and status:
        raise RuntimeError(f"{' '.join(words)} ended with status {status:g}:\n{child.stdout[-2000:]}{child.stderr}")
    return Measured(int(status), seconds, cpu_seconds, peak / MAXRSS_PER_MB, child.stdout, child.stderr)


def environment(variables: Mapping[str, object]) -> dict[str, str]:
    """Every SDK points at loopback, unless `variables` gives it a fake."""
    accounts = ("NEWSDIGEST_", "GMAIL_", "OPENAI_", "AWS_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(accounts)}
    return inherited | LOOPBACK | {name: str(value) for name, value in variables.items()}


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown that also lines up in a terminal. The first column names the row; the others are figures."""
    cells = [list(headings), *([_cell(value) for value in row] for row in rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, figures, widths)])} |" for name, *figures in cells
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
