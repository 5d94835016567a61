"""The targets. Every recording is made on a light 360x800 dp phone, which none of them is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    name: str
    screen: str
    """As `--screen` takes it."""
    conditions: tuple[str, ...] = ()
    """Words for the app's query."""
    over_adb: bool = False
    forgets_permissions: bool = True
    """Otherwise the answer is remembered, and the recording's permission dialog never comes."""


SMALL = Profile("small", "320x568@1.5")
TALL = Profile("tall", "412x916@1.5", ("gestures",))
SCREENS = [
    SMALL,
    TALL,
    Profile("tablet", "800x1280@1", ("gestures",)),
    Profile("dark", "392x850@1.5", ("dark",)),
    Profile("large-fonts", "360x740@1.5", ("large",)),
    Profile("slow", "384x800@1.5", ("slow",)),
    Profile("dialogs", "360x780@1.5", ("nags", "gestures"), forgets_permissions=False),
]
ADB = Profile("adb", "400x860@1.5", over_adb=True)
PROFILES = {profile.name: profile for profile in [*SCREENS, ADB]}

DISMISS = ("Not now", "Later")
"""The user's dismissal rules, given on every profile."""
