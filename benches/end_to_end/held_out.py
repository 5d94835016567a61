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


@HELD_OUT.add(gestures=True)
def todo_weekend(user: Reporter) -> None:
    user.tap(does("remove", 6))
    user.fill(NEW_TODO, "Mow the lawn\n")
    user.tap(does("toggle", 18))
    user.drag(TODO, "Water the ferns", onto="Return books")
    user.scroll(300)
    user.double_tap(TODO, "Order candles")
    user.type(" soon\n")
    user.tap(does("filter", "Active"))
    user.tap(does("toggle", 2))


@HELD_OUT.add()
def mail_alerts(user: Reporter) -> None:
    user.tap(does("star", 4))
    user.tap(does("settings"))
    user.tap(switch("Notifications"), acts=False)
    user.answer("Don’t allow")
    user.tap(RADIO, "By hand")
    user.scroll(300)
    user.tap(switch("Block trackers"))
    user.tap(switch("Group threads"))
    user.back()
    user.swipe("#inbox li", -150, "Dana Levi")
    user.tap(does("archive", 5))


@HELD_OUT.add()
def map_outing(user: Reporter) -> None:
    user.tap(does("locate"), acts=False)
    user.answer("Only this time")
    user.tap(PLACE, "Elm Park")
    user.tap(does("route"))
    user.tap(does("mode"), "Bus")
    user.back()
    user.tap(does("close"))
    user.swipe(MAP, -20 + 110j)
    user.pinch(MAP, 2)
    user.tap(does("kind", "Food"))
    user.tap(does("saved"))


@HELD_OUT.add(gestures=True)
def gallery_sort_out(user: Reporter) -> None:
    user.long_press(does("open", 6))
    user.tap(does("open", 2))
    user.tap(does("likeChosen"))
    user.tap(does("tab", "Favourites"))
    user.tap(does("open", 6))
    user.swipe(VIEWER, -210, flings=True)
    user.rotate()
    user.tap(does("turn"))
    user.rotate()
    user.tap(does("delete"))
    user.back()
    user.tap(does("tab", "Photos"))


@HELD_OUT.add()
def shop_party(user: Reporter) -> None:
    user.tap(does("kind", "Bakery"))
    user.tap(does("more", 10))
    user.tap(PRODUCT, "Scones")
    user.tap(does("more"))
    user.tap(does("basket"))
    user.tap(does("more", 10))
    user.tap(does("checkout"))
    user.slide(".noUi-handle", "#tip", 0.5)
    user.fill(field("street"), "9 Oak Way")
    user.tap(does("order"))


@HELD_OUT.add()
def todo_finish(user: Reporter) -> None:
    user.scroll(380, flings=True)
    user.tap(does("toggle", 15))
    user.tap(does("remove", 13))
    user.tap(does("filter", "Completed"))
    user.rotate()
    user.tap(does("toggle", 4))
    user.rotate()
    user.tap(does("clear"))
    user.tap(does("filter", "All"))
    user.tap(does("toggleAll"))


@HELD_OUT.add(gestures=True)
def mail_answer(user: Reporter) -> None:
    user.fill(SEARCH, "boat\n")
    user.tap(MAIL, "Jonas Berg")
    user.tap(does("flag"))
    user.tap(does("reply"))
    user.fill(field("text"), "Is it sold")
    user.tap(does("send"))
    user.tap(does("back"))
    user.long_press(MAIL, "Jonas Berg")
    user.tap(".actions-button", "Mark as unread")


@HELD_OUT.add(gestures=True)
def map_wander(user: Reporter) -> None:
    user.tap(does("layer"))
    user.double_tap(MAP, aside=50 - 60j)
    user.swipe(MAP, 100 - 15j, flings=True)
    user.long_press(MAP)
    user.tap(does("save"))
    user.fill(SEARCH, "noodle\n")
    user.tap(does("route"))
    user.tap(does("mode"), "Cycle")
    user.back()


@HELD_OUT.add()
def gallery_caption(user: Reporter) -> None:
    user.scroll(360, flings=True)
    user.tap(does("open", 28))
    user.tap(does("like"))
    user.double_tap(VIEWER)
    user.double_tap(VIEWER)
    user.swipe(VIEWER, 220)
    user.tap(does("edit"))
    user.type("Dusk 4\n")
    user.tap(does("back"))
    user.tap(does("tab", "Favourites"))


@HELD_OUT.add(gestures=True)
def shop_bargains(user: Reporter) -> None:
    user.tap(does("sorting"))
    user.tap(does("sort", "name"))
    user.scroll(300)
    user.tap(does("more", 5))
    user.tap(does("more", 15))
    user.tap(does("basket"))
    user.tap(does("less", 5))
    user.fill("main input", "save2")
    user.tap("main button", "Apply")
    user.back()
    user.tap(does("basket"))


@HELD_OUT_PAIRS.add("toggleAll_3")
def todo_crash_on_all(user: Reporter) -> None:
    user.tap(does("remove", 2))
    user.tap(does("filter", "Active"))
    user.tap(does("toggleAll"))


@HELD_OUT_PAIRS.add("wrong-sender")
def mail_wrong_sender(user: Reporter) -> None:
    user.tap(MAIL, "Chen Wei")
    user.tap(does("reply"))


@HELD_OUT_PAIRS.add("sunken-card")
def map_broken_card(user: Reporter) -> None:
    user.tap(does("kind", "Food"))
    user.tap(PLACE, "Luna Cafe")


@HELD_OUT_PAIRS.add("dead-button")
def gallery_dead_turn(user: Reporter) -> None:
    user.tap(does("open", 7))
    user.tap(does("turn"), acts=False)


@HELD_OUT_PAIRS.add("wrong-way")
def shop_wrong_page(user: Reporter) -> None:
    user.tap(does("more", 4))
    user.tap(does("basket"))
    user.tap(does("checkout"))
