"""Give a run's issues their vectors for search, and move them to the library. No digest waits for this."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from more_itertools import chunked, flatten

from newsdigest.background import in_background
from newsdigest.embeddings import REMEMBERED
from newsdigest.errors import DamagedError
from newsdigest.library import shards
from newsdigest.library.passages import embed_passages, further_passages
from newsdigest.pipeline import run_files
from newsdigest.pipeline.gather import Progress
from newsdigest.store.runs import Run
from newsdigest.workspace import Workspace

HEAD_START = REMEMBERED * 3 // 4  # passages; the rest of the embedder's memory is for the digest's own texts
AT_ONCE = 8  # so few that the digest's texts do not queue behind them


def shelve(space: Workspace, run: Run) -> Iterator[Progress]:
    """Yields as it goes. It is safe to repeat."""
    blobs, total = space.blobs, run.counts["issues"]
    waiting = blobs.names(run_files.shards_folder(run)) if total and not run.dry_run else []
    done = 0
    for name in waiting:
        yield Progress(done, total)
        try:
            read = shards.read_shard(blobs, name)
        except DamagedError:  # the digest is out, and this must not keep the run open for ever
            yield Progress(
                done, total, notice="Some issues cannot be searched until a historical run reads them again."
            )
            continue
        issues = []
        for issue in read:
            issues.append(embed_passages(issue, space.embedder))
            yield Progress(done + len(issues), total, may_stop=False)
        if issues:
            shards.write_shard(blobs, f"{shards.FOLDER}/{name.rpartition('/')[2]}", issues)
        blobs.delete(name)
        done += len(issues)
    run_files.discard(blobs, [run_files.shards_folder(run), run_files.parts_folder(run)])


@contextmanager
def head_start(space: Workspace, run: Run) -> Iterator[None]:
    """Meanwhile, embed the first of what `shelve` will need, as writing a digest is mostly waiting for the LLM.

    The embedder remembers the vectors. Nothing is stored, and a failure is left for `shelve` to meet.
    """
    ended = threading.Event()

    def embed() -> None:
        read = flatten(shards.read_shard(space.blobs, name) for name in space.blobs.names(run_files.shards_folder(run)))
        texts = (text for each in read for text in flatten(further_passages(each.issue)))
        for some in chunked(islice(texts, HEAD_START), AT_ONCE):
            if ended.is_set():
                return
            space.embedder.embed(some)

    if space.llm and not run.dry_run:
        in_background(embed)
    try:
        yield
    finally:
        ended.set()
