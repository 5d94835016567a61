reenact: 1
steps:
  - open: " JavaScript:void(0)"
