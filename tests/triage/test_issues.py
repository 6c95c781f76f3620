from dataclasses import replace

import pytest

from newsdigest.mail.message import Body
from newsdigest.triage.issues import why_not_an_issue
from tests.triage.mail import CASES, EMBEDDER, LIST, message

LETTER = "Token Times <news@tokens.example>"
FOOTER = "You receive this because you signed up for Token Times. Unsubscribe"
ISSUES = [line.split(" | ") for line in (CASES / "short_issues.txt").read_text(encoding="utf-8").splitlines()[2:]]


def linked(subject, paragraphs, headers=LIST):
    html = "".join(f'<p>{text} <a href="https://tokens.example/{n}">→</a></p>' for n, text in enumerate(paragraphs))
    return replace(message(subject, " ".join(paragraphs), LETTER, headers), body=Body("", html))


@pytest.mark.parametrize("headers", [LIST, {}], ids=["list", "bare"])
@pytest.mark.parametrize("issue", ISSUES, ids=[issue[0] for issue in ISSUES])
def test_a_short_issue_may_report_on_health_money_courts_parcels_and_security(issue, headers):
    subject, *stories = issue

    assert why_not_an_issue(linked(subject, ["Token Times", *stories, FOOTER], headers), EMBEDDER) is None


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_sponsor_and_a_footer_may_speak_to_the_reader(place):
    stories = [
        "Ferrule reads old maps The vision model traces roads and rivers from scans. Two libraries use it already.",
        "Skein plans knitting patterns The language model counts stitches and fixes its own mistakes. It is free.",
    ]
    stories.insert(place, "Cut your cloud bill by 70% (Sponsor) Idlewise moves jobs overnight. Start your trial today.")

    assert why_not_an_issue(linked("Maps", [*stories, "Manage your subscription.", FOOTER]), EMBEDDER) is None


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        (
            "Your receipt from Token Times #2291-0457",
            "Receipt from Token Times, AI news. $80.00. Paid January 2. Download invoice. Receipt number 2291-0457. "
            "Payment method Visa. Annual plan, quantity 1. Total $80.00. Amount paid $80.00. Questions? Write to us.",
        ),
        (
            "Thanks!",
            "Payment received for Token Times, the AI letter. Annual plan, $80.00, paid by Visa on 2 January. "
            "The next payment is due in a year. Invoices are kept on the billing page. Questions go to the help desk.",
        ),
        (
            "Before you go",
            "We could not collect $10 for this month of AI and LLM coverage. Your access pauses on Friday. "
            "You can update the card on the site. Thanks for being part of the best community in machine learning.",
        ),
        (
            "A quick note",
            "Hi Robin, thanks for reading our coverage of AI and language models this year. It has been a busy one for "
            "the labs and for us. Your membership continues on 8 January at the new rate of $150. You can switch to "
            "monthly billing before then. If the card has changed, please update it. We have plenty planned, with more "
            "interviews, deep dives and tutorials than ever.",
        ),
        (
            "The agents workshop",
            "Good news about the LLM agents workshop. Your seat for Thursday is saved. We start at 6 pm in room 4B. "
            "The morning covers prompts and the afternoon covers evals. Please bring a laptop. Lunch is provided.",
        ),
    ],
)
def test_a_notice_as_long_as_a_short_issue_and_with_links_stays(subject, text):
    assert why_not_an_issue(linked(subject, ["Token Times", text, FOOTER]), EMBEDDER)


def test_an_issue_is_not_turned_away_on_its_snippet_alone():
    assert why_not_an_issue(replace(message("Oops", "Your payment failed", LETTER), body=None), EMBEDDER) is None
