"""Where a run keeps its work in the blob store, and in what form."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

from newsdigest.errors import DamagedError
from newsdigest.pipeline.entry import Entry
from newsdigest.store.blobs import Blobs
from newsdigest.store.runs import Run
from newsdigest.store.table import Json, check_format

FORMAT = 2
COLUMNS = [field.name for field in fields(Entry)]


def parts_folder(run: Run) -> str:
    """One JSON file of entries for each chunk read, until the run is frozen."""
    return f"work/{run.id}-entries"


def shards_folder(run: Run) -> str:
    """The chunks' issues, until they move to the library."""
    return f"work/{run.id}-issues"


def file_name(run: Run, part: str) -> str:
    return f"runs/{run.id}/{part}.json"


def digest_name(run: Run, suffix: str = "html") -> str:
    return f"{'previews' if run.dry_run else 'digests'}/{run.id}.{suffix}"


def write_json(blobs: Blobs, name: str, contents: Json) -> None:
    blobs.put(name, json.dumps({"format": FORMAT, **contents}).encode())


def read_json(blobs: Blobs, name: str) -> Json:
    try:
        contents: Json = json.loads(blobs.get(name))
        check_format(contents.pop("format"), FORMAT, blobs.locate(name))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedError(f"{blobs.locate(name)} is damaged, and cannot be read.") from error
    return contents


def read_plan(blobs: Blobs, run: Run) -> list[Entry]:
    return read_entries(blobs, file_name(run, "messages"))


def read_stories(blobs: Blobs, run: Run) -> list[Json]:
    stories: list[Json] = read_json(blobs, file_name(run, "digest"))["stories"]
    return stories


def write_entries(blobs: Blobs, name: str, entries: Iterable[Entry]) -> None:
    write_json(blobs, name, {"columns": COLUMNS, "rows": list(map(attrgetter(*COLUMNS), entries))})


def read_entries(blobs: Blobs, name: str) -> list[Entry]:
    table = read_json(blobs, name)
    return [Entry(**dict(zip(table["columns"], row, strict=True))) for row in table["rows"]]


def discard(blobs: Blobs, folders: Sequence[str]) -> None:
    for folder in folders:
        for name in blobs.names(folder):
            blobs.delete(name)
