"""A pool of invented events, which each publication reports in its own words."""

import bisect
import itertools
import random
from dataclasses import dataclass

from tests.fakes.invented.words import STEMS, THINGS, WORDS, coined, fill, person, slug

# For each kind of event: its headlines, then its opening sentences.
KINDS = (
    (
        "{company} releases {product}, a {tool} for {field}|{product} is {company}'s new {tool}"
        "|{company} launches {product}|Meet {product}, {company}'s bet on {field}",
        "{company} released {product}, a {tool} that uses {method} and scores {score} on a public test of {field}."
        "|{product}, the new {tool} from {company}, is out today, with {method} and a {score} score in {field}."
        "|AI lab {company} has launched {product}, a {tool} aimed at {field} and trained with {method}.",
    ),
    (
        "{company} raises {money} for {field}|{money} for {company}'s {field} AI"
        "|Investors put {money} into {company}|{company} closes a {money} round",
        "{company} raised {money} to expand {product}, its {tool} for {field}."
        "|Investors have given {company} {money} to bring AI to {field}, chief executive {person} said."
        "|{company}, the startup behind the {product} {tool}, closed a funding round of {money}.",
    ),
    (
        "{company} buys {other} for {money}|{other} is sold to {company}|{company} to acquire {other}",
        "{company} is buying {other}, which makes a {tool} for {field}, for {money}."
        "|In a deal worth {money}, {company} will acquire the {field} AI startup {other}."
        "|{other} and its {product} {tool} will become part of {company} in a {money} takeover.",
    ),
    (
        "{company} open-sources {product}|{product} weights are now open|{company} gives away its {field} model",
        "{company} published the weights and training code of {product}, a {tool} for {field}."
        "|Anyone can now download {product}, the {tool} that {company} built with {method}."
        "|{product} is open source: {company} put the {tool} and its {field} data under a permissive licence.",
    ),
    (
        "{company} study: {method} lifts {field} results|A better way to train models for {field}"
        "|{product} paper reports {score} gain in {field}",
        "Researchers at {company} found that {method} improves neural networks for {field} by {score}."
        "|A paper by {person} of {company} describes {product}, which applies {method} to {field} and gains {score}."
        "|With {method}, {company}'s experimental {product} model made {score} fewer mistakes in {field}.",
    ),
    (
        "{company} cuts {product} prices by {score}|{product} gets {score} cheaper|{company} starts a price war",
        "{company} lowered the price of its {product} {tool} by {score}, crediting {method}."
        "|Tokens from {product} now cost {score} less, {company} told customers in {field}."
        "|Thanks to {method}, {company} is charging {score} less for {product}.",
    ),
    (
        "{place} investigates {company} over {product}|{company} faces an inquiry in {place}"
        "|Regulators question {company}'s use of AI in {field}",
        "Regulators in {place} opened an inquiry into how {company} trained {product}, its {tool} for {field}."
        "|{company} must show officials in {place} the training data behind {product}, or face a fine of {money}."
        "|{place} is examining whether {company}'s {product} model broke the rules that govern {field}.",
    ),
    (
        "{company} and {other} team up on {field}|{other} adopts {company}'s {product}|{product} comes to {other}",
        "{company} and {other} signed a {money} partnership to bring the {product} {tool} to {field} in {place}."
        "|{other} will run its {field} work on {product}, under a {money} agreement with {company}."
        "|{company} has a large new customer for its {product} model: {other}, in a deal worth {money}.",
    ),
)
DETAILS = (
    "{company} says {product} handles {material} with {percent} better {quality} than its last model.",
    "{person}, who leads the work, called the result {judgement} and promised more detail {time}.",
    "The team spent {few} months on {method} before {quality} began to improve.",
    "{people} in {place} get access first, with a wider release planned {time}.",
    "In trials with {people}, {product} cut the time spent on {material} by {percent}.",
    "Critics note that {product} still {trouble} when it is given {material}.",
    "Rival {other} is said to be preparing its own {tool} {time}.",
    "The technical report gives {few} pages to {quality} and very little to {material}.",
    "For {people} who work in {field}, the main attraction is {quality}.",
    "{company} employs about {few} dozen people, most of them in {place}.",
    "Independent tests on {material} have not yet confirmed the claims about {quality}.",
    "One customer described the move as {judgement}, but wants to see {quality} measured outside the lab.",
)
REMARKS = (
    "Most {people} care more about {quality} than about any leaderboard.",
    "A model that {trouble} is hard to trust with {material}, however fluent it sounds.",
    "The case for {method} has always rested on {quality}, and the evidence remains {judgement}.",
    "It took {few} years for {people} to accept software in {field}, and this change may be no faster.",
    "If {quality} keeps improving at this pace, {people} will notice {time}.",
    "Nobody has shown that {method} holds up on {material}.",
    "That sounds {judgement} until you ask who checks the output.",
    "When we tried a {tool} on {material}, it was right about {percent} of the time.",
    "The lesson from {field} is that {quality} matters long after the demo is forgotten.",
    "{people} tend to start with {method}, then discover that their real problem is {material}.",
    "There is a trade between {quality} and cost, and {method} only moves it around.",
    "A survey in {place} found that {percent} of {people} already use a {tool} every week.",
    "The hard part is noticing when the system {trouble}, because nothing in the answer looks wrong.",
    "Good evaluation means collecting {material} from real {people} and reading the failures one by one.",
    "Compared with {method}, the older approach looks {judgement} but is far easier to debug.",
    "Expect {people} to ask harder questions about {quality} {time}.",
)
FRESH_DAYS = 2
LEAST_CHOICE = 90  # events that an issue can choose from, so that the longest need not repeat itself


