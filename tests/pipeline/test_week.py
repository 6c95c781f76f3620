from newsdigest.store.senders import Verdict, save_verdicts
from tests.fakes.week import benchmark_week


def test_the_warm_benchmark_week_keeps_within_its_budgets(gmail, openai, clock, space, run, monkeypatch):
    # The vectors for search bear on no budget, and would take half of this test's time.
    monkeypatch.setattr("newsdigest.pipeline.shelve.HEAD_START", 0)
    monkeypatch.setattr("newsdigest.pipeline.shelve.embed_passages", lambda read, embedder: read)
    week = {gmail.add(mail.raw, mail.date, mail.labels): mail for mail in benchmark_week(clock.now())}
    known = {(mail.address, mail.name.casefold(), mail.kind) for mail in week.values() if mail.kind != "personal"}
    verdicts = [Verdict(*sender, "llm", 0.9, "known", clock.now(), established=True) for sender in known]
    save_verdicts(space.tables, verdicts)

    report = run()

    assert set(report["outcomes"]) == set(week)
    assert {id for id, mail in week.items() if mail.kind == "personal"} <= gmail.inbox
    assert sorted(gmail.body_reads) == sorted(id for id, mail in week.items() if mail.kind != "personal")
    assert report["counts"]["digest"] == 125
    assert gmail.units <= 27_500
    assert gmail.requests <= 50
    assert gmail.largest_batch == 25
    assert gmail.refused == 0
    assert report["usage"]["cost_usd"] < 0.20
