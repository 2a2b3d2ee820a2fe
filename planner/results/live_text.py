"""What live data says of a run besides its times."""

from planner.base.messages import said
from planner.results.types import Departure, OnVehicle
from planner.timetable.entities import Stop, Vehicle


def platform_change(stop: Stop, scheduled: Stop | None) -> str:
    if scheduled is None:
        return ""
    return said("platform_changed", platform=_platform(stop), scheduled=_platform(scheduled))


def live_remarks(departure: Departure) -> list[str]:
    """For a row of a board. Some may be empty."""
    vehicle = _described(departure.vehicle) if departure.vehicle else []
    return [
        said("may_leave_late", time=departure.expected_departure) if departure.expected_departure else "",
        platform_change(departure.stop, departure.scheduled_stop),
        said("extra_run") if departure.added else "",
        *vehicle,
    ]


def vehicle_lines(ride: OnVehicle) -> list[str]:
    parts, vehicle = [said("extra_run")] if ride.added else [], ride.vehicle
    if vehicle:
        parts += _described(vehicle)
        if vehicle.lat is not None and vehicle.time:
            parts.append(said("vehicle_seen", point=f"{vehicle.lat:.5f},{vehicle.lon:.5f}", time=vehicle.time))
    return [", ".join(parts)] if parts else []


def _described(vehicle: Vehicle) -> list[str]:
    parts = [said("vehicle", label=vehicle.label)] if vehicle.label else []
    if vehicle.occupancy:
        parts.append(said(f"occupancy_{vehicle.occupancy}"))
    elif vehicle.occupancy_percent is not None:
        parts.append(said("percent_full", percent=vehicle.occupancy_percent))
    return parts


def _platform(stop: Stop) -> str:
    return stop.platform or stop.code or said("stop_by_id", id=stop.stop_id)
