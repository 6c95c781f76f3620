"""Drop what every issue has and nobody reads: the top, the contents, the pleasantries and the footer."""

import re
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile

from newsdigest.extract.ads.labels import label
from newsdigest.extract.blocks import GUESSED, Block, length, with_sentences
from newsdigest.extract.lines import FOOTNOTE_MARK
from newsdigest.extract.masthead import WEB_VERSION, Masthead
from newsdigest.extract.wording import is_chatty, is_news, keywords, leans_back, phrases
from newsdigest.text.characters import fold, undecorated
from newsdigest.text.sentences import ends_sentence, sentences
from newsdigest.text.tokens import share, tokens

ISSUE = r"(?:e-?mail|newsletter|issue|edition|post|message|article|piece|briefing|publication)s?"
ON_THE_WEB = r"(?:online|in (?:a |your |the )?(?:browser|app)|on the (?:web|site))"
# The publication speaking of itself. News about subscriptions or privacy says neither "you" nor "our" like this.
HOUSEKEEPING = phrases(
    # The small print
    r"unsubscribe(?= here| or | from (?:this|these|our|all)| at any| ?[|·.:_]|$)",
    r"(?:to|or|please) unsubscribe(?! from)|imported your e-?mail address",
    r"se dés(?:abonner|inscrire)|abmelden|abbestellen|darse de baja|cancelar (?:la |tu )?suscripción",
    rf"stop (?:(?:receiving|getting) (?:e-?mails|this|these)|(?:these|our) {ISSUE})",
    rf"you(?:'re| are)? (?:receiv|gett|got)\w* (?:this|these) (?:{ISSUE}|because)|this {ISSUE} was sent",
    r"you(?:'re| are) (?:currently a (?:free|paid)|reading a plain|subscribed to)",
    r"(?:manage|update|change) (?:your )?(?:e-?mail |subscription )(?:preferences|settings)",
    r"manage (?:your )?(?:preferences|subscriptions?)(?= here| to our| or|\W*$)|update your preferences",
    r"all rights reserved|our privacy policy|our mailing address|powered by (?:beehiiv|ghost|mailchimp|buttondown|kit)",
    rf"(?<!s can )(?:view|read|open) (?:this|it|the whole)(?: {ISSUE})? {ON_THE_WEB}",  # not "Users can view it"
    rf"(?:view|read|open) {ON_THE_WEB}(?= ?[|:]|\W*$)|safe sender|to your (?:contacts list|address book)",
    # Goodbyes
    r"thank(?:s| you)(?: so much)? for (?:reading|being here|subscribing)|until next (?:time|week)",
    r"see you (?:next|tomorrow|soon|in the next)|that(?:'s| is) (?:(?:all|it) for (?:today|this|now)|a wrap)",
    # Pleas to subscribe, pay, share or answer
    r"reader-supported|consider (?:becoming a|subscribing|sponsoring|supporting|a paid subscription)",
    r"support(?:ing)? (?:my|our|this) work|(?:your|every) (?:support|subscription) (?:means|helps|keeps)",
    r"subscribe (?:for free|now|here|to (?:get|receive|our|my)|and)|please (?:subscribe|share|forward|like)",
    r"(?<=, )(?:subscribe to|sign up for)|sign up (?:for (?:our|it)|here|now)|(?:to|in) your inbox\W{0,2}$",
    r"becom(?:e|ing) (?:a )?(?:free or )?(?:paid|premium|paying) (?:subscri|member)\w*",
    r"(?:my|for) (?:paid|premium) (?:subscri|member)\w+|upgrade (?:to (?:paid|read)|your subscription)",
    rf"forwarded (?:this {ISSUE}|to you)|(?:share|forward|send) (?:this|our) {ISSUE}|follow (?:us|me)\W{{1,4}}on",
    r"your referrals?|you currently have \d+ referrals?|copy (?:and|&) paste this link",
    rf"(?:how (?:was|did you like)|what did you think of) (?:today's|this {ISSUE})",
    rf"if you (?:liked?|enjoy(?:ed)?|find) this {ISSUE}|(?:give|send) (?:me|us) (?:your )?feedback",
    r"reach out to (?:me|us)|(?:reply|respond) to this e-?mail|just hit reply",
    # Its own advertising
    r"advertise with (?:us|me)|(?:partner|work) with us\W*$|(?:want|you like) to (?:advertise|sponsor)",
    r"sponsorship opportunities|promote your (?:company|product|brand)|we(?:'re| are) hiring",
    any_case=False,  # it is tried on every block, in lower case
)
# After this, a preview has nothing but the price.
PAYWALL = phrases(r"subscribe to .{1,60} to (?:unlock|keep reading|read the rest)", r"keep reading with a \d+-day free")
SIGNATURE = re.compile(
    r"©|.{0,60}© ?\d{4}|\(c\) \d{4}|copyright \d{4}|(?:written|curated|published|sent) by |a guest post"
)
POSTAL_ADDRESS = re.compile(r"\b\d{1,6} [\w .#]{2,40},.{0,60}\b[A-Z][A-Za-z]+,? \d{5}(?:-\d{4})?(?:,[\w ]{2,25})?$")
MENU_WORD = (
    r"(?:sign ?up|(?:un)?subscribe|advertise|archives?|share|like|comment|restack|upgrade|shop|forward|careers"
    r"|faq|sponsor|follow(?: us)? on \w+|work with us|(?:view|read) online|website|home|twitter|linkedin|instagram)"
)
MENU = re.compile(rf"(?:{MENU_WORD}\W{{0,4}}){{1,8}}")
GREETING = re.compile(
    r"(?:hi|hey|hello|dear|howdy|greetings|good (?:morning|afternoon|evening)|happy \w+day|welcome(?: back)?)\b"
    r"(?:,? [\w'-]+){0,4}[.,!:]*|welcome (?:back )?to .{1,200}|(?:best|cheers|love|regards|thanks)[,!]"
    r"|let's (?:dive|get|jump) (?:right )?(?:in|to|into|started)\b.{0,25}|here(?:'s| is| are) (?:this|your) week.{0,99}"
)
CONTENTS = re.compile(
    r"(?:(?:here's )?(?:what's )?(?:in|inside) (?:today's|this(?: week's)?) [\w ]{3,30}|(?:table of )?contents"
    r"|(?:here's )?what(?:'s inside| we(?:'ll| will)? cover(?: today)?)|on (?:the menu|deck)(?: today)?"
    r"|today's (?:menu|agenda|lineup|topics|issue|edition)|next week (?:in|on) [\w ]{3,30}|coming up|timestamps)\W{0,3}"
)
LINE = 170  # characters: the most in an entry of the contents, or a line of a masthead
REPEATED = 0.6  # the share of its words that an entry of the contents has in common with its story's heading

