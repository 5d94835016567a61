"""The named sets of recordings."""

from collections.abc import Callable, Iterator

from . import framing, scenes
from .indicators import Cursor, Dot, Overlay
from .takes import Take
from .typed import typing, typing_varied
from .video import CHANGED_FRAMES_ONLY, DITHERED_GIF, Recording

LEGACY, FLAT, VECTOR = Dot("legacy"), Dot("flat"), Dot("vector")
WHITE, BLACK, CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)
OVERLAYS = {
    "grey_disc": Overlay("disc", 44, (128, 128, 128, 120)),
    "blue_bordered": Overlay("disc", 44, (50, 150, 230, 128), (50, 150, 230, 255), 3),
    "red_small": Overlay("disc", 24, (235, 50, 50, 150), fade=0.1),
    "pale_large": Overlay("disc", 60, (255, 255, 255, 110), (60, 60, 60, 160), 1.5, fade=0.3),
    "ring": Overlay("disc", 38, CLEAR, (255, 150, 0, 255), 4),
    "opaque_dot": Overlay("disc", 26, (0, 190, 110, 255), fade=0),
    "growing": Overlay("disc", 50, (150, 80, 220, 130), grow=0.12),
    "shrinking": Overlay("disc", 40, (140, 140, 140, 170), WHITE, 2, shrink=True),
    "square": Overlay("square", 32, (250, 210, 0, 120), (200, 140, 0, 255), 2),
    "hand": Overlay("hand", 44, WHITE, BLACK, 1.5, fade=0.15),
}
WHITE_ARROW, BLACK_ARROW = (
    Cursor("arrow", 21, WHITE, BLACK, 1.2),
    Cursor("arrow", 23, BLACK, WHITE, 1.4),
)


def committed(seed: int) -> Iterator[Recording]:
    """The small recordings in testdata/videos."""

    def playground(scene: Callable[..., None], query: str, px_per_dp: float = 1) -> Take:
        return Take(scene, f"seed={seed}&layout={query}", px_per_dp=px_per_dp)

    yield Recording("demo.mp4", Take(scenes.demo, px_per_dp=1.5, fps=60), LEGACY)
    yield Recording("fling.mp4", Take(scenes.one_fling, fps=60), LEGACY)
    for fps in (30, 60):
        yield Recording(
            f"holds_{fps}fps.mp4", playground(scenes.holds, "blank&dark", 1.5), LEGACY, fps=fps
        )
    for dot in (LEGACY, FLAT, VECTOR):
        for ground, query in (("white", "blank"), ("black", "blank&dark")):
            yield Recording(
                f"{dot.look}_on_{ground}.mp4", playground(scenes.three_kinds, query, 1.5), dot
            )
    yield Recording("one_finger.mp4", Take(scenes.one_finger), FLAT)
    yield Recording("drag_pinch_rotate.mp4", playground(scenes.photo, "photo"), VECTOR)
    yield Recording("typing.mp4", playground(scenes.fast_typing, "chat&dark"), FLAT, fps=60)

    errand = Take(scenes.errand)
    yield Recording(
        "variable_rate.mp4", Take(scenes.one_finger), LEGACY, encoding=CHANGED_FRAMES_ONLY
    )
    yield Recording("dithered.gif", errand, LEGACY, fps=10, encoding=DITHERED_GIF)
    yield Recording("black_bars.mp4", errand, LEGACY, framing.black_bars())
    yield Recording("emulator_window.mp4", errand, LEGACY, framing.emulator_window())
    yield Recording("device_frame.mp4", errand, VECTOR, framing.device_frame())
    yield Recording("cursor.mp4", errand, WHITE_ARROW, framing.emulator_window())
    yield Recording("custom.mp4", errand, OVERLAYS["blue_bordered"])

    rotation = Take(scenes.rotation, px_per_dp=1.5)
    yield Recording("rotation_shrinks.mp4", rotation, LEGACY)
    yield Recording("rotation_turns.mp4", rotation, LEGACY, framing.full_screen(1.5, turns=True))
    yield Recording("recorder_bubble.mp4", playground(scenes.bubble, "settings&bubble"), LEGACY)
    yield Recording("recorder_shade.mp4", playground(scenes.shade, "settings"), LEGACY)
    yield Recording("no_indicator.mp4", playground(scenes.interrupted, "settings"), None)


def session(seed: int, number: int) -> Take:
    """Twelve random gestures; the sets share these, so each is filmed once."""
    seed = 100 * seed + number
    query = f"seed={seed}" + "&dark" * (number % 2) + "&flat" * (number % 3 == 2)
    return Take(scenes.browse, query, (seed, 12))


def custom(seed: int) -> Iterator[Recording]:
    for number, (name, overlay) in enumerate(OVERLAYS.items()):
        yield Recording(f"{name}.mp4", session(seed, number), overlay)


def bare(seed: int) -> Iterator[Recording]:
    for number in range(10):
        yield Recording(f"bare_{number}.mp4", session(seed, number), None)


def cursor(seed: int) -> Iterator[Recording]:
    framings = [framing.emulator_window(), None, framing.device_frame(), None]
    for number, around in enumerate(framings):
        arrow = WHITE_ARROW if number < 2 else BLACK_ARROW
        yield Recording(f"cursor_{number}.mp4", session(seed, number), arrow, around)


def long(seed: int) -> Iterator[Recording]:
    take = Take(scenes.browse, f"seed={seed}", (seed, 10), px_per_dp=3, fps=60)
    for seconds in (30, 300, 3600):
        yield Recording(f"{seconds}_seconds.mp4", take, LEGACY, at_least=seconds)


SETS = {
    make.__name__: make for make in (committed, custom, bare, cursor, long, typing, typing_varied)
}
