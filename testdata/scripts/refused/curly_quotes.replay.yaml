reenact: 1
steps:
  - key: back
  - type: “milk”
