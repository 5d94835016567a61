"""Journeys and bug reports that came after tuning. Once studied, move them out and add new ones."""

from .reporter import Reporter
from .scenario import Group
from .wander import wanderings
from .widgets import NEW_TODO, PLACE, SEARCH, does

HELD_OUT = wanderings(range(100, 105), "held out")
HELD_OUT_PAIRS = Group("held out")


@HELD_OUT_PAIRS.add("next-removed")
def todo_wrong_removal(user: Reporter) -> None:
    user.tap(does("toggle", 0))
    user.tap(does("remove", 2))


@HELD_OUT_PAIRS.add("next-starred")
def mail_wrong_star(user: Reporter) -> None:
    user.tap(does("readAll"))
    user.tap(does("star", 1))


@HELD_OUT_PAIRS.add("inverted-filter")
def map_wrong_filter(user: Reporter) -> None:
    user.tap(does("layer"))
    user.tap(does("kind", "Parks"))


@HELD_OUT_PAIRS.add("missing-tools")
def gallery_broken_tools(user: Reporter) -> None:
    user.tap(does("tab", "Favourites"))
    user.tap(does("open", 7))


@HELD_OUT_PAIRS.add("reversed-order")
def shop_wrong_order(user: Reporter) -> None:
    user.tap(does("sorting"))
    user.tap(does("sort", "name"))


@HELD_OUT_PAIRS.add("add-crash")
def todo_crash_on_add(user: Reporter) -> None:
    user.tap(does("filter", "Active"))
    user.fill(NEW_TODO, "Get stamps\n")


@HELD_OUT_PAIRS.add("doubled-results")
def mail_wrong_results(user: Reporter) -> None:
    user.tap(does("star", 0))
    user.fill(SEARCH, "garden\n")


@HELD_OUT_PAIRS.add("save-crash")
def map_crash_on_save(user: Reporter) -> None:
    user.tap(PLACE, "Fish Market")
    user.tap(does("save"))


@HELD_OUT_PAIRS.add("object-name")
def gallery_wrong_name(user: Reporter) -> None:
    user.tap(does("open", 1))
    user.tap(does("edit"))
    user.type("Dawn\n")


@HELD_OUT_PAIRS.add("lost-pictures")
def shop_broken_pictures(user: Reporter) -> None:
    user.tap(does("more", 1))
    user.tap(does("kind", "Drinks"))
