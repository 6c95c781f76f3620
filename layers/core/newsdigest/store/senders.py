"""Verdicts on senders: which one applies, when it ages, and which table holds it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, Self

from newsdigest.config import DEFAULT_TOPIC, NOT_TOPICS
from newsdigest.errors import UsageError
from newsdigest.store.scopes import Scope, domains_of, parse_scope, untagged
from newsdigest.store.table import Json, Tables

Origin = Literal["user", "moved", "llm", "local"]  # "moved": the user moved a message back to the inbox

PARTITION = "sender"
CONFIDENT = 0.8
LIFETIME, DOUBTFUL_LIFETIME = timedelta(days=90), timedelta(days=6)


@dataclass(frozen=True)
class Sample:
    """What is remembered of one mailing, so that its sender can be judged on more than the latest."""

    date: str
    subject: str  # masked
    editorial: bool  # it read as a newsletter, and not as advertising
    shares: Mapping[str, float] | None  # how much of it was on each topic; None if not measured for these topics


@dataclass(frozen=True)
class Verdict:
    address: str  # in the user's verdicts it may be a domain, as "@shop.example"
    edition: str  # tells apart the publications of one address; the user's verdicts may leave it empty, for all
    kind: str  # "bulk", "keep", or the name of a topic
    origin: Origin
    confidence: float
    reason: str
    decided: datetime
    provisional: bool = False  # drawn from old or exported mail, so no ground for archiving
    name: str = ""  # the sender's display name
    history: tuple[Sample, ...] = ()  # oldest first
    established: bool = False  # it has sent several issues
    topics_key: str = ""  # stands for the topics among which it was judged; empty for the default ones
    turned: str = ""  # the date of the message with which it last joined or left the digest

    @property
    def by_user(self) -> bool:
        return self.origin in ("user", "moved")

    @property
    def topic(self) -> str | None:
        """None unless its issues are read for the digest."""
        return None if self.kind in NOT_TOPICS else self.kind

    @property
    def scope(self) -> Scope:
        return Scope(self.address, self.edition)

    @property
    def key(self) -> str:
        """The user's verdicts have keys of their own, so that no run can overwrite one."""
        if self.by_user:
            return f"{self.address} {self.origin} {self.edition}".rstrip()
        return _our_key(self.address, self.edition)

    def is_stale(self, now: datetime) -> bool:
        lifetime = LIFETIME if self.confidence >= CONFIDENT else DOUBTFUL_LIFETIME
        return not self.by_user and now - self.decided > lifetime

    def as_json(self) -> Json:
        return asdict(self) | {"decided": self.decided.isoformat()}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        typed: Json = {
            "decided": datetime.fromisoformat(stored["decided"]),
            "history": tuple(Sample(**sample) for sample in stored.get("history", ())),
            # Format 1 kept no history, so its confidence has to stand for one.
            "established": stored.get("established", stored["kind"] == "ai" and stored["confidence"] >= CONFIDENT),
        }
        return cls(**stored | typed)


class Senders:
    """Every verdict, as loaded at one moment."""

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self._by_key: dict[str, Verdict] = {}
        self._by_address: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)  # without its +tag, then by key
        self._set_by_user: set[str] = set()  # addresses and domains; most senders are under none
        self.learn(verdicts)

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self._by_key.values())

    def learn(self, verdicts: Iterable[Verdict]) -> None:
        # A crash while a sender changes tables leaves it in both; the later verdict stands.
        for verdict in sorted(verdicts, key=lambda each: (each.decided, len(each.history))):
            self._by_key[verdict.key] = self._by_address[untagged(verdict.address)][verdict.key] = verdict
            if verdict.by_user:
                self._set_by_user.add(untagged(verdict.address))

    def verdict(self, address: str, edition: str) -> Verdict | None:
        """The verdict in force: the user's most specific one, or else ours."""
        ours = self.ours(address, edition)
        if self._set_by_user.isdisjoint([untagged(address), *domains_of(address)]):
            return ours
        is_read = bool(ours and ours.topic)
        on_address = [each for each in self._on(address) if each.by_user and each.edition in ("", edition)]
        # One address can carry an advertiser and a publication, under two names or two tags. Moving back the one's
        # mail, or calling it bulk, does not stop the other's digest.
        typed = [
            each
            for each in on_address
            if each.origin == "user"
            and not (is_read and each.kind == "bulk" and each.address not in (address, untagged(address)))
        ]
        if typed:
            return max(typed, key=lambda v: (bool(v.edition), v.address == address, "+" not in v.address, v.decided))
        moved = next((each for each in on_address if each.origin == "moved" and not is_read), None)
        on_domain = (self._by_key.get(f"{domain} user") for domain in domains_of(address))
        return moved or next(filter(None, on_domain), ours)

    def ours(self, address: str, edition: str) -> Verdict | None:
        """Our own verdict, even where the user's overrules it."""
        return self._by_key.get(_our_key(address, edition))

    def is_read(self, address: str) -> bool:
        """Whether any of its editions is read for the digest."""
        editions = {"", *(each.edition for each in self._on(address))}
        return any(verdict.topic for edition in editions if (verdict := self.verdict(address, edition)))

    def name_of(self, verdict: Verdict) -> str:
        """The display name, which the user's verdicts take from ours. Empty if none is known."""
        if verdict.name:
            return verdict.name
        covered = [each for each in self._on(verdict.address) if verdict.edition in ("", each.edition)]
        covered = [each for each in covered if not each.by_user] or covered
        names = (each.name or each.edition for each in covered)
        return ", ".join(dict.fromkeys(filter(None, names)))

    def in_force(self) -> list[Verdict]:
        return [v for v in self if v.origin == "user" or self.verdict(v.address, v.edition) is v]

    def _on(self, address: str) -> Collection[Verdict]:
        return self._by_address.get(untagged(address), {}).values()


