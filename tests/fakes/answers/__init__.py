"""How the fake LLM answers each question.

Each module here has `ANSWERS`: for the name of an answer's schema, a function from the prompt's data to the answer.
"""

import importlib
import pkgutil


def default_answers():
    answers = {}
    for module in pkgutil.iter_modules(__path__):
        answers |= importlib.import_module(f"{__name__}.{module.name}").ANSWERS
    return answers
