"""Every run of the benchmark, in an order in which any beginning is a fair sample."""

from collections.abc import Iterator

from .held_out import HELD_OUT, HELD_OUT_PAIRS
from .pairs import PAIRS
from .profiles import ADB, SCREENS, TALL
from .runs import Run
from .scenario import Scenario
from .tuning import TUNING
from .wander import wanderings


def _mixed(*groups: list[Scenario]) -> list[Scenario]:
    """Each group's scenarios, spread evenly over the whole."""
    places = {each: number / len(group) for group in groups for number, each in enumerate(group)}
    return sorted(places, key=places.__getitem__)


JOURNEYS = _mixed(TUNING, wanderings(range(1, 5), "tuning"), HELD_OUT)
BUGS = _mixed(PAIRS, HELD_OUT_PAIRS)
UNHURRIED = [scenario.unhurried() for scenario in TUNING[:5]]
"""One journey of each app."""
REPEATS = 5
PARTS = ("screens", "pairs", "adb", "pace", "blind", "repeats")


def _round(part: str, scenarios: list[Scenario], turn: int, variant: str = "") -> list[Run]:
    """Each scenario on one profile; seven turns cover every pairing."""
    return [
        Run(part, scenario, SCREENS[(number + turn) % len(SCREENS)], variant)
        for number, scenario in enumerate(scenarios)
    ]


def _runs() -> Iterator[Run]:
    yield from (Run("pace", scenario, TALL) for scenario in UNHURRIED)
    yield from _round("screens", JOURNEYS, 0)
    for both in zip(*(_round("pairs", BUGS, 0, app) for app in ("buggy", "fixed")), strict=True):
        yield from both
    yield from (Run("adb", scenario, ADB) for scenario in JOURNEYS)
    yield from _round("blind", JOURNEYS, 0)
    later_turns = range(1, len(SCREENS))
    for turn in later_turns:
        yield from _round("screens", JOURNEYS, turn)
    for scenario in JOURNEYS:
        # The first of the repeats is the run in `screens`.
        yield from (Run("repeats", scenario, TALL, str(n)) for n in range(2, REPEATS + 1))


RUNS = list(_runs())
