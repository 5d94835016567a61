"""Twenty planted bugs, each as a reporter may meet it: with their own items, and with detours."""

import random
from collections.abc import Callable

from end_to_end.reporter import Reporter
from end_to_end.widgets import MAIL, PLACE, PRODUCT, TODO, VIEWER, does, field

Steps = Callable[[Reporter, random.Random], None]
BUGS: dict[str, Steps] = {}
"""By `APP_FAULT`."""
SENDERS = ["Amara Okafor", "City Library", "Bruno Silva", "Green Energy"]
PLACES = ["Luna Cafe", "Old Tower", "Elm Park", "Fish Market"]
KINDS = ["Fruit", "Bakery", "Drinks"]


def bug(steps: Steps) -> None:
    BUGS[steps.__name__] = steps


def detour(app: str, way: int, user: Reporter, chance: random.Random) -> None:
    """One or two steps that have nothing to do with the bug, from the first screen and back."""
    match app, way:
        case "todo", 0:
            user.tap(does("filter", "Active"))
            user.tap(does("filter", "All"))
        case "todo", _:
            user.tap(does("remove", 3))
        case "mail", 0:
            user.tap(does("settings"))
            user.back()
        case "mail", _:
            user.tap(does("star", chance.randrange(4)))
        case "map", 0:
            user.tap(does("saved"))
            user.back()
        case "map", _:
            user.swipe("#map", 12 + 25j)
        case "gallery", 0:
            user.tap(does("tab", "Favourites"))
            user.tap('[data-do^="tab "]')
        case "gallery", _:
            user.tap(does("open", chance.randrange(6)))
            user.back()
        case "shop", 0:
            user.tap(does("kind", chance.choice(KINDS)))
            user.tap(does("kind", "All"))
        case _:
            user.tap(PRODUCT, chance.choice(["Oranges", "Green tea"]))
            user.back()


def _toggle(user: Reporter, chance: random.Random) -> None:
    for todo in chance.sample(range(3), chance.randint(1, 2)):
        user.tap(does("toggle", todo))


def _buy(user: Reporter, chance: random.Random, least: int) -> list[int]:
    products = chance.sample(range(4), chance.randint(least, least + 1))
    for product in products:
        user.tap(does("more", product))
    user.tap(does("basket"))
    return products


def _select(user: Reporter, chance: random.Random, least: int) -> None:
    first, *others = chance.sample(range(9), chance.randint(least, least + 1))
    user.long_press(does("open", first))
    for photo in others:
        user.tap(does("open", photo))


@bug
def todo_clear_crash(user: Reporter, chance: random.Random) -> None:
    _toggle(user, chance)
    if chance.random() < 0.5:
        user.tap(does("filter", "Completed"))
    user.tap(does("clear"))


@bug
def todo_slipped_row(user: Reporter, chance: random.Random) -> None:
    _toggle(user, chance)


@bug
def todo_undefined_title(user: Reporter, chance: random.Random) -> None:
    user.double_tap(TODO, chance.choice(["Buy oat milk", "Call the dentist", "Water the ferns"]))
    user.type(chance.choice([" now", " soon", " at 5"]) + "\n")


@bug
def todo_stale_count(user: Reporter, chance: random.Random) -> None:
    _toggle(user, chance)
    user.tap(does("filter", "Completed"))


@bug
def mail_negative_unread(user: Reporter, chance: random.Random) -> None:
    if chance.random() < 0.5:
        user.tap(MAIL, chance.choice(SENDERS))
        user.back()
    user.tap(does("readAll"))


@bug
def mail_send_crash(user: Reporter, chance: random.Random) -> None:
    user.tap(does("compose"))
    user.fill(field("to"), chance.choice(["hugo", "nora", "pia"]))
    user.tap(does("send"))


@bug
def mail_blank_message(user: Reporter, chance: random.Random) -> None:
    user.tap(MAIL, chance.choice(SENDERS))


@bug
def mail_rotate_crash(user: Reporter, chance: random.Random) -> None:
    user.tap(MAIL, chance.choice(SENDERS))
    user.rotate(acts=True)


@bug
def map_missing_tiles(user: Reporter, chance: random.Random) -> None:
    if chance.random() < 0.5:
        user.tap(does("kind", chance.choice(["Food", "Sights"])))
    user.tap(does("layer"))


@bug
def map_distance_nan(user: Reporter, chance: random.Random) -> None:
    user.tap(PLACE, chance.choice(PLACES))


@bug
def map_locate_crash(user: Reporter, chance: random.Random) -> None:
    user.tap(does("kind", chance.choice(["Food", "Parks", "Sights"])))
    user.tap(does("locate"), acts=False)
    user.answer(chance.choice(["While using the app", "Only this time"]))


@bug
def map_wrong_minutes(user: Reporter, chance: random.Random) -> None:
    user.tap(PLACE, chance.choice(PLACES))
    user.tap(does("route"))
    if chance.random() < 0.5:
        user.tap(does("mode"), "Bus")
    user.tap(does("mode"), "Cycle")


@bug
def gallery_delete_crash(user: Reporter, chance: random.Random) -> None:
    _select(user, chance, least=1)
    user.tap(does("deleteChosen"))


@bug
def gallery_squashed_photo(user: Reporter, chance: random.Random) -> None:
    user.tap(does("open", chance.randrange(9)))
    if chance.random() < 0.5:
        user.tap(does("like"))
    user.tap(does("turn"))


@bug
def gallery_selection_count(user: Reporter, chance: random.Random) -> None:
    _select(user, chance, least=3)


@bug
def gallery_stale_position(user: Reporter, chance: random.Random) -> None:
    user.tap(does("open", chance.randrange(9)))
    if chance.random() < 0.5:
        user.swipe(VIEWER, -200, flings=True)
    user.tap(does("delete"))


@bug
def shop_total_nan(user: Reporter, chance: random.Random) -> None:
    _buy(user, chance, least=1)
    user.fill("main input", chance.choice(["half", "sale", "may5"]) + "\n")


@bug
def shop_sort_crash(user: Reporter, chance: random.Random) -> None:
    user.tap(does("kind", chance.choice(KINDS)))
    user.tap(does("sorting"))
    user.tap(does("sort", chance.choice(["cents", "name"])))


@bug
def shop_collapsed_rows(user: Reporter, chance: random.Random) -> None:
    _buy(user, chance, least=2)


@bug
def shop_stale_total(user: Reporter, chance: random.Random) -> None:
    user.tap(does("more", chance.choice(_buy(user, chance, least=1))))
