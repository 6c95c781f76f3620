from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from newsdigest.search.mailbox import to_gmail
from newsdigest.search.query import parse

NOW = datetime(2026, 5, 31, tzinfo=ZoneInfo("Europe/Paris"))


@pytest.fixture
def mailbox(gmail):
    for day in (1, 2, 3):
        raw = f"From: Ada <ada@mail.example>\nSubject: Budget {day}\nMessage-ID: <{day}@mail.example>\n\nAsk Orrery.\n"
        gmail.add(raw.encode(), datetime(2026, 3, day, 1, tzinfo=UTC))
    return gmail


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("after:2026-03-01 -older_than:1d", "after:1772319600 -before:1780092000"),
        ("--flag https://a.example c++ word", '"--flag" "https://a.example" "c++" word'),
        ("type:email type:file cc:ada", "has:attachment cc:ada"),
        ('from:(a OR "b c")', 'from:a OR from:"b c"'),
    ],
)
def test_a_query_is_translated_for_gmail(text, sent):
    assert to_gmail(parse(text), NOW) == (sent, [])


def test_what_gmail_cannot_take_is_said_to_be_left_out():
    sent, notes = to_gmail(parse("budget after:soon type:video"), NOW)
    assert sent == "budget"
    assert [note.split()[0] for note in notes] == ["after:soon", "type:video"]


def test_the_mailbox_is_searched_in_pages(mailbox, cli):
    first = cli("search", "--gmail", "--json", "--limit", 2, "orrery").json
    second = cli("search", "--gmail", "--json", "--limit", 2, "--page", first["next_page"], "orrery").json
    assert [hit["title"] for hit in first["results"] + second["results"]] == ["Budget 3", "Budget 2", "Budget 1"]
    assert second["next_page"] is None
    assert first["results"][0]["highlights"] == [[4, 10]]


def test_a_date_is_not_taken_for_one_in_california(mailbox, cli):
    found = cli("search", "--gmail", "--json", "after:2026/03/03").json
    assert [hit["message_id"] for hit in found["results"]] == ["<3@mail.example>"]


def test_suggestions_are_counted_in_the_mailbox(mailbox, cli):
    found = cli("search", "--gmail", "--json", "from:orrery before:2026/03/02").json
    assert not found["close"]
    assert [(each["query"], each["hits"]) for each in found["suggestions"]] == [
        ("orrery before:2026/03/02", 1),
        ("orrery", 3),
    ]
