"""The journeys whose failures were studied while convert, locate and replay were written."""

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

TUNING = Group("tuning")


@TUNING.add()
def todo_tidy(user: Reporter) -> None:
    user.tap(does("toggle", 1))
    user.tap(does("toggle", 3))
    user.tap(does("remove", 2))
    user.tap(does("filter", "Completed"))
    user.tap(does("toggle", 4))
    user.tap(does("filter", "Active"))
    user.tap(does("remove", 5))
    user.tap(does("clear"))
    user.tap(does("filter", "All"))


@TUNING.add()
def mail_triage(user: Reporter) -> None:
    user.tap(does("star", 1))
    user.tap(MAIL, "Bruno Silva")
    user.tap(does("flag"))
    user.back()
    user.swipe("#inbox li", -150, "Green Energy")
    user.tap(does("archive", 3))
    user.long_press(MAIL, "Chen Wei")
    user.tap(".actions-button", "Snooze")
    user.tap(does("readAll"))


@TUNING.add()
def map_explore(user: Reporter) -> None:
    user.tap(does("kind", "Food"))
    user.tap(PLACE, "Luna Cafe")
    user.tap(does("save"))
    user.tap(does("close"))
    user.pinch(MAP, 2)
    user.swipe(MAP, 70 - 10j)
    user.tap(PLACE, "Fish Market")
    user.tap(does("route"))
    user.tap(does("mode"), "Bus")
    user.back()


@TUNING.add()
def gallery_browse(user: Reporter) -> None:
    user.tap(does("open", 4))
    user.swipe(VIEWER, -190, flings=True)
    user.tap(does("like"))
    user.swipe(VIEWER, -200 + 12j, flings=True)
    user.double_tap(VIEWER)
    user.double_tap(VIEWER)
    user.tap(does("turn"))
    user.back()
    user.tap(does("tab", "Favourites"))


@TUNING.add()
def shop_order(user: Reporter) -> None:
    user.tap(does("more", 1))
    user.tap(does("more", 3))
    user.tap(does("basket"))
    user.tap(does("more", 3))
    user.tap(does("checkout"))
    user.tap(".form-check", "Express")
    user.slide(".noUi-handle", "#tip", 0.6)
    user.fill(field("person"), "Ada Moss")
    user.tap(does("order"))


@TUNING.add(gestures=True)
def mail_reply(user: Reporter) -> None:
    user.scroll(300)
    user.tap(MAIL, "Emil Novak")
    user.tap(does("reply"))
    user.fill(field("text"), "see you at 7")
    user.tap(does("send"))
    user.back()
    user.tap(does("star", 8))


@TUNING.add(gestures=True)
def gallery_rename(user: Reporter) -> None:
    user.tap(does("shoot"), acts=False)
    user.answer("Only this time")
    user.tap(does("open", 36))
    user.tap(does("edit"))
    user.type("Hills 2\n")
    user.pinch(VIEWER, 2.2)
    user.tap(does("like"))
    user.back()


@TUNING.add()
def mail_search(user: Reporter) -> None:
    user.scroll(400, flings=True)
    user.scroll(400, flings=True)
    user.tap(MAIL, "Swim Centre")
    user.tap(does("trash"))
    user.tap(does("compose"))
    user.fill(field("to"), "nora")
    user.fill(field("subject"), "Books")
    user.tap(does("send"))
    user.tap(does("star", 20))


@TUNING.add(gestures=True)
def map_pin(user: Reporter) -> None:
    user.tap(does("kind", "Parks"))
    user.swipe(MAP, 15 + 130j, flings=True)
    user.long_press(MAP)
    user.tap(does("save"))
    user.tap(does("saved"))
    user.back()
    user.tap(does("close"))
    user.swipe(MAP, -140 + 20j)
    user.tap(does("kind", "Sights"))


@TUNING.add(gestures=True)
def shop_weekly(user: Reporter) -> None:
    user.tap(does("kind", "Fruit"))
    user.tap(does("more", 0))
    user.tap(does("more", 9))
    user.tap(does("more", 9))
    user.tap(does("kind", "Bakery"))
    user.tap(PRODUCT, "Croissant")
    user.tap(does("more"))
    user.tap(does("basket"))
    user.tap(does("less", 0))
    user.back()
    user.tap(does("back"))
    user.tap(does("kind", "All"))
    user.scroll(320)
    user.tap(does("more", 11))
    user.tap(does("basket"))
    user.tap(does("checkout"))
    user.slide(".noUi-handle", "#tip", 0.35)
    user.fill(field("street"), "5 Elm Road")
    user.tap(does("order"))


@TUNING.add()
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


@TUNING.add(gestures=True)
def todo_plan(user: Reporter) -> None:
    user.tap(does("filter", "Active"))
    user.drag(TODO, "Fix the bike", onto="Water the ferns")
    user.fill(NEW_TODO, "Post 3 cards\n")
    user.tap(does("remove", 1))
    user.scroll(260)
    user.tap(does("toggle", 11))
    user.tap(does("filter", "Completed"))
    user.tap(does("remove", 4))


@TUNING.add()
def mail_forward(user: Reporter) -> None:
    user.fill(SEARCH, "chess\n")
    user.tap(MAIL, "Hugo Martin")
    user.tap(does("forward"))
    user.fill(field("to"), "Pia")
    user.tap(does("send"))
    user.tap(does("flag"))
    user.back()
    user.tap(does("star", 11))


@TUNING.add()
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


@TUNING.add()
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


@TUNING.add(gestures=True)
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


@TUNING.add()
def todo_correct(user: Reporter) -> None:
    user.double_tap(TODO, "Call the dentist")
    user.type(" at 9\n")
    user.scroll(380, flings=True)
    user.tap(does("toggle", 17))
    user.drag(TODO, "Back up photos", onto="Sort the attic")
    user.tap(does("clear"))
    user.scroll(-380, flings=True)
    user.tap(does("toggle", 1))


@TUNING.add(gestures=True)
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


@TUNING.add(gestures=True)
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


@TUNING.add(gestures=True)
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


@TUNING.add(gestures=True)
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


@TUNING.add()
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


@TUNING.add()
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


@TUNING.add(gestures=True)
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


@TUNING.add()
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


@TUNING.add()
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


@TUNING.add(gestures=True)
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


@TUNING.add(gestures=True)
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


@TUNING.add()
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


@TUNING.add(gestures=True)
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
