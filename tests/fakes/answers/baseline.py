"""Answers for the baseline in benchmarks/, about as long as a real model's."""

import re


def classification(messages):
    return {"ai_ids": [each["id"] for each in messages if re.search(r"\b(AI|LLM|Machine Learning)\b", each["from"])]}


def summary(issue):
    text = " ".join(issue["text"].split())
    return {"summary": text[:400], "why_it_matters": text[400:500], "key_points": [text[500:560], text[560:620]]}


def critique(review):
    return {"critique": f"These claims have not been checked by anyone else: {review['summary'][:200]}"}


ANSWERS = {"BaselineClassification": classification, "BaselineSummary": summary, "BaselineCritique": critique}
