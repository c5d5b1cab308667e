"""English tokens and Mandarin characters."""

import json
import string
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

TAGS = ["lyrics", "prose", "words", "infill"]
SPECIAL = [*(f"<{tag}>" for tag in TAGS), "<unk>", "<mask>"]
MASK = SPECIAL.index("<mask>")
START, UNKNOWN = 0, 1
RESERVED = ["<start>", "<unk>"]
# Above any two pieces together, so that a known word is never split.
WORD_SCORE = -6.0
TIDYING = [
    ("[’‘`ʼ]", "'"),
    (r"in'\B", "ing"),
    (r"\B'|'\B", ""),
    ("[;:—]|[.!]+ ", ", "),
    ("[^a-z'?,]+", " "),
    ("^[ ,]+|[ ,]+$", ""),
]


def tokenizer_json(pieces: list[tuple[str, float]]) -> str:
    """The tokenizer holds all text clean-up and the lyrics tag, so that the service repeats none of it."""
    normalizers: list[dict[str, Any]] = [{"type": name} for name in ("NFKD", "StripAccents", "Lowercase")]
    normalizers += [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in TIDYING]
    tag = SPECIAL[0]
    single = [{"SpecialToken": {"id": tag, "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
    flags = {"special": True, "single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
    words = [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}]
    document = {
        "version": "1.0",
        "added_tokens": [{"id": index, "content": name, **flags} for index, name in enumerate(SPECIAL)],
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": words},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 0}}],
            "special_tokens": {tag: {"id": tag, "ids": [0], "tokens": [tag]}},
        },
        "model": {
            "type": "Unigram",
            "unk_id": SPECIAL.index("<unk>"),
            "vocab": [*((name, 0.0) for name in SPECIAL), *((piece, round(score, 2)) for piece, score in pieces)],
        },
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


class Vocabulary:
    def __init__(self, tokenizer: str, characters: list[str]) -> None:
        self.json = tokenizer
        self.tokenizer = Tokenizer.from_str(tokenizer).compile()
        self.pieces: list[str] = [piece for piece, _ in json.loads(tokenizer)["model"]["vocab"]]
        self.characters = characters
        self.character_ids = {character: index for index, character in enumerate(characters)}

    @staticmethod
    def read(folder: Path) -> "Vocabulary":
        characters = (folder / "characters.txt").read_text(encoding="utf-8").split()
        return Vocabulary((folder / "tokenizer.json").read_text(encoding="utf-8"), characters)

    def write(self, folder: Path) -> None:
        (folder / "tokenizer.json").write_text(self.json, encoding="utf-8")
        (folder / "characters.txt").write_text("\n".join(self.characters) + "\n", encoding="utf-8")

    def encode(self, lines: list[str]) -> list[list[int]]:
        """Token ids, without a tag."""
        encodings = self.tokenizer.encode_batch(lines, add_special_tokens=False, encode_special_tokens=True)
        return [list(encoding.ids) for encoding in encodings]


def choose_pieces(
    lines: Iterable[tuple[str, float]], pretrained: list[tuple[str, float]], words: int, pieces: int
) -> list[tuple[str, float]]:
    """Common words stay whole, since the lexicon is looked up by token. Pretrained pieces spell the rest."""
    speller = Vocabulary(tokenizer_json(pretrained), [])
    texts, weights = zip(*lines, strict=True)
    counts: dict[str, float] = {}
    for ids, weight in zip(speller.encode(list(texts)), weights, strict=True):
        text = "".join(speller.pieces[index] for index in ids)
        for word in text.replace(",", "▁").replace("?", "▁").split("▁"):
            counts[word] = counts.get(word, 0) + weight
    ranked = sorted(filter(None, counts), key=counts.__getitem__, reverse=True)
    chosen = {f"▁{word}": WORD_SCORE for word in ranked[:words]}
    spelling = Counter(speller.pieces[index] for ids in speller.encode(ranked[words:]) for index in ids)
    further = [piece for piece, _ in spelling.most_common() if piece not in chosen and piece not in SPECIAL]
    scores = dict(pretrained)
    chosen |= {piece: scores[piece] for piece in [*further[:pieces], *string.ascii_lowercase, *"▁',?"]}
    return list(chosen.items())


def choose_characters(lines: Iterable[tuple[str, float]], size: int) -> list[str]:
    counts: dict[str, float] = {}
    for text, weight in lines:
        for character in text.replace(" ", ""):
            counts[character] = counts.get(character, 0) + weight
    # GB 2312 leaves out the traditional and variant forms that stray into the corpus.
    simplified = [character for character in counts if character.encode("gb2312", "ignore")]
    return [*RESERVED, *sorted(simplified, key=counts.__getitem__, reverse=True)][:size]
