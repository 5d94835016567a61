"""The benchmark of `reenact explore` and `reenact minimize`."""
