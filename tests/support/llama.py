"""A real, very small model under llama.cpp's server. It proves the wire, and it cannot review.

Needs the packages xllamacpp, gguf, numpy and huggingface-hub. The first use downloads 270 MB
from Hugging Face and leaves the converted model in QUORUM_TEST_TOOLS (default `.tox/tools`).
Run as a script, this module is the converter or the server.
"""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 8192

# Taken at import, before the `project` fixture empties the environment.
_DOWNLOAD_ENV = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_"))
    or name.upper().endswith(("_PROXY", "_CA_BUNDLE"))
    or name in ("HF_ENDPOINT", "SYSTEMROOT")
}
_TOOLS = Path(os.environ.get("QUORUM_TEST_TOOLS") or Path(__file__).parents[2] / ".tox" / "tools")
_FILE = _TOOLS.resolve() / "smollm2-135m-instruct-q8_0.gguf"
_THIS_SCRIPT = [sys.executable, "-P", __file__]


class Llama(NamedTuple):
    url: str
    key: str


@contextlib.contextmanager
def llama_server() -> Iterator[Llama]:
    """Serve the model on loopback, behind a key, in a process of its own."""
    if not _FILE.exists():
        _fetch()
    key = secrets.token_hex(16)
    pipe = subprocess.PIPE
    command = [*_THIS_SCRIPT, "serve", str(_FILE)]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env={"KEY": key}) as server:
        try:
            address = next((line for line in server.stdout if line.startswith("http")), None)
            assert address, "llama.cpp's server did not start"
            yield Llama(f"{address.strip()}/v1", key)
        finally:
            server.kill()


def _fetch() -> None:
    _FILE.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_FILE.parent) as scratch:
        converted = Path(scratch) / _FILE.name
        env = _DOWNLOAD_ENV | {"HOME": scratch, "HF_HUB_DISABLE_TELEMETRY": "1"}
        subprocess.run([*_THIS_SCRIPT, "convert", converted], env=env, check=True, timeout=900)
        converted.replace(_FILE)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(MODEL, name, token=False))


def _convert(target: str) -> None:
    import gguf

    config = json.loads(_download("config.json").read_bytes())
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
    _add_tokenizer(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(_download("model.safetensors")):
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


def _add_tokenizer(writer: Any) -> None:
    from gguf import TokenType

    tokenizer = json.loads(_download("tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_add_bos_token(False)
    settings = json.loads(_download("tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])


def _tensors(file: Path) -> Iterator[tuple[str, Any]]:
    """Read safetensors by hand, because numpy has no bfloat16: the upper half of a float32."""
    import numpy

    data = memoryview(file.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16", entry
            first, last = entry["data_offsets"]
            halves = numpy.frombuffer(data[start + first : start + last], "<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def _serve(model: str) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = model
    params.model_alias = {MODEL}
    params.n_ctx = CONTEXT_TOKENS
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [os.environ["KEY"]]
    params.verbosity = 1
    params.sampling.seed = 1
    # Threads spin while they wait for each other, so more than the free cores is far slower.
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    # Ends with the test, even one that was killed.
    sys.stdin.read()


if __name__ == "__main__":
    {"convert": _convert, "serve": _serve}[sys.argv[1]](sys.argv[2])
