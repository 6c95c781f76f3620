"""Verdicts on senders: which one applies, when it ages, and which table holds it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

from newsdigest.errors import UsageError
from newsdigest.store.table import Json, Tables

Kind = Literal["ai", "bulk", "keep"]
Origin = Literal["user", "moved", "llm", "local"]  # "moved": the user moved a message back to the inbox

PARTITION = "sender"
CONFIDENT = 0.8
LIFETIME, DOUBTFUL_LIFETIME = timedelta(days=90), timedelta(days=6)


@dataclass(frozen=True)
class Verdict:
    address: str
    edition: str  # tells apart the publications of one address; empty in the user's verdicts, which cover them all
    kind: Kind
    origin: Origin
    confidence: float
    reason: str
    decided: datetime
    provisional: bool = False  # drawn from old or exported mail, so no ground for archiving

    @property
    def by_user(self) -> bool:
        return self.origin in ("user", "moved")

    @property
    def key(self) -> str:
        """The user's verdicts have keys of their own, so that no run can overwrite one."""
        return f"{self.address} {self.origin}" if self.by_user else f"{self.address} edition {self.edition}"

    def is_stale(self, now: datetime) -> bool:
        lifetime = LIFETIME if self.confidence >= CONFIDENT else DOUBTFUL_LIFETIME
        return not self.by_user and now - self.decided > lifetime

    def as_json(self) -> Json:
        return vars(self) | {"decided": self.decided.isoformat()}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        typed: Json = {"decided": datetime.fromisoformat(stored["decided"])}
        return cls(**stored | typed)


class Senders:
    """Every verdict, as loaded at one moment."""

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self._by_key: dict[str, Verdict] = {}
        self.learn(verdicts)

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self._by_key.values())

    def learn(self, verdicts: Iterable[Verdict]) -> None:
        # A crash while a sender changes tables leaves it in both; the later verdict stands.
        self._by_key |= {verdict.key: verdict for verdict in sorted(verdicts, key=lambda v: v.decided)}

    def verdict(self, address: str, edition: str) -> Verdict | None:
        """The verdict in force. Moving back one edition's message does not stop another's digest."""
        ours = self._by_key.get(f"{address} edition {edition}")
        moved = None if ours and ours.kind == "ai" else self._by_key.get(f"{address} moved")
        return self._by_key.get(f"{address} user") or moved or ours

    def is_settled(self, verdict: Verdict) -> bool:
        """Whether storing this would replace a verdict that is not provisional."""
        return verdict.key in self._by_key and not self._by_key[verdict.key].provisional

    def sends_ai(self, address: str) -> bool:
        """In any edition."""
        return any(v.kind == "ai" and self.verdict(address, v.edition) is v for v in self if v.address == address)

    def in_force(self) -> list[Verdict]:
        return [v for v in self if self.verdict(v.address, v.edition) is v]


def load_senders(tables: Tables) -> Senders:
    rows = [row.value for table in (tables.ai_senders, tables.other_senders) for row in table.query(PARTITION).values()]
    return Senders(map(Verdict.from_json, rows))


def save_verdicts(tables: Tables, verdicts: Iterable[Verdict]) -> None:
    latest = {verdict.key: verdict for verdict in verdicts}
    ai = {key: verdict.as_json() for key, verdict in latest.items() if verdict.kind == "ai"}
    other = {key: verdict.as_json() for key, verdict in latest.items() if verdict.kind != "ai"}
    tables.ai_senders.put_many(PARTITION, ai)
    tables.other_senders.put_many(PARTITION, other)
    tables.ai_senders.delete(PARTITION, other)
    tables.other_senders.delete(PARTITION, ai)


def set_senders(tables: Tables, kind: Kind, typed: Iterable[str], now: datetime) -> list[Verdict]:
    """Record the user's own verdict on whole addresses."""
    verdicts = [Verdict(address, "", kind, "user", 1.0, "set by you", now) for address in _addresses(typed)]
    save_verdicts(tables, verdicts)
    return verdicts


def forget_senders(tables: Tables, typed: Iterable[str]) -> list[str]:
    """Drop every verdict on these addresses. Returns the addresses that had one."""
    addresses = set(_addresses(typed))
    known = [verdict for verdict in load_senders(tables) if verdict.address in addresses]
    for table in (tables.ai_senders, tables.other_senders):
        table.delete(PARTITION, (verdict.key for verdict in known))
    return sorted({verdict.address for verdict in known})


def _addresses(typed: Iterable[str]) -> list[str]:
    """Addresses as people paste them: bare, or as `Name <address>`, perhaps with a comma after."""
    addresses = []
    for text in typed:
        found = re.fullmatch(r"(?:[^<>]*<)?(?:mailto:)?([^\s<>@,]{1,200}@[^\s<>@,;]{1,255})>?[,;]?", text.strip())
        if not found:
            raise UsageError(f"{text!r} is not an e-mail address. Write it like news@example.com.")
        addresses.append(found[1].lower())
    return list(dict.fromkeys(addresses))
