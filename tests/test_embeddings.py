import numpy as np
import pytest

from newsdigest.embeddings import DIMENSIONS, Embedder, preload

TEXTS = ["Torvane raises $900 million", "", "A long essay on tides. " * 200, "Torvane raises $900 million", "語"]


def afresh(texts):
    Embedder()._model().vector.cache_clear()
    return Embedder().embed(texts)


def test_a_text_has_one_unit_vector_whatever_it_is_embedded_with():
    together = afresh(TEXTS)
    assert (together.shape, together.dtype) == ((len(TEXTS), DIMENSIONS), np.float32)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(together, [afresh([text])[0] for text in TEXTS])
    assert afresh([]).shape == (0, DIMENSIONS)


def test_a_caller_cannot_spoil_a_remembered_vector():
    first = Embedder().embed(TEXTS)
    kept = first.copy()
    first[:] = 0
    assert np.array_equal(Embedder().embed(TEXTS), kept)


def test_a_passing_failure_is_not_remembered(monkeypatch):
    def fail(text):
        raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Embedder()._model(), "run", fail)
        afresh(["A footer."])
    assert Embedder().embed(["A footer."]).shape == (1, DIMENSIONS)


def test_preloading_downloads_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("newsdigest.embeddings.ThreadPoolExecutor", lambda _: pytest.fail("it began to load"))
    preload()
