reenact: 1
steps:
  - key: back
  - tap: ""
