"""List prices, from the data that ships inside genai-prices."""

from quorum_core.config.settings import Price

# Small enough to stay in the first tier of a price that rises with the prompt's length.
_SAMPLE = 1000


def list_price(url: str, model: str) -> Price | None:
    """Return what the provider at `url` charges. A model's name alone says nothing about that."""
    if not url.lower().startswith("https://"):
        return None
    from genai_prices import Usage, calc_price

    def rates(cached: int) -> tuple[float, float]:
        usage = Usage(input_tokens=_SAMPLE, output_tokens=_SAMPLE, cache_read_tokens=cached)
        cost = calc_price(usage, model, provider_api_url=url)
        scale = 1_000_000 // _SAMPLE
        return float(cost.input_price * scale), float(cost.output_price * scale)

    try:
        (fresh, output), (cached, _) = rates(0), rates(_SAMPLE)
    except LookupError:
        return None
    # The data lists some models without any price.
    return Price(input=fresh, output=output, cached_input=cached) if fresh or output else None
