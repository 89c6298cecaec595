"""Where a `models:` entry points."""

from urllib.parse import urlsplit

import attrs

from quorum_core import ModelConfig, QuorumError

VENDOR_URL = "https://api.openai.com/v1"


@attrs.frozen(kw_only=True)
class Endpoint:
    url: str
    origin: str
    """Scheme, host and port: the part that is safe to print."""

    @classmethod
    def parse(cls, config: ModelConfig) -> "Endpoint":
        url = VENDOR_URL if config.base_url is None else config.base_url.strip()
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isprintable() or " " in url:
            raise QuorumError(
                f"models.{config.name}.base_url is not a web address. "
                "Write it like http://localhost:11434/v1."
            )
        return cls(
            # The full route is what servers print at start-up, and the SDK adds it again.
            url=url.rstrip("/").removesuffix("/chat/completions"),
            origin=f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}",
        )

    @property
    def is_vendor(self) -> bool:
        return f"{self.origin}/v1" == VENDOR_URL
