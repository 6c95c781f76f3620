"""Word lists, and a way to fill a sentence from them."""

import re


def listed(text):
    return tuple(" ".join(word.split()) for word in text.split(","))


STEMS = listed("""Amber, Birch, Cobalt, Dapple, Ember, Fennel, Garnet, Hazel, Indigo, Juniper, Kestrel, Lichen, Marble,
    Nettle, Ochre, Pebble, Quill, Rowan, Saffron, Thistle, Umber, Velvet, Willow, Yarrow, Acorn, Bramble, Clover, Dune,
    Elder, Flint, Gorse, Heron, Ivory, Jasper, Kelp, Linnet, Maple, Nutmeg, Otter, Plover, Quince, Russet, Sorrel""")
ENDINGS = listed("""field, gate, wick, mere, forge, stone, brook, haven, ridge, vale, loom, mill, crest, well, port,
    shade, spire, wood, ford, bay, moor, reach, hollow, bridge, light, croft, dale, marsh, holt, bank, cliff""")
THINGS = listed("""Anchor, Badger, Compass, Dolphin, Easel, Ferret, Glacier, Harbor, Island, Jigsaw, Kettle, Lantern,
    Meadow, Needle, Orchard, Pelican, Quiver, Ribbon, Saddle, Teapot, Umbrella, Violin, Walrus, Yarn, Zebra, Almond,
    Barley, Candle, Dynamo, Elbow, Fiddle, Gecko, Hammock, Igloo, Jackal, Kayak, Ladder, Mitten, Noodle, Oyster, Plum,
    Quilt, Radish, Sparrow, Turnip, Urchin, Vessel, Wagon, Abacus, Bellows, Chisel, Drum, Ferry, Goblet, Hedgehog""")
FIRST_NAMES = listed("""Ada, Bram, Cleo, Dara, Emeka, Farah, Gus, Hana, Ines, Jonas, Kiran, Lena, Mateo, Nia, Omar,
    Priya, Quentin, Rosa, Sven, Tomoko, Uma, Viktor, Wen, Ximena, Yusuf, Zoë""")

WORDS = {
    "field": listed("""contract review, customer support, code review, weather forecasting, protein design, video
        editing, speech recognition, warehouse robotics, fraud detection, language tutoring, medical imaging, chip
        design, music composition, legal research, crop monitoring, tax preparation, drug discovery, game development,
        subtitle translation, network monitoring, battery chemistry, freight routing, insurance claims, theorem proving,
        satellite mapping, spreadsheet analysis, recruiting, product photography, wildfire detection, database tuning,
        handwriting recognition, meeting notes, grid balancing, sign language, patent search, clinical notes, air
        traffic planning, fashion design, ocean modelling, library cataloguing, software testing, home cooking,
        archaeology, bird song analysis, building inspection, voice acting, sports coaching, water treatment"""),
    "method": listed("""sparse attention, reinforcement learning, synthetic training data, speculative decoding, model
        distillation, retrieval augmentation, low precision arithmetic, a mixture of experts, prompt caching, tree
        search, self play, diffusion sampling, curriculum learning, weight pruning, preference tuning, long term memory,
        tool calling, federated training, contrastive learning, state space layers, process rewards, active learning,
        graph networks, constrained decoding, model merging, early exit layers, learned tokenizers"""),
    "tool": listed("""language model, reasoning model, coding agent, vision model, voice assistant, embedding model,
        research agent, image generator, browser agent, small on-device model, video model, inference server"""),
    "people": listed("""developers, researchers, nurses, teachers, lawyers, small businesses, analysts, designers,
        students, regulators, investors, engineers, journalists, farmers, accountants, city planners, librarians,
        musicians, pharmacists, translators, maintainers, early testers, hospital managers, product teams"""),
    "quality": listed("""latency, accuracy, memory use, energy use, reliability, throughput, recall, privacy, fairness,
        training cost, context length, calibration, robustness, transparency, factual grounding, response length"""),
    "material": listed("""scanned forms, long documents, noisy recordings, rare languages, old source code, pencilled
        notes, blurry photographs, nested tables, sensor logs, ambiguous questions, technical drawings, court filings,
        chat transcripts, lab notebooks, street maps, recipes, maintenance manuals, exam papers, product reviews"""),
    "place": listed("""Canada, Kenya, Japan, Brazil, Norway, India, Portugal, Chile, Korea, Ireland, Ghana, Vietnam,
        Poland, Mexico, Australia, Egypt, Finland, Peru, Singapore, Morocco"""),
    "trouble": listed("""invents citations, forgets earlier instructions, repeats itself, agrees too readily, gets
        stuck in loops, misreads dates, ignores units, gives up early, overstates its confidence, skips pages"""),
    "judgement": listed("""modest, surprising, overdue, fragile, promising, expensive, sensible, ambitious, awkward,
        convincing, premature, useful, narrow, elegant, risky, unglamorous"""),
    "time": listed("next month, by spring, later this year, within weeks, next quarter, over the summer, before long"),
    "few": listed("two, three, four, five, six, seven, eight, nine, ten, twelve"),
    "percent": tuple(f"{number}%" for number in range(11, 90)),
}
SLOT = re.compile(r"\{(\w+)\}")


def fill(rng, template, facts=None):
    """Each slot takes the fact of that name, or else a random word of that kind."""
    facts = facts or {}
    text = SLOT.sub(lambda slot: facts.get(slot[1]) or rng.choice(WORDS[slot[1]]), template)
    return text[0].upper() + text[1:]


def coined(number):
    """A made-up proper name. Consecutive numbers share neither half, and the first thousand all differ."""
    return STEMS[number % len(STEMS)] + ENDINGS[number % len(ENDINGS)]


def person(rng):
    return f"{rng.choice(FIRST_NAMES)} {coined(rng.randrange(10_000))}"


def slug(text):
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))
