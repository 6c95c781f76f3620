"""Find advertisements: those that are labelled, those of a sponsor named elsewhere, and a publication's own."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from newsdigest.digest.items.blocks import CERTAIN, GUESSED, Block, length
from newsdigest.digest.items.clutter import without_sentences
from newsdigest.digest.items.wording import (
    ends_sentence,
    is_news,
    is_section_name,
    phrases,
    plain,
    sentences,
    undecorated,
    words,
)

MAX_AD_LENGTH = 1800  # characters; what runs on beyond this is the article that the ad interrupted
MAX_SPONSORS = 20

BY = r"(?:(?:sponsored|presented|supported|powered) by|brought to you by|together with|in partnership with)"
LABEL = re.compile(
    rf"(?:(?:[\w']+ ){{1,3}}?(?=brought|presented|sponsored))?{BY}:?(?: (?P<name>.+))?"
    r"|(?:a |an )?(?:quick )?(?:message|word|note) from (?:our |today's |this week's )(?:sponsor|partner)s?[:,]?(?: (?P<whose>.+))?"
    r"|a message from (?P<sender>.+)"
    r"|(?:(?:from |thanks to )?(?:our|today's|this week's|featured) (?:sponsor|partner)s?|sponsor(?:ed|s|ship)?|advertisement|ad"
    r"|advertorial|promoted|promotion|(?:sponsor(?:ed)?|partner|paid) (?:content|post|message|spotlight|links?|section|partnership))"
    r"(?: ?[:|–—-] ?(?P<called>.+))?",
    re.IGNORECASE,
)
TAG = re.compile(
    r"[(\[] ?(?:sponsor(?:ed)?(?: (?:by [^)\]]{1,40}|content|post|link))?|ad|advertisement|partner|promoted) ?[)\]]|#(?:ad|sponsored)\b"
    r"|^\W{0,4}(?:sponsor(?:ed)?|advertisement|ad|from our (?:sponsor|partner)s?)(?::| [|–—-])|[|·•–—-] sponsor(?:ed)?$",
    re.IGNORECASE,
)
CREDIT = re.compile(
    r"(?:\b(?:this|today's|our)(?: [\w']+){0,2} (?:issue|edition|newsletter|post|episode|e-?mail|digest|briefing|week) (?:is|was) "
    r"(?:(?:sponsored|presented|supported|made possible|powered) by|brought to you by)|^\W{0,3}(?:sponsored|presented|brought to you) by"
    r"|\b(?:our|today's|this week's) sponsor(?:,|:| is)?|\bthanks? (?:you )?to(?= .{1,40} for sponsoring))(?: (?P<name>.{1,60}))?",
    re.IGNORECASE,
)
STARRED_NOTE = re.compile(r"\* ?.{0,40}(?:sponsor|partner|advertis|paid)", re.IGNORECASE)
PAID_SECTION = re.compile(r"([A-Z][\w ]{5,30}) \((?:paid|premium|members only)\):")
NAME = re.compile(r"(?:our friends at |the team at )?((?:[\w&.]*[\w&])(?: (?:[A-Z&][\w&.]*)){0,3})")
# Offers, in the words of whoever is making them. A report of an offer has no imperative and no "our".
PITCH = phrases(
    r"(?:start|begin|claim|get) (?:your|a) (?:[\w-]+ )?free trial|(?:book|request|schedule|get|try) (?:a|your) (?:free )?demo",
    r"no credit card|use (?:promo |discount )?code [a-z]+\d+|(?:get|save|take) (?:up to )?[$\d]+%? off|rsvp",
    r"(?:register|enroll|enrol|apply|sign up|subscribe|join) (?:now|today|here|for free)|(?:save|reserve|claim) your (?:spot|seat)",
    r"(?:get|grab|buy) (?:your )?tickets|join us (?:at|on|for|in)|we(?:'re| are)? host(?:ing)?|applications are (?:now )?open",
    r"this week's episode of|listen to the latest episode|arrives in your inbox|watch the recording|job openings at",
    r"(?:is|are) looking for (?:[\w ]{1,20} )?(?:alpha|beta) testers|our (?:on-demand |upcoming |free |new )(?:webinar|course|workshop)",
    r"(?:this is a )?paid advertisement|i (?:provide|offer) (?:\w+ )?consulting|(?:if|whether) you(?:'d| would) like to (?:work|meet)",
)
CALL = phrases(
    r"try|get started|learn more|sign up|download|start|book|register|free|demo|join|see how|discover|check (?:it )?out|your?"
)
HOUSE_HEADING = re.compile(
    r"(?:(?:ai |featured |top |latest |new |open )?(?:jobs?|roles|positions)(?: board| openings| opportunities)?|who's hiring|classifieds?"
    r"|(?:today's|about the|meet the) authors?|about (?:us|me)|(?:upcoming )?(?:events|workshops|webinars)|games?|trivia"
    r"|(?:a |today's )?(?:quick )?poll\b.{0,30}|refer a friend|referrals?|share the .{1,20}|feedback|work with .{1,25})\W{0,3}"
)
JOB_TITLE = phrases(r"manager|engineer|architect|specialist|scientist|director|analyst|designer|head of|intern")


@dataclass
class Sponsors:
    """Who has paid for this issue, as far as it says."""

    names: set[str] = field(default_factory=set)  # as their words, each between spaces
    urls: set[str] = field(default_factory=set)
    paid_sections: set[str] = field(default_factory=set)

    def add(self, credited: str | None) -> str:
        found = NAME.match(credited or "")
        name = _spaced(found[1].partition(". ")[0]) if found else ""
        if len(name) > 4 and len(self.names) < MAX_SPONSORS:
            self.names.add(name)
        return name.strip() and name


def drop_labelled(blocks: list[Block], publication: str) -> tuple[list[Block], Sponsors]:
    """Take out each ad that is marked as one, wherever the mark is."""
    sponsors = Sponsors()
    starred = any(STARRED_NOTE.match(block.text) for block in blocks)
    kept: list[Block] = []
    index = read = 0
    while index < len(blocks):
        block, end = blocks[index], index + 1
        said = block.text.replace("’", "'")
        if section := PAID_SECTION.match(said):
            sponsors.paid_sections.add(section[1])
        elif label := _label(block):
            name = sponsors.add(next(filter(None, label.groups()), None))
            if _labels_what_precedes(kept, blocks[end : end + 1], name, block):
                _retract(kept)
            else:
                end = _end_of_labelled(
                    blocks,
                    end,
                    name,
                    at_top=read < 200
                    and not label[0].lower().startswith(("sponsor", "ad", "a ", "from"))
                    or (read < 200 and bool(name)),
                )
        elif _is_tagged(block) or (
            starred and "*" in (said[-1], said[0], block.lead[-1:], said.partition(":")[0][-1:])
        ):
            if said.startswith(("--", "—")) or (
                len(said) < 40 and kept and kept[-1].rank and not block.rank and not block.depth
            ):
                _retract(kept)
            elif block.rank or (len(said) < 120 and not ends_sentence(said) and not block.depth):
                end = _end_of_ad(blocks, index, "")
        elif re.search("ponsor|PONSOR|rought to you|resented by|upported by|made possible|owered by", said) and (
            rest := _uncredited(block, sponsors)
        ):
            kept += [rest] if rest.text else []
        else:
            kept.append(block)
            read += len(block.text) * (not block.rank and ends_sentence(block.text))
            index = end
            continue
        if not CREDIT.search(said) or end > index + 1:
            sponsors.urls.update(link.url for ad in blocks[index:end] for link in ad.links)
        index = end
    sponsors.names.discard(_spaced(publication))
    return kept, sponsors


def _label(block: Block) -> re.Match[str] | None:
    text = undecorated(block.text).strip("*[]()—–-_ :").replace("’", "'") if len(block.text) < 70 else ""
    label = LABEL.fullmatch(text.removesuffix("."))
    name = next(filter(None, label.groups()), "") if label else ""
    # "Together with two universities, it..." is a sentence, and "Powered by Gemini" describes a product.
    wordy = len(name.split()) > 4 or ", " in name or (" " in name and name[0].islower() and not name.startswith("our "))
    return (
        None
        if wordy or block.quoted or (text.lower().startswith(("powered", "supported")) and not text.isupper())
        else label
    )


def _is_tagged(block: Block) -> bool:
    edges = (block.text,) if len(block.text) < 300 else (block.text[:200], block.text[-60:])
    all_paid = bool(block.links) and block.links[0].paid and len(block.text) < 700
    return all_paid and bool(block.rank or block.depth or block.lead) or any(TAG.search(edge) for edge in edges)


def _labels_what_precedes(kept: list[Block], following: list[Block], name: str, label: Block) -> bool:
    if not kept or is_section_name(kept[-1].text) or label.parted:
        return False
    if kept[-1].rank:
        return len(kept[-1].text.split()) > 3 and not label.rank > kept[-1].rank
    return not following or (_names(kept[-1], name) and not _names(following[0], name) and bool(following[0].rank))


def _retract(kept: list[Block]) -> None:
    """Take back the ad that a label came after: one entry of a list, or a heading and its few paragraphs."""
    for count, block in enumerate(reversed(kept[-4:]), 1):
        if block.depth or block.rank:
            del kept[-count + (count > 1 and is_section_name(block.text)) :]
            return
    del kept[-1:]


def _end_of_labelled(blocks: list[Block], start: int, name: str, at_top: bool) -> int:
    """A credit in the masthead has the first story under it, not an ad, unless that story names the sponsor."""
    if start == len(blocks) or is_section_name(blocks[start].text):
        return start
    end = _end_of_ad(blocks, start, name)
    ad = blocks[start:end]
    if at_top:
        return end if any(_names(block, name) for block in ad[:3]) and _sells(ad) else start
    unrelated = name and ad[0].rank and is_news(ad[0].text) and not any(_names(block, name) for block in ad)
    return start if unrelated and not _sells(ad) else end


def _end_of_ad(blocks: list[Block], start: int, name: str) -> int:
    rank, end, size = blocks[start].rank, start + 1, 0
    while end < len(blocks) and blocks[end].rank and blocks[end - 1].rank == GUESSED and end < start + 2:
        rank, end = blocks[end].rank, end + 1  # a label, then the title
    while end < len(blocks) and size < MAX_AD_LENGTH:
        block = blocks[end]
        inner = (GUESSED < block.rank < rank - 2 and block.text[-1] in ":?") or _names(block, name)
        inner = inner or (block.rank == GUESSED and not is_section_name(block.text) and _sells_on(blocks, end, name))
        listed = blocks[start].depth and block.depth <= blocks[start].depth and block.depth
        if (
            (block.parted and end > start + 1)
            or listed
            or (block.rank and not inner)
            or _label(block)
            or is_section_name(block.text)
        ):
            break
        size += len(block.text)
        end += 1
    # An ad in the middle of an article ends with its call to action, and the article goes on with no heading.
    closers = [
        at
        for at in range(start, end)
        if _names(blocks[at], name) or blocks[at].button or PITCH.search(plain(blocks[at].text))
    ]
    closers = closers or [at for at in range(start, end) if blocks[at].linked and not blocks[at].rank][:1]
    last = min(end, max(closers[-1] + 1 if closers else 0, start + 1 + bool(rank)))
    rest = blocks[last:end]
    return (
        last
        if length(rest) > 600 or any(is_news(block.text) and not _names(block, name) for block in rest[:1])
        else end
    )


def _sells_on(blocks: list[Block], at: int, name: str) -> bool:
    """Whether a line that looks like a heading is only more of the ad, which has not yet come to its button."""
    return not blocks[at - 1].button and any(_names(block, name) for block in blocks[at + 1 : at + 2])


def _uncredited(block: Block, sponsors: Sponsors) -> Block | None:
    """The block less any sentence that thanks a sponsor, or None if it has none."""
    kept: list[str] = []
    parts = sentences(block.text)
    name = ""
    for sentence in parts:
        if credit := CREDIT.search(sentence.replace("’", "'")):
            name = sponsors.add(credit["name"]) or " "
        elif not (name and (PITCH.search(plain(sentence)) or (name.strip() and name in _spaced(sentence)))):
            kept.append(sentence)
    return without_sentences(block, kept) if name else None


def is_ad(heading: Block | None, body: list[Block], sponsors: Sponsors, publication: str) -> bool:
    """Whether a section or an entry that carries no label is selling something all the same."""
    blocks = [heading, *body] if heading else body
    title = blocks[0].text[:200] if blocks else ""
    if heading and (
        is_house_heading(title, publication) or title.lstrip("💰 ").startswith(tuple(sponsors.paid_sections))
    ):
        return True
    size = length(blocks)
    if size > 2 * MAX_AD_LENGTH or not blocks:
        return False
    links = [link for block in blocks for link in block.links]
    if links and (links[0].paid or links[0].url in sponsors.urls) and size < MAX_AD_LENGTH:
        return True
    for name in sponsors.names:
        if sum(_names(block, name) for block in blocks[:3]) and size < MAX_AD_LENGTH:
            own_link = any(_hosts(link.url, name) for link in links)
            if (_sells(blocks) and (own_link or not is_news(title))) or (own_link and not is_news(title)):
                return True
    pitches = sum(len(PITCH.findall(plain(f"{block.text} {block.button}"))) for block in blocks)
    if pitches >= (1 if size < 900 else 2) and not is_news(title):
        return True
    return (
        size < 90
        and ": " in title
        and not ends_sentence(title)
        and bool(JOB_TITLE.search(plain(title.partition(": ")[2])))
        and not is_news(title.partition(": ")[2])
        and title.partition(": ")[2].istitle() | any("job" in link.url or "apply" in link.url for link in links)
    )


def is_house_heading(title: str, publication: str) -> bool:
    text = plain(undecorated(title)).strip()
    return bool(HOUSE_HEADING.fullmatch(text)) or text.startswith(
        (f"from {publication.lower()} ", f"share {publication.lower()}", f"more from {publication.lower()}")
    )


def _sells(blocks: list[Block]) -> bool:
    return any(CALL.search(plain(f"{block.text} {block.button}")) for block in blocks)


def _names(block: Block, name: str) -> bool:
    return bool(name) and (name in _spaced(block.text) or any(_hosts(link.url, name) for link in block.links))


def _hosts(url: str, name: str) -> bool:
    labels = (urlsplit(url).hostname or "").split(".")
    return name.replace(" ", "") in (*labels[:-1], ".".join(labels[-2:]), "".join(labels[-2:]))


def _spaced(text: str) -> str:
    return f" {' '.join(word.removesuffix(chr(39) + 's') for word in words(text))} "
