"""Every run of the benchmark, in an order in which any beginning is a fair sample."""

from collections.abc import Iterator

from .pairs import PAIRS
from .profiles import ADB, SCREENS, TALL
from .runs import Run
from .scenario import Scenario
from .tuning import TUNING

JOURNEYS = [*TUNING]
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
    for both in zip(*(_round("pairs", PAIRS, 0, app) for app in ("buggy", "fixed")), strict=True):
        yield from both
    yield from (Run("adb", scenario, ADB) for scenario in JOURNEYS)
    for turn in range(len(SCREENS)):
        if turn:
            yield from _round("screens", JOURNEYS, turn)
        yield from _round("blind", JOURNEYS, turn)
        # The first of the repeats is the run in `screens`.
        if 0 < turn < REPEATS:
            yield from (Run("repeats", scenario, TALL, str(turn + 1)) for scenario in JOURNEYS)


RUNS = list(_runs())
