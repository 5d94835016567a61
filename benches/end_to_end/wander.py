"""Journeys that nobody wrote: each step is drawn from what the app's screen then allows."""

import random
from collections.abc import Callable
from typing import NamedTuple

from .reporter import Reporter
from .scenario import Scenario
from .widgets import MAIL, MAP, NEW_TODO, PLACE, PRODUCT, RADIO, SEARCH, TODO, VIEWER, does

STEPS = (9, 16)
WORDS = ["plum", "Rain", "north gate", "Room 12", "x9", "blue door", "Otto", "be quick", "2 kg"]

Act = Callable[[Reporter, str, random.Random], None]


class Move(NamedTuple):
    """`act` gets one of the widgets that `selector` matches and a finger can reach."""

    selector: str
    act: Act
    weight: float = 1


def _tap(user: Reporter, widget: str, _: random.Random) -> None:
    user.tap(widget)


def _hold(user: Reporter, widget: str, _: random.Random) -> None:
    user.long_press(widget)


def _back(user: Reporter, _: str, __: random.Random) -> None:
    user.back()


def _scroll(user: Reporter, _: str, chance: random.Random) -> None:
    user.scroll(chance.uniform(200, 380) * chance.choice((1, 1, 1, -1)), chance.random() < 0.4)


def _fill(words: list[str], ending: str = "\n") -> Act:
    return lambda user, field, chance: user.fill(field, chance.choice(words) + ending)


def _allow(user: Reporter, widget: str, chance: random.Random) -> None:
    if user.was_asked():
        return
    user.tap(widget, acts=False)
    user.tap(user.pick(".sys-permission button", chance) or "")


def _sideways(selector: str) -> Act:
    def act(user: Reporter, _: str, chance: random.Random) -> None:
        user.rotate()
        if widget := user.pick(selector, chance):
            user.tap(widget)
        user.rotate()

    return act


def _edit_todo(user: Reporter, row: str, chance: random.Random) -> None:
    user.double_tap(row)
    user.type(f" {chance.choice(WORDS)}\n")


def _move_todo(user: Reporter, _: str, chance: random.Random) -> None:
    if len(titles := user.texts(TODO)) > 1:
        title, onto = chance.sample(titles, 2)
        user.drag(TODO, title, onto)


def _hold_mail(user: Reporter, row: str, chance: random.Random) -> None:
    user.long_press(row)
    user.tap(user.pick(".actions-button", chance) or "")


def _archive(user: Reporter, row: str, chance: random.Random) -> None:
    user.swipe(row, chance.uniform(-170, -140), flings=chance.random() < 0.4)
    user.tap(does("archive"))


def _pan(user: Reporter, _: str, chance: random.Random) -> None:
    way = chance.choice((1, -1, 1j, -1j)) * complex(
        chance.uniform(70, 120), chance.uniform(-15, 15)
    )
    user.swipe(MAP, way)


def _page(user: Reporter, _: str, chance: random.Random) -> None:
    user.swipe(VIEWER, -chance.uniform(190, 230), flings=chance.random() < 0.6)


def _zoom_photo(user: Reporter, _: str, chance: random.Random) -> None:
    if chance.random() < 0.5:
        user.double_tap(VIEWER)
    else:
        user.pinch(VIEWER, chance.uniform(2, 2.4))
    user.double_tap(VIEWER)


def _rename(user: Reporter, button: str, chance: random.Random) -> None:
    user.tap(button)
    user.type(f"{chance.choice(WORDS)}\n")


def _tip(user: Reporter, _: str, chance: random.Random) -> None:
    here = user.share_along(".noUi-handle", "#tip")
    user.slide(".noUi-handle", "#tip", (here + chance.uniform(0.25, 0.55)) % 0.95)


def _taps(**weights: float) -> list[Move]:
    return [Move(does(action), _tap, weight) for action, weight in weights.items()]