@dataclass(frozen=True)
class Report:
    title: str
    paragraphs: tuple[str, ...]
    url: str


class News:
    """Events are spread evenly over the period. A few are reported by nearly everyone, and most by few."""

    def __init__(self, seed, count, days):
        self._seed, self._count = seed, count
        self._window = max(LEAST_CHOICE, min(count, round(count * FRESH_DAYS / days)))
        rng = random.Random(f"{seed} fame")
        fame = (min(rng.paretovariate(1.1), 60) for _ in range(count + self._window + 1))
        self._fame = list(itertools.accumulate(fame))

    def reports(self, rng, progress, sentences):
        """Distinct events that are fresh at `progress`, from 0 to 1, through the period."""
        first = int(progress * self._count)
        low, high = self._fame[first], self._fame[first + self._window]
        told = set()
        while len(told) < self._window:
            event = bisect.bisect(self._fame, rng.uniform(low, high))
            if event not in told:
                told.add(event)
                yield self._report(rng, event, sentences)

    def _report(self, rng, event, sentences):
        own = random.Random(f"{self._seed} event {event}")
        headlines, openings = own.choice(KINDS)
        facts = {name: own.choice(WORDS[name]) for name in ("field", "method", "tool", "place")} | {
            "company": coined(own.randrange(self._count + self._window)) + own.choice(("", "", " Labs", " AI")),
            "other": coined(own.randrange(10_000)),
            "product": f"{own.choice(STEMS)} {own.choice(THINGS)}{own.choice(('', ' 2', ' 3', ' 1.5', ' Mini'))}",
            "person": person(own),
            "money": f"${own.randrange(8, 900)} million",
            "score": own.choice(WORDS["percent"]),
        }
        # Publications agree on an event's details, but each picks its own few and adds its own remarks.
        details = [fill(own, detail, facts) for detail in own.sample(DETAILS, 7)]
        lines = [fill(rng, rng.choice(openings.split("|")), facts), *rng.sample(details, min(sentences // 2, 7))]
        lines += remarks(rng, sentences - len(lines), {"field": facts["field"]})
        site = slug(facts["company"]) if rng.random() < 0.7 else rng.choice(("wire", "ledger", "gazette"))
        url = f"https://{site}.example/news/{slug(facts['product'])}-{event}"
        return Report(fill(rng, rng.choice(headlines.split("|")), facts), in_paragraphs(lines), url)


def remarks(rng, count, facts=None):
    return [fill(rng, rng.choice(REMARKS), facts) for _ in range(count)]


def in_paragraphs(lines):
    return tuple(" ".join(lines[start : start + 4]) for start in range(0, len(lines), 4))
