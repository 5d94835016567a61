"""Journeys and bug reports written after tuning. Once studied, move them out and write new ones."""

from .reporter import Reporter
from .scenario import Group
from .widgets import (
    MAIL,
    MAP,
    NEW_TODO,
    PLACE,
    PRODUCT,
    RADIO,
    SEARCH,
    TODO,
    VIEWER,
    does,
    field,
    switch,
)

HELD_OUT = Group("held out")
HELD_OUT_PAIRS = Group("held out")


@HELD_OUT.add()
def shop_gift(user: Reporter) -> None:
    user.tap(does("kind", "Drinks"))
    user.tap(PRODUCT, "Cider")
    user.tap(does("more"))
    user.tap(does("more"))
    user.tap(does("basket"))
    user.fill("main input", "gift5\n")
    user.tap(does("checkout"))
    user.tap(field("door"))
    user.slide(".noUi-handle", "#tip", 0.8)
    user.tap(does("order"))
    user.tap(does("track"), acts=False)
    user.answer("Allow")


@HELD_OUT.add(gestures=True)
def todo_plan(user: Reporter) -> None:
    user.tap(does("filter", "Active"))
    user.drag(TODO, "Fix the bike", onto="Water the ferns")
    user.fill(NEW_TODO, "Post 3 cards\n")
    user.tap(does("remove", 1))
    user.scroll(260)
    user.tap(does("toggle", 11))
    user.tap(does("filter", "Completed"))
    user.tap(does("remove", 4))


@HELD_OUT.add()
def mail_forward(user: Reporter) -> None:
    user.fill(SEARCH, "chess\n")
    user.tap(MAIL, "Hugo Martin")
    user.tap(does("forward"))
    user.fill(field("to"), "Pia")
    user.tap(does("send"))
    user.tap(does("flag"))
    user.back()
    user.tap(does("star", 11))


@HELD_OUT.add()
def map_tour(user: Reporter) -> None:
    user.tap(does("kind", "Sights"))
    user.swipe(MAP, 90 + 10j)
    user.tap(PLACE, "Opera")
    user.tap(does("save"))
    user.tap(does("route"))
    user.tap(does("mode"), "Cycle")
    user.tap(does("back"))
    user.tap(does("close"))
    user.pinch(MAP, 0.5)
    user.tap(does("layer"))
    user.tap(does("saved"))
    user.tap(".line", "Opera")


@HELD_OUT.add()
def gallery_cull(user: Reporter) -> None:
    user.long_press(does("open", 3))
    user.tap(does("open", 8))
    user.tap(does("deleteChosen"))
    user.tap(does("open", 10))
    user.swipe(VIEWER, 210 - 10j, flings=True)
    user.double_tap(VIEWER)
    user.pinch(VIEWER, 0.35)
    user.tap(does("like"))
    user.tap(does("back"))
    user.tap(does("tab", "Favourites"))


@HELD_OUT.add(gestures=True)
def shop_sideways(user: Reporter) -> None:
    user.tap(does("sorting"))
    user.tap(does("sort", "cents"))
    user.tap(does("more", 7))
    user.rotate()
    user.tap(does("more", 10))
    user.tap(does("basket"))
    user.tap(does("more", 7))
    user.rotate()
    user.back()
    user.scroll(380, flings=True)
    user.tap(PRODUCT, "Melon")


@HELD_OUT.add()
def todo_correct(user: Reporter) -> None:
    user.double_tap(TODO, "Call the dentist")
    user.type(" at 9\n")
    user.scroll(380, flings=True)
    user.tap(does("toggle", 17))
    user.drag(TODO, "Back up photos", onto="Sort the attic")
    user.tap(does("clear"))
    user.scroll(-380, flings=True)
    user.tap(does("toggle", 1))


@HELD_OUT.add(gestures=True)
def mail_quiet(user: Reporter) -> None:
    user.long_press(MAIL, "City Library")
    user.tap(".actions-button", "Mark as unread")
    user.scroll(340)
    user.swipe("#inbox li", -160, "Farah Aziz", flings=True)
    user.tap(does("archive", 8))
    user.tap(does("settings"))
    user.tap(switch("Show previews"))
    user.tap(RADIO, "By hand")
    user.tap(switch("Load images"))
    user.back()


@HELD_OUT.add(gestures=True)
def map_private(user: Reporter) -> None:
    user.tap(does("locate"), acts=False)
    user.answer("Don’t allow")
    user.fill(SEARCH, "rose\n")
    user.tap(does("save"))
    user.tap(does("close"))
    user.double_tap(MAP, aside=-60 - 70j)
    user.rotate()
    user.tap(does("kind", "Parks"))
    user.tap(does("saved"))
    user.back()


@HELD_OUT.add(gestures=True)
def gallery_album(user: Reporter) -> None:
    user.scroll(300)
    user.tap(does("open", 16))
    user.tap(does("turn"))
    user.swipe(VIEWER, -230)
    user.tap(does("edit"))
    user.type("Lake view\n")
    user.tap(does("like"))
    user.back()
    user.tap(does("tab", "Favourites"))
    user.long_press(does("open", 7))
    user.tap(does("deleteChosen"))


@HELD_OUT_PAIRS.add("negative-count")
def shop_wrong_quantity(user: Reporter) -> None:
    user.tap(PRODUCT, "Pears")
    user.tap(does("less"))


@HELD_OUT_PAIRS.add("skipped-first")
def todo_wrong_toggle(user: Reporter) -> None:
    user.tap(does("remove", 3))
    user.tap(does("toggleAll"))


@HELD_OUT_PAIRS.add("archive-crash")
def mail_crash_on_archive(user: Reporter) -> None:
    user.tap(does("star", 1))
    user.swipe("#inbox li", -150, "City Library")
    user.tap(does("archive", 1))


@HELD_OUT_PAIRS.add("unnamed-places")
def map_wrong_names(user: Reporter) -> None:
    user.tap(PLACE, "Old Tower")
    user.tap(does("save"))
    user.tap(does("saved"))


@HELD_OUT_PAIRS.add("upside-down")
def gallery_broken_grid(user: Reporter) -> None:
    user.long_press(does("open", 2))
    user.tap(does("likeChosen"))
    user.tap(does("tab", "Favourites"))
