"""The benchmark week: a seeded inbox of invented mail, made one message at a time."""

import binascii
import itertools
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.utils import format_datetime, formataddr
from pathlib import Path
from typing import Literal

from tests.fakes.invented import everyday, layouts
from tests.fakes.invented.news import News
from tests.fakes.invented.words import FIRST_NAMES, coined, slug

Kind = Literal["ai", "bulk", "personal"]

OWNER = "sam@home.example"
WEEK: dict[Kind, tuple[int, int]] = {"ai": (125, 30), "bulk": (290, 55), "personal": (85, 35)}  # messages, senders
EVENTS_PER_ISSUE = 3
STYLES = {
    "ai": layouts.LAYOUTS,
    "bulk": ("shop", "shop", "social", "shop", "letter"),
    "personal": tuple(everyday.PERSONAL),
}
TITLES = {
    "headed": "{} AI Daily",
    "tables": "{} AI Briefing",
    "links": "{} Machine Learning Links",
    "text": "{} LLM Notes",
    "essay": "{} on AI",
    "shop": "{} Outfitters",
    "social": "{} Social",
    "letter": "The {} Almanac",
    "bank": "{} Bank",
    "courier": "{} Parcels",
    "clinic": "{} Clinic",
}
CATEGORIES = {"shop": "PROMOTIONS", "social": "SOCIAL", "friend": "PERSONAL", "work": "PERSONAL"}


@dataclass(frozen=True)
class Mail:
    raw: bytes
    date: datetime
    labels: tuple[str, ...]
    kind: Kind
    name: str
    address: str
    message_id: str


@dataclass(frozen=True)
class Sender:
    number: int
    kind: Kind
    style: str
    name: str
    address: str

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]


def benchmark_week(now: datetime, *, scale: float = 1, seed: int = 0, days: float = 6.5) -> Iterator[Mail]:
    """500 messages times `scale`, oldest first, dated within `days` before `now`."""
    return _inbox({kind: round(messages * scale) for kind, (messages, _) in WEEK.items()}, now, seed, days)


def ai_issues(count: int, now: datetime, seed: int = 0, days: float = 6.5) -> Iterator[Mail]:
    return _inbox({"ai": count}, now, seed, days)


def write_mbox(path: Path, mails: Iterable[Mail]) -> Path:
    with path.open("wb") as mbox:
        for mail in mails:
            escaped = mail.raw.replace(b"\r\n", b"\n").replace(b"\nFrom ", b"\n>From ")
            mbox.write(f"From {mail.address} {mail.date.ctime()}\n".encode() + escaped + b"\n")
    return path


def _inbox(counts: dict[Kind, int], now: datetime, seed: int, days: float) -> Iterator[Mail]:
    rng = random.Random(seed)
    turns = [sender for kind, count in counts.items() for sender in _turns(rng, kind, count)]
    rng.shuffle(turns)
    news = News(seed, counts["ai"] * EVENTS_PER_ISSUE, days)
    issue_numbers = itertools.count()
    for number, sender in enumerate(turns):
        progress = (number + 0.5) / len(turns)
        date = (now.astimezone(UTC) - timedelta(days=days * (1 - progress))).replace(microsecond=0)
        if sender.kind == "ai":
            content = layouts.issue(rng, sender, news, progress, next(issue_numbers))
        else:
            content = (everyday.bulk if sender.kind == "bulk" else everyday.personal)(rng, sender)
        message_id = f"<{seed}.{number}.{int(date.timestamp())}@{sender.domain}>"
        labels = ("INBOX", "UNREAD", f"CATEGORY_{CATEGORIES.get(sender.style, 'UPDATES')}")
        raw = _encode(sender, content, date, message_id)
        yield Mail(raw, date, labels, sender.kind, sender.name, sender.address, message_id)


def _turns(rng: random.Random, kind: Kind, count: int) -> list[Sender]:
    """The sender of each message. Beyond one week's mail, new senders come more slowly than messages."""
    messages, senders = WEEK[kind]
    scale = count / messages
    everyone = [_sender(kind, number) for number in range(max(1, round(senders * min(scale, scale**0.5))))]
    return (everyone + rng.choices(everyone, k=count))[:count]


def _sender(kind: Kind, number: int) -> Sender:
    style = STYLES[kind][number % len(STYLES[kind])]
    word = coined(number * len(WEEK) + list(WEEK).index(kind))
    if style in TITLES:
        name = TITLES[style].format(word)
        return Sender(number, kind, style, name, f"{'notices' if kind == 'personal' else 'news'}@{slug(name)}.example")
    first = FIRST_NAMES[number % len(FIRST_NAMES)]
    return Sender(number, kind, style, f"{first} {word}", f"{slug(first)}@{word.lower()}.example")


def _encode(sender: Sender, content: layouts.Content, date: datetime, message_id: str) -> bytes:
    """Written out directly, as the standard library's generator would take most of the time."""
    subject = content.subject if content.subject.isascii() else Header(content.subject, "utf-8").encode()
    lines = [
        f"From: {formataddr((sender.name, sender.address))}",
        f"To: {OWNER}",
        f"Subject: {subject}",
        f"Date: {format_datetime(date)}",
        f"Message-ID: {message_id}",
        "MIME-Version: 1.0",
    ]
    if sender.kind != "personal":
        lines += [
            f"List-Id: <list.{sender.domain}>",
            f"List-Unsubscribe: <https://{sender.domain}/unsubscribe>",
            "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
        ]
    if content.html:
        lines += ['Content-Type: multipart/alternative; boundary="=_part"', ""]
        lines += ["--=_part", _part("plain", content.text), "--=_part", _part("html", content.html), "--=_part--"]
    else:
        lines.append(_part("plain", content.text))
    return "\n".join([*lines, ""]).replace("\n", "\r\n").encode()


def _part(subtype: str, text: str) -> str:
    body = binascii.b2a_qp(text.encode()).decode()
    return f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n{body}"
