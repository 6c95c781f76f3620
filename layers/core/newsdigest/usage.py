"""Counts of the calls that a job makes and what they cost."""

import threading
from collections import Counter

COUNTS = (
    "gmail_units",
    "gmail_requests",
    "llm_calls",
    "llm_input_tokens",
    "llm_output_tokens",
    "dynamodb_calls",
    "cost_usd",
)


class Usage:
    """A tally that clients add to from any thread."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def add(self, **amounts: float) -> None:
        with self._lock:
            self._counts.update(amounts)

    def reset(self) -> None:
        with self._lock:
            self._counts.clear()

    @property
    def cost_usd(self) -> float:
        return self._counts["cost_usd"]

    def as_json(self) -> dict[str, float]:
        counts: dict[str, float] = {name: self._counts[name] for name in COUNTS}
        tokens = counts["llm_input_tokens"] + counts["llm_output_tokens"]
        return counts | {"llm_tokens": tokens, "cost_usd": round(float(counts["cost_usd"]), 6)}
