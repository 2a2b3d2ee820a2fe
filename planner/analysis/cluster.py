"""A matrix on a Dask cluster. Its workers need planner installed, and no access to the feed."""

import io
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from planner.analysis.matrix import Batch, Matrix, MatrixQuestion, in_order
from planner.base.errors import InputError
from planner.places.gazetteer import Gazetteer
from planner.timetable import store
from planner.timetable.cache import code_version
from planner.timetable.tables import Timetable


class _Delivery(WorkerPlugin):
    """Delivers the timetable and the question to each worker.

    A plugin reaches each worker exactly once, even one that joins late. Scattered data may be dropped and sent again.
    """

    def __init__(self, timetable: Timetable, question: MatrixQuestion) -> None:
        content = io.BytesIO()
        store.write(timetable, content)
        self.content, self.question, self.version = content.getvalue(), question, code_version("planner.facade")

    def setup(self, worker: Any) -> None:
        if self.version != code_version("planner.facade"):  # the kernels trust the arrays' layout
            raise InputError("The Dask workers have another version of planner. Install the same one on all.")
        timetable = store.read(Timetable, self.content)
        self.matrix = Matrix(timetable, Gazetteer(timetable), self.question)

    def teardown(self, worker: Any) -> None:
        self.matrix.effort.abandon()


def cluster_blocks(
    scheduler: Any, timetable: Timetable, question: MatrixQuestion, batches: Iterable[Batch]
) -> Iterator[Any]:
    name = f"planner-{uuid.uuid4().hex}"
    with ExitStack() as stack:
        try:
            client = (
                scheduler
                if isinstance(scheduler, Client)
                else stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))
            )
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask workers answer at {scheduler}: {error}") from None
        client.register_plugin(_Delivery(timetable, question), name)
        stack.callback(client.unregister_worker_plugin, name)
        ahead = 3 * sum(client.nthreads().values())
        yield from in_order(lambda batch: client.submit(_block, name, batch, pure=False), batches, ahead)


def _block(name: str, batch: Batch) -> Any:
    delivery: Any = get_worker().plugins[name]
    return delivery.matrix.block(batch)
