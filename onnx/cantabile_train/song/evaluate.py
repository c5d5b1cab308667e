"""GagaST's evaluation (its Table 2 and Figure 7), run on the real service."""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import sacrebleu
from matplotlib.figure import Figure
from tqdm import tqdm

from .. import service
from ..corpus import HAN_RUN, read_text
from ..service import Json
from .corpus import read_folder

PAPER_WEIGHTS = {"inter": 0.5, "intra": 1.0, "rest": 1.5}
CURVES = {"inter": (0.15, 0.3, 0.5, 1.0), "intra": (0.25, 0.5, 1.0, 2.0), "rest": (0.1, 0.3, 1.5)}
PRESETS = ("plain", "balanced", "strict", "paper")
SHOWN_LINES = 20


@dataclass(frozen=True)
class Figures:
    """Averaged as the paper averages them, which docs/quality.md explains."""

    inter: float
    inter_in_words: float
    intra: float
    missed_rests: float
    wrong_length: int
    stutter: float
    bleu: float
    translations: list[str]

    def row(self, *labels: str) -> str:
        shares = (f"{share:.2f}" for share in (self.inter, self.inter_in_words, self.intra, self.missed_rests))
        return f"| {' | '.join([*labels, *shares])} | {self.wrong_length} | {self.stutter:.3f} | {self.bleu:.1f} |"


def read_measuring_set(folder: Path, split: str) -> tuple[list[Json], list[str]]:
    def rows(name: str) -> list[str]:
        return read_text(folder / name).splitlines()

    def group(notes: str) -> Json:
        numbers = [float(number) for number in re.split("[ :]", notes.strip())]
        return {"pitches": numbers[::2], "durations": numbers[1::2]}

    melodies = [[group(notes) for notes in row.split("|")] for row in rows(f"{split}.notes.group.pitches_dur")]
    for melody, row in zip(melodies, rows(f"{split}.notes.group.rests_dur"), strict=True):
        # A line with no rest has the index -1, which this does not match.
        for index, length in re.findall(r"(?<!\S)(\d+):(\S+)", row):
            melody[int(index)]["rest_before"] = float(length)
    lines = [{"text": text, "melody": melody} for text, melody in zip(rows(f"en-zh.en.{split}"), melodies, strict=True)]
    return lines, ["".join(HAN_RUN.findall(row)) for row in rows(f"en-zh.zh.{split}")]


def bleu(translations: list[str], references: list[list[str]]) -> float:
    return float(sacrebleu.corpus_bleu(translations, references, tokenize="zh").score)


def measure(address: str, lines: list[Json], references: list[str], options: Json) -> Figures:
    answer = json.loads(service.call(address, "/translate", json.dumps({**options, "lines": lines}).encode()))
    answers = answer["lines"]
    scores, texts = [line["scores"] for line in answers], [line["translation"] for line in answers]
    return Figures(
        inter=fmean((line["inter"] or 0) * (1 - 1 / len(text)) for line, text in zip(scores, texts, strict=True)),
        inter_in_words=answer["scores"]["inter_in_words"],
        intra=fmean(line["intra"] or 0 for line in scores),
        missed_rests=fmean(line["missed_rests"] for line in scores if line["rest"] is not None),
        wrong_length=sum(line["length_error"] != 0 for line in scores),
        stutter=fmean(re.search(r"(.)\1{2}|(.{2,})\2", text) is not None for text in texts),
        bleu=bleu(texts, [references]),
        translations=texts,
    )


def singable_bleu(address: str, lyrics: Path) -> tuple[int, float]:
    """Against the held-back songs, at the length of their singable rendering."""
    pairs = read_folder(lyrics, held=True)
    renderings = [[text.replace(" ", "") for text in pair.renderings] for pair in pairs]
    lines = [{"text": pair.english, "syllables": len(texts[0])} for pair, texts in zip(pairs, renderings, strict=True)]
    translations = [line["translation"] for line in service.translate(address, lines, {})]
    return len(lines), bleu(translations, [[texts[rank % len(texts)] for texts in renderings] for rank in range(3)])


def draw(curves: dict[str, dict[float, Figures]], presets: dict[str, Figures], path: Path) -> None:
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    for axes, (fit, curve) in zip(figure.subplots(1, 3, sharey=True), curves.items(), strict=True):
        name = "missed_rests" if fit == "rest" else fit
        axes.plot([getattr(point, name) for point in curve.values()], [point.bleu for point in curve.values()], "o-")
        marks = [(f"λ {weight:g}", point, "C0") for weight, point in curve.items()]
        marks += [(preset, presets[preset], "C1") for preset in ("balanced", "strict")]
        for label, point, colour in marks:
            place = getattr(point, name), point.bleu
            axes.plot(*place, "s" if colour == "C1" else "o", color=colour)
            axes.annotate(label, place, xytext=(4, 4), textcoords="offset points", fontsize=8, color=colour)
        axes.set(xlabel=name, title=f"{fit} alone")
        axes.margins(0.18)
    figure.axes[0].set_ylabel("BLEU")
    figure.savefig(path, dpi=110)


def evaluate(address: str, data: Path, split: str, lyrics: Path, plot: Path) -> str:
    lines, references = read_measuring_set(data, split)
    measured: dict[str, Figures] = {}
    bar = tqdm(unit="run")

    def run(assignment: str, preset: str = "plain", **weights: float) -> Figures:
        options = {"assignment": assignment, "preset": preset, "weights": {k: v for k, v in weights.items() if v}}
        if repr(options) not in measured:
            measured[repr(options)] = measure(address, lines, references, options)
            bar.update()
        return measured[repr(options)]

    report = ["| assignment | constraints | inter | in words | intra | missed rests | wrong length | stutter | BLEU |"]
    report.append("|---" * 9 + "|")
    for assignment in ("syllable", "note"):
        report.append(run(assignment).row(assignment, "`plain`: length only"))
        for fit, weight in PAPER_WEIGHTS.items():
            if (assignment, fit) != ("note", "intra"):
                report.append(run(assignment, "plain", **{fit: weight}).row(assignment, f"{fit} alone, λ {weight:g}"))
        report += [run(assignment, preset).row(assignment, f"`{preset}`") for preset in ("paper", "balanced", "strict")]

    presets = {preset: run("syllable", preset) for preset in PRESETS}
    draw({fit: {w: run("syllable", "plain", **{fit: w}) for w in (0, *CURVES[fit])} for fit in CURVES}, presets, plot)
    bar.close()
    report.append("\nHeld-back singable lines: {}, BLEU {:.1f}\n".format(*singable_bleu(address, lyrics)))

    # GagaST's lines are under copyright, so the lines to show are the project's own.
    chance = random.Random(0)
    shown = chance.sample(read_folder(lyrics, held=True), SHOWN_LINES)
    lengths = [len(line["syllables"]) for line in service.translate(address, [{"text": p.english} for p in shown], {})]
    sung = [
        {"text": p.english, "melody": service.random_melody(n, chance)} for p, n in zip(shown, lengths, strict=True)
    ]
    columns = [service.translate(address, sung, {"preset": preset}) for preset in ("balanced", "strict")]
    report += ["| English | `balanced` | `strict` |", "|---|---|---|"]
    report += [f"| {a['text']} | {a['translation']} | {b['translation']} |" for a, b in zip(*columns, strict=True)]
    return "\n".join(report)
