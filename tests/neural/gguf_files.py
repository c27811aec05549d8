"""A Llama model with a byte-level tokenizer, saved in llama.cpp's format."""

import json
from pathlib import Path

import pytest


def _interleaved(weights, heads):
    """llama.cpp rotates neighbouring dimensions, where transformers rotates the two halves of a head."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def as_gguf(folder, path):
    gguf = pytest.importorskip("gguf")
    import transformers

    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    tokenizer, config = transformers.AutoTokenizer.from_pretrained(folder), network.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    merges = json.loads(Path(folder, "tokenizer.json").read_bytes())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    special = tokenizer.added_tokens_decoder
    kinds = (
        gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in range(config.vocab_size)
    )
    writer.add_token_types(list(kinds))
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_chat_template(tokenizer.chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    for name, parameter in network.named_parameters():
        weights, count = parameter.detach().numpy(), heads.get(name.split(".")[-2])
        writer.add_tensor(
            names.get_name(name, try_suffixes=[".weight"]), _interleaved(weights, count) if count else weights
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
