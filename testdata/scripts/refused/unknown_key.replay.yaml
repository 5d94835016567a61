reenact: 1
steps:
  - key: back
  - tap: [5%, 5%]
    optinal: true
