"""The timetable of some feeds: from the cache, or built."""

from collections.abc import Sequence

from planner.base.collector import no_collections
from planner.base.errors import FeedError
from planner.base.terminal import log
from planner.feeds.files import Source
from planner.feeds.gtfs.problems import Problem, summary
from planner.timetable.cache import Entry, digest
from planner.timetable.code_version import code_version
from planner.timetable.tables import Timetable

LARGE_FEED = 5_000_000  # bytes
BUILDERS = ("planner.feeds.gtfs.schedule", "planner.timetable.build", "planner.timetable.store")


def load_timetable(sources: Sequence[Source], encoding: str | None, warns: bool = True) -> Timetable:
    """If it `warns`, a build logs the feeds' problems."""
    digests = [source.digest() for source in sources]
    origin = repr([(source.name, source.origin, source.part) for source in sources])

    def build() -> Timetable:
        with no_collections():
            timetable = _built(sources, encoding)
        if digests != [source.digest() for source in sources]:
            raise FeedError("The feed changed while it was being read. Try again.")
        timetable.about["version"] = feed_version(sources, digests, encoding)
        timetable.about["origin"] = digest(origin)
        if warns and (problems := [Problem(**problem) for problem in timetable.about["problems"]]):
            log.getChild("problems").warning(summary(problems))
        return timetable

    return Entry("timetable", Timetable, origin, digest(code_version(*BUILDERS), encoding or "", *digests)).get(build)


def _built(sources: Sequence[Source], encoding: str | None) -> Timetable:
    from planner.kernels.aside import start_compiling

    if sum(source.size() for source in sources) > LARGE_FEED:
        start_compiling()  # before the slow imports too
    from planner.feeds.gtfs.schedule import read_schedule
    from planner.timetable.build import build_timetable

    return build_timetable(read_schedule(sources, encoding))


def feed_version(sources: Sequence[Source], digests: Sequence[str], encoding: str | None) -> str:
    return digest(encoding or "", *digests, *(source.name for source in sources))[:16]
