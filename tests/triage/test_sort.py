from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdigest.mail.message import Body
from newsdigest.store.senders import Senders
from newsdigest.triage.sort import sort_messages
from tests.triage.mail import EMBEDDER, LIST, NOW, message, sort, verdict

OFFER = message("Winter sale", "Coats and boots are 30% off. Shop the new collection.")
UNCLEAR = message("A little something", "The heron is on the pond again.")
NEWS = "This week two labs released language models, and a new LLM benchmark tests agents on real work. "
LETTER = "Token Times <news@tokens.example>"
ISSUE = message("Small models", NEWS * 25, LETTER)
SEA = "Sailors once timed the tides by the moon and the herons. Their charts are works of art, and historians " * 2
THREAD = {"In-Reply-To": "<1@mail.example>"}
LONG_AGO = NOW - timedelta(days=91)

PRIVATE = {
    "no list headers": message("Dinner", "Marmalade on Sunday?", headers={}),
    "filed under Promotions": message("Hello", "Marmalade soon.", headers={}, labels=["CATEGORY_PROMOTIONS"]),
    "a quote": message("20% off", "Marmalade: I can do jars for $9.", headers={}, labels=["CATEGORY_PROMOTIONS"]),
    "starred": message("Sale", "Marmalade is 30% off.", labels=["STARRED"]),
    "reply": message("Re: my jar", "Marmalade is 30% off.", headers=LIST | THREAD),
    "invitation": message("Tasting", "Marmalade.", headers=LIST | {"Content-Type": "text/calendar"}),
    "discussion": message("Recipes", "Marmalade tips", headers=LIST | {"List-Post": "<mailto:jam@list.example>"}),
    "code": message("Marmalade", "Your code is 482913."),
    "Korean code": message("Marmalade", "인증번호는 482910 입니다."),
    "receipt": message("Marmalade", "We charged $4 to your card ending 3310."),
    "reference": message("Marmalade", "Ihre Bestellung 5582011 ist unterwegs."),
}


@pytest.fixture
def llm(openai, space):
    return space.llm


def many(count):
    return [message(f"Hello {n}", UNCLEAR.snippet, f"Shop <hi@shop{n}.example>", id=str(n)) for n in range(count)]


@pytest.mark.parametrize("mail", PRIVATE.values(), ids=PRIVATE)
def test_private_mail_stays_and_is_in_no_prompt_even_as_a_sample(mail, llm, openai):
    result = sort([mail, replace(UNCLEAR, id="other")], llm=llm)

    assert result.decisions[mail.id].finding in ("other", "protected")
    assert "heron" in openai.prompts
    assert "Marmalade" not in openai.prompts


@pytest.mark.parametrize("mail", PRIVATE.values(), ids=PRIVATE)
def test_private_mail_is_not_read_and_earns_its_sender_no_verdict(mail):
    result = sort([replace(mail, name="AI and LLM news")])

    assert (result.read, result.verdicts) == ([], [])


def test_the_users_bulk_verdict_stands_in_for_list_headers():
    mail = message(OFFER.subject, OFFER.snippet, headers={})

    assert sort([mail]).finding == "other"
    assert sort([mail], [verdict(mail, "bulk", "llm")]).finding == "other"
    assert sort([mail], [verdict(mail, "bulk")]).finding == "bulk"


@pytest.mark.parametrize("origin", ["user", "moved"])
def test_a_sender_that_the_user_keeps_is_protected(origin, llm, openai):
    assert sort([OFFER], [verdict(OFFER, "keep", origin, LONG_AGO)], llm).finding == "protected"
    assert not openai.calls


def choices(rows, controls_from):
    controls = [(id, "keep") for id in range(controls_from, controls_from + 3)]
    return {"messages": [{"id": id, "action": action} for id, action in rows + controls]}


@pytest.mark.parametrize("kind", ["ai", "bulk", "keep"])
def test_a_model_with_one_answer_for_everything_is_not_believed(kind, llm, openai):
    openai.answers["SenderKinds"] = lambda data: {
        "senders": [{"id": row["id"], "kind": kind, "confidence": 1, "reason": ""} for row in data["senders"]]
    }
    openai.answers["ArchiveChoices"] = lambda _: {"messages": [{"id": id, "action": "archive"} for id in range(1, 9)]}
    issue, offer = replace(ISSUE, id="issue"), replace(OFFER, id="offer")

    result = sort([issue, offer], llm=llm)

    assert (result.decisions["issue"].finding, result.decisions["offer"].finding) == ("issue", "undecided")
    assert {each.origin for each in result.verdicts} == {"local"}


