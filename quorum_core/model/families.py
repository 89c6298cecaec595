"""Which vendor's model a name stands for, whatever adapter or gateway serves it."""

import re

_PATTERNS = {
    # A distilled model names its base too, so the maker comes first.
    "deepseek": "deepseek",
    "claude": r"claude|anthropic|opus|sonnet|haiku|fable|mythos",
    "qwen": "qwen|qwq",
    "gemini": "gemini|gemma",
    "grok": "grok",
    "kimi": "kimi|moonshot",
    "mistral": "mistral|mixtral|codestral|devstral|magistral|ministral",
    "glm": "glm",
    "phi": "phi",
    "granite": "granite",
    "smollm": "smollm",
    "llama": "(?:code|tiny)?llama",
    "openai": r"gpt|chatgpt|codex|o[1-9](?![0-9])",
}
_ALIASES = {"anthropic": "claude", "google": "gemini", "meta": "llama", "xai": "grok"}


def model_family(model: str) -> str | None:
    """Return the family that a model id names, such as `claude`, `openai` or `qwen`, or None."""
    # Gateways put a route in front, as in `openai/claude-opus`, so the last part decides.
    name = model.lower().rsplit("/", 1)[-1]
    for family, pattern in _PATTERNS.items():
        if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", name):
            return family
    return None


def canonical_family(name: str) -> str:
    """Return one spelling for a family, so that `codex`, `GPT` and `openai` are the same one."""
    name = name.strip().lower()
    return _ALIASES.get(name) or model_family(name) or name
