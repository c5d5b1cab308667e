"""A small Marian, trained here, is imported and served, and must write what transformers writes."""

import io
import json
import random
import subprocess
import sys

import pytest
import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from cantabile_train import service

SUBJECTS = {"我": "I", "你们": "You", "老师们": "The teachers", "Tom和我": "Tom and I"}
VERBS = {"喜欢": "like", "看见": "see", "想要": "want", "有": "have"}
OBJECTS = {"猫": "cats", "红苹果": "red apples", "3本书": "3 books", "音乐": "music", "旧房子": "old houses"}
PAIRS = [
    (f"{a}{b}{c}{mark}", f"{SUBJECTS[a]} {VERBS[b]} {OBJECTS[c]}{sign}")
    for a in SUBJECTS
    for b in VERBS
    for c in OBJECTS
    for mark, sign in (("。", "."), ("吗？", ", right?"))
]


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder, pieces = tmp_path_factory.mktemp("marian"), set()
    for name, texts in zip(("source", "target"), zip(*PAIRS, strict=True), strict=True):
        model = io.BytesIO()
        options = {"vocab_size": 60, "hard_vocab_limit": False, "character_coverage": 1.0, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(texts), model_writer=model, **options)
        (folder / f"{name}.spm").write_bytes(model.getvalue())
        cutter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        pieces |= {cutter.id_to_piece(index) for index in range(3, cutter.vocab_size())}
    # As in the real checkpoints, the two languages share ids, in an order that neither .spm file has.
    names = ["</s>", "<unk>", *random.Random(0).sample(sorted(pieces), len(pieces)), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({name: index for index, name in enumerate(names)}))
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))

    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
    ids = {"pad_token_id": len(names) - 1, "decoder_start_token_id": len(names) - 1, "eos_token_id": 0}
    style = {"activation_function": "swish", "scale_embedding": True, "dropout": 0.0, "max_position_embeddings": 64}
    model = MarianMTModel(MarianConfig(vocab_size=len(names), d_model=32, init_std=0.1, **halves, **ids, **style))
    model.final_logits_bias.normal_()
    optimizer, chance = torch.optim.Adam(model.parameters(), 4e-3), random.Random(0)
    for _ in range(200):
        chinese, english = zip(*chance.sample(PAIRS, 16), strict=True)
        batch = tokenizer(list(chinese), text_target=list(english), padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    return folder, tokenizer, model.eval()


@torch.no_grad()
def test_the_service_agrees_with_transformers_token_for_token(checkpoint, binary, tmp_path):
    folder, tokenizer, model = checkpoint
    subprocess.run([sys.executable, "-m", "cantabile_train", "import-marian", folder, "--output", tmp_path], check=True)
    texts = [chinese for chinese, _ in PAIRS[::5]]
    with service.running(binary, "--dialogue-model", str(tmp_path)) as address:
        answers = service.translate(address, [{"text": text} for text in texts], {"source": "zh", "beam": 1})
    assert len({answer["translation"] for answer in answers}) > len(texts) / 2

    for text, answer in zip(texts, answers, strict=True):
        options = {"num_beams": 1, "max_new_tokens": 40, "bad_words_ids": [[tokenizer.pad_token_id]]}
        written = model.generate(
            **tokenizer(text, return_tensors="pt"), **options, output_scores=True, return_dict_in_generate=True
        )
        assert (
            answer["translation"]
            == "".join(tokenizer.convert_ids_to_tokens(written.sequences[0][1:-1])).replace("▁", " ").strip()
        )
        log_prob = model.compute_transition_scores(written.sequences, written.scores, normalize_logits=True).sum()
        assert answer["scores"]["log_prob"] == pytest.approx(log_prob.item(), abs=1e-3)
