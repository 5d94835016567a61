"""Bug reports: each ends in the symptom of one fault, and is replayed with and without it."""

from .reporter import Reporter
from .scenario import Group
from .widgets import MAIL, NEW_TODO, PLACE, PRODUCT, SEARCH, TODO, VIEWER, does, field

PAIRS = Group("tuning")


@PAIRS.add("clear-crash")
def todo_crash_on_clear(user: Reporter) -> None:
    user.tap(does("toggle", 1))
    user.tap(does("filter", "Completed"))
    user.tap(does("clear"))


@PAIRS.add("negative-unread")
def mail_wrong_unread(user: Reporter) -> None:
    user.tap(does("star", 2))
    user.tap(does("readAll"))


@PAIRS.add("missing-tiles")
def map_broken_tiles(user: Reporter) -> None:
    user.tap(does("kind", "Sights"))
    user.tap(does("layer"))


@PAIRS.add("delete-crash")
def gallery_crash_on_delete(user: Reporter) -> None:
    user.long_press(does("open", 2))
    user.tap(does("open", 4))
    user.tap(does("deleteChosen"))


@PAIRS.add("total-nan")
def shop_wrong_discount(user: Reporter) -> None:
    user.tap(does("more", 2))
    user.tap(does("basket"))
    user.fill("main input", "half\n")


@PAIRS.add("slipped-row")
def todo_broken_row(user: Reporter) -> None:
    user.tap(does("remove", 0))
    user.tap(does("toggle", 2))


@PAIRS.add("send-crash")
def mail_crash_on_send(user: Reporter) -> None:
    user.tap(does("compose"))
    user.fill(field("to"), "hugo")
    user.tap(does("send"))


@PAIRS.add("distance-nan")
def map_wrong_distance(user: Reporter) -> None:
    user.tap(does("kind", "Parks"))
    user.tap(PLACE, "Elm Park")


@PAIRS.add("squashed-photo")
def gallery_broken_turn(user: Reporter) -> None:
    user.tap(does("open", 3))
    user.tap(does("turn"))


@PAIRS.add("sort-crash")
def shop_crash_on_sort(user: Reporter) -> None:
    user.tap(does("kind", "Bakery"))
    user.tap(does("sorting"))
    user.tap(does("sort", "cents"))


@PAIRS.add("undefined-title")
def todo_wrong_title(user: Reporter) -> None:
    user.double_tap(TODO, "Water the ferns")
    user.type(" now\n")


@PAIRS.add("blank-message")
def mail_broken_message(user: Reporter) -> None:
    user.tap(does("star", 0))
    user.tap(MAIL, "City Library")


@PAIRS.add("locate-crash")
def map_crash_on_locate(user: Reporter) -> None:
    user.tap(does("kind", "Food"))
    user.tap(does("locate"), acts=False)
    user.answer("While using the app")


@PAIRS.add("selection-count")
def gallery_wrong_count(user: Reporter) -> None:
    user.long_press(does("open", 0))
    user.tap(does("open", 1))
    user.tap(does("open", 4))


@PAIRS.add("collapsed-rows")
def shop_broken_basket(user: Reporter) -> None:
    user.tap(does("more", 0))
    user.tap(does("more", 2))
    user.tap(does("more", 3))
    user.tap(does("basket"))


@PAIRS.add("stale-count")
def todo_wrong_count(user: Reporter) -> None:
    user.tap(does("toggle", 0))
    user.tap(does("filter", "Completed"))


@PAIRS.add("rotate-crash")
def mail_crash_on_rotation(user: Reporter) -> None:
    user.tap(MAIL, "Bruno Silva")
    user.rotate(acts=True)


@PAIRS.add("wrong-minutes")
def map_wrong_minutes(user: Reporter) -> None:
    user.tap(PLACE, "Opera")
    user.tap(does("route"))
    user.tap(does("mode"), "Cycle")


@PAIRS.add("stale-position")
def gallery_wrong_total(user: Reporter) -> None:
    user.tap(does("open", 5))
    user.swipe(VIEWER, -200, flings=True)
    user.tap(does("delete"))


