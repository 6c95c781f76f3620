from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdigest.text import display
from newsdigest.text.characters import one_line, undecorated, visible
from newsdigest.text.references import without_references
from newsdigest.text.sentences import breaks_off, sentences
from newsdigest.text.sites import site_of
from newsdigest.text.tokens import reading_minutes, words


def test_a_sentence_ends_at_a_stop_or_a_line_break_but_not_at_an_abbreviation():
    text = "Dr. Byron says Pipit 5.1 beats U.S. rivals, e.g. Torvane. It costs $3.50!\nA heading\n今天很好。明天也好。"
    assert sentences(text) == [
        "Dr. Byron says Pipit 5.1 beats U.S. rivals, e.g. Torvane.",
        "It costs $3.50!",
        "A heading",
        "今天很好。",
        "明天也好。",
    ]


@given(st.text())
def test_splitting_into_sentences_loses_no_visible_character(text):
    assert "".join("".join(sentences(text)).split()) == "".join(one_line(text).split())


@pytest.mark.parametrize("spelt", ["می\u200cخواهم", "👩\u200d🔬", "two\nlines"])
def test_what_is_spelling_stays(spelt):
    assert visible(spelt) == spelt


def test_padding_and_terminal_controls_go():
    assert one_line("Sale \u200c\u00a0\u034f\u200c now\u202e\x1b[2J") == "Sale now[2J"


def test_a_plural_has_its_singulars_stem():
    assert words("The companies released") == words("a company releases")


@pytest.mark.parametrize(
    ("host", "site"),
    [("news.halden.co.uk", "halden.co.uk"), ("A.B.Shop.example", "shop.example"), ("co.uk", "co.uk"), ("", "")],
)
def test_a_site_is_what_one_owner_registered(host, site):
    assert site_of(host) == site


def test_a_period_repeats_nothing():
    assert display.period(date(2026, 3, 2), date(2026, 3, 8)) == "2–8 Mar 2026"
    assert display.period(date(2026, 12, 28), date(2027, 1, 3)) == "28 Dec 2026 – 3 Jan 2027"


def test_reading_time_counts_words_with_or_without_spaces():
    assert reading_minutes("word " * 480) == reading_minutes("音声" * 480) == 2


def test_decoration_comes_off_and_an_unfinished_line_is_known():
    assert undecorated("🛠️ Tools → of the") == "Tools of the"
    assert breaks_off("Tools of the") and not breaks_off("Tools of the trade")


@pytest.mark.parametrize(
    "reference",
    ["https://a.example/b", "FTP://a.example", "WWW.a.example", "mailto:desk", "javascript:go", "via @desk"],
)
def test_every_kind_of_reference_is_taken_out_of_its_line(reference):
    assert without_references(f"First line.\nRead this {reference}.\n") == "First line.\nRead this.\n"
