"""Issues of AI newsletters in five layouts, with the sponsors, trackers and footers of real ones."""

import itertools
import textwrap
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from tests.fakes.invented.news import Report, in_paragraphs, remarks
from tests.fakes.invented.words import WORDS, coined, fill, slug

# Deciles of the visible text of 51 real issues, in characters, with the longest cut to 38,000.
LENGTHS = (1700, 3900, 6100, 7500, 8400, 9400, 11800, 14900, 19400, 35700, 38000)
SENTENCES = {"headed": 7, "tables": 4, "links": 2, "text": 5, "essay": 0}  # in one item of each layout
LAYOUTS = tuple(SENTENCES)
SECTIONS = ("Top stories", "Research", "Tools and launches", "Business", "Also this week")
PITCHES = (
    "{brand} helps {people} ship a {tool} in days, not months. Start your free trial and get {percent} off.",
    "Tired of poor {quality}? {brand} watches every request so that you do not have to. Book a demo today.",
    "Join thousands of {people} who trust {brand} with their {material}. Readers get {few} months free.",
)

# Mail is styled inline, which is why a real issue's HTML is several times as long as its text.
FONT = "font-family:Helvetica,Arial,sans-serif;color:#222222;mso-line-height-rule:exactly;word-break:break-word"
TEXT = f"{FONT};font-size:16px;line-height:24px;margin:0 0 14px 0;padding:0;text-align:left"
TABLE = '<table role="presentation" width="100%" border="0" cellpadding="0" cellspacing="0" style="margin:0 auto">'
SHEET = "\n".join(
    f"@media only screen and (max-width:{300 + size}px){{.column-{size}{{width:100%!important;padding:{size % 20}px}}}}"
    for size in range(150)
)


@dataclass(frozen=True)
class Content:
    subject: str
    text: str = ""
    html: str = ""


def issue(rng, sender, news, progress, number):
    decile = number * 7 % 10  # in turn rather than by chance, so that every week holds about as much text
    length = rng.randint(LENGTHS[decile], LENGTHS[decile + 1])
    if sender.style == "essay":
        reports = essay(rng, sender, length)
    else:
        reports = up_to(length, news.reports(rng, progress, SENTENCES[sender.style] * (1 + length // 12_000)))
    subject = reports[0].title
    reports.insert(min(2, len(reports)), sponsor(rng))
    greeting = f"Welcome back to {sender.name}. Here is what matters in artificial intelligence today."
    text = as_text(sender, greeting, reports)
    if sender.style == "text":
        return Content(subject, text)
    draw = {"tables": as_table, "links": as_link}.get(sender.style, as_headed)
    blocks = [paragraph(greeting)]
    for place, report in enumerate(reports):
        if place % 6 == 0 and sender.style != "essay":
            blocks.append(f'<h1 style="{FONT};font-size:13px">{SECTIONS[place // 6 % len(SECTIONS)].upper()}</h1>')
        blocks.append(draw(report, report.url and tracked(rng, sender, report.url)))
    return Content(subject, text, page(rng, sender, f"{subject}, and more AI news", blocks))


def up_to(length, reports):
    chosen = []
    for report in reports:
        length -= len(report.title) + sum(map(len, report.paragraphs)) + 12
        if length < 0 and chosen:
            break
        chosen.append(report)
    return chosen


def essay(rng, sender, length):
    theme = {name: rng.choice(WORDS[name]) for name in ("field", "method")}
    title = fill(rng, rng.choice(("What {field} teaches us about AI", "Language models and {method}")), theme)
    opening = Report(title, in_paragraphs(remarks(rng, 8, theme)), f"https://{sender.domain}/p/{slug(title)}")
    sections = (
        Report(fill(rng, "The {judgement} question of {quality}"), in_paragraphs(remarks(rng, 20, theme)), "")
        for _ in itertools.count()
    )
    return up_to(length, itertools.chain([opening], sections))


def sponsor(rng):
    brand = coined(rng.randrange(40)) + " Cloud"
    title = rng.choice((f"Together with {brand}", f"Build faster with {brand} (Sponsor)", f"Sponsored by {brand}"))
    return Report(title, (fill(rng, rng.choice(PITCHES), {"brand": brand}),), f"https://{slug(brand)}.example/trial")


def tracked(rng, sender, url):
    """Each publication has one habit: campaign tags, a redirect that shows its target, or one that hides it."""
    tagged = f"{url}?utm_source={slug(sender.name)}&utm_medium=email"
    if sender.number % 3 == 0:
        return tagged
    token = rng.randbytes(90).hex()
    if sender.number % 3 == 1:
        return f"https://click.{sender.domain}/track?url={quote(tagged, safe='')}&id={token}"
    return f"https://link.{sender.domain}/c/{token}"


def as_headed(report, url):
    more = f'<p style="{TEXT}">{link("Read more", url)}</p>' if url else ""
    body = "".join(row(paragraph(text)) for text in report.paragraphs)
    return f'<h2 style="{FONT};font-size:22px">{escape(report.title)}</h2>{TABLE}{body}</table>{more}'


def as_table(report, url):
    title = row(link(f"<strong>{escape(report.title)}</strong>", url))
    body = "".join(row(f'<span style="{TEXT}">{escape(text)}</span>') for text in report.paragraphs)
    return f"{TABLE}{row(f'{TABLE}{title}{body}</table>')}</table>"


def as_link(report, url):
    return f'<ul><li style="{TEXT}">{link(escape(report.title), url)}: {escape(" ".join(report.paragraphs))}</li></ul>'


def as_text(sender, greeting, reports):
    # Wrapping is slow, and only the text-only layout is read for its text.
    wrap = textwrap.fill if sender.style == "text" else str
    blocks = [greeting]
    for report in reports:
        blocks += [f"{report.title}\n{'-' * len(report.title)}", *map(wrap, report.paragraphs), report.url]
    return "\n\n".join([*filter(None, blocks), f"Unsubscribe: https://{sender.domain}/unsubscribe\n"])


def page(rng, sender, preview, blocks):
    """The frame of any bulk message: preview text, a browser link, the footer and a tracking pixel."""
    site = f"https://{sender.domain}"
    footer = (
        f'<p style="{FONT};font-size:12px">You are receiving this because you subscribed to {escape(sender.name)}. '
        f"{link('Manage preferences', f'{site}/preferences')} | {link('Unsubscribe', f'{site}/unsubscribe')}"
        "<br>1 Example Street, Sampleton</p>"
    )
    rows = "\n".join(map(row, [link("View in browser", f"{site}/p/{rng.randrange(10**6)}"), *blocks, footer]))
    return (
        f'<!doctype html>\n<html><head><meta charset="utf-8"><style>{SHEET}</style></head>\n<body>'
        f'<div style="display:none;max-height:0;overflow:hidden">{escape(preview)}{"&zwnj;&nbsp;" * 60}</div>\n'
        f'{TABLE}{rows}</table><img src="{site}/open/{rng.randbytes(16).hex()}.gif" width="1" height="1"></body></html>'
    )


def row(inner):
    return f'<tr><td class="column-1" align="left" valign="top" style="padding:6px 24px;{FONT}">{inner}</td></tr>'


def paragraph(text):
    return f'<p style="{TEXT}">{escape(text)}</p>'


def link(inner, url):
    return f'<a href="{escape(url)}" target="_blank" style="color:#1a5fb4;text-decoration:underline">{inner}</a>'
