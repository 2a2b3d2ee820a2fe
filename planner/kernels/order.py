"""The order in which A* ranks journeys: their time, and the penalties that an `Order` adds."""

from planner.kernels.jit import step
from planner.kernels.labels import Order
from planner.kernels.network import Record


@step
def is_fastest(order: Order) -> bool:
    return order.boarding == 0


@step
def priority(order: Order, arrival: int, penalty: int) -> int:
    return order.second * arrival + penalty


@step
def tightness(order: Order, label: Record, leaves: int) -> int:
    """The penalty for catching a vehicle that leaves then."""
    return order.tightness * max(0, comfortable_from(order, label.time, label.timed) - leaves)


@step
def comfortable_from(order: Order, time: int, timed: bool) -> int:
    """When vehicles begin to be caught with no penalty, by a rider who is ready at this time."""
    return time if timed else time + order.comfortable


@step
def least_for_catching(order: Order, timed: bool) -> int:
    """A rider who is ready either waits until the change is comfortable, or pays for its tightness."""
    return 0 if timed else order.comfortable * min(order.second, order.tightness)