def test_a_model_that_skips_the_controls_leaves_senders_to_the_local_classifier(llm, openai):
    openai.answers["SenderKinds"] = lambda _: {"senders": [{"id": 1, "kind": "bulk", "confidence": 1, "reason": ""}]}

    assert sort([ISSUE], llm=llm).finding == "issue"


def test_a_few_headlines_that_link_to_other_sites_are_an_issue_but_a_receipt_with_social_links_is_not():
    sites = "".join(f'<a href="https://{name}.example/news">{name} finds cracks</a> ' for name in ("ab", "cd", "ef"))
    social = "".join(f'<a href="https://{name}.com/tokens">{name}</a> ' for name in ("x", "facebook", "linkedin"))
    roundup = replace(ISSUE, subject="Notes", body=Body("", f"Here is what I read. Your vote helps us. {sites}"))
    receipt = replace(ISSUE, subject="Notes", body=Body("", f"Your plan renews on Friday for $80. {social}"))

    assert [sort([mail], [verdict(mail, "ai")]).finding for mail in (roundup, receipt)] == ["issue", "protected"]


@pytest.mark.parametrize(("action", "finding"), [("archive", "bulk"), ("keep", "other")])
def test_the_llm_has_the_last_word_even_on_plain_advertising_and_nothing_is_embedded(action, finding, llm, openai):
    openai.answers["ArchiveChoices"] = lambda _: choices([(1, action)], controls_from=2)

    assert sort([OFFER], [verdict(OFFER, "bulk")], llm, embedder=None).finding == finding


def test_plain_advertising_waits_for_the_next_run_when_the_llm_fails(llm, openai):
    openai.fault = "outage"

    assert sort([OFFER], [verdict(OFFER, "bulk")], llm).finding == "undecided"


def test_an_unclear_nominee_is_archived_only_once_the_llm_confirms_it(llm):
    known = [verdict(UNCLEAR, "bulk")]

    assert sort([UNCLEAR], known).finding == "other"
    assert sort([UNCLEAR], known, llm).finding == "bulk"


def test_nothing_is_confirmed_when_nothing_will_be_archived(llm, openai):
    assert sort([UNCLEAR], [verdict(UNCLEAR, "bulk")], llm, archiving=False).finding == "other"
    assert not openai.calls


def test_each_sender_is_asked_about_once_and_fifty_to_a_call(llm, openai):
    mail = many(120)
    result = sort(mail + [replace(each, id=f"again {each.id}") for each in mail], llm=llm, archiving=False)

    assert sorted(len(call.data["senders"]) for call in openai.calls) == [29, 50, 50]  # three in each are controls
    assert len(result.verdicts) == 120


def test_one_address_can_carry_an_ai_edition_and_another(llm):
    design = message("Fonts", "A new serif.", "Design Times <news@tokens.example>", id="design")
    result = sort([ISSUE, design], llm=llm)

    assert (result.outcome(ISSUE), result.outcome(design)) == ("digest", "archive")


@pytest.mark.parametrize("known", [[], [verdict(UNCLEAR, "bulk")]], ids=["sender", "message"])
@pytest.mark.parametrize("fault", ["outage", "refusal", "garbage"])
def test_mail_is_undecided_when_the_llm_fails(fault, known, llm, openai):
    openai.fault = fault
    result = sort([UNCLEAR], known, llm)

    assert (result.finding, result.verdicts, result.read) == ("undecided", [], [])


def test_missing_unknown_and_contradicted_ids_decide_nothing(llm, openai):
    rows = [(0, "archive"), (1, "archive"), (2, "archive"), (2, "keep"), (99, "archive")]
    openai.answers["ArchiveChoices"] = lambda _: choices(rows, controls_from=4)
    mail = many(3)
    result = sort(mail, [verdict(each, "bulk") for each in mail], llm)

    assert [result.decisions[each.id].finding for each in mail] == ["bulk", "undecided", "undecided"]


@pytest.mark.parametrize(
    ("origin", "decided", "asked"),
    [("llm", NOW, False), ("llm", LONG_AGO, True), ("local", NOW, True), ("user", LONG_AGO, False)],
)
def test_the_llm_looks_again_at_old_verdicts_and_local_ones(origin, decided, asked, llm):
    assert bool(sort([OFFER], [verdict(OFFER, "bulk", origin, decided)], llm).verdicts) == asked


def test_a_stale_verdict_serves_while_the_llm_is_down(llm, openai):
    openai.fault = "outage"

    assert sort([ISSUE], [verdict(ISSUE, "ai", "llm", LONG_AGO)], llm).finding == "issue"


