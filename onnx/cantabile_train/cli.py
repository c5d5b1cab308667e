"""Trains and exports Cantabile's models."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

import torch

from . import service
from .agreement import compare
from .checkpoint import Checkpoint
from .dialogue.task import DialogueTask
from .export import export
from .prepare import prepare
from .recipe import Recipe
from .song.task import SongTask
from .task import HOME, Folders, Task
from .train import Trainer

SAMPLE = 300


def make_task(recipe: Recipe, args: argparse.Namespace) -> Task:
    folders = Folders(args.corpus, args.lyrics, args.dialogue, args.exclude)
    return SongTask(recipe, folders) if recipe.task == "song" else DialogueTask(recipe, folders)


def train(args: argparse.Namespace) -> None:
    task = make_task(Recipe.read(args.recipe), args)
    print("Reading the pairs and counting the lexicon", file=sys.stderr)
    checkpoint, sources = prepare(task, args.run, args.start_from, args.device)
    print(", ".join(f"{name} {len(examples):,}" for name, examples in sources.items()), file=sys.stderr)
    Trainer(checkpoint, task, args.device, args.threads).run(sources, args.run)


def export_run(args: argparse.Namespace) -> None:
    checkpoint = Checkpoint.read(args.run)
    network, vocabulary, shape = checkpoint.network, checkpoint.vocabulary, checkpoint.network.shape
    recipe = replace(Recipe.read(HOME / f"recipes/{shape.task}.toml"), context=shape.context, losses=[])
    sample = make_task(recipe, args).sample(vocabulary, SAMPLE)
    if len(sample) < 2:
        raise ValueError("--lyrics or --dialogue has too few pairs to calibrate on")
    export(network, vocabulary, sample[::2], args.name or f"cantabile-{shape.task}", args.output)
    print(f"Wrote {args.output}: {compare(network, args.output, 'int8', sample[1::2])}")


# The commands below import late, since their packages are extras that training does not need.


def evaluate_songs(args: argparse.Namespace) -> None:
    from .song.evaluate import evaluate

    with service.running(args.binary, *(["--song-model", str(args.model)] if args.model else [])) as address:
        print(evaluate(address, args.data, args.split, args.lyrics, args.plot))


def evaluate_dialogue(args: argparse.Namespace) -> None:
    from .dialogue.evaluate import evaluate

    with service.running(args.binary, *(["--dialogue-model", str(args.model)] if args.model else [])) as address:
        print(evaluate(address, args.data, args.split, args.dialogue))


def ablate_run(args: argparse.Namespace) -> None:
    from .dialogue.ablation import ablate

    task = make_task(Recipe.read(args.recipe), args)
    ablate(task, args.run, args.data, args.split, args.binary, args.device, args.threads)


def import_marian(args: argparse.Namespace) -> None:
    from .marian import convert

    convert(args.checkpoint, args.output)
    print(f"Wrote {args.output}. Serve it with: cantabile serve --dialogue-model {args.output}")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="cantabile-train", description=__doc__)
    commands = root.add_subparsers(required=True)
    text, run, training, measuring = (argparse.ArgumentParser(add_help=False) for _ in range(4))
    text.add_argument("--lyrics", type=Path, default=Folders.lyrics, help="a folder of lyric pairs")
    text.add_argument("--dialogue", type=Path, default=Folders.dialogue, help="a folder of dialogue")
    run.add_argument("--run", type=Path, required=True, help="the run's folder")
    training.add_argument("--corpus", type=Path, default=Path(), help="the folder of the recipe's general text")
    training.add_argument("--exclude", type=Path, nargs="*", default=[], help="files of lines not to train on")
    training.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    training.add_argument("--threads", type=int, default=min(os.cpu_count() or 1, 8))
    measuring.add_argument("--data", type=Path, required=True, help="the folder of the measuring set")
    measuring.add_argument("--split", default="valid")
    measuring.add_argument("--binary", type=Path, default=service.BINARY)

    command = commands.add_parser("train", parents=[text, run, training], help="train, or resume an interrupted run")
    command.set_defaults(action=train)
    command.add_argument("--recipe", type=Path, default=HOME / "recipes/song.toml")
    command.add_argument("--start-from", type=Path, help="a model folder to go on from, in place of MiniLM")

    command = commands.add_parser("export", parents=[text, run], help="write a run as a model folder")
    command.set_defaults(action=export_run, corpus=Path(), exclude=[])
    command.add_argument("--output", type=Path, required=True)
    command.add_argument("--name", help="the name that the service reports")

    command = commands.add_parser("evaluate", parents=[text, measuring], help="print GagaST's Table 2 and Figure 7")
    command.set_defaults(action=evaluate_songs)
    command.add_argument("--plot", type=Path, default=Path("trade-off.png"))
    command.add_argument("--model", type=Path, help="a model folder, in place of the built-in one")

    command = commands.add_parser("evaluate-dialogue", parents=[text, measuring], help="measure BLEU and pronouns")
    command.set_defaults(action=evaluate_dialogue)
    command.add_argument("--model", type=Path, help="a model folder, in place of the built-in one")

    command = commands.add_parser("ablate", parents=[text, run, training, measuring], help="print PROSE's Table 6")
    command.set_defaults(action=ablate_run)
    command.add_argument("--recipe", type=Path, default=HOME / "recipes/ablation.toml")

    command = commands.add_parser("import-marian", help="write a Marian checkpoint as a dialogue model folder")
    command.set_defaults(action=import_marian)
    command.add_argument("checkpoint", help="a hub name, such as Helsinki-NLP/opus-mt-zh-en, or a folder")
    command.add_argument("--output", type=Path, required=True)
    return root


def main() -> None:
    args = parser().parse_args()
    try:
        args.action(args)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
