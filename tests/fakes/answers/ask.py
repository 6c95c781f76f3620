"""A model that takes every question at its word, and answers with the start of the first result."""


def analysis(data):
    return {
        "resolved_query": data["question"],
        "was_resolved": False,
        "user_purpose": "The reader wants an answer. They gave no constraints.",
        "action_needed": "live_search",
        "reasoning": "It is a question.",
        "question_kind": "factual",
        "subjects": [],
    }


def cited_answer(data):
    first, *others = data["results"]
    claim = {"text": first["text"].partition("\n")[0], "ids": [first["id"]]}
    return {"claims": [claim], "related": [each["id"] for each in others]}


ANSWERS = {"Analysis": analysis, "CitedAnswer": cited_answer}
