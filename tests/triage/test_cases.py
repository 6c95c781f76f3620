"""Whole sets of hard mail, without an LLM and with one that is always right."""

from collections import Counter

import pytest

from newsdigest.triage.questions import mask
from tests.triage.mail import load_cases, sort_cases

# The least that each set must have archived and digested. None may have a needed message hidden.
FLOORS = {"hard.jsonl": (17, 15), "dressed_up.txt": (29, 9), "everyday.txt": (31, 15), "plain_spoken.txt": (15, 12)}


@pytest.mark.parametrize("name", FLOORS)
def test_without_an_llm_needed_mail_stays_and_most_of_the_rest_is_sorted(name):
    cases = load_cases(name)
    result = sort_cases(cases)

    assert [mail.subject for mail, _, expected in cases if result.outcome(mail) not in (expected, "keep")] == []
    outcomes = Counter(result.outcome(mail) for mail, _, _ in cases)
    assert outcomes["archive"] >= FLOORS[name][0]
    assert outcomes["digest"] >= FLOORS[name][1]


def test_the_rules_leave_a_right_llm_free_to_sort_everything(openai, space):
    cases = load_cases("hard.jsonl")
    expected = {mask(mail.subject): outcome for mail, _, outcome in cases}

    def kind(sender):
        return "ai" if expected[sender["samples"][0]["subject"]] == "digest" else "bulk"

    openai.answers["SenderKinds"] = lambda data: {
        "senders": [{"id": s["id"], "kind": kind(s), "confidence": 1, "reason": ""} for s in data["senders"]]
    }
    openai.answers["ArchiveChoices"] = lambda data: {
        "messages": [{"id": m["id"], "action": expected[m["subject"]]} for m in data["messages"]]
    }
    result = sort_cases(cases, llm=space.llm)

    assert [mail.id for mail, _, outcome in cases if result.outcome(mail) != outcome] == []
