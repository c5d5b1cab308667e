"""Trains and exports Cantabile's song model."""

import argparse
import os
import random
import sys
from pathlib import Path

import torch

from . import service
from .agreement import compare
from .checkpoint import Checkpoint
from .corpus import held_back, read_folder, read_sources
from .examples import make_examples
from .export import export
from .prepare import prepare
from .recipe import Recipe
from .train import Trainer

HOME = Path(__file__).resolve().parent.parent
SAMPLE = 150


def train(args: argparse.Namespace) -> None:
    recipe = Recipe.read(args.recipe)
    print("Reading the pairs and counting the lexicon", file=sys.stderr)
    pairs = read_sources(recipe, args.corpus, args.lyrics, args.exclude)
    checkpoint, sources = prepare(recipe, pairs, args.run, args.start_from, args.device)
    print(", ".join(f"{name} {len(examples):,}" for name, examples in sources.items()), file=sys.stderr)
    measured = make_examples(held_back(args.lyrics), "lyrics", checkpoint.vocabulary)
    Trainer(checkpoint, recipe, args.device, args.threads).run(sources, measured, args.run)


def export_run(args: argparse.Namespace) -> None:
    checkpoint = Checkpoint.read(args.run)
    pairs = [pair for song in read_folder(args.lyrics) for pair in song]
    sample = make_examples(random.Random(0).sample(pairs, min(len(pairs), 2 * SAMPLE)), "lyrics", checkpoint.vocabulary)
    if len(sample) < 2:
        raise ValueError(f"{args.lyrics} has no lyric pairs to calibrate on")
    export(checkpoint.network, checkpoint.vocabulary, sample[::2], args.name, args.output)
    print(f"Wrote {args.output}: {compare(checkpoint.network, args.output, 'int8', sample[1::2])}")


def evaluate_service(args: argparse.Namespace) -> None:
    # Its packages are an extra, which training does not need.
    from .evaluate import evaluate

    flags = ["--song-model", str(args.song_model)] if args.song_model else []
    with service.running(args.binary, *flags) as address:
        print(evaluate(address, args.data, args.split, args.lyrics, args.plot))


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="cantabile-train", description=__doc__)
    commands = root.add_subparsers(required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--run", type=Path, default=HOME / "runs/song", help="the run's folder")
    shared.add_argument("--lyrics", type=Path, default=HOME / "data/lyrics", help="a folder of lyric pairs")

    command = commands.add_parser("train", parents=[shared], help="train, or resume an interrupted run")
    command.set_defaults(action=train)
    command.add_argument("--recipe", type=Path, default=HOME / "recipes/song.toml")
    command.add_argument("--corpus", type=Path, default=Path(), help="the folder of the recipe's general text")
    command.add_argument("--start-from", type=Path, help="a model folder to go on from, in place of MiniLM")
    command.add_argument("--exclude", type=Path, nargs="*", default=[], help="files of English lines not to train on")
    command.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    command.add_argument("--threads", type=int, default=min(os.cpu_count() or 1, 8))

    command = commands.add_parser("export", parents=[shared], help="write a run as a model folder")
    command.set_defaults(action=export_run)
    command.add_argument("--output", type=Path, required=True)
    command.add_argument("--name", default="cantabile-song", help="the name that the service reports")

    command = commands.add_parser("evaluate", parents=[shared], help="print GagaST's Table 2, and draw its Figure 7")
    command.set_defaults(action=evaluate_service)
    command.add_argument("--data", type=Path, required=True, help="the folder of GagaST's measuring set")
    command.add_argument("--split", default="valid")
    command.add_argument("--plot", type=Path, default=Path("trade-off.png"))
    command.add_argument("--binary", type=Path, default=service.BINARY)
    command.add_argument("--song-model", type=Path, help="a model folder, in place of the built-in one")
    return root


def main() -> None:
    args = parser().parse_args()
    try:
        args.action(args)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
