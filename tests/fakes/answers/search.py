"""The fake LLM's answers for expanding a query and for reranking results."""


def expansion(data):
    query = data["query"]
    return {"lex": [" ".join(query.split()[-3:])], "vec": [f"News about {query}"], "hyde": f"This week: {query}."}


def order(data):
    """The results that share a longer word with the query."""
    words = {word for word in data["query"].lower().split() if len(word) > 3}
    return {
        "ids": [
            each["id"] for each in data["results"] if words & set(f"{each['title']} {each['text']}".lower().split())
        ]
    }


ANSWERS = {"SearchExpansion": expansion, "SearchOrder": order}
