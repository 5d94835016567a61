"""Results → Markdown tables. Runs that are still missing are left out of every count."""

from collections import Counter
from collections.abc import Iterable, Iterator

from .plan import REPEATS
from .profiles import ADB, SCREENS, TALL
from .runs import Result, Run

Results = list[tuple[Run, Result]]
GROUPS = ("tuning", "held out")
WANTED = {"buggy": "reproduced", "fixed": "not_reproduced"}


def succeeded(run: Run, result: Result) -> bool:
    """A pair is judged by replay's verdict, and everything else by the app's state alone."""
    return result.verdict == WANTED[run.variant] if run.part == "pairs" else result.fault is None


def line(run: Run, result: Result) -> str:
    if succeeded(run, result):
        return f"ok    {run.name}: {result.verdict} in {result.seconds:.0f} s"
    state = "" if run.part == "pairs" else f"{result.fault}; "
    return f"FAIL  {run.name}: {state}{result.verdict}: {result.reason}"


def _share(outcomes: Iterable[bool]) -> str:
    counts = Counter(outcomes)
    whole = counts.total()
    return f"{counts[True]} of {whole} ({100 * counts[True] / whole:.0f} %)" if whole else "–"


def _table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    titles = list(head)
    for row in [titles, ["---"] * len(titles), *rows]:
        yield f"| {' | '.join(map(str, row))} |"
    yield ""


def _journeys(results: Results) -> Iterator[str]:
    def cell(part: str, group: str, profile: str | None) -> str:
        return _share(
            succeeded(run, result)
            for run, result in results
            if (run.part, run.scenario.group) == (part, group)
            and profile in (None, run.profile.name)
        )

    def row(title: str, profile: str | None, part: str = "screens") -> list[str]:
        beside = "blind" if part == "screens" else ""
        return [title, *(cell(each, group, profile) for each in (part, beside) for group in GROUPS)]

    rows = [row(profile.name, profile.name) for profile in SCREENS]
    rows += [row("**All seven**", None), row(ADB.name, None, "adb")]
    yield from _table(["Profile", *GROUPS, *(f"blind, {group}" for group in GROUPS)], rows)


def _repeats(results: Results) -> Iterator[str]:
    rows = []
    for group in GROUPS:
        tries: dict[str, list[bool]] = {}
        for run, result in results:
            counts = run.part in ("screens", "repeats") and run.profile == TALL
            if counts and run.scenario.group == group:
                tries.setdefault(run.scenario.name, []).append(succeeded(run, result))
        whole = _share(all(each) for each in tries.values() if len(each) == REPEATS)
        rows.append([group, whole, _share(one for each in tries.values() for one in each)])
    yield from _table([f"On {TALL.name}", f"{REPEATS} times out of {REPEATS}", "Runs"], rows)


def _verdicts(results: Results) -> Iterator[str]:
    """Replay's verdicts where the right one is known."""
    rows = {
        f"{app} app, {group}": [
            result for run, result in results if (run.variant, run.scenario.group) == (app, group)
        ]
        for group in GROUPS
        for app in WANTED
    }
    for title, wanted in (("journey done", True), ("journey failed", False)):
        rows[title] = [
            result
            for run, result in results
            if run.part == "screens" and succeeded(run, result) == wanted
        ]
    counts = {title: Counter(result.verdict for result in each) for title, each in rows.items()}
    verdicts = sorted({verdict for each in counts.values() for verdict in each})
    yield from _table(
        ["Verdict", *(verdict.replace("_", " ") for verdict in verdicts)],
        ([title, *(each[verdict] for verdict in verdicts)] for title, each in counts.items()),
    )


def _pace(results: Results) -> Iterator[str]:
    rows = [
        [
            run.scenario.name,
            f"{result.recording_seconds:.1f} s",
            f"{result.seconds:.1f} s",
            f"{result.seconds / result.recording_seconds:.2f}" if not result.fault else "failed",
        ]
        for run, result in results
        if run.part == "pace"
    ]
    yield from _table(["2 s between actions", "Recording", "Replay", "Ratio"], rows)


def summarise(results: Results, planned: int) -> str:
    tables = [row for table in (_journeys, _repeats, _verdicts, _pace) for row in table(results)]
    return "\n".join([*tables, f"{len(results)} of {planned} runs have a result."])
