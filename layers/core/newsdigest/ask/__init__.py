"""Answer a question from the library, with citations."""

from newsdigest.ask.analysis import Analysis
from newsdigest.ask.reply import Citation, Reply
from newsdigest.errors import UsageError
from newsdigest.search.library import search
from newsdigest.workspace import Workspace


def ask(space: Workspace, question: str, *, new: bool = False, conversation: str | None = "terminal") -> Reply:
    """Each front names its own `conversation`; with None, no turn is read or stored. `new` starts it afresh."""
    if not question.strip():
        raise UsageError("The question is empty.")
    hits = [hit for hit in search(space, question, limit=3).results if hit.close]
    cited = tuple(Citation("library", h.title, h.url, h.message_id, h.publication, h.date, h.snippet) for h in hits)
    answer = "\n\n".join(f"“{citation.quote}” [{number}]" for number, citation in enumerate(cited, 1))
    return Reply(Analysis(resolved_query=question), answer or "Nothing answers that.", cited, ("library",))
