"""Drop what every issue has and nobody reads: the masthead, the contents, the pleasantries and the footer."""

import re
from dataclasses import replace

from newsdigest.digest.items.blocks import Block, length
from newsdigest.digest.items.wording import (
    ends_sentence,
    is_news,
    keywords,
    phrases,
    plain,
    sentences,
    share,
    undecorated,
    words,
)

ISSUE = r"(?:e-?mail|newsletter|issue|edition|post|message|article|piece|briefing|publication)s?"
# The publication speaking of itself. News about subscriptions or privacy says neither "you" nor "our" like this.
HOUSEKEEPING = phrases(
    r"unsubscribe(?= here| from (?:this|these|our|all)| at any| ?[|·.:_]|$)|(?:to|or|can|please) unsubscribe",
    r"se désabonner|abmelden|darse de baja|stop (?:receiving|getting) (?:e-?mails|this|these)",
    r"you(?:'re| are)? (?:receiv|gett|got)\w* (?:this|these)|you(?:'re| are) (?:currently a|reading a plain|subscribed)",
    rf"(?:manage|update|change) (?:your )?(?:e-?mail |subscription )?(?:preferences|subscriptions?)|this {ISSUE} was sent",
    rf"(?:view|read|open) (?:(?:this|the|it) (?:{ISSUE} )?)?(?:online|in (?:a |your |the )?(?:browser|app)|on the web)",
    rf"forwarded (?:this {ISSUE}|to you)|(?:share|forward|send) (?:this|our) {ISSUE}|how you receive these",
    r"all rights reserved|our privacy policy|you agree to|powered by (?:beehiiv|ghost|mailchimp|buttondown|kit)",
    r"thank(?:s| you)(?: so much)? for (?:reading|being here|subscribing)|see you (?:next|tomorrow|soon|in the next|on)",
    r"that(?:'s| is) (?:all|it) for (?:today|this|now)|that's a wrap|until next (?:time|week)",
    r"reader-supported|consider (?:becoming|subscribing|sponsoring|supporting|upgrading)|support (?:my|our|this) work",
    r"subscribe (?:for free|now|today|here|to (?:get|receive|our|my)|and)|please (?:subscribe|share|forward|like)",
    r"(?:become|becoming) (?:a )?(?:free or )?(?:paid|premium|paying)|(?:my|our) (?:paid|premium) (?:subscri|member)\w+",
    r"upgrade (?:to (?:paid|read|premium)|today|now|your subscription)|go paid|subscribers get (?:all|full)",
    r"your referrals?|referral link|you currently have \d+|tell your friends|copy (?:and|&) paste (?:this|your)",
    r"(?:advertise|partner|work) with (?:us|me)|want to (?:advertise|sponsor|work at)|sponsorship opportunities",
    r"promote your (?:company|product|brand)|(?:in front of|reach(?:ing)?) (?:an|our) audience of",
    r"follow (?:us|me) on|reach out to (?:me|us)|(?:reply|respond) to this e-?mail|just (?:hit )?reply",
    rf"(?:how (?:was|did you like)|what did you think of|rate) (?:today's|this)|if you (?:liked?|enjoy(?:ed)?|find) this {ISSUE}",
    r"(?:to|in) your inbox\W{0,2}$|safe sender|to your (?:contacts|address book)|sign up (?:for our|here|now)",
    r"is a (?:staff|senior|contributing) (?:writer|editor)|our mission is|for readers like you|opt[ -]in/out",
    r"we(?:'re| are) hiring|early[- ]bird (?:tix|tickets?)|(?:your|every) (?:support|subscription) (?:means|helps|keeps)",
    r"suggestions,? (?:or )?feedback|your feedback is|share (?:it|them) (?:with|across) (?:your|one|a friend)",
)
SIGNATURE = re.compile(
    r"©|\(c\) \d{4}|copyright (?:©|\d{4})|(?:written|curated|published|sent) by |--$"
    r"|.{0,60}\b\d{1,6} [\w .]{2,40}\b(?:st|street|ave|avenue|rd|road|drive|blvd|highway|suite|pmb)\b.{0,60}(?:\d{5}|usa)"
)
MENU_WORD = (
    r"(?:sign ?up|subscribe|advertise|archives?|share|like|comment|restack|upgrade|shop|forward|careers|faq|sponsor"
    r"|follow(?: us)? on \w+|work with us|(?:view|read) online|submit a tip|website|home|twitter|linkedin|instagram)"
)
MENU = re.compile(rf"(?:{MENU_WORD}\W{{0,4}}){{1,8}}")
GREETING = re.compile(
    r"(?:(?:hi|hey|hello|dear|howdy|greetings|gm|good (?:morning|afternoon|evening)|happy \w+day|welcome(?: back)?)\b"
    r"(?:,? [\w'’-]+){0,4}[.,!:]*|welcome (?:back )?to .{1,150}|let['’]s (?:dive|get|jump) (?:right )?(?:in|to|into|started)\b.{0,25}"
    r"|in case you missed it.{0,60}:|here(?:['’]s| is| are) (?:what|this week|today|the must).{0,45}[:.]"
    r"|(?:best|cheers|love|regards|thanks)[,!]|(?:plus|also)[:,] [^.]{1,150})"
)
CONTENTS = re.compile(
    r"(?:(?:here's )?(?:what's )?(?:in|inside) (?:today's|this(?: week's)?) [\w ]{3,30}|(?:table of )?contents"
    r"|(?:here's )?what(?:'s inside| we(?:'ll| will)? cover(?: today)?)|on (?:the menu|deck)(?: today)?"
    r"|today's (?:menu|agenda|lineup|topics)|(?:next|this) week (?:in|on) (?!ai\b)[\w ]{3,30}|coming up)\W{0,3}"
)
MAX_CONTENTS_LINE = 170


