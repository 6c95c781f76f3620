from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from newsdigest.errors import BusyError, UsageError
from newsdigest.store.lease import SECONDS, hold_lease
from newsdigest.store.ledger import MAX_TRIES, owed_ids, update_owed
from newsdigest.store.senders import PARTITION, Verdict, forget_senders, load_senders, save_verdicts, set_senders

NOW = datetime(2026, 3, 1, tzinfo=UTC)
ADDRESS = "team@quickread.example"
AI = Verdict(ADDRESS, "quickread ai", "ai", "llm", 0.9, "about models", NOW)
DEALS = replace(AI, edition="quickread deals", kind="bulk")


def kinds(tables):
    senders = load_senders(tables)
    return [verdict and verdict.kind for verdict in (senders.verdict(ADDRESS, each.edition) for each in (AI, DEALS))]


def test_the_users_verdict_covers_the_address_and_outlasts_ours(tables):
    set_senders(tables, "keep", ["Quickread <Team@Quickread.example>,"], NOW)
    save_verdicts(tables, [AI, DEALS])

    assert kinds(tables) == ["keep", "keep"]
    [verdict] = load_senders(tables).in_force()
    assert not verdict.is_stale(NOW + timedelta(days=9999))
    assert forget_senders(tables, [ADDRESS, "other@a.example"]) == [ADDRESS]
    assert kinds(tables) == [None, None]


def test_moving_back_one_edition_leaves_the_ai_edition_in_the_digest(tables):
    save_verdicts(tables, [AI, DEALS, Verdict(ADDRESS, "", "keep", "moved", 1, "moved back", NOW)])

    assert kinds(tables) == ["ai", "keep"]


def test_a_changed_verdict_moves_to_the_other_table(tables):
    save_verdicts(tables, [AI])
    save_verdicts(tables, [replace(AI, kind="bulk")])

    assert (len(tables.ai_senders.query(PARTITION)), len(tables.other_senders.query(PARTITION))) == (0, 1)


def test_doubtful_verdicts_age_sooner():
    next_week = NOW + timedelta(days=7)

    assert (AI.is_stale(next_week), replace(AI, confidence=0.5).is_stale(next_week)) == (False, True)
    assert AI.is_stale(NOW + timedelta(days=91))


def test_one_bad_address_changes_nothing(tables):
    with pytest.raises(UsageError, match="quickread"):
        set_senders(tables, "ai", [ADDRESS, "quickread"], NOW)
    assert list(load_senders(tables)) == []


def test_the_lease_has_one_holder_until_it_is_released(tables, clock):
    with hold_lease(tables.state, clock, None), pytest.raises(BusyError), hold_lease(tables.state, clock, None):
        pytest.fail("two holders")
    with hold_lease(tables.state, clock, None) as renew:
        renew()


def test_an_expired_lease_passes_on_and_its_old_holder_finds_out(tables, clock):
    with hold_lease(tables.state, clock, None) as renew_first:
        clock.sleep(SECONDS + 1)
        renew_first()  # nobody else wanted it
        clock.sleep(SECONDS + 1)
        with hold_lease(tables.state, clock, None), pytest.raises(BusyError):
            renew_first()


def test_a_message_is_not_tried_for_ever(tables):
    for run in range(MAX_TRIES - 1):
        for _ in range(2):
            update_owed(tables.state, str(run), ["bad"], [])
    assert owed_ids(tables.state) == ["bad"]

    update_owed(tables.state, "last", ["bad"], [])
    assert owed_ids(tables.state) == []
