"""How senders are judged, through the real command."""

import pytest

from tests.fakes.letters import issue, letter, promotion
from tests.triage.mail import EDITOR, ON_AI, ON_GARDENS, ON_MONEY, PUBLICATION, essay

AI = 'ai = "artificial intelligence and machine learning"'
MONEY = 'money = "markets, investing, economics and business"'
LEDGER = "The Ledger <desk@ledger.example>"
POTTING_SHED = "The Potting Shed <post@pottingshed.example>"


@pytest.fixture(params=["no key", "key"])
def either_way(request):
    if request.param == "key":
        request.getfixturevalue("openai")


@pytest.fixture
def verdicts(cli):
    return lambda: {row["address"]: row["verdict"] for row in cli("senders", "list", "--json").json["senders"]}


@pytest.fixture
def choose_topics(home):
    def write(*lines):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text("\n".join(["[topics]", *lines]), encoding="utf-8")

    return write


@pytest.fixture
def topics(receive):
    return lambda *messages: [message["topic"] for message in receive(*messages)]


def test_a_welcome_does_not_make_a_new_subscription_bulk_and_its_joining_is_announced(either_way, topics, gmail):
    sender = "Gradient Post <editor@gradientpost.example>"
    welcome = letter(sender, "Welcome!", "Thanks for subscribing. Share us with a friend and win a mug.", bulk=True)

    assert topics(welcome) == [None]
    assert topics(essay("Small models", ON_AI, sender)) == ["ai"]
    assert "New in the digest: Gradient Post." in gmail.digests[-1].text


def test_one_holiday_essay_does_not_lose_a_newsletter(either_way, topics):
    topics(essay("Small models"))
    topics(essay("A week in the garden", ON_GARDENS))

    assert topics(essay("Back to work")) == ["ai"]


def test_a_newsletter_first_seen_on_holiday_joins_with_its_next_issue(either_way, topics):
    sender = "Gradient Post <editor@gradientpost.example>"

    assert topics(essay("A week in the garden", ON_GARDENS, sender)) == [None]
    assert topics(essay("Back to work", ON_AI, sender)) == ["ai"]


def test_a_newsletter_that_has_changed_its_subject_leaves_and_the_reader_is_told(topics, gmail, verdicts):
    topics(essay("Small models"))

    topics(*(essay(f"Gardens, part {n}", ON_GARDENS) for n in range(3)), issue(1, "Model Watch AI <hi@watch.example>"))

    assert verdicts()[PUBLICATION] == "bulk"
    assert "No longer in the digest, as off your topics: Gradient Post AI." in gmail.digests[-1].text


def test_a_newsletter_that_has_turned_to_a_topic_joins_however_long_it_was_off_them(topics, gmail, clock, verdicts):
    assert topics(*(essay(f"Pears, part {n}", ON_GARDENS, POTTING_SHED) for n in range(6))) == [None] * 6
    assert topics(essay("Plums", ON_GARDENS, POTTING_SHED)) == [None]

    for n in range(5):
        clock.sleep(3600)
        gmail.add(essay(f"Models, part {n}", ON_AI, POTTING_SHED))
    topics(essay("The weekend's pears", ON_GARDENS, POTTING_SHED))

    assert verdicts()["post@pottingshed.example"] == "ai"


def test_editions_on_one_address_are_judged_apart_and_can_be_set_apart(either_way, fates, cli):
    def both():
        return issue(0, "Quickread AI <team@quickread.example>"), promotion("Quickread Deals <team@quickread.example>")

    assert [fate.split()[0] for fate in fates(*both())] == ["digest", "archive"]
    assert cli("senders", "set", "keep", "team@quickread.example", "--edition", "Quickread Deals").status == 0
    assert [fate.split()[0] for fate in fates(*both())] == ["digest", "keep"]


def test_a_domains_verdict_covers_its_subdomains_and_tags_and_the_most_specific_wins(fates, cli):
    cli("senders", "set", "keep", "*@shop.example")
    cli("senders", "set", "bulk", "deals@mail.shop.example")

    assert fates(promotion("hi@mail.shop.example"), promotion("deals+a81f@mail.shop.example")) == ["keep", "archive"]


def test_senders_are_matched_to_topics_and_a_catch_all_takes_every_other_newsletter(topics, choose_topics):
    choose_topics(AI, MONEY, 'other = "everything else"')
    mail = essay("Models"), essay("Rates", ON_MONEY, LEDGER), essay("Pears", ON_GARDENS, POTTING_SHED), promotion()

    assert topics(*mail) == ["ai", "money", "other", None]


def test_new_topics_have_senders_judged_again_but_never_the_users_own(topics, choose_topics, cli, verdicts):
    def week():
        return essay("Rates", ON_MONEY, LEDGER), essay("Bonds", ON_MONEY, "Tape <hi@tape.example>"), essay("Models")

    cli("senders", "set", "bulk", "hi@tape.example")
    assert topics(*week()) == [None, None, "ai"]

    choose_topics(MONEY)

    assert topics(*week()) == ["money", None, None]
    assert verdicts() == {"desk@ledger.example": "money", "hi@tape.example": "bulk", PUBLICATION: "bulk"}


def test_the_llm_is_asked_again_for_new_topics_and_not_about_a_sender_that_carries_on(topics, openai, choose_topics):
    def asked():
        return [call.data["topics"] for call in openai.calls if call.schema == "SenderKinds"]

    topics(*(essay(f"Models, part {n}", ON_AI, EDITOR) for n in range(3)))
    topics(essay("More models"))
    assert len(asked()) == 1

    choose_topics(AI, MONEY)
    topics(essay("Yet more models"))

    assert [list(each) for each in asked()] == [["ai"], ["ai", "money"]]
