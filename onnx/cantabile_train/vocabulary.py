"""A model's source tokenizer, and the tokens that it can write."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

Pieces = list[tuple[str, float]]
Weighted = Iterable[tuple[str, float]]

START, UNKNOWN = 0, 1
RESERVED = ["<start>", "<unk>"]
TARGET_FILES = {"song": "characters.txt", "dialogue": "pieces.txt"}
# Above any two pieces together, so that a known word is never split.
WORD_SCORE = -6.0
BY_WORD = {
    "type": "Sequence",
    "pretokenizers": [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}],
}


def replacing(changes: list[tuple[str, str]]) -> list[dict[str, Any]]:
    return [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in changes]


def template(before: list[tuple[str, int]], after: list[tuple[str, int]]) -> dict[str, Any]:
    """A post-processor that puts control tokens around the text."""
    first, last = ([{"SpecialToken": {"id": name, "type_id": 0}} for name, _ in side] for side in (before, after))
    single = [*first, {"Sequence": {"id": "A", "type_id": 0}}, *last]
    return {
        "type": "TemplateProcessing",
        "single": single,
        "pair": [*single, {"Sequence": {"id": "B", "type_id": 0}}],
        "special_tokens": {name: {"id": name, "ids": [index], "tokens": [name]} for name, index in [*before, *after]},
    }


def unigram_json(pieces: Pieces, special: list[str], normalizers: list[dict[str, Any]], **steps: Any) -> str:
    """`pieces` holds the special tokens too, `<unk>` among them."""
    ids = {piece: index for index, (piece, _) in enumerate(pieces)}
    flags = {"special": True, "single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
    document = {
        "version": "1.0",
        "added_tokens": [{"id": ids[name], "content": name, **flags} for name in special],
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        **steps,
        "model": {"type": "Unigram", "unk_id": ids["<unk>"], "vocab": pieces},
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def tagged_json(pieces: Pieces, special: list[str], normalizers: list[dict[str, Any]], **steps: Any) -> str:
    """It holds all text clean-up, and puts the first special token in front, so that the service repeats neither."""
    entries = [*((name, 0.0) for name in special), *((piece, round(score, 2)) for piece, score in pieces)]
    return unigram_json(entries, special, normalizers, post_processor=template([(special[0], 0)], []), **steps)


class Speller:
    """Cuts text into the pieces of a tokenizer."""

    def __init__(self, tokenizer: str) -> None:
        self.json = tokenizer
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.encode_special_tokens = True
        self.pieces: list[str] = [piece for piece, _ in json.loads(tokenizer)["model"]["vocab"]]
        self.ids = {piece: index for index, piece in enumerate(self.pieces)}

    @staticmethod
    def of(pieces: Pieces) -> "Speller":
        return Speller(unigram_json([("<unk>", 0.0), *pieces], ["<unk>"], []))

    def encode(self, lines: list[str]) -> list[list[int]]:
        """Token ids, without a tag."""
        encodings = self.tokenizer.encode_batch_fast(lines, add_special_tokens=False)
        return [list(encoding.ids) for encoding in encodings]

    def spell(self, lines: list[str]) -> list[list[str]]:
        return [[self.pieces[index] for index in ids] for ids in self.encode(lines)]


class Vocabulary(Speller):
    def __init__(self, task: str, tokenizer: str, targets: list[str]) -> None:
        super().__init__(tokenizer)
        self.task, self.targets = task, targets
        self.target_ids = {target: index for index, target in enumerate(targets)}

    @staticmethod
    def read(folder: Path, task: str) -> "Vocabulary":
        targets = (folder / TARGET_FILES[task]).read_text(encoding="utf-8").split()
        return Vocabulary(task, (folder / "tokenizer.json").read_text(encoding="utf-8"), targets)

    def write(self, folder: Path) -> None:
        (folder / "tokenizer.json").write_text(self.json, encoding="utf-8")
        (folder / TARGET_FILES[self.task]).write_text("\n".join(self.targets) + "\n", encoding="utf-8")

    def text_of(self, written: Iterable[int]) -> str:
        """A song is written from its end."""
        return "".join([self.targets[token] for token in written][:: -1 if self.task == "song" else 1])


def tally(items: Weighted) -> dict[str, float]:
    """Each item's whole weight, heaviest first."""
    counts: dict[str, float] = {}
    for item, weight in items:
        counts[item] = counts.get(item, 0) + weight
    return dict(sorted(counts.items(), key=lambda count: -count[1]))


def words_and_pieces(ranked: list[str], pretrained: Pieces, words: int, pieces: int, always: str) -> Pieces:
    """Common words stay whole, since the lexicon is looked up by token. Pretrained pieces spell the rest."""
    chosen = {f"▁{word}": WORD_SCORE for word in ranked[:words]}
    spellings = Speller.of(pretrained).spell([f"▁{word}" for word in ranked[words:]])
    further = [piece for piece, _ in Counter(piece for parts in spellings for piece in parts).most_common()]
    further = [piece for piece in further if piece not in chosen and piece != "<unk>"]
    scores = dict(pretrained)
    return list((chosen | {piece: scores[piece] for piece in [*further[:pieces], *always]}).items())
