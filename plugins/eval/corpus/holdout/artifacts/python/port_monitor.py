"""Check that the services in the operator's inventory accept connections."""

import asyncio
import logging
import time
from dataclasses import dataclass

log = logging.getLogger(__name__)
MAX_IN_FLIGHT = 20
TIMEOUT_SECONDS = 3
PAUSE_SECONDS = 1
ATTEMPTS = 3


@dataclass(frozen=True)
class Service:
    name: str
    host: str
    port: int


async def connects(service: Service) -> bool:
    try:
        _, writer = await asyncio.wait_for(
            asyncio.open_connection(service.host, service.port), TIMEOUT_SECONDS
        )
        writer.close()
        await writer.wait_closed()
    except (OSError, asyncio.TimeoutError) as error:
        log.info("%s did not answer: %r", service.name, error)
        return False
    return True


async def is_up(service: Service) -> bool:
    for attempt in range(ATTEMPTS):
        if attempt:
            time.sleep(PAUSE_SECONDS)
        if await connects(service):
            return True
    return False


async def limited(service: Service) -> bool:
    """Check one service, with at most MAX_IN_FLIGHT checks running in all."""
    async with asyncio.Semaphore(MAX_IN_FLIGHT):
        return await is_up(service)


async def survey(services: list[Service]) -> list[tuple[Service, bool]]:
    """Return each service together with whether it is up."""
    tasks = [asyncio.create_task(limited(service)) for service in services]
    results = []
    for finished in asyncio.as_completed(tasks):
        results.append(await finished)
    return list(zip(services, results, strict=True))
