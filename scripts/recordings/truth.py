"""Describes a recording in the scorer's format; docs/testing.md lists the fields."""

from typing import Any

from .framing import Framing, Viewport
from .gestures import Gesture, Point
from .stage import SCREEN, Footage


def _pair(point: Point) -> list[float]:
    return [round(point.real, 2), round(point.imag, 2)]


def _gesture(gesture: Gesture, viewport: Viewport) -> dict[str, Any]:
    first, *others = gesture.strokes
    label = {
        "kind": gesture.kind,
        "name": gesture.name,
        "start": round(gesture.start, 4),
        "end": round(gesture.end, 4),
        "from": _pair(viewport.place(first.points[0])),
    }
    if gesture.kind in ("swipe", "multi"):
        label["to"] = _pair(viewport.place(first.points[-1]))
    if gesture.kind == "swipe":
        label["release_dp_per_s"] = round(abs(first.release_velocity()))
    if others:
        label["others"] = [_pair(viewport.place(stroke.points[0])) for stroke in others]
    return label | gesture.notes


def describe(footage: Footage, framing: Framing) -> dict[str, Any]:
    """Everything but the indicator and the encoded file's duration."""
    viewports: list[tuple[float, Viewport]] = []
    for shot in footage.shots:
        viewport = framing.viewport(shot.landscape)
        if not viewports or viewport != viewports[-1][1]:
            viewports.append((shot.time, viewport))

    def viewport_at(time: float) -> Viewport:
        return next(viewport for start, viewport in reversed(viewports) if start <= time)

    return {
        "labels": "generated",
        "width": framing.backdrop.width,
        "height": framing.backdrop.height,
        "screen_dp": SCREEN,
        "viewports": [
            {"start": round(start, 4), **viewport._asdict()} for start, viewport in viewports
        ],
        "gestures": [_gesture(gesture, viewport_at(gesture.start)) for gesture in footage.gestures],
        **footage.notes,
    }


def repeated(truth: dict[str, Any], times: int) -> dict[str, Any]:
    """The truth of a clip played `times` times over. Each seam is a change that no touch caused."""
    starts = [n * truth["duration"] for n in range(times)]
    gestures = [
        label
        | {
            key: round(label[key] + start, 4)
            for key in ("start", "end", "scroll_end")
            if key in label
        }
        for start in starts
        for label in truth["gestures"]
    ]
    changes = [
        start + time for start in starts for time in [0, *truth.get("untouched_changes", [])]
    ]
    return truth | {
        "duration": round(times * truth["duration"], 4),
        "gestures": gestures,
        "untouched_changes": [round(time, 4) for time in changes[1:]],
    }
