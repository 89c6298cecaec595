"""Reviews through any OpenAI-compatible server."""