def test_the_local_classifier_never_replaces_the_llms_verdict():
    assert sort([ISSUE], [verdict(ISSUE, "bulk", "llm", LONG_AGO)]).verdicts == []


def test_at_most_two_bodies_are_read_and_only_of_a_promising_sender():
    result = sort([*(replace(ISSUE, id=str(n)) for n in range(5)), OFFER])

    assert result.read == ["0", "1"]
    assert [decision.finding for decision in result.decisions.values()] == ["issue"] * 5 + ["bulk"]


def test_no_body_is_read_for_a_known_sender_or_with_an_llm(llm):
    assert sort([ISSUE], [verdict(ISSUE, "bulk", "local", LONG_AGO)]).read == []
    assert sort([ISSUE], llm=llm).read == []


def test_a_sender_whose_body_cannot_be_read_is_tried_again():
    options = {"llm": None, "embedder": EMBEDDER, "read": lambda _: {}, "archiving": True, "now": NOW}
    decisions, verdicts = sort_messages([replace(ISSUE, body=None)], Senders(), **options)

    assert (decisions[ISSUE.id].finding, verdicts) == ("undecided", [])


@pytest.mark.parametrize(
    "mail",
    [
        message("Your order has shipped", NEWS * 25, LETTER),
        message("Small models", NEWS * 25, LETTER, headers={}),
        message("Small models", NEWS, LETTER, headers={}),
        message("Courts", "A model reads court filings and raises an alarm when a deadline is missed. " * 6, LETTER),
        message("Santé", "Ce modèle lit un électrocardiogramme et coûte 3 € par examen. " * 7, LETTER),
        message("Small models", NEWS, LETTER, labels=["STARRED"]),
        message("Re: thinking", NEWS, LETTER, LIST | THREAD | {"List-Post": "<https://tokens.example/p/1>"}),
        message("Small models", NEWS, LETTER, {"List-Id": "<t.example>", "List-Post": "<mailto:t@t.example>"}),
    ],
)
def test_an_ai_senders_issue_is_digested_whatever_its_subject_and_headers(mail):
    assert sort([mail], [verdict(mail, "ai")]).finding == "issue"


@pytest.mark.parametrize(
    "mail",
    [
        message("Re: your table", NEWS * 25, LETTER, THREAD),
        message("Thanks", "I fixed the LLM table that you spotted.", LETTER, headers={}),
        message("Coffee", "In town on Tuesday, if that suits.", LETTER, headers={}),
        message("Your receipt", "You paid $80 for a year. " + NEWS * 25, LETTER),
        message("Sign in", "Use the code 482913. " + NEWS * 25, LETTER),
    ],
)
def test_an_ai_senders_other_mail_is_protected_and_in_no_prompt(mail, llm, openai):
    assert sort([mail], [verdict(mail, "ai", "llm", LONG_AGO)], llm).finding == "protected"
    assert not openai.calls


@pytest.mark.parametrize(
    ("headers", "labels"),
    [({}, ["IMPORTANT"]), ({"Cc": "jo@example.com"}, []), ({"Content-Type": "multipart/mixed"}, []), (THREAD, [])],
)
def test_code_does_not_archive_an_offer_whose_headers_give_doubt(headers, labels):
    mail = message(OFFER.subject, OFFER.snippet, headers=LIST | headers, labels=labels)

    assert sort([mail], [verdict(mail, "bulk")]).finding == "other"


@pytest.mark.parametrize(
    ("subject", "text", "finding"),
    [
        ("Tides", "View in browser | Presented by Oarlock ( https://oar.example/1 ) Good morning. " + SEA, "bulk"),
        ("Tides", "View this post on the web at https://sea.example/p/tides " + SEA, "bulk"),
        ("Order shipped", "View in browser. Shop new arrivals. Free shipping on everything. Shop the sale.", "other"),
        ("Your Larch order", "Shop new arrivals. Free shipping on everything. Shop the sale.", "other"),
        ("Agents", "This issue covers a new LLM and three chatbots. Thanks for reading.", "other"),
    ],
)
def test_an_opening_is_read_past_its_links_and_menus_and_so_is_its_subject(subject, text, finding):
    mail = message(subject, text)

    assert sort([mail], [verdict(mail, "bulk")]).finding == finding


@settings(max_examples=40)
@given(st.text(max_size=60), st.text(max_size=250), st.sampled_from(["ai", "bulk", None]))
def test_any_text_gets_a_decision(subject, text, kind):
    mail = message(subject, text)

    assert sort([mail], [verdict(mail, kind)] if kind else []).decisions[mail.id].reason