@PAIRS.add("stale-total")
def shop_wrong_total(user: Reporter) -> None:
    user.tap(does("more", 1))
    user.tap(does("basket"))
    user.tap(does("more", 1))


@PAIRS.add("negative-count")
def shop_wrong_quantity(user: Reporter) -> None:
    user.tap(PRODUCT, "Pears")
    user.tap(does("less"))


@PAIRS.add("skipped-first")
def todo_wrong_toggle(user: Reporter) -> None:
    user.tap(does("remove", 3))
    user.tap(does("toggleAll"))


@PAIRS.add("archive-crash")
def mail_crash_on_archive(user: Reporter) -> None:
    user.tap(does("star", 1))
    user.swipe("#inbox li", -150, "City Library")
    user.tap(does("archive", 1))


@PAIRS.add("unnamed-places")
def map_wrong_names(user: Reporter) -> None:
    user.tap(PLACE, "Old Tower")
    user.tap(does("save"))
    user.tap(does("saved"))


@PAIRS.add("upside-down")
def gallery_broken_grid(user: Reporter) -> None:
    user.long_press(does("open", 2))
    user.tap(does("likeChosen"))
    user.tap(does("tab", "Favourites"))


@PAIRS.add("toggleAll_3")
def todo_crash_on_all(user: Reporter) -> None:
    user.tap(does("remove", 2))
    user.tap(does("filter", "Active"))
    user.tap(does("toggleAll"))


@PAIRS.add("wrong-sender")
def mail_wrong_sender(user: Reporter) -> None:
    user.tap(MAIL, "Chen Wei")
    user.tap(does("reply"))


@PAIRS.add("sunken-card")
def map_broken_card(user: Reporter) -> None:
    user.tap(does("kind", "Food"))
    user.tap(PLACE, "Luna Cafe")


@PAIRS.add("dead-button")
def gallery_dead_turn(user: Reporter) -> None:
    user.tap(does("open", 7))
    user.tap(does("turn"), acts=False)


@PAIRS.add("wrong-way")
def shop_wrong_page(user: Reporter) -> None:
    user.tap(does("more", 4))
    user.tap(does("basket"))
    user.tap(does("checkout"))


@PAIRS.add("next-removed")
def todo_wrong_removal(user: Reporter) -> None:
    user.tap(does("toggle", 0))
    user.tap(does("remove", 2))


@PAIRS.add("next-starred")
def mail_wrong_star(user: Reporter) -> None:
    user.tap(does("readAll"))
    user.tap(does("star", 1))


@PAIRS.add("inverted-filter")
def map_wrong_filter(user: Reporter) -> None:
    user.tap(does("layer"))
    user.tap(does("kind", "Parks"))


@PAIRS.add("missing-tools")
def gallery_broken_tools(user: Reporter) -> None:
    user.tap(does("tab", "Favourites"))
    user.tap(does("open", 7))


@PAIRS.add("reversed-order")
def shop_wrong_order(user: Reporter) -> None:
    user.tap(does("sorting"))
    user.tap(does("sort", "name"))


@PAIRS.add("add-crash")
def todo_crash_on_add(user: Reporter) -> None:
    user.tap(does("filter", "Active"))
    user.fill(NEW_TODO, "Get stamps\n")


@PAIRS.add("doubled-results")
def mail_wrong_results(user: Reporter) -> None:
    user.tap(does("star", 0))
    user.fill(SEARCH, "garden\n")


@PAIRS.add("save-crash")
def map_crash_on_save(user: Reporter) -> None:
    user.tap(PLACE, "Fish Market")
    user.tap(does("save"))


@PAIRS.add("object-name")
def gallery_wrong_name(user: Reporter) -> None:
    user.tap(does("open", 1))
    user.tap(does("edit"))
    user.type("Dawn\n")


@PAIRS.add("lost-pictures")
def shop_broken_pictures(user: Reporter) -> None:
    user.tap(does("more", 1))
    user.tap(does("kind", "Drinks"))
