"""How soon each strategy finds the planted crashes, and how good their scripts get."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .trial import Told, Trial

ACTIONS = 300
"""The model's budget. Random taps get twice as many."""
REPLAYS = 5
LONG = 30
"""A script of this many steps counts as a long one."""


def _by_name(told: Told) -> dict[str, Told]:
    return {crash["summary"].split()[-1]: crash for crash in told.get("crashes", [])}


def _explore(trial: Trial, strategy: str, actions: int) -> dict[str, Told]:
    flags = ("--strategy", strategy, "--max-actions", actions)
    return _by_name(trial.explore(strategy, "planted", *flags))


class Race(NamedTuple):
    """After how many actions each crash was found."""

    model: dict[str, int]
    taps: dict[str, int]


def race(trial: Trial) -> Race:
    runs = _explore(trial, "model", ACTIONS), _explore(trial, "taps", 2 * ACTIONS)
    return Race(*({name: it["found_after"] for name, it in run.items()} for run in runs))


def _costs(races: list[Race], names: Callable[[Race], Iterable[str]]) -> str:
    """A miss counts as the taps' budget, which is twice the model's."""
    pairs = [[run.get(name, 2 * ACTIONS) for run in it] for it in races for name in names(it)]
    model, taps = (sum(pair[side] for pair in pairs) for side in (0, 1))
    return f"{model} actions to {taps} ({model / max(taps, 1):.2f}) for the {len(pairs)}"


def tell_races(races: list[Race]) -> str:
    found = [sum(len(run) for run in side) for side in zip(*races, strict=True)]
    return (
        f"of {3 * len(races)} crashes, the model finds {found[0]} in {ACTIONS} actions and random"
        f" taps {found[1]} in {2 * ACTIONS}; the model needs"
        f" {_costs(races, lambda it: it.model | it.taps)} that either finds, and"
        f" {_costs(races, lambda it: it.taps)} that the taps find"
    )


class Shrunk(NamedTuple):
    steps_taken: int
    excess: int
    """Steps beyond the known minimum."""
    replays: int
    """How many of the further replays reproduced."""


def shrink(trial: Trial) -> list[Shrunk]:
    """Minimises the script of each crash that the model found, as `explore` does by default."""
    results = []
    for name, crash in _explore(trial, "model", ACTIONS).items():
        script, short = trial.path("model") / crash["script"], trial.path(f"{name}.replay.yaml")
        told = trial.run(f"{name}.min", "planted", "minimize", script, "-o", short, "--force")
        again = trial.run(f"{name}.again", "planted", "replay", short, "--repeat", REPLAYS)
        runs = again.get("targets", [{"runs": []}])[0]["runs"]
        hits = sum(run["verdict"] == "reproduced" and name in run["crashes"][0] for run in runs)
        excess = told.get("steps", crash["steps_taken"] + 1) - 1 - int(name.split("_")[1])
        results.append(Shrunk(crash["steps_taken"], excess, hits))
        print(f"{script}: {name} {results[-1]} in {told.get('runs')} runs", flush=True)
    return results


def tell_shrunk(trials: Iterable[list[Shrunk]]) -> str:
    every = [it for trial in trials for it in trial]
    long = [it for it in every if it.steps_taken >= LONG]
    steady = sum(it.replays == REPLAYS for it in every)
    short, cut = (sum(it.excess <= 1 for it in some) for some in (every, long))
    return (
        f"{steady} of {len(every)} scripts replay {REPLAYS} times out of {REPLAYS}; {short} are"
        f" within a step of the minimum, as are {cut} of the {len(long)} that had {LONG} or more"
    )
