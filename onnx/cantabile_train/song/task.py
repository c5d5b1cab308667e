"""The song model's vocabulary and examples."""

import random
import re
import string
from functools import cached_property
from itertools import accumulate

import numpy
import rjieba

from ..examples import Example, Target
from ..task import Task
from ..vocabulary import BY_WORD, RESERVED, Pieces, Speller, Vocabulary, replacing, tagged_json, tally, words_and_pieces
from .corpus import Pair, read_folder, read_sources

# How much a pair counts when the vocabulary is chosen: a song's words matter most, a dictionary's least.
TAG_WEIGHTS = {"lyrics": 8.0, "prose": 1.0, "words": 0.15, "infill": 1.0}
SPECIAL = [*(f"<{tag}>" for tag in TAG_WEIGHTS), "<unk>", "<mask>"]
MASK = SPECIAL.index("<mask>")
TIDYING = [
    ("[’‘`ʼ]", "'"),
    (r"in'\B", "ing"),
    (r"\B'|'\B", ""),
    ("[;:—]|[.!]+ ", ", "),
    ("[^a-z'?,]+", " "),
    ("^[ ,]+|[ ,]+$", ""),
]
INFILL_SHARE = 0.3
INFILL_SPAN = 3.5


def tokenizer_json(pieces: Pieces) -> str:
    normalizers = [*({"type": name} for name in ("NFKD", "StripAccents", "Lowercase")), *replacing(TIDYING)]
    return tagged_json(pieces, SPECIAL, normalizers, pre_tokenizer=BY_WORD)


def make_target(text: str, vocabulary: Vocabulary) -> Target | None:
    """The last character comes first, so that a rhyme is chosen before the words that lead to it."""
    clauses = text.split()
    try:
        tokens = [vocabulary.target_ids[character] for character in reversed("".join(clauses))]
    except KeyError:
        return None
    words = [word for clause in clauses for word in rjieba.cut(clause, False)]
    return Target(tokens, *(list(accumulate(map(len, parts[:0:-1]))) for parts in (words, clauses)))


def make_examples(pairs: list[Pair], tag: str, vocabulary: Vocabulary) -> list[Example]:
    examples = []
    for pair, source in zip(pairs, vocabulary.encode([pair.english for pair in pairs]), strict=True):
        targets = [target for text in pair.renderings if (target := make_target(text, vocabulary))]
        if targets and (source or tag == "infill"):
            examples.append(Example([vocabulary.ids[f"<{tag}>"], *source], targets))
    return examples


def with_gaps(example: Example, first_character: int, chance: random.Random) -> Example:
    """BART's text infilling: the source is the verse itself, with one mask for each span taken out."""
    source = [first_character + character for character in reversed(example.targets[0].tokens)]
    spans = numpy.random.default_rng(chance.getrandbits(32))
    to_hide = round(len(source) * INFILL_SHARE)
    while to_hide > 0:
        span = min(int(spans.poisson(INFILL_SPAN)), to_hide)
        start = chance.randrange(len(source) - span + 1)
        source[start : start + span] = [MASK]
        to_hide -= span
    return Example([*example.source, *source], example.targets)


class SongTask(Task):
    @cached_property
    def pairs(self) -> dict[str, list[Pair]]:
        return read_sources(self.recipe, self.folders)

    def choose_vocabulary(self, pretrained: Pieces) -> Vocabulary:
        recipe = self.recipe
        weighted = [(pair, TAG_WEIGHTS[recipe.sources[name].tag]) for name in self.pairs for pair in self.pairs[name]]
        tidied = Speller(tokenizer_json(pretrained)).spell([pair.english for pair, _ in weighted])
        words = tally(
            (word, weight)
            for pieces, (_, weight) in zip(tidied, weighted, strict=True)
            for word in re.findall("[a-z']+", "".join(pieces))
        )
        always = f"{string.ascii_lowercase}▁',?"
        pieces = words_and_pieces(list(words), pretrained, recipe.english_words, recipe.english_pieces, always)
        characters = tally((character, weight) for pair, weight in weighted for character in "".join(pair.renderings))
        # GB 2312 leaves out the traditional and variant forms that stray into the corpus.
        simplified = [character for character in characters if len(character.encode("gb2312", "ignore")) > 1]
        return Vocabulary("song", tokenizer_json(pieces), [*RESERVED, *simplified][: recipe.chinese_characters])

    def sources(self, vocabulary: Vocabulary) -> dict[str, list[Example]]:
        return {name: make_examples(self.pairs[name], self.recipe.sources[name].tag, vocabulary) for name in self.pairs}

    def held_back(self, vocabulary: Vocabulary) -> list[Example]:
        return make_examples(read_folder(self.folders.lyrics, held=True), "lyrics", vocabulary)

    def sample(self, vocabulary: Vocabulary, count: int) -> list[Example]:
        pairs = read_folder(self.folders.lyrics, held=False)
        return make_examples(random.Random(0).sample(pairs, min(len(pairs), count)), "lyrics", vocabulary)

    def vary(self, vocabulary: Vocabulary, example: Example, chance: random.Random) -> Example:
        is_infill = example.source[0] == vocabulary.ids["<infill>"]
        return with_gaps(example, len(vocabulary.pieces), chance) if is_infill else example
