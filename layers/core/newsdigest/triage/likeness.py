"""Compare the meaning of a text with the sentences in `examples.toml`."""

import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib import resources

import numpy as np

from newsdigest.embeddings import Embedder, Vectors


def bulkiness(texts: Sequence[str], embedder: Embedder) -> list[float]:
    """For each English text, from about -1 for a notice to about 1 for advertising or a publication."""
    scores: list[float] = (embedder.embed(texts) @ _bulk_direction(embedder)).tolist()
    return scores


def ai_likeness(texts: Sequence[str], embedder: Embedder) -> list[float]:
    """For each text, its cosine with the nearest example of writing about AI."""
    scores: list[float] = (embedder.embed(texts) @ _examples(embedder)["ai"].T).max(axis=1).tolist()
    return scores


@lru_cache(maxsize=1)
def _bulk_direction(embedder: Embedder) -> Vectors:
    """A ridge regression on the examples. Fitting takes a moment, so there are no stored weights to go stale."""
    examples = _examples(embedder)
    vectors = np.vstack([examples["notice"], examples["bulk"], examples["ai"]])
    targets = np.where(np.arange(len(vectors)) < len(examples["notice"]), -1, 1)
    weights = np.linalg.solve(vectors @ vectors.T + np.eye(len(vectors)), targets)
    return np.asarray(vectors.T @ weights, dtype=np.float32)


@lru_cache(maxsize=1)
def _examples(embedder: Embedder) -> dict[str, Vectors]:
    kinds = tomllib.loads(resources.files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
    return {kind: embedder.embed(lines.strip().splitlines()) for kind, lines in kinds.items()}