def load_senders(tables: Tables, *, provisional: bool = True) -> Senders:
    """A run that tidies the mailbox leaves out the provisional verdicts, and judges those senders afresh."""
    rows = [row.value for table in (tables.ai_senders, tables.other_senders) for row in table.query(PARTITION).values()]
    return Senders(each for each in map(Verdict.from_json, rows) if provisional or not each.provisional)


def save_verdicts(tables: Tables, verdicts: Iterable[Verdict]) -> None:
    """The AI senders' table holds the senders of every topic."""
    latest = {verdict.key: verdict for verdict in verdicts}
    read = {key: verdict.as_json() for key, verdict in latest.items() if verdict.topic}
    other = {key: verdict.as_json() for key, verdict in latest.items() if not verdict.topic}
    tables.ai_senders.put_many(PARTITION, read)
    tables.other_senders.put_many(PARTITION, other)
    tables.ai_senders.delete(PARTITION, other)
    tables.other_senders.delete(PARTITION, read)


def remember_verdicts(tables: Tables, senders: Senders, learned: Collection[Verdict], *, current: bool) -> None:
    """Store a run's verdicts, and add them to `senders`. `current` is false for old or exported mail.

    One old promotion must not get a sender's new issues archived unread, so what such mail says against reading a
    sender is only provisional. It replaces a settled verdict only if it overturned that one's own history.
    """
    settled = {verdict.key: verdict for verdict in senders if not verdict.provisional}
    kept = []
    for verdict in learned:
        old = settled.get(verdict.key)
        if current or verdict.topic:
            kept.append(replace(verdict, provisional=False))
        elif not old or (old.history and old.topic):
            kept.append(replace(verdict, provisional=True))
    save_verdicts(tables, kept)
    senders.learn(kept)


def parse_kind(typed: str, topics: Collection[str]) -> str:
    """A verdict as the user typed it. "ai" is always one, whatever the topics are."""
    kinds = list(dict.fromkeys([*topics, DEFAULT_TOPIC, *NOT_TOPICS]))
    if (kind := typed.strip().lower()) not in kinds:
        raise UsageError(
            f"{typed!r} is not a verdict. Choose from {', '.join(kinds)}, or add it under [topics] in config.toml."
        )
    return kind


def set_senders(tables: Tables, kind: str, scopes: Iterable[Scope | str], now: datetime) -> list[Verdict]:
    """Record the user's own verdict. A string is read by `parse_scope`, and one bad one changes nothing."""
    verdicts = [
        Verdict(scope.address, scope.edition, kind, "user", 1.0, "set by you", now) for scope in _parsed(scopes)
    ]
    save_verdicts(tables, verdicts)
    return verdicts


def forget_senders(tables: Tables, scopes: Iterable[Scope | str]) -> list[str]:
    """Drop every verdict on these addresses or editions, and a domain's own. Names the scopes that had one."""
    return sorted(str(scope) for scope in _drop(tables, _parsed(scopes)))


def verdicts_on(tables: Tables, scopes: Iterable[Scope | str]) -> list[Verdict]:
    """All that `set_senders` or `forget_senders` could change. `restore_verdicts` takes it, to undo either."""
    wanted = set(_parsed(scopes))
    return [verdict for verdict in load_senders(tables) if _scopes_over(verdict, wanted)]


def restore_verdicts(tables: Tables, scopes: Iterable[Scope | str], earlier: Collection[Verdict]) -> None:
    """Put these scopes back as `verdicts_on` found them."""
    save_verdicts(tables, earlier)
    _drop(tables, _parsed(scopes), but={verdict.key for verdict in earlier})


def _drop(tables: Tables, scopes: Iterable[Scope], but: Collection[str] = ()) -> set[Scope]:
    """By the rows' own keys, since format 1 left the +tag in them. Returns the scopes that had a verdict."""
    wanted, found = set(scopes), set[Scope]()
    for table in (tables.ai_senders, tables.other_senders):
        rows = {key: Verdict.from_json(row.value) for key, row in table.query(PARTITION).items() if key not in but}
        covered = {key: over for key, verdict in rows.items() if (over := _scopes_over(verdict, wanted))}
        table.delete(PARTITION, covered)
        found.update(*covered.values())
    return found


def _scopes_over(verdict: Verdict, scopes: set[Scope]) -> set[Scope]:
    addresses = (verdict.address, untagged(verdict.address))
    return scopes & {Scope(address, edition) for address in addresses for edition in ("", verdict.edition)}


def _parsed(scopes: Iterable[Scope | str]) -> list[Scope]:
    return list(dict.fromkeys(parse_scope(each) if isinstance(each, str) else each for each in scopes))


def _our_key(address: str, edition: str) -> str:
    return f"{untagged(address)} edition {edition}"
