"""Counts which English pronouns are restored after each word of an earlier turn: "she" after 妈妈, "it" after 猫.

The decoder reads the result as it reads the lexicon, so it can use context long before its attention has learnt to.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..examples import Example
from ..lexicon import Glosses
from ..vocabulary import Vocabulary

FORMS = {
    "我们": "we us our ours ourselves",
    "[他她它]们": "they them their theirs themselves",
    "我": "i me my mine myself",
    "你们?": "you your yours yourself yourselves",
    "他": "he him his himself",
    "她": "she her hers herself",
    "它": "it its itself",
}
# How much a word counts, by how many turns back it was said.
RECENCY = (1.0, 0.4, 0.2)
# A word starts with this many sightings at the usual rates.
SMOOTHING = 4.0
COMMONEST_FORMS = 5


def count_antecedents(examples: Iterable[Example], vocabulary: Vocabulary) -> Glosses:
    """By source token: the forms of each pronoun that follows it more often than usual, with the excess as a prior."""
    families = {form: family for family, forms in FORMS.items() for form in forms.split()}
    stems = (re.match("▁([a-z]*)|", piece.lower()) for piece in vocabulary.targets)
    family_of = [families.get(stem[1]) if stem else None for stem in stems]
    forms: dict[str, Counter[int]] = defaultdict(Counter)
    after: dict[int, dict[str, float]] = defaultdict(lambda: dict.fromkeys(FORMS, 0.0))
    for example in (example for example in examples if example.context):
        said = "".join(vocabulary.pieces[token] for token in example.source)
        for written in example.targets[0].tokens:
            if (family := family_of[written]) and not re.search(f"{family}(?!们)", said):
                forms[family][written] += 1
                for weight, turn in zip(RECENCY, example.context, strict=False):
                    for token in set(turn[1:]):
                        after[token][family] += weight

    total, glosses = sum(counts.total() for counts in forms.values()), Glosses()
    for token, seen in after.items():
        glosses[token] = []
        for family, counts in forms.items():
            excess = (seen[family] - sum(seen.values()) * counts.total() / total) / (sum(seen.values()) + SMOOTHING)
            glosses[token] += [((form,), excess) for form, _ in counts.most_common(COMMONEST_FORMS) if excess > 0.02]
    return glosses
