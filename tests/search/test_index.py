import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from newsdigest.library.issue import Item
from newsdigest.library.passages import Embedded
from newsdigest.library.shards import write_shard
from newsdigest.search import indexing
from newsdigest.search.documents import list_issues, origins, read_issue
from newsdigest.search.engine import search
from newsdigest.search.index import with_index
from tests.search.shelf import LEDGER, SIGNAL, embedded, shelve, titles

REREAD = replace(SIGNAL, items=(Item("Read again", "A corrected text about Larkspur."),))


def listed(space):
    return with_index(space.home, space.blobs, lambda index: list_issues(index, space.settings.zone))


def stored(space, name):
    return with_index(space.home, space.blobs, lambda index: read_issue(index, name))[1]


@pytest.fixture
def shards_read(monkeypatch):
    names, read = [], indexing.read_shard
    monkeypatch.setattr(indexing, "read_shard", lambda blobs, name: names.append(name) or read(blobs, name))
    return names


def test_an_empty_library_says_how_to_fill_it(space):
    found = search(space, "agents")
    assert (found.results, found.close) == ((), False)
    assert "newsdigest run" in found.notes[0]


def test_only_new_shards_are_read(space, shards_read):
    shelve(space, SIGNAL)
    assert not search(space, "Orrery").close
    shelve(space, LEDGER, name="library/2.zip")
    assert search(space, "Orrery").close
    assert search(space, "Orrery").close
    assert shards_read == ["library/1.zip", "library/2.zip"]


@pytest.mark.parametrize("order", [("1", "2"), ("2", "1")])
def test_the_later_reading_stands_whichever_arrives_first(space, order):
    for name in order:
        shelve(space, {"1": SIGNAL, "2": REREAD}[name], name=f"library/{name}.zip")
        found = search(space, "larkspur")
    assert titles(found) == ["Read again"]
    assert [each.items for each in listed(space)] == [1]


@pytest.mark.parametrize(
    "change", [{"date": LEDGER.date}, {"subject": "Another"}, {"address": "a@b.example"}, {"gmail_id": "2"}]
)
def test_another_issue_with_the_same_message_id_replaces_nothing(space, change):
    first = replace(SIGNAL, gmail_id="1")
    second = replace(first, items=REREAD.items, **change)
    shelve(space, first)
    shelve(space, second, name="library/2.zip")
    assert {stored(space, each.key) for each in listed(space)} == {first, second}


def test_issues_that_share_a_message_id_keep_their_keys_when_read_again(space):
    shelve(space, SIGNAL, REREAD, SIGNAL)
    keys = {each.key: each.items for each in listed(space)}
    shelve(space, SIGNAL, REREAD, name="library/2.zip")
    assert {each.key: each.items for each in listed(space)} == keys and len(listed(space)) == 2


def test_removing_a_shard_brings_back_the_earlier_reading(library):
    shelve(library, REREAD, name="library/2.zip")
    assert stored(library, SIGNAL.message_id) == REREAD
    library.blobs.delete("library/2.zip")
    assert stored(library, SIGNAL.message_id) == SIGNAL


@pytest.mark.parametrize("damage", [lambda data: b"not a zip", lambda data: data[:60] + bytes(40) + data[100:]])
def test_a_damaged_shard_is_reported_and_the_rest_searched(library, damage):
    library.blobs.put("library/0.zip", damage(library.blobs.get("library/1.zip")))
    for _ in range(2):
        found = search(library, "Orrery")
        assert found.close
        assert "0.zip is damaged" in found.notes[0]


@pytest.mark.parametrize(
    "statement", ["UPDATE version SET version = 'old'", "DROP TABLE vectors", "DROP TABLE version"]
)
def test_an_outdated_index_is_rebuilt(library, shards_read, statement):
    search(library, "Orrery")
    with closing(sqlite3.connect(library.home / "search/index.db")) as db, db:
        db.execute(statement)
    assert search(library, "Orrery").close
    assert len(shards_read) == 2


def test_a_corrupt_index_is_rebuilt(library):
    search(library, "Orrery")
    (library.home / "search/index.db").write_bytes(b"rubbish" * 1000)
    assert search(library, "Orrery").close


def test_only_the_owner_can_open_the_index(library):
    search(library, "Orrery")
    assert (library.home / "search").stat().st_mode & 0o077 == 0


def test_an_issue_without_items_is_held_and_harms_nothing(space):
    shelve(space, replace(SIGNAL, items=()), LEDGER)
    assert search(space, "Orrery").results[0].message_id == LEDGER.message_id
    assert len(listed(space)) == 2


@pytest.mark.parametrize("vectors", [2, 40])
def test_a_shard_cut_by_other_rules_is_still_searched(space, vectors):
    issue = replace(LEDGER, items=LEDGER.items[1:2])
    write_shard(space.blobs, "library/1.zip", [Embedded(issue, embedded(issue).vectors[[0] * vectors], (0,) * vectors)])
    assert "wells ran dry" in search(space, "wells").results[0].snippet


def test_threads_and_processes_can_build_the_index_at_once(space):
    for number in range(20):
        write_shard(
            space.blobs,
            f"library/{number}.zip",
            [replace(embedded(SIGNAL), issue=replace(SIGNAL, message_id=f"<{number}>"))],
        )
    script = "from newsdigest.cli import main; raise SystemExit(main(['search', 'from:signal']))"

    def in_a_process():
        return subprocess.run([sys.executable, "-c", script], capture_output=True).returncode

    with ThreadPoolExecutor(6) as pool:
        processes = [pool.submit(in_a_process) for _ in range(2)]
        threads = [pool.submit(search, space, "from:signal", limit=100) for _ in range(4)]
    assert [each.result() for each in processes] == [0, 0]
    assert [len(each.result().results) for each in threads] == [60] * 4


def test_a_story_that_is_only_a_title_is_credited_to_the_source_that_has_it(library):
    sources = [{"publication": each.publication, "message_id": each.message_id} for each in (SIGNAL, LEDGER)]
    story = {"title": LEDGER.items[2].title, "summary": "", "url": None, "sources": sources}
    found = with_index(library.home, library.blobs, lambda index: origins(index, [story])[0])
    assert [(each.quoted, each.item) for each in found] == [(False, None), (True, 2)]
