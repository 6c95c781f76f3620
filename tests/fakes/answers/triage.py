"""A plain reader of mail: senders that mention AI are AI newsletters, and only a few words make a message stay."""

import json
import re

ABOUT_AI = re.compile(r"\b(AI|LLMs?|GPT|[Ll]anguage models?|[Mm]achine learning|open-weights)\b")
NEEDED = re.compile(r"\b(receipt|invoice|recall|renews|charged?|booking|appointment|password|school)\b", re.IGNORECASE)


def sender_kinds(data):
    def answer(sender):
        kind = "ai" if ABOUT_AI.search(json.dumps(sender, ensure_ascii=False)) else "bulk"
        return {"id": sender["id"], "kind": kind, "confidence": 0.9, "reason": f"looks like {kind} mail"}

    return {"senders": [answer(sender) for sender in data["senders"]]}


def archive_choices(data):
    def answer(id, subject, text):
        return {"id": id, "action": "keep" if NEEDED.search(f"{subject} {text}") else "archive"}

    return {"messages": [answer(*row) for rows in data.values() for row in rows]}


ANSWERS = {"SenderKinds": sender_kinds, "ArchiveChoices": archive_choices}