# A footer is found by what each of its blocks counts for, or against.
FOR_BOILERPLATE = 100
FOR_HEADING = 400  # a goodbye as a heading takes what is under it along
AGAINST_PROSE = 100  # and half its length
AGAINST_FRAGMENT = 5


def without_top(blocks: list[Block], masthead: Masthead) -> list[Block]:
    """Start under the issue's title and its byline, or else under the last menu, if little comes before that."""
    top = list(takewhile(lambda block: not (block.links and is_news(block.text)), blocks[:14]))
    title = next((at for at, block in enumerate(blocks) if block is masthead.title), -1)
    below = takewhile(lambda at: len(blocks[at].text) < 2 * LINE, range(title + 1, len(top)))
    menus = [at for at in below if _is_menu(blocks[at]) or WEB_VERSION.search(blocks[at].text[:40])]
    end = max((at for at in menus if length(blocks[title + 1 : at]) < min(600, length(blocks) / 3)), default=title)
    # What stands just under the title, and is neither a link nor a date, sums the issue up.
    subtitle = [replace(b, rank=0) for b in blocks[title + 1 : end][:1] if masthead.title and not b.linked]
    rest = blocks[end + 1 :]
    credits = [block for block in blocks[: end + 1] if label(block)]  # by which a sponsor is known further down
    rest[:8] = [block for block in rest[:8] if not _is_nameplate(block, masthead.publication)]
    return credits + subtitle + rest


