"""Sends Quorum's tasks to a Dask scheduler."""

from quorum_core import DispatcherSpec, hookimpl, lazy


@hookimpl
def quorum_dispatchers() -> list[DispatcherSpec]:
    return [DispatcherSpec("dask", lazy("quorum_dask.dispatcher:DaskDispatcher"))]
