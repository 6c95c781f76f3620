"""How close a text is, in meaning, to each kind of sentence in `examples.toml`."""

import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib import resources
from typing import Literal

from newsdigest.embeddings import Embedder, Vectors

Example = Literal["notice", "bulk", "ai"]


def likeness(vectors: Vectors, kind: Example, embedder: Embedder) -> Sequence[float]:
    """For each vector, its cosine with the nearest example of this kind."""
    nearest: list[float] = (vectors @ _examples(kind, embedder).T).max(axis=1).tolist()
    return nearest


@lru_cache(maxsize=3)
def _examples(kind: Example, embedder: Embedder) -> Vectors:
    examples = tomllib.loads(resources.files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
    return embedder.embed(examples[kind].strip().splitlines())
