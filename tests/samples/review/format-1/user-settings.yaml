format: 1
model: local
models:
  local:
    adapter: openai
    base_url: http://localhost:11434/v1
    api_key_env: LOCAL_KEY
    tier2: qwen3:14b
    context_tokens: 32000
    price: {input: 0.1, output: 0.4}
critic_models: {security: codex}
verifiers: {claude: [codex]}
