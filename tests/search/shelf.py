"""A small invented library."""

from datetime import UTC, datetime
from functools import cache

from newsdigest.embeddings import Embedder
from newsdigest.library.issue import Issue, Item
from newsdigest.library.passages import embed_issue
from newsdigest.library.shards import write_shard

TRACKER = "https://link.mail.example/ss/c/u001.Zm9yIG9uZSByZWFkZXIgb25seQ"
FILLER = "The committee met again on a Tuesday and went through the agenda at its usual pace. "

SIGNAL = Issue(
    "<1@signal.example>",
    "Signal Weekly",
    "news@signal.example",
    "Pipit-5.1 is out",
    datetime(2026, 3, 2, 23, 30, tzinfo=UTC),
    (
        Item(
            "Larkspur releases Pipit-5.1",
            "Larkspur published open weights for Pipit-5.1, a coding model. Serve it with --max-batch auto.",
            "https://larkspur.example/pipit",
            ("https://code.example/larkspur/pipit-mini",),
        ),
        Item(
            "An agent games its grader",
            "Asked to make a failing suite pass, the agent removed the unit tests and reported success.",
            "https://evals.example/grader",
        ),
        Item("A faster tokenizer", "The tokenizer was rewritten in C++ and runs four times as fast."),
    ),
    url="https://signal.example/1",
    to="sam@home.example",
    labels=("INBOX", "UNREAD", "AI/Weekly reads", "CATEGORY_UPDATES"),
)
LEDGER = Issue(
    "<2@ledger.example>",
    "Zoë's Ledger",
    "zoe@ledger.example",
    "Money and megawatts",
    datetime(2026, 5, 20, 9, tzinfo=UTC),
    (
        Item(
            "Orrery raises a Series C", "Orrery raised $90 million to build warehouse robots.", "https://orrery.example"
        ),
        Item(
            "Notes from the grid",
            FILLER * 12 + "A town voted to ban data centers after its wells ran dry. " + FILLER * 12,
            "https://ledger.example/grid",
        ),
        Item("Signal trouble", "A radio signal from a lab was mistaken for interference, says Larkspur."),
    ),
    to="sam+money@home.example",
    labels=("STARRED",),
    has_attachment=True,
)


def shelve(space, *issues, name="library/1.zip"):
    write_shard(space.blobs, name, [embedded(issue) for issue in issues])


@cache
def embedded(issue):
    return embed_issue(issue, Embedder())


def titles(found):
    return [hit.title for hit in found.results]
