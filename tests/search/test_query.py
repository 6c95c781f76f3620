from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdigest.errors import UsageError
from newsdigest.search.dates import boundary
from newsdigest.search.mailbox import to_gmail
from newsdigest.search.query import MAX_LENGTH, Group, Term, accept, parse
from newsdigest.search.suggestions import broader_queries

NOW = datetime(2026, 5, 31, 12, tzinfo=ZoneInfo("Asia/Tokyo"))
PIECES = [*'  ""(){}--:', "from:", "TO:", "after:", "type:", "is:", " OR ", " or ", "OR", "AND", "a", "b", "2026", "é"]
QUERIES = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(st.characters())


@given(QUERIES)
@settings(max_examples=1000)
def test_parsing_what_was_printed_gives_the_same_query(text):
    query = parse(text)
    assert parse(str(query)) == query


@given(QUERIES)
def test_any_text_can_be_sent_to_gmail_and_broadened(text):
    query = parse(text)
    assert to_gmail(query, NOW)[0].count('"') % 2 == 0
    broader = [each for each, _ in broader_queries(query)]
    assert query not in broader
    assert len(set(broader)) == len(broader)


def test_operators_are_typed_whatever_their_case():
    assert parse('FROM:"Ada Park" -Label:old "open weights" agents').parts == (
        Term("Ada Park", "from"),
        Term("old", "label", negated=True),
        Term("open weights", phrase=True),
        Term("agents"),
    )


@pytest.mark.parametrize(
    "text",
    ["https://a.example/b?c=d:e", "c++", "GPT-5.1", "org/model", "--some-flag", "note:this", "f(x)", "-", "10:30"],
)
def test_what_only_looks_like_syntax_is_a_word(text):
    assert parse(text).parts == (Term(text),)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ('a "stray quote', "a stray quote"),
        ('a 5" disk and a 3" one', "a 5 disk and a 3 one"),
        ("“curly quotes”", '"curly quotes"'),
        ('from: subject:"" agents', "agents"),
        ("OR a OR", "a"),
        ("a AND b", "a b"),
        ("from:(a OR b)", "from:a OR from:b"),
        ("from:a or from:b", "from:a OR from:b"),
        ("{a b} c", "a OR b c"),
        ("-subject:(a b)", "-(subject:a subject:b)"),
        ("a) (b", "a b"),
    ],
)
def test_loose_spellings_are_tidied(text, printed):
    assert str(parse(text)) == printed


def test_or_binds_tighter_than_a_space():
    assert parse("a b OR c").parts == (Term("a"), Group((Term("b"), Term("c")), either=True))


def test_a_sentence_is_plain_even_with_or_and_brackets():
    query = parse("dolphin or whale calls (the long ones)")
    assert query.is_plain
    assert query.text == "dolphin or whale calls the long ones"


def test_deep_brackets_do_not_overflow_the_stack():
    assert parse("(" * 100_000 + "a").text == "a"


def test_a_query_past_the_limit_is_refused():
    with pytest.raises(UsageError, match="limit is 2,000"):
        accept("a" * (MAX_LENGTH + 1))


@pytest.mark.parametrize(
    ("text", "side", "instant"),
    [
        ("after:2026/03/01", "after", "2026-03-01T00:00+09:00"),
        ("after:2026-3-1", "after", "2026-03-01T00:00+09:00"),
        ("before:03/01/2026", "before", "2026-03-01T00:00+09:00"),
        ("before:2026-03", "before", "2026-03-01T00:00+09:00"),
        ("newer:20260301", "after", "2026-03-01T00:00+09:00"),
        ("after:2026-03-01T10:00Z", "after", "2026-03-01T10:00+00:00"),
        ("after:1772323200", "after", "2026-03-01T00:00+00:00"),
        ("newer_than:2D", "after", "2026-05-29T12:00+09:00"),
        ("older_than:3m", "before", "2026-02-28T12:00+09:00"),
    ],
)
def test_dates_are_read_in_the_users_zone(text, side, instant):
    assert boundary(parse(text).parts[0], NOW) == (side, datetime.fromisoformat(instant).timestamp())


@pytest.mark.parametrize("text", ["after:31/03/2026", "after:2026-02-30", "before:soon", "newer_than:999999y"])
def test_an_unreadable_date_says_how_to_write_one(text):
    with pytest.raises(ValueError, match="should be written like"):
        boundary(parse(text).parts[0], NOW)
