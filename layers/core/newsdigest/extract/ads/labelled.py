"""Take out the advertisements that are marked as such, whether the mark is before, inside or after them."""

import re

from newsdigest.extract.ads import labels
from newsdigest.extract.ads.sponsors import Sponsors, links_to, names, says, sells, sponsor_name
from newsdigest.extract.ads.unlabelled import MAX_AD_LENGTH, PITCH
from newsdigest.extract.blocks import GUESSED, Block, length, with_sentences
from newsdigest.extract.wording import is_news, is_section_name
from newsdigest.text.sentences import ends_sentence, sentences

MASTHEAD = 200  # characters of prose; a credit before this many is the issue's, not the next story's
MAX_SPONSORS = 20

CREDIT = re.compile(
    r"(?:\b(?:this|today's|our)(?: [\w']+){0,2} (?:issue|edition|newsletter|post|episode|e-?mail|digest|briefing|week)"
    rf" (?:is|was) (?:{labels.SPONSORED_BY}|(?:supported|made possible|powered) by)"
    rf"|^\W{{0,3}}{labels.SPONSORED_BY}(?! (?:its|their|the|an?) (?!team|folks)(?-i:[a-z]))"
    r"|\b(?:our|today's|this week's) sponsor\b(?:,|:| is| this week,?(?: is)?)?"
    r"|\bthanks? (?:you )?to(?= .{1,40} for (?:sponsoring|partnering|supporting (?:this|today's) ))"
    r"|^(?=.{1,40} (?:(?:sponsors|sponsored|is sponsoring) (?:this|today's) |is (?:our|\w* ?\w+'s) sponsor)))"
    r" ?(.{0,60})",
    re.IGNORECASE,
)
MAY_CREDIT = ("sponsor", "partnering", "brought to", "presented by", "support", "possible by", "powered by", "paid for")
STARRED_NOTE = re.compile(r"\* ?.{0,40}(?:sponsor|partner|advertis)", re.IGNORECASE)
DISCLOSURE = re.compile(r"\W{0,3}this (?:is|was) (?:an? )?(?:sponsored|paid) .{0,150}$", re.IGNORECASE)
AWAITS_NAME = (" with", " by", " avec", " par", " mit", " von", " por")  # which may then be only in a logo


def without_marked_ads(blocks: list[Block], publication: str) -> tuple[list[Block], Sponsors]:
    """Each mark is read by itself, and claims the blocks of its ad. Two marks may claim the same ones."""
    starred = any(STARRED_NOTE.match(block.text) for block in blocks)
    credits = {at: name for at, block in enumerate(blocks) if (name := _credited(block))}
    claimed = {index for at in range(len(blocks)) for index in _ad_marked_by(blocks, at, starred, credits.get(at, ""))}
    named = [name for name in dict.fromkeys(credits.values()) if len(name) > 2 and not says(publication, name)]
    urls = {link.url for at in (*claimed, *credits) for link in blocks[at].links}
    sponsors = Sponsors(publication, frozenset(named[:MAX_SPONSORS]), frozenset(urls))
    kept = [_without_credit(block) for at, block in enumerate(blocks) if at not in claimed]
    return [block for block in kept if block.text], sponsors


def _ad_marked_by(blocks: list[Block], at: int, starred: bool, sponsor: str) -> range:
    """Empty if this block is no mark."""
    block = blocks[at]
    if (credited := labels.label(block)) is not None:
        return _labelled(blocks, at, sponsor_name(credited))
    if DISCLOSURE.match(block.text):
        start = _start_of_ad(blocks, at)
        return range(start if sells(blocks[start:at]) and not is_news(blocks[start].text) else at, at + 1)
    # A mark in the only paragraph under a title is the title's too.
    under_title = at > 0 and _is_title(blocks[at - 1]) and not (block.depth or _is_title(block))
    start = at - 1 if under_title and _ends_section(blocks, at + 1) else at
    credits_itself = names(blocks[start] if start < at else Block(block.lead), sponsor)
    if not (credits_itself or labels.is_tagged(block) or labels.has_paid_link(block)):
        return range(at, at + 1) if starred and labels.is_starred(block) else range(0)
    heads = start == at and not block.depth and (_is_title(block) or _is_line(block))
    return range(start, _end_of_ad(blocks, at, "") if heads else at + 1)


def _labelled(blocks: list[Block], at: int, name: str) -> range:
    if not (at and _labels_what_precedes(blocks[at], name, blocks[at - 1], blocks[at + 1 : at + 2])):
        return range(at, _end_of_labelled(blocks, at, name))
    between_title_and_copy = _is_title(blocks[at - 1]) and not _ends_section(blocks, at + 1)
    return range(_start_of_ad(blocks, at), _end_of_ad(blocks, at + 1, name) if between_title_and_copy else at + 1)


