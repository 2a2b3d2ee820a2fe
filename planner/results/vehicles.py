"""The list of vehicles on the move: its fields and its text."""

from datetime import datetime
from typing import Annotated

from msgspec import field

from planner.base.declared import Declared, about
from planner.base.messages import said, time_in_column
from planner.base.terminal import printable
from planner.results.on_vehicle import (
    Call,
    Clock,
    Language,
    Notes,
    OnVehicle,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    lateness,
    line_text,
    other_day,
    run_cells,
    table_of_cells,
    units_or_unset,
    vehicle_details,
)


class MovingVehicle(OnVehicle, kw_only=True):
    """A vehicle on its run."""

    lat: Annotated[float, about("Latitude in degrees.")]
    lon: Annotated[float, about("Longitude in degrees.")]
    bearing: Annotated[float | None, about("Its heading, in degrees clockwise from north. Null if it is not known.")]
    estimated: Annotated[bool, about("Its position is worked out from its times, since live data reports none.")]
    delay: Annotated[int | None, about("Seconds by which it is late for its next stop. Null with no prediction.")]
    next_stop: Annotated[Call, about("The stop that it is at, or else the next one at which it calls.")]


class Vehicles(Declared, kw_only=True):
    """The vehicles that are on the move."""

    time: Annotated[datetime, about("The time that was asked.")]
    vehicles: Annotated[list[MovingVehicle], about("The vehicles, by line, direction and start.")]
    message: Annotated[str | None, about("Why there are no vehicles.")]
    live: UsedLive
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        rows = [_cells(vehicle, self.time) for vehicle in self.vehicles]
        blocks = [said("vehicles_title", time=self.time), self.message or table_of_cells(rows)]
        if any(each.estimated for each in self.vehicles):
            blocks.append(said("estimated_position_mark"))
        return printable("\n\n".join([*blocks, *self.notes]))


def _cells(moving: MovingVehicle, asked: datetime) -> dict[str, str | None]:
    """A vehicle's cells, by column."""
    call = moving.next_stop
    live = [lateness(call.arrival, call.scheduled_arrival)] if call.scheduled_arrival else []
    live += vehicle_details(moving.vehicle) if moving.vehicle else []
    return {
        "line": line_text(moving),
        "towards": moving.direction,
        "next_stop": call.name,
        "time": time_in_column(call.arrival) + other_day(call.arrival, asked),
        "where": f"{'~' if moving.estimated else ''}{moving.lat:.5f},{moving.lon:.5f}",
        "live": "; ".join(live),
        **run_cells(moving, asked.date()),
    }