def _is_nameplate(block: Block, publication: str) -> bool:
    """The publication's name, perhaps with a date, or a teaser for the stories below."""
    said, name = tokens(block.text[:LINE]), tokens(publication)
    named = said[: len(name)] == name and len(said) <= len(name) + 3 and all(map(str.isdigit, said[len(name) :][-1:]))
    return named or (said[:1] == ["plus"] and len(block.text) < LINE)


def without_footer(blocks: list[Block]) -> list[Block]:
    """Cut at the piece of boilerplate that takes away the most boilerplate and the least of anything else."""
    blocks = list(takewhile(lambda block: not (block.rank and PAYWALL.match(block.text)), blocks))
    blocks = _without_footnotes(blocks)
    if blocks and _is_small_print(blocks):
        blocks = blocks[:-1]
    end, best, gain = len(blocks), 0.0, 0.0
    for index in range(len(blocks) - 1, max(len(blocks) - 80, 0), -1):
        block = blocks[index]
        size = len(block.text)
        if is_boilerplate(block) and not any(map(is_news, kept := _beside_boilerplate(block))):
            gain += FOR_HEADING if block.rank > GUESSED and not block.is_link else FOR_BOILERPLATE
            if gain > best and not kept:
                end, best = index, gain
        elif is_news(block.text) or (ends_sentence(block.text) and size > 60) or (block.linked and size > 45):
            gain -= AGAINST_PROSE + size / 2
        else:
            gain -= AGAINST_FRAGMENT
    return blocks[:end]


def _without_footnotes(blocks: list[Block]) -> list[Block]:
    """A footnote opens with a mark that stands inside a paragraph above it."""
    kept, marks = [], set[str]()
    for block in blocks:
        if block.text.partition(" ")[0] not in marks:
            kept.append(block)
        marks.update(FOOTNOTE_MARK.findall(block.text, 1))
    return kept


def _is_small_print(blocks: list[Block]) -> bool:
    """Whether the issue ends in one plain line that is under its only rule or unsubscribes, whatever its words."""
    *above, last = blocks
    plain_line = len(last.text) < 200 and not (last.rank or last.depth or last.lead or is_news(last.text))
    set_off = last.parted and not any(block.parted for block in above) and length(above) > len(last.text)
    return plain_line and (set_off or any(link.small_print for link in last.links))


def without_contents(blocks: list[Block]) -> list[Block]:
    """Drop early lists that announce themselves as the contents, or that have a line which a later heading repeats."""
    headings = [(at, block, keywords(block.text)) for at, block in enumerate(blocks[:400]) if block.rank]
    dropped: set[int] = set()
    repeats = []
    for at, (block, following) in enumerate(pairwise(blocks[:40])):
        if CONTENTS.fullmatch(fold(undecorated(block.text[:80]))):
            end = _end_of_contents(blocks, at)
            dropped.update(range(at, end) if length(blocks[end:]) > length(blocks[at:end]) else ())
        elif following.rank or not block.rank:
            repeats += [at] if _previews(block, [(b, said) for later, b, said in headings if later > at + 1]) else []
    if len(repeats) > 1 or (repeats and not blocks[repeats[0]].links):
        between = range(repeats[0], repeats[-1])
        dropped.update(between if all(len(blocks[at].text) < LINE for at in between) else ())
        dropped.update(index for at in repeats for index in _list_around(blocks, at))
    return [block for at, block in enumerate(blocks) if at not in dropped]


