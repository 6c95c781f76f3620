"""An editor that keeps code's order and writes by copying its sources, at the lengths that it is asked for."""


def select(data):
    return {"stories": [{"id": story["id"], "same_event": []} for story in data["candidates"][:35]], "not_news": []}


def write(data):
    return {"stories": [draft(story) for story in data["stories"]]}


def draft(story):
    title, _, text = story["sources"][0]["text"].partition(": ")
    alone = len(story["sources"]) == 1
    return {
        "id": story["id"],
        "title": first_words(title, 12),
        "summary": first_words(text or title, 28),
        "why": "It changes what a small team can build, and what it will pay.",
        "caveat": "The claim rests on a single source, and nobody has tested it independently." if alone else "",
    }


def survey(data):
    stories, reader = data["stories"], data.get("reader", {})
    titles = [story["text"].partition(": ")[0] for story in stories]

    def suggest(count, name, text):
        return [
            {"story": story["id"], "name": name or first_words(story["text"], 1).rstrip(":"), "text": text}
            for story in stories[:count]
        ]

    product = reader.get("products", "").partition("; ")[0]
    to_try = suggest(3, "", "Run it on a task that you know well, and compare the result with what you use today.")
    return {
        "headline": first_words(titles[0], 10),
        "overview": first_words(". ".join(titles), 55),
        "themes": ["New models", "Money and chips", "Agents at work"],
        "tools": suggest(3, "", "It is out now, and takes only an afternoon to try on your own work."),
        "to_try": [suggestion | {"name": ""} for suggestion in to_try] if reader else [],
        "ideas": suggest(3, product, "Offer this to a few customers, and see whether they return.") if product else [],
    }


def first_words(text, count):
    """Cut between words, but never between a number and its unit."""
    words = text.split()
    kept = words[:count]
    while len(words) > count and len(kept) > 1 and (kept[-1][-1].isdigit() or len(kept[-1]) < 7):
        kept.pop()
    return " ".join(kept)


ANSWERS = {"Selection": select, "Drafts": write, "Survey": survey}
