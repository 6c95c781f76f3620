import pytest

from newsdigest.errors import ConflictError, NotFoundError, StoreError
from newsdigest.store import dynamodb, sqlite


def values(rows):
    return {key: row.value for key, row in rows.items()}


def test_rows_come_back_as_they_were_written(tables):
    written = {"a": {"cost": 0.1, "none": None}, "b'; --": {"name": "妈妈", "list": [1, ""]}}
    tables.state.put_many("p", written)

    assert values(tables.state.get_many("p", [*written, "a", "absent"])) == written
    assert tables.state.query("q") == tables.tokens.query("p") == tables.state.get_many("p", []) == {}


def test_more_rows_than_a_batch_or_a_page_holds(tables):
    written = {f"{n:03}": {"filler": "x" * 10_000} for n in range(130)}
    tables.state.put_many("p", written)

    assert list(tables.state.query("p")) == list(written)
    assert list(tables.state.query("p", last=120)) == list(written)[10:]
    assert values(tables.state.get_many("p", written)) == written
    tables.state.delete("p", [*list(written)[1:], "absent", "absent"])
    assert list(tables.state.query("p")) == ["000"]


def test_a_conditional_write_loses_to_an_earlier_one(tables):
    first = tables.state.put("p", "k", {"n": 1}, expected=None)
    second = tables.state.put("p", "k", {"n": 2}, expected=first)

    for key, stale in (("k", None), ("k", first), ("absent", first)):
        with pytest.raises(ConflictError):
            tables.state.put("p", key, {"n": 3}, expected=stale)
    [row] = tables.state.query("p").values()
    assert (row.value, row.version) == ({"n": 2}, second)


def test_a_row_from_a_newer_release_is_refused(tables, monkeypatch):
    for module in (sqlite, dynamodb):
        monkeypatch.setattr(module, "FORMAT", 99)
    tables.state.put_many("p", {"k": {}})

    with pytest.raises(StoreError, match="newer newsdigest"):
        tables.state.query("p")


def test_blobs_are_written_listed_and_deleted(blobs):
    for name in ("library/b", "library/a", "library/deeper/c", "library-old/d"):
        blobs.put(name, b"first")
    blobs.put("library/a", b"\0second")

    assert blobs.get("library/a") == b"\0second"
    assert blobs.names("library") == ["library/a", "library/b"]
    blobs.delete("library/a")
    blobs.delete("library/a")
    assert (blobs.names("library"), blobs.names("absent")) == (["library/b"], [])
    with pytest.raises(NotFoundError):
        blobs.get("library/a")
