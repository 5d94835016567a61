reenact: 1
steps:
  - key: back
  - rotate: Landscap
