"""Makes one call for a task, and turns everything that can go wrong into a Failure."""

import functools
import itertools
import pickle
import queue
import threading
import time
import weakref

import attrs

from quorum_core.config.keys import without_keys
from quorum_core.errors import QuorumError, describe
from quorum_core.model.cache_order import CacheOrder
from quorum_core.model.models import Models
from quorum_core.model.prices import cost_of
from quorum_core.model.retries import RetryPolicy
from quorum_core.screen.screener import Screener
from quorum_core.system.process import Programs
from quorum_core.task import Answer, Failure, Outcome, Task, Usage, estimate_tokens
from quorum_core.text import one_line

MAX_ANSWER_CHARACTERS = 8_000_000
"""Characters in an answer. With more, the critic has failed."""

_GRACE_SECONDS = 3.0
_TIDY_SECONDS = 0.5


class Caller:
    """The `call` that dispatchers get. A copy on another machine uses that machine's keys."""

    def __init__(self, models: Models, *, patient: bool = False) -> None:
        """With `patient`, as in a batch, a rate limit pauses all calls instead of failing one."""
        self.programs = Programs()
        self._models = models
        self._patient = patient
        self._policies: dict[str, RetryPolicy] = {}
        self._cache_order = CacheOrder(models)
        self._workers: weakref.WeakSet[threading.Thread] = weakref.WeakSet()

    def end(self) -> None:
        """Stop the calls in flight, and give them a moment to remove their scratch folders."""
        self.programs.end()
        deadline = time.monotonic() + _TIDY_SECONDS
        for thread in threading.enumerate():
            if thread in self._workers and thread.is_alive():
                thread.join(max(0.0, deadline - time.monotonic()))

    def __reduce__(self) -> tuple[object, ...]:
        return _remote_caller, (pickle.dumps(self._models.settings), self._patient)

    def __call__(self, task: Task) -> Outcome:
        settings = self._models.settings
        fresh = RetryPolicy(self._patient, settings.timeout, settings.max_cost is not None)
        policy = self._policies.setdefault(task.model, fresh)
        try:
            # The wait for its turn is no part of the task's time limit.
            with self._cache_order.turn(task):
                outcome = self._check(task, policy) or self._ask(task, policy)
        except (Exception, SystemExit) as error:
            outcome = Failure("error", describe(error))
        if isinstance(outcome, Failure) and self.programs.ended:
            # Masking is native code, which aborts the process if it runs while Python shuts down.
            return Failure("error", "the call was stopped")
        if isinstance(outcome, Failure):
            return attrs.evolve(outcome, message=one_line(self._masked(outcome.message), 600))
        return outcome

    def _masked(self, message: str) -> str:
        """Servers and programs echo keys in their errors, also those given in an argument."""
        try:
            return self._screener.mask_text(without_keys(message)[:20_000])
        except QuorumError:
            return "the call failed, and its message could not be masked"

    @functools.cached_property
    def _screener(self) -> Screener:
        return Screener(self._models.registry, self._models.settings)

    def _check(self, task: Task, policy: RetryPolicy) -> Failure | None:
        if self.programs.ended:
            return Failure("error", "the call was stopped")
        with policy.lock:
            if not policy.checked:
                with self.programs.adopting():
                    problem = self._models.adapter(task.model).check()
                policy.fatal = Failure("unavailable", problem) if problem else None
                policy.checked = True
        return policy.fatal

    def _ask(self, task: Task, policy: RetryPolicy) -> Outcome:
        timeout = self._models.settings.timeout
        pause = policy.not_before - time.monotonic()
        if pause > timeout:
            return Failure("rate_limit", f"{task.model} is rate limited for {pause:.0f} s more")
        time.sleep(max(0.0, pause))
        started = time.monotonic()
        deadline = started + timeout - task.seconds_spent
        spent: list[Usage] = []
        for retries in itertools.count():
            outcome = self._complete(task, deadline)
            spent.append(self._priced(task, outcome))
            now = time.monotonic()
            wait = policy.pause_after(outcome, retries, now)
            if wait is None or now + wait >= deadline:
                break
            time.sleep(wait)
        policy.note(outcome)
        return attrs.evolve(outcome, usage=_added_up(spent, now - started))

    def _complete(self, task: Task, deadline: float) -> Outcome:
        """Call the adapter in a thread, so that one that ignores its deadline cannot hang a run."""
        adapter = self._models.adapter(task.model)
        box: queue.SimpleQueue[object] = queue.SimpleQueue()

        def work() -> None:
            try:
                with self.programs.adopting():
                    box.put(adapter.complete(task, deadline))
            except BaseException as error:
                box.put(Failure("error", f"the adapter crashed: {describe(error)}"))

        worker = threading.Thread(target=work, daemon=True)
        self._workers.add(worker)
        worker.start()
        try:
            outcome = box.get(timeout=max(0.0, deadline - time.monotonic()) + _GRACE_SECONDS)
        except queue.Empty:
            outcome = Failure("timeout", "")
        if not isinstance(outcome, Answer | Failure):
            return Failure("error", f"the adapter returned {type(outcome).__name__}, not an Answer")
        if isinstance(outcome, Answer) and len(outcome.text) > MAX_ANSWER_CHARACTERS:
            message = f"the answer is over {MAX_ANSWER_CHARACTERS:,} characters"
            return Failure("error", message, usage=outcome.usage)
        if isinstance(outcome, Failure) and outcome.kind == "timeout":
            limit = self._models.settings.timeout
            return attrs.evolve(outcome, message=f"timed out after {limit:g} s (see --timeout)")
        return outcome

    def _priced(self, task: Task, outcome: Outcome) -> Usage:
        usage = outcome.usage
        if not (usage.input_tokens or usage.output_tokens):
            if isinstance(outcome, Failure):
                return attrs.evolve(usage, cost_usd=usage.cost_usd or 0.0)
            # A budget must hold even when the adapter counts nothing.
            usage = attrs.evolve(
                usage,
                input_tokens=estimate_tokens(task.system, task.prompt),
                output_tokens=estimate_tokens(outcome.text),
            )
        if usage.cost_usd is not None and self._models.config(task.model).price is None:
            return usage
        price = self._models.price(task.model, task.model_id)
        return attrs.evolve(usage, cost_usd=cost_of(usage, price) if price else None)


def _added_up(tries: list[Usage], seconds: float) -> Usage:
    """Return what all tries of one call consumed. One that broke off may be billed too."""
    costs = [usage.cost_usd for usage in tries if usage.cost_usd is not None]
    return Usage(
        input_tokens=sum(usage.input_tokens for usage in tries),
        output_tokens=sum(usage.output_tokens for usage in tries),
        cached_tokens=sum(usage.cached_tokens for usage in tries),
        cache_write_tokens=sum(usage.cache_write_tokens for usage in tries),
        cost_usd=sum(costs) if len(costs) == len(tries) else None,
        seconds=round(seconds, 3),
    )


@functools.lru_cache(maxsize=4)
def _remote_caller(settings: bytes, patient: bool) -> Caller:
    return Caller(Models(pickle.loads(settings)), patient=patient)
