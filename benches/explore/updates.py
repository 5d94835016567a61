"""Which of the planted changes `--since` shows, and what it says when there are none."""

import re
from typing import NamedTuple

from .crashes import ACTIONS
from .trial import Told, Trial

CHANGES = {
    "todo": {"new-wording": "Remove done", "stale-count": r"\d+ ?items left"},
    "mail": {
        "new-setting": "Quiet hours",
        "blank-message": "gone:.*(hope|details|know|changed|keep)",
    },
    "map": {"new-button": "Share", "wrong-minutes": r"Cycle: ?\d+ ?min"},
    "gallery": {"dead-button": "does nothing", "stale-position": r"\d+ ?of ?\d+"},
    "shop": {"total-nan": "NaN", "wrong-way": "Checkout.*another screen"},
}
"""For each app, its faults, and what a triple must say to have shown each."""


class Update(NamedTuple):
    shown: int
    triples: int
    actions: int
    fresh_actions: int
    """What the fresh exploration needed to find all that it did."""
    false_triples: int
    """Those of a run on the unchanged app."""


def _wording(change: Told) -> str:
    return f"{change['action']} {change['note']} came: {change['came']} gone: {change['gone']}"


def update(trial: Trial) -> Update:
    old, planted = trial.explore("old", "", "--max-actions", ACTIONS), CHANGES[trial.app]
    since = ("--since", trial.path("old"), "--max-actions", ACTIONS // 2)
    new, same = trial.explore("new", ",".join(planted), *since), trial.explore("same", "", *since)
    said = [_wording(change) for change in new.get("changes", [])]
    missed = [name for name, sign in planted.items() if not any(re.search(sign, it) for it in said)]
    result = Update(
        len(planted) - len(missed),
        len(said),
        new.get("actions", 0),
        old.get("last_discovery", 0),
        len(same.get("changes", [])),
    )
    print(f"{trial.path('new')}: {result}, missed {missed}", flush=True)
    return result


def tell_updates(updates: list[Update]) -> str:
    total = Update(*map(sum, zip(*updates, strict=True)))
    return (
        f"{total.shown} of {2 * len(updates)} changes are shown, in {total.triples} triples (at"
        f" most {max(it.triples for it in updates)} a run) and {total.actions} actions; the fresh"
        f" runs had {ACTIONS * len(updates)}, and their last news within {total.fresh_actions}."
        f" Unchanged apps give {total.false_triples} triples"
    )
