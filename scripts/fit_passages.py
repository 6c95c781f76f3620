"""Fit the classifier of `triage/passages.py`, and store it in the package.

    .venv/bin/python scripts/fit_passages.py

It learns from the sentences in `scripts/passages`, and then from the labelled messages in `tests/triage/cases/fitted`.
To teach it a kind of mail that it gets wrong, add examples to either and run this again.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from newsdigest.embeddings import Embedder, Vectors
from newsdigest.triage.examine import passages_of
from newsdigest.triage.passages import PRIOR, STORED_SCALE, Classifier, Examples, Passage, index_features

ROOT = Path(__file__).parent.parent
SENTENCES = sorted((ROOT / "scripts/passages").glob("*.txt"))
MESSAGES = sorted((ROOT / "tests/triage/cases/fitted").glob("*.jsonl"))
FITTED = ROOT / "layers/core/newsdigest/triage/passages.npz"

RIDGE = 0.25  # how far the fit may stray from an example's label, for the sake of smoothness
NOTICE_RIDGE = 0.08  # and from a notice's, as missing one is the worse mistake
WORDING_RIDGE = 1.0  # and the fit on wording alone, which has less to go on
SUSPECT = -0.05  # a harmless sentence that scores lower than this as a notice has nothing to teach


@dataclass(frozen=True)
class Example:
    text: str
    vector: Vectors
    kinds: frozenset[str]


@dataclass(frozen=True)
class Case:
    texts: list[str]
    expect: str  # "keep", "archive" or "digest"


def main() -> None:
    embedder = Embedder()
    examples = read_sentences(embedder)
    examples += lessons(Classifier(*fit(examples)), list(read_cases(MESSAGES)), embedder)
    _, weights, wording_weights = fit(examples)
    features, counts, holders = index_features([each.text for each in examples])
    np.savez_compressed(
        FITTED,
        features=np.frombuffer("\n".join(features).encode(), dtype=np.uint8),
        counts=counts,
        holders=holders,
        vectors=_as_bytes(examples),
        weights=weights,
        wording_weights=wording_weights,
        source=source_digest(),
    )
    print(f"Fitted on {len(examples):,} passages; {FITTED.name} has {FITTED.stat().st_size:,} bytes.")


def read_sentences(embedder: Embedder) -> list[Example]:
    """A file is named for its kind, or else has a heading such as `[notice]` over each kind."""
    labelled = {}
    for path in SENTENCES:
        kinds = {path.stem}
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kinds = {line.strip("[]"), "foreign"}
            elif line and not line.startswith("#"):
                labelled[line] = frozenset(kinds | {"notice"} if "private" in kinds else kinds)
    return list(map(Example, labelled, embedder.embed(list(labelled)), labelled.values()))


def read_cases(paths: Sequence[Path]) -> Iterator[Case]:
    for path in paths:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            yield Case(passages_of(row["subject"], row["body"]), row["expect"])


def lessons(first: Classifier, cases: Sequence[Case], embedder: Embedder) -> list[Example]:
    """A message's label does not say which sentence earned it, so a first fit picks them out.

    In a needed message, the likeliest sentence is a notice. In any other, none is.
    """
    found: dict[str, frozenset[str]] = {}
    for case in cases:
        passages = first.classify(case.texts, embedder)
        if case.expect == "keep":
            worst = max(passages, key=lambda passage: passage.notice)
            found[worst.text] = _kinds(worst, "notice", *["private"] * (worst.private > worst.notice / 2))
            continue
        harmless = ("story", "frame") if case.expect == "digest" and len(passages) < 6 else ("advert", "story", "frame")
        for passage in passages:
            if passage.notice > SUSPECT or passage.is_foreign:
                found[passage.text] = _kinds(passage, max(harmless, key=vars(passage).__getitem__))
    return list(map(Example, found, embedder.embed(list(found)), found.values()))


def fit(examples: Sequence[Example]) -> tuple[Examples, Vectors, Vectors]:
    """The parts of a `Classifier`."""
    texts, vectors = [each.text for each in examples], (_as_bytes(examples) / STORED_SCALE).astype(np.float32)
    known = Examples(vectors, *index_features(texts))
    targets = np.array([[(kind in each.kinds) - prior for kind, prior in PRIOR.items()] for each in examples])
    ridges = [NOTICE_RIDGE if "notice" in each.kinds else RIDGE for each in examples]
    weights = np.linalg.solve(known.likeness(texts, vectors) + np.diag(ridges), targets)
    by_wording = np.linalg.solve(known.wording(texts) + WORDING_RIDGE * np.eye(len(texts)), targets)
    return known, weights.astype(np.float32), by_wording.astype(np.float32)


def source_digest() -> str:
    """Stands for the examples, so that a test can tell when the stored fit is out of date."""
    return hashlib.sha256(
        "".join(path.read_text(encoding="utf-8") for path in SENTENCES + MESSAGES).encode()
    ).hexdigest()


def _kinds(passage: Passage, *kinds: str) -> frozenset[str]:
    return frozenset([*kinds, *["foreign"] * passage.is_foreign])


def _as_bytes(examples: Sequence[Example]) -> np.typing.NDArray[np.int8]:
    return np.array([each.vector * STORED_SCALE for each in examples]).round().clip(-127, 127).astype(np.int8)


if __name__ == "__main__":
    main()