def _previews(line: Block, headings: list[tuple[Block, set[str]]]) -> bool:
    """A line with a link to somewhere else is another story, however like a heading's its words are."""
    said = keywords(line.text) if len(line.text) < LINE and (line.depth or not line.text.endswith(".")) else set()
    own = {link.url for link in line.links if not link.tracker}
    alike = (heading for heading, words in headings if len(said) > 2 and share(said, words) >= REPEATED)
    return any(own <= {link.url for link in heading.links} for heading in alike)


def _list_around(blocks: list[Block], at: int) -> list[int]:
    """The short bullets next to this one, and the line that introduces them."""

    def listed(index: int) -> bool:
        return bool(blocks[index].depth) and len(blocks[index].text) < LINE

    if not blocks[at].depth:
        return [at]
    entries = [*takewhile(listed, range(at, -1, -1)), *takewhile(listed, range(at, len(blocks)))]
    above = min(entries) - 1
    return [*entries, above] if above >= 0 and (blocks[above].rank or blocks[above].text.endswith(":")) else entries


def _end_of_contents(blocks: list[Block], start: int) -> int:
    """The entries are short lines. Headings at their end belong to the story that follows."""
    end = start + 1
    for at in range(start + 1, min(len(blocks), start + 80)):
        block = blocks[at]
        prose = not block.depth and not block.rank and ends_sentence(block.text)
        # Sentences can be entries too, but only in a list that began with one.
        is_story = prose and at > start + 1 and (blocks[at - 1].rank or not ends_sentence(blocks[start + 1].text))
        if len(block.text) >= LINE or block.certain or is_story or (block.parted and at > start + 1):
            break
        end = end if block.rank else at + 1
    return end


def without_boilerplate(blocks: list[Block]) -> list[Block]:
    """Take out housekeeping and greetings, sentence by sentence where they share a paragraph with news."""
    kept = []
    for index, block in enumerate(blocks):
        if not block.quoted and not (block.rank and is_news(block.text)):
            if is_boilerplate(block):
                block = with_sentences(block, _beside_boilerplate(block))
            headline = block.depth or block.is_link or is_news(block.text) or (block.rank and len(block.text) > 30)
            if (index < 8 or len(block.text) < 50) and not headline:
                block = _without_greeting(block)
        if block.text:
            kept.append(block)
    return kept


def _without_greeting(block: Block) -> Block:
    parts = sentences(block.text)
    rest = list(dropwhile(lambda part: GREETING.fullmatch(fold(undecorated(part))), parts))
    if len(rest) == len(parts):
        return block
    more_of_it = len(block.text) < 2 * LINE and is_chatty(" ".join(rest)) and not any(map(is_news, rest))
    return with_sentences(block, [] if more_of_it else rest)


def _is_menu(block: Block) -> bool:
    return len(block.text) < 90 and bool(MENU.fullmatch(fold(undecorated(block.text))))


def is_boilerplate(block: Block) -> bool:
    text = block.text
    small_print = any(link.small_print for link in block.links) and not is_news(text)
    if len(text) < 200 and (small_print or SIGNATURE.match(fold(text)) or POSTAL_ADDRESS.search(text)):
        return True
    # A headline can be about unsubscribing, but it neither opens with that nor speaks to the reader.
    headline = block.rank and block.is_link and len(text.split()) > 5 and not is_chatty(text)
    return bool((HOUSEKEEPING.match if headline else HOUSEKEEPING.search)(text.lower())) or _is_menu(block)


def _beside_boilerplate(block: Block) -> list[str]:
    """The sentences worth keeping. Those around a plea are mostly more of it, and show that by a "you" or a "we"."""
    parts = sentences(block.text)
    rest = [part for part in parts if not HOUSEKEEPING.search(part.lower())]
    if len(rest) == len(parts):
        return []
    if len(block.text) > 800:
        return rest
    impersonal = [part for part in rest if len(part) > 30 and not is_chatty(part)]
    return impersonal if impersonal[:1] == parts[:1] and not leans_back(parts[0]) else []
