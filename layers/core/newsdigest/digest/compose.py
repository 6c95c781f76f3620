"""From a stream of issues to a digest: find the stories, rank them, then edit and write, or quote."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from more_itertools import unique_everseen

from newsdigest.background import in_background, side_by_side
from newsdigest.config import Settings
from newsdigest.digest.editor import edit
from newsdigest.digest.excerpts import quote_story
from newsdigest.digest.length import in_time, room_for, shared_out
from newsdigest.digest.model import Digest, Overview, Story
from newsdigest.digest.overview import write_overview
from newsdigest.digest.writer import write_stories
from newsdigest.embeddings import Embedder
from newsdigest.library.passages import Embedded
from newsdigest.llm import Llm
from newsdigest.stories.history import Memory, remember
from newsdigest.stories.preferences import Preferences, favoured, matching, steered
from newsdigest.stories.rank import Candidate, rank
from newsdigest.stories.shortlist import Shortlist, unique_stories
from newsdigest.text.display import counted


def compose_digest(
    issues: Iterable[Embedded],
    *,
    settings: Settings,
    llm: Llm | None,
    embedder: Embedder,
    earlier: Sequence[dict[str, Any]],
    preferences: Preferences = Preferences(),  # noqa: B008
) -> Digest:
    """`issues` is read once, roughly in time order. `earlier` holds the `memory` of the last few digests."""
    found = Shortlist(Memory(earlier, embedder))
    found.read(issues)
    main, room = room_for(settings.minutes, found.issues.total())
    about = partial(matching, topics=settings.topics, embedder=embedder)

    interesting = about(found.stories, [*settings.interests, *settings.products])
    ranked = favoured(shared_out(rank(found.stories), found.issues), interesting, main)
    notes = []
    if llm:
        places = Counter(story.topic for story in ranked[:room])
        ranked, failure = edit(llm, ranked, places, settings)
        notes += [("The LLM did not pick these stories", failure)] if failure else []
    ranked = shared_out(steered(ranked, about(ranked, preferences.more), about(ranked, preferences.less)), found.issues)

    chosen = ranked[:room]
    stories = side_by_side(lambda story: quote_story(story, embedder, brief=story in chosen[main:]), chosen)
    overview = Overview()
    if llm and chosen:
        stories, overview, failures = _write(llm, chosen, stories, main, settings)
        notes = failures + notes
    notes += [(f"The LLM did not read {counted(n, 'issue')}", why) for why, n in found.model_failures.items()]
    stories = in_time(stories, overview, settings.minutes)

    sections = [*settings.topics, *sorted(found.issues)]  # a run that was taken up again may have older topics
    return Digest(
        stories=tuple(sorted(stories, key=lambda story: sections.index(story.topic))),
        unique_stories=dict(sorted((found.unique + unique_stories(ranked)).items())),
        memory=remember(chosen[: len(stories)]),
        overview=overview,
        left_out=found.dropped + len(ranked) - len(stories),
        repeats=found.repeats,
        notes=tuple(f"{what}, because {why}." for what, why in unique_everseen(notes, key=lambda note: note[1])),
    )


def _write(
    llm: Llm, chosen: list[Candidate], quotes: list[Story], main: int, settings: Settings
) -> tuple[list[Story], Overview, list[tuple[str, str]]]:
    """The stories and the overview, side by side, with what went wrong and why."""
    surveying = in_background(partial(write_overview, llm, chosen[:main], settings))
    stories, failure = write_stories(llm, chosen, quotes, settings)
    overview, no_overview = surveying.result()
    quoted = sum(story is quote for story, quote in zip(stories, quotes, strict=True))
    if quoted == len(stories):
        return stories, Overview(), [("This digest shows excerpts from the newsletters", failure)]
    excerpts = "One story is an excerpt from its source" if quoted == 1 else f"{quoted} stories are excerpts"
    failures = [(excerpts, failure), ("There is no overview", no_overview)]
    return stories, overview, [(what, why) for what, why in failures if why]
