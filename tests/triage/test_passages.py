import numpy as np

from newsdigest.embeddings import DIMENSIONS
from newsdigest.triage.passages import PRIOR, Classifier, Examples, index_features


def test_skimming_gives_what_comparing_with_every_example_would():
    known = ["Your order has shipped!", "Save 20% on your order", "Torvane raises $900 million", "ご注文の商品"]
    examples = Examples(np.zeros((len(known), DIMENSIONS), np.float32), *index_features(known))
    weights = np.random.default_rng(0).normal(size=(len(known), len(PRIOR))).astype(np.float32)
    texts = ["Save 35% today!", "Zebras", "Your order: ご注文", known[2]]

    skimmed = Classifier(examples, weights, weights).skim(texts)

    scores = [[getattr(passage, kind) - prior for kind, prior in PRIOR.items()] for passage in skimmed]
    assert np.allclose(scores, examples.wording(texts) @ weights, atol=1e-5)
