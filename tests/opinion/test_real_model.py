"""A real model as the verifier. It is far too small to judge, so only the rules are checked."""

import pytest
from opinion.helpers import FILES

from support.llama import CONTEXT_TOKENS, llama_server


@pytest.mark.llama
def test_whatever_a_real_model_says_one_file_dismisses_no_p1(bench, monkeypatch):
    bench.project.git("rm", "-q", *FILES.keys() - {"db.py"})
    with llama_server() as llama:
        monkeypatch.setenv("LLAMA_KEY", llama.key)
        entry = {"adapter": "openai", "base_url": llama.url, "api_key_env": "LLAMA_KEY"}
        limits = {"context_tokens": CONTEXT_TOKENS, "max_output_tokens": 200}
        bench.configure(
            models={"llama": entry | limits}, verifiers={"claude": ["llama:smollm"]}, timeout=600
        )
        opinion = bench.seek("P1")
        # Had the server turned down the key or the schema, the attempt would have been given back.
        assert bench.seek("P1").refused, opinion.reason
    assert opinion.state in ("CONFIRMED", "UNRESOLVED")
    assert all(piece.quote in FILES["db.py"] for piece in opinion.evidence)
