reenact: 1
steps:
  - key: back
  - tap: [50%, 120%]
