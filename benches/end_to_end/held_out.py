"""Journeys and bug reports that came after tuning. Once studied, move them out and add new ones."""

from .reporter import Reporter
from .scenario import Group
from .wander import wanderings
from .widgets import MAIL, PLACE, does

HELD_OUT = wanderings(range(501, 506), "held out")
HELD_OUT_PAIRS = Group("held out")


@HELD_OUT_PAIRS.add("swapped-filter")
def todo_wrong_filter(user: Reporter) -> None:
    user.tap(does("toggle", 2))
    user.tap(does("filter", "Active"))


@HELD_OUT_PAIRS.add("undeleted")
def mail_wrong_trash(user: Reporter) -> None:
    user.tap(MAIL, "Green Energy")
    user.tap(does("trash"))


@HELD_OUT_PAIRS.add("unnamed-route")
def map_wrong_route(user: Reporter) -> None:
    user.tap(PLACE, "Old Tower")
    user.tap(does("route"))


@HELD_OUT_PAIRS.add("next-photo")
def gallery_wrong_photo(user: Reporter) -> None:
    user.tap(does("open", 4))


@HELD_OUT_PAIRS.add("doubled-badge")
def shop_wrong_badge(user: Reporter) -> None:
    user.tap(does("more", 0))
    user.tap(does("more", 3))


@HELD_OUT_PAIRS.add("lost-footer")
def todo_broken_footer(user: Reporter) -> None:
    user.tap(does("toggle", 0))
    user.tap(does("clear"))


@HELD_OUT_PAIRS.add("flag-crash")
def mail_crash_on_flag(user: Reporter) -> None:
    user.tap(MAIL, "Amara Okafor")
    user.tap(does("flag"))


@HELD_OUT_PAIRS.add("clear-page")
def map_broken_page(user: Reporter) -> None:
    user.tap(does("kind", "Food"))
    user.tap(does("saved"))


@HELD_OUT_PAIRS.add("turn-crash")
def gallery_crash_on_turn(user: Reporter) -> None:
    user.tap(does("open", 2))
    user.tap(does("like"))
    user.tap(does("turn"))


@HELD_OUT_PAIRS.add("red-button")
def shop_broken_button(user: Reporter) -> None:
    user.tap(does("more", 2))
    user.tap(does("basket"))
