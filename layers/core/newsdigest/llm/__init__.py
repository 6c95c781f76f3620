"""Structured calls to an OpenAI-compatible model, within the spending cap."""

import json
import threading
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from newsdigest.background import side_by_side
from newsdigest.config import Settings
from newsdigest.errors import LlmError
from newsdigest.llm.access import Access
from newsdigest.llm.budget import Budget
from newsdigest.llm.request import build_request
from newsdigest.llm.server import Completion, Server
from newsdigest.store.answers import Answers, answer_key
from newsdigest.usage import Usage

Answer = TypeVar("Answer", bound=BaseModel)

PARALLEL_CALLS = 32
PARALLEL_FREE_CALLS = 2  # a model that costs nothing runs on someone's own machine, where further calls only queue
CACHE_WRITE = 1.25  # times the price of input: https://developers.openai.com/api/docs/guides/prompt-caching


class Llm:
    """The model has no tools: it reads JSON and answers in the shape that it is given."""

    def __init__(self, access: Access, settings: Settings, usage: Usage, answers: Answers) -> None:
        self.budget = Budget(settings.spending_cap, usage)
        self.answers = answers  # for callers that keep an answer for each row of a call
        self._server = Server(access, settings.llm_timeout)
        self._settings = settings
        self._usage = usage
        self._turns = threading.Semaphore(
            PARALLEL_CALLS if settings.price_of(self.model()).input else PARALLEL_FREE_CALLS
        )

    def model(self, *, writer: bool = False) -> str:
        return self._settings.writer_model if writer else self._settings.fast_model

    def ask(
        self,
        shape: type[Answer],
        instructions: str,
        data: object,
        *,
        max_tokens: int,
        writer: bool = False,
        remember: bool = False,
        timeout: float | None = None,
    ) -> Answer:
        """One call, to the fast model or the writer. Every way of failing raises `LlmError`.

        With `remember`, the same question gets the same answer for two weeks, and is paid for once.
        """
        model = self.model(writer=writer)
        key = answer_key(model, shape.model_json_schema(), instructions, data) if remember else ""
        if key and (known := self.answers.recall([key])):
            return shape.model_validate(known[key])
        request = build_request(self._settings, model, shape, instructions, data, max_tokens)
        with self._turns:
            completion = self._complete(request, timeout)
        answer = _read(completion, shape)
        if key:
            self.answers.keep({key: answer.model_dump(mode="json")})
        return answer

    def ask_each(
        self,
        shape: type[Answer],
        instructions: str,
        batch: Sequence[object],
        *,
        max_tokens: int,
        writer: bool = False,
        remember: bool = False,
        timeout: float | None = None,
    ) -> list[Answer | LlmError]:
        """One call per element, in parallel. A failure takes its answer's place, and spares the others."""

        def attempt(data: object) -> Answer | LlmError:
            try:
                return self.ask(
                    shape, instructions, data, max_tokens=max_tokens, writer=writer, remember=remember, timeout=timeout
                )
            except LlmError as error:
                return error

        return side_by_side(attempt, batch, len(batch))

    def _complete(self, request: dict[str, Any], timeout: float | None) -> Completion:
        self._server.check()
        price = self._settings.price_of(request["model"])
        # A token is at least a byte, so this is the most that the call can cost.
        size = len(json.dumps(request, ensure_ascii=False).encode())
        worst = price.cost(size, request.get("max_tokens") or request["max_completion_tokens"])
        with self.budget.reserve(worst):
            self._usage.add(llm_calls=1)
            completion = self._server.complete(request, timeout)
            if completion.tokens is None:
                self._usage.add(cost_usd=worst)
            else:
                read, cached, written = completion.tokens
                cost = price.cost(read + (CACHE_WRITE - 1) * cached, written)
                self._usage.add(llm_input_tokens=read, llm_output_tokens=written, cost_usd=cost)
        if self._settings.provider == "ollama" and completion.tokens and _was_cut(request, completion.tokens.read):
            raise LlmError("Ollama cut the prompt short; start it with OLLAMA_CONTEXT_LENGTH=32768")
        return completion


def _was_cut(request: dict[str, Any], tokens_read: int) -> bool:
    """Ollama silently drops what does not fit, down to its context length or half of it: ollama/ollama#17427."""
    words = sum(len(message["content"].split()) for message in request["messages"])  # each is a token or more
    return tokens_read < words or any(abs(tokens_read - 2**power) <= 2 for power in range(11, 18))


def _read(completion: Completion, shape: type[Answer]) -> Answer:
    if completion.refused:
        raise LlmError("the model refused")
    if completion.cut_off:
        raise LlmError("the model's answer was cut off")
    try:
        return shape.model_validate_json(completion.text.strip().removeprefix("```json").strip("`"))
    except ValidationError as error:
        raise LlmError("the model's answer was not in the form asked for") from error