def _labels_what_precedes(label: Block, name: str, above: Block, following: list[Block]) -> bool:
    if label.parted:
        return False
    if _is_title(above) and len(above.text.split()) > 3:
        return not any(_is_title(block) and names(block, name) for block in following)
    return names(above, name) and all(map(_is_title, following))


def _start_of_ad(blocks: list[Block], mark: int) -> int:
    """Of the ad that a mark comes after: one entry of a list, or a heading and its few paragraphs."""
    for at in reversed(range(max(mark - 4, 0), mark)):
        if blocks[at].depth or _is_title(blocks[at]):
            return at + is_section_name(blocks[at].text)
    return max(mark - 1, 0)


def _end_of_labelled(blocks: list[Block], at: int, name: str) -> int:
    """Where the ad under a label ends. There may be none, as under a credit for the whole issue."""
    label, start = blocks[at], at + 1
    if start == len(blocks) or is_section_name(blocks[start].text) or label.text.startswith("*"):
        return start
    heads = label.rank > GUESSED and not blocks[start].rank
    end = _end_of_ad(blocks, at if heads else start, name)
    ad = blocks[start:end]
    if not ad or not (name or label.text.lower().rstrip(": ").endswith(AWAITS_NAME)):
        return end  # "Sponsored" is always about what comes next
    named, news = any(names(block, name) for block in ad), is_news(ad[0].text)
    if _is_masthead(blocks[:at]):  # the first story may well be news of the sponsor
        return end if named and (not news or sells(ad) or any(links_to(block, name) for block in ad)) else start
    return start if news and not named else end


def _is_masthead(blocks: list[Block]) -> bool:
    """Whether these first blocks have next to no prose, and no story however short."""
    prose = [at for at, block in enumerate(blocks[:50]) if not (block.rank or _is_line(block))]
    story = any(at and blocks[at - 1].rank > GUESSED and (blocks[at - 1].linked or blocks[at].linked) for at in prose)
    return length(blocks[at] for at in prose) < MASTHEAD and len(blocks) < 50 and not story


def _end_of_ad(blocks: list[Block], start: int, name: str) -> int:
    first, end = blocks[start], start + 1
    limit = min(len(blocks), end + 30)
    while end < limit and length(blocks[start + 1 : end]) < MAX_AD_LENGTH and _is_more_of_ad(blocks, end, first, name):
        end += 1
    # An ad in the middle of an article ends with its call to action, and the article goes on with no heading.
    target = next((block.links[0].url for block in blocks[start:end] if block.links), None)
    last = min(end, start + 1 + bool(first.rank))
    for at in range(last, end):
        if names(blocks[at], name) or _calls(blocks[at]) or any(link.url == target for link in blocks[at].links):
            last = at + 1
    rest = blocks[last:end]
    resumes = length(rest) > 600 or not (first.rank or sells(rest[:1]))
    return last if resumes else end


def _is_more_of_ad(blocks: list[Block], at: int, first: Block, name: str) -> bool:
    block = blocks[at]
    if block.parted or block.certain or 0 < block.depth <= first.depth:
        return False
    if (block.rank and is_section_name(block.text)) or labels.label(block) is not None:
        return False
    if not block.rank or (names(block, name) and not is_news(block.text)):
        return True
    if block.rank == GUESSED:  # it may be a line of the ad's list, if the ad has yet to come to its button
        return not blocks[at - 1].button and any(names(after, name) or _calls(after) for after in blocks[at : at + 2])
    return block.rank < first.rank - 1 and not block.is_link


def _is_title(block: Block) -> bool:
    return bool(block.rank) or (block.is_link and not block.depth)


def _is_line(block: Block) -> bool:
    return len(block.text) < 120 and not ends_sentence(block.text)


def _ends_section(blocks: list[Block], index: int) -> bool:
    return index == len(blocks) or bool(blocks[index].rank) or blocks[index].parted


def _calls(block: Block) -> bool:
    return bool(block.button or PITCH.search(block.text))


def _credited(block: Block) -> str:
    """The sponsor that a label or a sentence of thanks names, if any."""
    thanks = (credit[1] for _, credit in _credits(block) if credit)
    return sponsor_name(labels.label(block) or next(thanks, ""))


def _credits(block: Block) -> list[tuple[str, re.Match[str] | None]]:
    """Each sentence with the credit in it, or nothing if the block can have none."""
    lowered = block.text.lower()
    if block.quoted or not any(mark in lowered for mark in MAY_CREDIT):
        return []
    return [(sentence, CREDIT.search(sentence.replace("’", "'"))) for sentence in sentences(block.text)]


def _without_credit(block: Block) -> Block:
    """Less any sentence that thanks a sponsor, and those that go on about them."""
    parts = _credits(block)
    kept, in_ad = [], False
    for sentence, credit in parts:
        goes_on = not is_news(sentence) if block.linked else sells([Block(sentence)])
        in_ad = bool(credit) or (in_ad and goes_on)
        if not in_ad:
            kept.append(sentence)
    return block if len(kept) == len(parts) else with_sentences(block, kept)
