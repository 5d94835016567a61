"""How well the intake service groups recordings of one bug. See docs/intake-operations.md."""
