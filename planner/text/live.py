"""What live data says of a run besides its times."""

from planner.journeys.results import Departure, OnVehicle
from planner.timetable.entities import Stop, Vehicle

_ADDED = "extra run"


def platform_change(stop: Stop, scheduled: Stop | None) -> str:
    if scheduled is None:
        return ""
    return f"platform CHANGED to {_platform(stop)} from {_platform(scheduled)}"


def live_remarks(departure: Departure) -> list[str]:
    """For a row of a board. Some may be empty."""
    vehicle = _described(departure.vehicle) if departure.vehicle else []
    return [platform_change(departure.stop, departure.scheduled_stop), _ADDED if departure.added else "", *vehicle]


def vehicle_lines(ride: OnVehicle) -> list[str]:
    parts, vehicle = [_ADDED] if ride.added else [], ride.vehicle
    if vehicle:
        parts += _described(vehicle)
        if vehicle.lat is not None and vehicle.time:
            parts.append(f"seen at {vehicle.lat:.5f},{vehicle.lon:.5f} at {vehicle.time:%H:%M}")
    return [", ".join(parts)] if parts else []


def _described(vehicle: Vehicle) -> list[str]:
    parts = [f"vehicle {vehicle.label}"] if vehicle.label else []
    if vehicle.occupancy:
        parts.append(vehicle.occupancy.replace("_", " "))
    elif vehicle.occupancy_percent is not None:
        parts.append(f"{vehicle.occupancy_percent}% full")
    return parts


def _platform(stop: Stop) -> str:
    return stop.platform or stop.code or f"stop {stop.stop_id}"
