"""What triage says about one message. What then happens to it depends on the mode and the settings."""

from dataclasses import dataclass
from typing import Literal

from newsdigest.store.senders import Verdict

Finding = Literal[
    "issue",  # an AI newsletter, to be read
    "bulk",  # safe to archive
    "other",  # stays, unless the user has chosen to archive all other mail
    "protected",  # stays whatever the settings: the user keeps this sender, or an AI sender wrote to them personally
    "undecided",  # the LLM failed; it stays, and is tried again next run
]


@dataclass(frozen=True)
class Decision:
    finding: Finding
    reason: str  # for the user, and free of the message's own words
    verdict: Verdict | None = None  # the one that nominated it
