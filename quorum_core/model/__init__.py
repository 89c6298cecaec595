"""Getting answers from models: calls, retries, the budget, the cache and the conversation."""
