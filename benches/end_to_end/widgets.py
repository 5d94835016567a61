"""Selectors for the apps' widgets, where several scenarios need them."""

TODO, NEW_TODO = ".todo-list label", ".new-todo"
MAIL, SEARCH = "#inbox .item-inner", "input[type=search]"
SETTING, RADIO = ".item-title", ".item-radio .item-title"
PLACE, MAP, VIEWER = ".place", "#map", ".swiper"
PRODUCT = "main .flex-fill div"


def does(action: str, argument: object = None) -> str:
    """The widget that an app marks with `data-do`, whatever its argument unless one is given."""
    if argument is None:
        return f':is([data-do="{action}"], [data-do^="{action} "])'
    return f'[data-do="{action} {argument}"]'


def field(name: str) -> str:
    return f'input[name="{name}"]'


def switch(name: str) -> str:
    return f'.toggle:has(input[name="{name}"])'
