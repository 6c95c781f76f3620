"""Turn text into unit vectors with the one model that runs everywhere."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsdigest.errors import ModelError

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # vectors from two versions of a model cannot be compared
FILES = {"onnx/model_quantized.onnx": 22_972_370, "tokenizer.json": 711_661}  # with their sizes in bytes
DIMENSIONS = 384
MAX_TOKENS = 256  # the longest text that the model was published for
REMEMBERED = 8192  # vectors, at 4 KB each. A sender repeats its footer, and the same sentence serves several steps

Vectors = NDArray[np.float32]

_loading = threading.Lock()


@dataclass(frozen=True)
class Embedder:
    """The model in `folder`, or else in the Hugging Face cache. It is loaded on first use."""

    folder: Path | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row per text."""
        model = self._model()
        pending = list(map(model.vector, texts))
        try:
            return np.array([each.result() for each in pending], np.float32).reshape(-1, DIMENSIONS)
        except Exception:
            model.vector.cache_clear()  # or the failure would be remembered
            raise

    def token_vectors(self, texts: Sequence[str]) -> Iterator[Vectors]:
        """For each text, a row per token. The first and the last stand for its start and its end."""
        model = self._model()
        return model.pool.map(model.run, texts)

    def count_tokens(self, word: str) -> int:
        return len(self._model().tokenizer.encode(word, add_special_tokens=False).ids)

    def _model(self) -> "_Model":
        with _loading:
            return _load(self.folder)


class _Model:
    def __init__(self, tokenizer: Any, session: Any, pool: ThreadPoolExecutor) -> None:
        self.tokenizer = tokenizer
        self.pool = pool
        self.vector = lru_cache(REMEMBERED)(lambda text: pool.submit(self._mean, text))
        self._session = session

    def run(self, text: str) -> Vectors:
        """One text a call. The model quantizes over all its input, so in a batch a vector depends on its neighbours."""
        ids = np.array([self.tokenizer.encode(text[: MAX_TOKENS * 16]).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Vectors = self._session.run(None, inputs)[0][0]
        return tokens

    def _mean(self, text: str) -> Vectors:
        mean: Vectors = self.run(text).mean(axis=0)
        return mean / np.linalg.norm(mean)


def preload() -> None:
    """Start loading the model, if it is in the cache. That needs no Python, so it goes on while a command imports."""
    with suppress(OSError):  # like any other failure, it comes up again if this copy of the model is needed
        if all((_snapshot() / name).is_file() for name in FILES):
            _runtime()
            ThreadPoolExecutor(1).submit(Embedder()._model)


def model_files(folder: Path | None = None) -> list[Path]:
    """Where the model's files are, after downloading them (22 MB) if this is the first time."""
    if folder:
        return [folder / name for name in FILES]
    return [path if (path := _snapshot() / name).is_file() else Path(_download(name)) for name in FILES]


def _snapshot() -> Path:
    # The library for the cache takes longer to import than the model does to load, so look in the usual place first.
    # If this guess is wrong, the library finds the files: https://huggingface.co/docs/huggingface_hub/guides/manage-cache
    hub_home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = os.environ.get("HF_HUB_CACHE") or Path(hub_home, "hub")
    return Path(hub, f"models--{MODEL.replace('/', '--')}", "snapshots", REVISION).expanduser()


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(MODEL, name, revision=REVISION)
    except Exception as error:
        raise ModelError(
            f"Could not download {MODEL} from huggingface.co ({error}). It is needed once: check the"
            " connection, or set model_folder to a folder that holds the model."
        ) from error


def _runtime() -> Any:
    # ONNX Runtime reports to Microsoft unless this is set before it starts; see its Privacy.md.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


@cache
def _load(folder: Path | None) -> _Model:
    from tokenizers import Tokenizer, Truncation

    onnxruntime = _runtime()
    weights, vocabulary = model_files(folder)
    for path, size in zip((weights, vocabulary), FILES.values(), strict=True):
        if not path.is_file() or path.stat().st_size != size:
            remedy = "Copy it again, or check model_folder." if folder else "Delete it, and it is downloaded again."
            raise ModelError(
                f"{path} is missing, incomplete or another model's. It should be the file of {size:,} bytes from"
                f" {MODEL}, revision {REVISION[:7]}. {remedy}"
            )
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    compiled = pool.submit(tokenizer.compile)  # takes as long as the model does to load
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side instead
    # The last level only rearranges convolutions, of which this model has none, and takes a quarter of the loading.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    return _Model(compiled.result(), session, pool)
