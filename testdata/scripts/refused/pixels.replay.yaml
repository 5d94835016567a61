reenact: 1
steps:
  - key: back
  - tap: "OK"
    at: [540, 960]
