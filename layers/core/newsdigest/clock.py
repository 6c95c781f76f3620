"""Time, as something to pass in, so that hours of waiting can be simulated."""

import time as system
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Clock:
    time: Callable[[], float] = system.time
    sleep: Callable[[float], None] = system.sleep

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.time(), UTC)
