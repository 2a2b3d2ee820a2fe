"""The vacuum world: a row of rooms, some of them dirty."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from planner.base.errors import InputError
from planner.search import Agent, Problem

_MOST_SPILLS = 2


class World(NamedTuple):
    at: int  # rooms count from 1
    dirty: frozenset[int]


class Vacuum(Problem[World, str]):
    def __init__(self, rooms: int = 2, at: int = 1, dirty: Sequence[int] | None = None) -> None:
        self.rooms = range(1, rooms + 1)
        self.start = World(at, frozenset(self.rooms if dirty is None else dirty))
        if outside := sorted(room for room in {at, *self.start.dirty} if room not in self.rooms):
            raise InputError(f"There is no room {outside[0]}: they count from 1 to {rooms}.")

    def is_goal(self, state: World) -> bool:
        return not state.dirty

    def successors(self, state: World) -> Iterator[tuple[str, World, float]]:
        return ((action, self.act(state, action), 1) for action in ("left", "right", "suck"))

    def act(self, state: World, action: str) -> World:
        if action == "suck":
            return World(state.at, state.dirty - {state.at})
        room = state.at + (1 if action == "right" else -1)
        return World(room, state.dirty) if room in self.rooms else state

    def heuristic(self, state: World) -> float:
        return len(state.dirty) + max((abs(room - state.at) for room in state.dirty), default=0)

    def show(self, state: World) -> str:
        return "".join(
            f"[{'V' if room == state.at else ' '}{'*' if room in state.dirty else ' '}]" for room in self.rooms
        )

    def draw(self, path: Sequence[World]) -> str:
        return "\n".join(map(self.show, path))


class Cleaner(Agent[World, str]):
    def __init__(self, rooms: int) -> None:
        super().__init__()
        self.rooms = rooms

    def form_problem(self, state: World, goal: Any) -> Vacuum:
        return Vacuum(self.rooms, state.at, sorted(state.dirty))


def cleaning_story(house: Vacuum, random: Random) -> Iterator[str]:
    """The agent cleans, while someone spills dirt behind it."""
    agent, world, spills, known = Cleaner(len(house.rooms)), house.start, 0, 0
    while action := agent(world):
        if len(agent.plans) > known:
            known = len(agent.plans)
            yield f"{house.show(world)}  plans: {', '.join(agent.plans[-1].actions)}"
        world = house.act(world, action)
        yield f"{house.show(world)}  {action}"
        clean = [room for room in house.rooms if room != world.at and room not in world.dirty]
        if clean and spills < _MOST_SPILLS and random.random() < 0.5:
            room, spills = random.choice(clean), spills + 1
            world = World(world.at, world.dirty | {room})
            yield f"{house.show(world)}  dirt falls in room {room}"
    yield "Every room is clean."
