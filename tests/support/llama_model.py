"""Download a small model from Hugging Face and convert it for llama.cpp.

    python llama_model.py MODEL TARGET.gguf

Needs the packages gguf, numpy and huggingface-hub.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy
from gguf import TokenType
from huggingface_hub import hf_hub_download


def _download(model: str, name: str) -> Path:
    return Path(hf_hub_download(model, name, token=False))


def _convert(model: str, target: str) -> None:
    config = json.loads(_download(model, "config.json").read_bytes())
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    _add_tokenizer(model, writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(_download(model, "model.safetensors")):
        # llama.cpp rotates neighbouring rows of a head, where the original rotates its two halves.
        if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        renamed = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(model: str, writer: Any) -> None:
    tokenizer = json.loads(_download(model, "tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_add_bos_token(False)
    settings = json.loads(_download(model, "tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])


def _tensors(file: Path) -> Iterator[tuple[str, Any]]:
    """Read safetensors by hand, because numpy has no bfloat16: the upper half of a float32."""
    data = memoryview(file.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16", entry
            first, last = entry["data_offsets"]
            halves = numpy.frombuffer(data[start + first : start + last], "<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


if __name__ == "__main__":
    _convert(*sys.argv[1:])
