"""The rest of an inbox: offers, nags and other newsletters, and the mail that must stay."""

from tests.fakes.invented.layouts import Content, link, page, paragraph, tracked
from tests.fakes.invented.words import fill, listed, person

GOODS = listed("""boots, jackets, lamps, rugs, cookware, tents, candles, bicycles, headphones, bedding, garden tools,
    board games, backpacks, mugs, running shoes, notebooks, scarves, armchairs""")
HOBBIES = listed("sourdough, tomatoes, birdwatching, river walks, winter soups, watercolours, old maps, chess openings")

# For each style of sender: its subjects, then its sentences.
BULK = {
    "shop": (
        "{percent} off {goods} this weekend|New arrivals: {goods} you will love|Last chance to save on {goods}"
        "|Our biggest sale on {goods} starts now|Flash sale: {goods} from $19",
        "Save {percent} on {goods} until Sunday, online and in store.|Shop the new collection in {few} fresh colours."
        "|Our best selling {goods} are back, and they will not last long.|Treat yourself to {goods} at sale prices.",
    ),
    "social": (
        "{friend} and {few} others posted new photos|People you may know|See what is trending in {hobby}"
        "|You have {few} new suggestions to follow",
        "See what {friend} and others have been sharing.|Popular posts about {hobby} are waiting in your feed."
        "|Follow more people to get the most out of the community.|Discover groups for fans of {hobby}.",
    ),
    "letter": (
        "This week: {hobby}|Notes on {hobby}|{few} ideas for {hobby}|The weekend read: {hobby} in {place}",
        "This week we look at {hobby}, and why a little patience goes a long way."
        "|A reader in {place} has spent {few} years on {hobby} and shares what she learned."
        "|The best time to begin is a quiet morning, with a pot of tea and no plans."
        "|Our favourite book on {hobby} is short, funny and full of drawings.",
    ),
}
PERSONAL = {
    "friend": (
        "Dinner on Saturday?|Re: plans for {place}|Photos from the weekend|Can you call me tonight?",
        "Are you free on Saturday? We could cook at ours.|I finally tried {hobby} and thought of you."
        "|{friend} says hello and asks when you are visiting.|Let me know what suits you.",
    ),
    "work": (
        "Re: draft for Thursday|Notes from this morning|Question about the AI pilot|Budget review moved",
        "Could you look over the draft before Thursday?|{friend} has the latest figures and will bring them along."
        "|I moved our meeting to the afternoon.|We still need to decide who talks to the {people}.",
    ),
    "bank": (
        "Your statement is ready|Payment of ${number} received|Your card payment is due|New sign-in to your account",
        "This notice concerns your account ending {number}.|Sign in to review the details."
        "|If you do not recognise this activity, call the number on your card.",
    ),
    "courier": (
        "Your order {number} has shipped|Your parcel arrives today|Receipt for order {number}",
        "Your order of {goods} is on its way.|The tracking number is {number}{number}.|Someone must sign for it.",
    ),
    "clinic": (
        "Appointment reminder for Tuesday|Your test results are ready|Your verification code is {number}",
        "Please sign in to the patient portal.|Your reference is {number}.|Call us if you need another time.",
    ),
}


def bulk(rng, sender):
    subject, lines = compose(rng, BULK[sender.style], {"shop": 36, "social": 14, "letter": 110}[sender.style])
    paragraphs = [" ".join(lines[start : start + 3]) for start in range(0, len(lines), 3)]
    blocks = [
        paragraph(text) + link("See more", tracked(rng, sender, f"https://{sender.domain}/{number}"))
        for number, text in enumerate(paragraphs)
    ]
    return Content(subject, "\n\n".join(paragraphs), page(rng, sender, paragraphs[0], blocks))


def personal(rng, sender):
    subject, lines = compose(rng, PERSONAL[sender.style], 3)
    text = f"Hi Sam,\n\n{' '.join(dict.fromkeys(lines))}\n\n{sender.name}\n"
    if sender.style in ("friend", "work"):
        return Content(subject, text)
    return Content(subject, text, f"<html><body>{''.join(map(paragraph, text.splitlines()))}</body></html>")


def compose(rng, wording, sentences):
    subjects, lines = (part.split("|") for part in wording)
    facts = {
        "goods": rng.choice(GOODS),
        "hobby": rng.choice(HOBBIES),
        "friend": person(rng),
        "number": str(rng.randrange(1000, 10_000)),
    }
    return fill(rng, rng.choice(subjects), facts), [fill(rng, line, facts) for line in rng.choices(lines, k=sentences)]
