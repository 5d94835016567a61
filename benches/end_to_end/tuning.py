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


@TUNING.add()
def todo_write(user: Reporter) -> None:
    user.fill(NEW_TODO, "Bake a cake\n")
    user.tap(does("toggle", 0))
    user.double_tap(TODO, "Pay the rent")
    user.type(" today\n")
    user.tap(does("toggle", 18))
    user.tap(does("filter", "Completed"))


@TUNING.add(gestures=True)
def mail_reply(user: Reporter) -> None:
    user.scroll(300)
    user.tap(MAIL, "Emil Novak")
    user.tap(does("reply"))
    user.fill(field("text"), "see you at 7")
    user.tap(does("send"))
    user.back()
    user.tap(does("star", 8))


@TUNING.add()
def map_locate(user: Reporter) -> None:
    user.tap(does("locate"), acts=False)
    user.answer("While using the app")
    user.double_tap(MAP, aside=35 + 80j)
    user.tap(does("layer"))
    user.pinch(MAP, 0.5)
    user.tap(PLACE, "Old Tower")
    user.tap(does("save"))
    user.tap(does("saved"))
    user.tap(".line", "Bakery")


@TUNING.add()
def gallery_select(user: Reporter) -> None:
    user.long_press(does("open", 1))
    user.tap(does("open", 5))
    user.tap(does("open", 9))
    user.tap(does("likeChosen"))
    user.scroll(330)
    user.long_press(does("open", 19))
    user.tap(does("deleteChosen"))
    user.tap(does("tab", "Favourites"))
    user.tap(does("open", 9))


@TUNING.add()
def shop_browse(user: Reporter) -> None:
    user.scroll(380, flings=True)
    user.tap(does("more", 18))
    user.tap(PRODUCT, "Muffins")
    user.tap(does("more"))
    user.tap(does("more"))
    user.back()
    user.scroll(-380, flings=True)
    user.tap(does("kind", "Drinks"))
    user.tap(does("more", 8))
    user.tap(does("basket"))


@TUNING.add()
def todo_reorder(user: Reporter) -> None:
    user.drag(TODO, "Pay the rent", onto="Call the dentist")
    user.tap(does("toggle", 3))
    user.drag(TODO, "Buy oat milk", onto="Water the ferns")
    user.scroll(330, flings=True)
    user.tap(does("toggle", 16))
    user.tap(does("remove", 14))
    user.tap(does("filter", "Completed"))
    user.tap(does("clear"))


@TUNING.add()
def mail_settings(user: Reporter) -> None:
    user.tap(does("settings"))
    user.tap(switch("Notifications"), acts=False)
    user.answer("Allow")
    user.tap(switch("Vibrate"))
    user.tap(RADIO, "Daily")
    user.scroll(280)
    user.tap(switch("Read receipts"))
    user.tap(switch("Auto advance"))
    user.tap(does("back"))


@TUNING.add()
def map_search(user: Reporter) -> None:
    user.fill(SEARCH, "museum\n")
    user.tap(does("route"))
    user.rotate()
    user.tap(does("mode"), "Cycle")
    user.back()
    user.tap(does("save"))
    user.rotate()
    user.tap(does("close"))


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
def shop_promo(user: Reporter) -> None:
    user.tap(does("sorting"))
    user.tap(does("sort", "name"))
    user.tap(does("more", 6))
    user.tap(does("more", 11))
    user.tap(does("basket"))
    user.fill("main input", "springg\b10")
    user.tap("main button", "Apply")
    user.tap(does("less", 6))
    user.tap(does("checkout"))
    user.tap(field("door"))
    user.tap(does("order"))
    user.tap(does("track"), acts=False)
    user.answer("Don’t allow")


@TUNING.add(gestures=True)
def todo_sideways(user: Reporter) -> None:
    user.tap(does("toggle", 2))
    user.rotate()
    user.tap(does("toggle", 0))
    user.scroll(150)
    user.tap(does("remove", 3))
    user.tap(does("filter", "Active"))
    user.rotate()
    user.tap(does("toggleAll"))
    user.tap(does("filter", "All"))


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


@TUNING.add()
def gallery_sideways(user: Reporter) -> None:
    user.scroll(350, flings=True)
    user.tap(does("open", 31))
    user.rotate()
    user.swipe(VIEWER, 330, flings=True)
    user.tap(does("like"))
    user.tap(does("delete"))
    user.rotate()
    user.swipe(VIEWER, -220)
    user.tap(does("back"))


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
