reenact: 2
steps:
  - shake: hard
