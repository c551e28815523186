"""A conditional random field that learns to tag, by gradient ascent on its likelihood."""

import dp_engine as dp
import numpy as np

SENTENCES, WORDS, TAGS = 400, 12, 4

# Tags mostly follow each other in a ring, and each word is its tag under heavy noise.
rng = np.random.default_rng(0)
tags = np.cumsum(rng.choice(TAGS, (SENTENCES, WORDS), p=[0.03, 0.91, 0.03, 0.03]), axis=1) % TAGS
truth = np.eye(TAGS)[tags]
features = truth + rng.normal(0, 0.8, truth.shape)
train, test = slice(300), slice(300, None)

# The gradient of the likelihood is what the data has, less what the model expects.
changes = np.einsum("btp,btq->pq", truth[train, :-1], truth[train, 1:])
emission, transition = np.zeros((TAGS, TAGS)), np.zeros((TAGS, TAGS))
for _ in range(100):
    _, expected = dp.chain(features[train] @ emission, transition).gradient()
    surprise = truth[train] - expected["emission"]
    emission += np.einsum("btf,btk->fk", features[train], surprise) / tags[train].size
    transition += (changes - expected["transition"]) / tags[train].size

tagged = [best.path for best in dp.chain(features[test] @ emission, transition).witness()]
accuracy = np.mean(tagged == tags[test])
word_by_word = np.mean(features[test].argmax(-1) == tags[test])
print(f"accuracy {accuracy:.2f}, and {word_by_word:.2f} without the transitions")
assert accuracy > word_by_word + 0.15
assert transition.argmax(1).tolist() == [1, 2, 3, 0]
