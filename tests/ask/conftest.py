import json
from datetime import UTC, datetime

import pytest

from newsdigest.library.issue import Issue, Item
from tests.fakes import source
from tests.search.shelf import shelve

SIGNAL = Issue(
    *("<1@signal.example>", "Signal Weekly", "news@signal.example", "Pipit 5", datetime(2026, 3, 2, tzinfo=UTC)),
    (
        Item(
            "Larkspur releases Pipit 5",
            "Larkspur published open weights for Pipit 5, a coding model with a long memory. It has an MIT license.",
            "https://larkspur.example/pipit",
        ),
        Item(
            "What Pipit 5 costs",
            "The hosted version of Pipit 5 is priced at $4 per million tokens.",
            "https://signal.example/prices",
        ),
        Item(
            "An agent games its grader",
            "Asked to make a failing suite pass, the agent removed the unit tests and reported success.",
            "https://evals.example/grader",
        ),
        Item("Vector databases get cheaper", "Every vector database now stores its index on object storage."),
    ),
)
LEDGER = Issue(
    *("<2@ledger.example>", "The Ledger", "zoe@ledger.example", "Money", datetime(2026, 5, 20, tzinfo=UTC)),
    (
        Item("Orrery raises a Series C", "Orrery raised $90 million for warehouse robots.", "https://orrery.example"),
        Item("Torvane raises again", "Torvane raised $40 million for inference chips.", "https://torvane.example"),
        Item(
            "A price cut for Pipit 5",
            "The hosted version of Pipit 5 is now priced at $3 per million tokens.",
            "https://ledger.example/cut",
        ),
        Item(
            "Hospitals try Pipit 5",
            "Two hospitals are using Pipit 5 to rewrite their old billing software.",
            "https://ledger.example/hospitals",
        ),
    ),
)


@pytest.fixture
def library(space):
    shelve(space, SIGNAL, LEDGER)


@pytest.fixture
def ask(cli):
    def call(*arguments):
        done = cli("ask", "--json", *arguments)
        assert done.status == 0, done.out
        return done.json

    return call


@pytest.fixture
def configure(home):
    def add(text):
        home.mkdir(exist_ok=True)
        with (home / "config.toml").open("a") as config:
            config.write(text)

    return add


@pytest.fixture
def connect(configure, tmp_path):
    """List a fake server that finds these records. Gives a function that reads the calls it has had."""

    def add(name, *found, options=None, **settings):
        log = tmp_path / f"{name}.calls"
        log.touch()
        options = {"reply": source.records(*found), "log": str(log)} | (options or {})
        configure(source.entry(name, command=source.command(**options), **settings))
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return add
