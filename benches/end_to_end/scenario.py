"""A scenario: steps on one app, and how they are recorded and judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from recordings.browser import open_page
from recordings.stage import ROOT, Footage, Stage
from recordings.takes import LEAD_IN

from .reporter import MissedStep, Reporter

APPS = ROOT / "benches/apps"
PX_PER_DP = 1.5
LEAD_OUT = 1.0
"""Further seconds after the last step, in which the reporter stops the recorder."""
JOURNEY_STEPS = range(8, 26)
TOLERANCES = {"tip": 10, "pinAcross": 15, "pinDown": 15}
"""In percent of the slider or the map. Every other part of an app's state must be equal."""

Steps = Callable[[Reporter], None]
State = Mapping[str, Any]


@dataclass(frozen=True)
class Scenario:
    """With a `fault`, it is recorded on the buggy app and ends in that fault's symptom."""

    name: str
    group: str
    steps: Steps
    fault: str | None = None
    conditions: tuple[str, ...] = ()
    """Words for the app's query while it is recorded, such as `gestures` or `dark`."""
    pause: float = 0.5
    fps: int = 30

    @property
    def app(self) -> str:
        return self.name.partition("_")[0]

    def unhurried(self) -> "Scenario":
        return replace(self, name=f"{self.name}_unhurried", pause=2)

    def footage(self) -> Footage:
        query = {"keyboard": "", "clock": "9:41", "faults": self.fault or ""}
        query |= dict.fromkeys(self.conditions, "")
        with open_page(PX_PER_DP) as page:
            stage = Stage(page, self.page(), urlencode(query), PX_PER_DP, self.fps)
            reporter = Reporter(stage, self.steps.__name__, self.pause)
            stage.wait(LEAD_IN)
            self.steps(reporter)
            stage.wait(LEAD_OUT)
            footage = stage.finish()
        if self.fault is None and len(reporter.steps) not in JOURNEY_STEPS:
            raise MissedStep(f"{len(reporter.steps)} steps are too few or too many")
        footage.notes["steps"] = reporter.steps
        return footage

    def page(self) -> Path:
        return APPS / self.app / "index.html"


class Group(list[Scenario]):
    """Collects scenarios: `@group.add()` above a function whose name begins with its app's."""

    def __init__(self, name: str) -> None:
        self.name = name

    def add(self, fault: str | None = None, gestures: bool = False) -> Callable[[Steps], None]:
        """With `gestures`, the reporter's phone has no navigation buttons."""
        conditions = ("gestures",) if gestures else ()
        return lambda steps: self.append(
            Scenario(steps.__name__, self.name, steps, fault, conditions)
        )


def difference(recorded: State, replayed: State) -> str | None:
    """The first way in which the app ended otherwise than in the recording."""
    wanted, done = recorded["history"], replayed.get("history", [])
    for number in range(max(len(wanted), len(done))):
        if wanted[number : number + 1] != done[number : number + 1]:
            got, expected = (each[number : number + 1] or "nothing" for each in (done, wanted))
            return f"action {number + 1} of {len(wanted)} is {got}, not {expected}"
    for key in sorted({*recorded, *replayed}):
        expected, got = recorded.get(key), replayed.get(key)
        if key in TOLERANCES and expected is not None and got is not None:
            if abs(got - expected) > TOLERANCES[key]:
                return f"{key} is {got:.0f}, not {expected:.0f} ± {TOLERANCES[key]}"
        elif got != expected:
            return f"{key} is {got}, not {expected}"
    return None
