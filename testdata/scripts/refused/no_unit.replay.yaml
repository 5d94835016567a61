reenact: 1
steps:
  - key: back
  - wait: 2
