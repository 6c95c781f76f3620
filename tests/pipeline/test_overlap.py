"""The parts of a run that go on at the same time."""

import threading
import time

import numpy as np

from newsdigest.embeddings import Embedder
from newsdigest.errors import MailboxError
from newsdigest.library.passages import further_passages, passages
from newsdigest.library.shards import FOLDER, read_shard
from newsdigest.mail.gmail.mailbox import Gmail
from newsdigest.triage.sort import Triage
from tests.fakes.letters import ago
from tests.triage.mail import essay


def test_the_mailbox_is_read_while_earlier_mail_is_being_sorted(gmail, week, run, monkeypatch):
    reading_on, waits, sort = threading.Event(), [], Triage.sort
    gmail.before["headers"] = reading_on.set  # those of unknown senders, which follow the known publication's issue

    def slow_sort(*arguments):
        waits.append(reading_on.wait(10))
        return sort(*arguments)

    monkeypatch.setattr(Triage, "sort", slow_sort)
    run()

    assert waits == [True, True] and gmail.inbox == week.stays


def test_a_failure_in_sorting_stops_the_run_and_loses_nothing(gmail, week, cli, run, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("newsdigest.pipeline.chunk.remember_verdicts", fail)
        assert "No space left" in cli("run", "--json").json["error"]["message"]
    assert (len(gmail.inbox), gmail.digests) == (4, [])

    run()
    assert (gmail.inbox, len(gmail.digests)) == (week.stays, 1)


def test_a_failed_run_stores_no_verdict_after_it_has_ended(gmail, week, cli, monkeypatch):
    sorting, failed, events, sort = threading.Event(), threading.Event(), [], Triage.sort

    def slow_sort(*arguments):
        sorting.set()
        failed.wait(10)
        time.sleep(0.2)
        events.append("sorted")
        return sort(*arguments)

    def fail(*_):
        sorting.wait(10)
        failed.set()
        raise MailboxError("The mailbox is down.")

    monkeypatch.setattr(Triage, "sort", slow_sort)
    monkeypatch.setattr(Gmail, "headers", lambda _, ids: fail() if ids else [])
    events.append(cli("run", "--json").json["error"]["message"])

    assert events == ["sorted", "The mailbox is down."]


def test_shelving_uses_the_vectors_of_its_head_start(gmail, openai, week, run, monkeypatch):
    gmail.add(essay("Small models"), ago(days=1))
    model, embedded, ahead = Embedder()._model(), [], []
    model.vector.cache_clear()
    monkeypatch.setattr(model, "run", lambda text, run=model.run: embedded.append(text) or run(text))
    monkeypatch.setattr("newsdigest.pipeline.shelve.in_background", lambda work: (work(), ahead.extend(embedded)))
    gmail.before["insert"] = embedded.clear

    run()

    assert ahead and not embedded


def test_a_head_start_on_the_vectors_holds_up_no_digest(gmail, openai, week, run, space, monkeypatch):
    gmail.add(essay("Small models"), ago(days=1))
    started, delivered, waited, released = threading.Event(), threading.Event(), [], []

    def stuck(issue):
        started.set()
        released.append(delivered.wait(30))
        return further_passages(issue)

    monkeypatch.setattr("newsdigest.pipeline.shelve.further_passages", stuck)
    gmail.before["insert"] = lambda: (waited.append(started.wait(10)), delivered.set())
    run()

    assert waited == [True] and False not in released and len(gmail.digests) == 1
    shelved = [each for name in space.blobs.names(FOLDER) for each in read_shard(space.blobs, name)]
    texts = [text for each in shelved for item in each.issue.items for text in passages(item)]
    assert len(texts) > sum(len(each.issue.items) for each in shelved)
    assert np.allclose(np.concatenate([each.vectors for each in shelved]), Embedder().embed(texts), atol=1e-3)
