"""Tiny random encoders that read a letter at a time, so that no test downloads anything."""

import string

import pytest

QUICK = {"epochs": 8, "batch_size": 8, "learning_rate": 0.01, "decay_factor": 1, "dropout": 0, "keep": "last"}
QUICK |= {"train_embeddings": True}
LETTERS = string.ascii_letters + "."


def tiny_encoder(folder, architecture="Bert"):
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    if architecture == "Bert":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
        tokenizer = transformers.BertTokenizer(
            {piece: n for n, piece in enumerate(pieces)}, do_lower_case=False
        )
    else:
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *LETTERS]
        if architecture == "M2M100":
            tokenizer = transformers.NllbTokenizer({piece: n for n, piece in enumerate(pieces)}, merges=[])
        else:
            tokenizer = transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])
    sizes = {"vocab_size": len(tokenizer), "max_position_embeddings": 130}
    if architecture == "M2M100":
        for side in ("encoder", "decoder"):
            sizes |= {
                f"{side}_{name}": size
                for name, size in [("layers", 2), ("attention_heads", 2), ("ffn_dim", 32)]
            }
        model = transformers.M2M100ForConditionalGeneration(transformers.M2M100Config(d_model=32, **sizes))
    else:
        sizes |= {
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
        }
        model = transformers.AutoModelForMaskedLM.from_config(
            getattr(transformers, f"{architecture}Config")(**sizes)
        )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
