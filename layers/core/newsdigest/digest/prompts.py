"""What the LLM is asked, and the shapes that it answers in. It names stories by our ids and supplies no links."""

from pydantic import BaseModel

SELECT = """\
You edit a five-minute digest of AI newsletters. `candidates` are its possible stories, in the order that code ranked \
them. `publications` counts the independent newsletters that carried each.
In `stories`, list up to {limit} of them, most important first. Favour news that many carried, that changes what \
people can build or buy, or that touches the `reader`. Keep room for an excellent essay.
When candidates report the same event, list one and put the ids of the others in its `same_event`. Different versions \
of a product are different events, and so are two pieces of news about one company.
In `not_news`, list the ids of advertisements, self-promotion, greetings and menus."""


class Pick(BaseModel):
    id: str
    same_event: list[str]


class Selection(BaseModel):
    stories: list[Pick]
    not_news: list[str]


_RULES = """\
Write plain, calm English, with no hype, markup or links. Use only what you are given. Copy each number, name and \
version exactly: never round, convert or work one out."""

WRITE = f"""\
You write a five-minute digest of AI newsletters. For each of `stories`, from its own `sources` alone, give:
- id: as given.
- title: who did what, in sentence case, at most 12 words. Name the product and its version.
- summary: what happened, at most 25 words, not repeating the title. For an essay, its argument. If the story has \
`already_told`, only what is new since then.
- why: why it matters, to the `reader` if there is one, at most 12 words.
- caveat: at most 16 words, only if the sources disagree or a key claim is only the vendor's. Usually "".
{_RULES}"""


class Draft(BaseModel):
    id: str
    title: str
    summary: str
    why: str
    caveat: str


class Drafts(BaseModel):
    stories: list[Draft]


SURVEY = f"""\
You write the opening and the closing lists of a digest of AI newsletters, from its `stories`. Give:
- headline: the main news, in sentence case, at most 10 words.
- overview: what happened and what connects it, at most 55 words.
- themes: up to 4, of 2 to 4 words each.
- tools: up to 3 new tools that one can use today. `name` is as the story spells it.
- to_try: up to 3 things for the `reader` to try, with `name` "". None if there is no reader.
- ideas: up to 3 ideas for the reader's `products`. `name` is the product, exactly as given. None if there are none.
In those lists, `text` is at most 16 words and `story` is the id of the story that it rests on. Leave a list empty \
rather than stretch.
{_RULES}"""


class Suggestion(BaseModel):
    story: str
    name: str
    text: str


class Survey(BaseModel):
    headline: str
    overview: str
    themes: list[str]
    tools: list[Suggestion]
    to_try: list[Suggestion]
    ideas: list[Suggestion]