def trim_masthead(blocks: list[Block], publication: str) -> list[Block]:
    """Start after the last menu or "view online", if no more than a preview comes before it."""
    start = read = 0
    limit = min(600, length(blocks) // 3)
    for index, block in enumerate(blocks[:14]):
        if len(block.text) > 200 or read > limit or (block.rank and block.links and is_news(block.text)):
            break
        if _is_menu(block) or (
            len(block.text) < 100
            and re.search(r"online|browser|the web|forwarded", block.text.lower())
            and _is_boilerplate(block)
        ):
            start = index + 1
        read += len(block.text)
    name = words(publication)

    def is_nameplate(block: Block) -> bool:
        said = words(block.text) if len(block.text) < 80 else []
        return (
            said[: len(name)] == name
            and (len(said) == len(name) or any(map(str.isdigit, said[len(name) :][:2])))
            and len(said) <= len(name) + 3
        )

    return [block for index, block in enumerate(blocks[start:]) if index > 8 or not is_nameplate(block)]


def trim_footer(blocks: list[Block]) -> list[Block]:
    """Cut at the piece of boilerplate that takes away the most boilerplate and the least of anything else."""
    end, best, gain = len(blocks), 0.0, 0.0
    for index in range(len(blocks) - 1, max(len(blocks) - 80, 0), -1):
        block = blocks[index]
        size = len(block.text)
        if _is_boilerplate(block) and (not _kept_sentences(block) or _follows_footer(blocks, index)):
            gain += 100
            if gain > best:
                end, best = index, gain
        elif is_news(block.text) or (ends_sentence(block.text) and size > 60) or (block.linked and size > 45):
            gain -= 100 + size / 2
        else:
            gain -= 5
    return blocks[:end]


def _follows_footer(blocks: list[Block], index: int) -> bool:
    return not _kept_sentences(blocks[index - 1])


def drop_contents(blocks: list[Block]) -> list[Block]:
    """Drop lists that announce themselves as the contents, and early lines that a later heading repeats."""
    dropped: set[int] = set()
    for index, block in enumerate(blocks[:60]):
        label = plain(undecorated(block.text[:80])).strip()
        if index not in dropped and (CONTENTS.fullmatch(label) or (label == "summary" and block.rank)):
            end = _end_of_contents(blocks, index)
            if length(blocks[end:]) > length(blocks[index:end]) and (end > index + 1 or label != "summary"):
                dropped.update(range(index, end))
    titles = [(index, keywords(block.text)) for index, block in enumerate(blocks[:400]) if block.rank]
    for index, block in enumerate(blocks[:30]):
        bodiless = not block.rank or any(following.rank for following in blocks[index + 1 : index + 2])
        if bodiless and len(block.text) < MAX_CONTENTS_LINE and not block.text.endswith("."):
            said = keywords(block.text)
            if len(said) > 2 and any(at > index + 1 and share(said, title) > 0.75 for at, title in titles):
                dropped.add(index)
    return [block for index, block in enumerate(blocks) if index not in dropped]


def _end_of_contents(blocks: list[Block], start: int) -> int:
    """The entries are short lines. Headings at their end belong to the story that follows."""
    end = last_entry = start + 1
    bulleted = False
    while end < len(blocks) and len((block := blocks[end]).text) < MAX_CONTENTS_LINE:
        if end > start + 1 and (
            block.parted or (bulleted and not block.depth and not block.rank and len(block.text) > 40)
        ):
            break
        if (
            not block.rank
            and not block.depth
            and blocks[end - 1].rank
            and end > start + 1
            and ends_sentence(block.text)
        ):
            break
        bulleted = bulleted or bool(block.depth)
        end += 1
        last_entry = last_entry if block.rank else end
    return last_entry


def drop_boilerplate(blocks: list[Block]) -> list[Block]:
    """Take out housekeeping and greetings, sentence by sentence where they share a paragraph with news."""
    kept = []
    for index, block in enumerate(blocks):
        if block.quoted or (block.rank and is_news(block.text)):
            kept.append(block)
            continue
        if _is_boilerplate(block):
            block = without_sentences(block, _kept_sentences(block))
        if index < 8 or len(block.text) < 70:
            parts = sentences(block.text)
            while (
                parts
                and len(parts[0]) < 170
                and GREETING.fullmatch(undecorated(parts[0]).lower())
                and not block.rank > 20
            ):
                parts.pop(0)
            if (text := " ".join(parts)) != block.text:
                block = replace(block, text=text, lead="", lead_linked=False)
        if block.text:
            kept.append(block)
    return kept


def without_sentences(block: Block, remaining: list[str]) -> Block:
    """The block with only these sentences, and only the links whose words are still in it."""
    text = " ".join(remaining)
    links = tuple(link for link in block.links if link.label and link.label in text)
    return replace(block, text=text, links=links, lead=block.lead if text.startswith(block.lead) else "")


def _is_menu(block: Block) -> bool:
    return len(block.text) < 90 and bool(MENU.fullmatch(undecorated(block.text).lower()))


def _is_boilerplate(block: Block) -> bool:
    text = plain(block.text)
    return bool(HOUSEKEEPING.search(text) or (len(text) < 200 and SIGNATURE.match(text, 1))) or _is_menu(block)


def _kept_sentences(block: Block) -> list[str]:
    """What is not boilerplate. The sentences around a plea are mostly more of it, and give that away by "you" or "we"."""
    if not _is_boilerplate(block):
        return [block.text]
    parts = sentences(block.text)
    rest = [part for part in parts if not HOUSEKEEPING.search(plain(part))]
    if len(rest) == len(parts):
        return []
    impersonal = [part for part in rest if len(part) > 30 and not PERSONAL.search(plain(part))]
    if sum(map(len, impersonal)) > 0.6 * len(block.text) or len(block.text) > 800:
        return rest
    return (
        impersonal
        if any(map(is_news, impersonal)) or (impersonal and impersonal[0] == parts[0] and len(parts[0]) > 60)
        else []
    )


PERSONAL = phrases("you|your|we|our|us|i|my|me|here")
