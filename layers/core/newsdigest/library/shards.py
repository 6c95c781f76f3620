"""The shard format: an immutable zip of issues and their vectors."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence

import numpy as np

from newsdigest.embeddings import DIMENSIONS, MODEL
from newsdigest.errors import StoreError
from newsdigest.library.issue import Issue
from newsdigest.library.passages import Embedded
from newsdigest.store.blobs import Blobs
from newsdigest.store.table import check_format

FORMAT = 1
FOLDER = "library"  # names sort by the time of the run; an issue read twice is in two shards, and the later stands
HALF = np.dtype("<f2")


def write_shard(blobs: Blobs, name: str, issues: Sequence[Embedded]) -> None:
    entries = [{"issue": each.issue.as_json(), "owners": each.owners} for each in issues]
    contents = json.dumps({"format": FORMAT, "model": MODEL, "issues": entries})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as shard:
        shard.writestr("issues.json", contents, zipfile.ZIP_DEFLATED, compresslevel=3)
        shard.writestr("vectors.f16", b"".join(each.vectors.astype(HALF).tobytes() for each in issues))
    blobs.put(name, packed.getvalue())


def read_shard(blobs: Blobs, name: str) -> list[Embedded]:
    try:
        with zipfile.ZipFile(io.BytesIO(blobs.get(name))) as shard:
            contents = json.loads(shard.read("issues.json"))
            check_format(contents["format"], FORMAT, blobs.locate(name))
            vectors = np.frombuffer(shard.read("vectors.f16"), HALF).reshape(-1, DIMENSIONS).astype(np.float32)
        issues, start = [], 0
        for entry in contents["issues"]:
            end = start + len(entry["owners"])
            issues.append(Embedded(Issue.from_json(entry["issue"]), vectors[start:end], tuple(entry["owners"])))
            start = end
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise StoreError(
            f"{blobs.locate(name)} is damaged ({error}). Remove it; a historical run reads its issues again."
        ) from error
    return issues
