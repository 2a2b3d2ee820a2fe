"""What a journey costs a rider in time, walking, vehicles and tight changes. The best journey has the least."""

from planner.kernels.labels import Order
from planner.options import Options
from planner.routing.plan import Plan
from planner.routing.query import Query

SECOND = 10  # burdens are tenths of a second, so that they are whole numbers
# A change with nothing to spare costs under four minutes, so the best never lets such a frequent line go by.
USUAL = Order(second=SECOND, walking=8, boarding=300 * SECOND, tightness=26, comfortable=90)
_LESS_WALKING = 3 * SECOND
_FEWER_CHANGES = 900 * SECOND


def order_of(options: Options) -> Order:
    order = USUAL
    if options.less_walking:
        order = order._replace(walking=_LESS_WALKING)
    if options.fewer_changes:
        order = order._replace(boarding=_FEWER_CHANGES)
    return order


def burden(query: Query, plan: Plan) -> int:
    """The same sum that the search makes of its labels."""
    order = order_of(query.options)
    lacking = sum(max(0, order.comfortable - spare) for spare in plan.spares)
    return (
        order.second * query.span(plan).end
        + order.walking * plan.walking
        + order.boarding * plan.boardings
        + order.tightness * lacking
    )


def burden_rank(query: Query, plan: Plan) -> tuple[int, ...]:
    """The least is the best. Ties go as for the fastest."""
    return burden(query, plan), *query.rank(plan)