MOVES = {
    "todo": [
        *_taps(toggle=4, remove=2, filter=2, clear=0.5, toggleAll=0.3),
        Move(NEW_TODO, _fill(WORDS)),
        Move(TODO, _edit_todo),
        Move(TODO, _move_todo),
        Move(TODO, _scroll, 1.5),
        Move(TODO, _sideways(does("toggle")), 0.3),
    ],
    "mail": [
        *_taps(star=2, readAll=0.3, settings=1, compose=0.7, reply=1, forward=1),
        *_taps(flag=1, trash=1, send=1, back=1),
        Move(MAIL, _tap, 3),
        Move(MAIL, _hold_mail),
        Move(MAIL, _scroll, 1.5),
        Move("#inbox li", _archive),
        Move(SEARCH, _fill(["an", "er", "in"]), 0.5),
        Move("#draft input[value='']", _fill(WORDS, ""), 2),
        Move(".toggle:not(:has([name=Notifications]))", _tap, 3),
        Move(".item-radio:not(:has(:checked)) .item-title", _tap),
        Move(RADIO, _scroll),
        Move(f":is({does('flag')}, {RADIO})", _back, 0.7),
    ],
    "map": [
        *_taps(kind=1.5, save=2, close=1.5, route=2, mode=3, layer=0.5, saved=0.7),
        *_taps(visit=2, back=1),
        Move(f"{PLACE}:not(:has(.bi-person-fill))", _tap, 4),
        Move(does("locate"), _allow, 0.5),
        Move(does("back"), _back),
        Move(SEARCH, _fill(["duck", "Opera", "fish", "museum"]), 0.7),
        Move(MAP, _pan),
        Move(MAP, lambda user, *_: user.pinch(MAP, 2), 0.4),
    ],
    "gallery": [
        *_taps(open=4, tab=0.7, like=2, turn=1, delete=0.7, back=1),
        *_taps(likeChosen=2, deleteChosen=1.5, unselect=0.5),
        Move("#grid div", _hold),
        Move("#grid div", _scroll),
        Move(does("shoot"), _allow, 0.5),
        Move(does("edit"), _rename),
        Move(does("back"), _back),
        Move(".swiper:has(.swiper-slide-next)", _page, 2),
        Move(VIEWER, _zoom_photo, 0.7),
        Move(VIEWER, _sideways(does("like")), 0.3),
    ],
    "shop": [
        *_taps(kind=1.5, more=4, less=1, basket=1.5, checkout=4, order=1, sorting=0.5),
        *_taps(sort=1, back=0.7),
        Move(f"main:has(.nav-pills) {PRODUCT.removeprefix('main ')}", _tap),
        Move(does("product"), _scroll),
        Move(does("product"), _sideways(does("more")), 0.3),
        Move(does("back"), _back, 0.7),
        Move(f"{does('promo')} input", _fill(WORDS)),
        Move("#order input[type=text]:not(:focus)", _fill(WORDS, ""), 0.7),
        Move(".form-check:not(:has([type=radio]:checked))", _tap, 2),
        Move(".noUi-handle", _tip, 2),
        Move(does("track"), _allow, 2),
    ],
}


def wandering(app: str, seed: int, group: str) -> Scenario:
    """On odd seeds, the reporter's phone has no navigation buttons."""

    def steps(user: Reporter) -> None:
        chance = random.Random(f"{app} {seed}")
        length = chance.randint(*STEPS)
        while len(user.steps) < length:
            moves = [move for move in MOVES[app] if user.texts(move.selector)]
            [move] = chance.choices(moves, [move.weight for move in moves])
            move.act(user, user.pick(move.selector, chance) or "", chance)

    steps.__name__ = f"{app}_seed_{seed}"
    return Scenario(steps.__name__, group, steps, conditions=("gestures",) * (seed % 2))


def wanderings(seeds: range, group: str) -> list[Scenario]:
    return [wandering(app, seed, group) for seed in seeds for app in MOVES]
