reenact: 1
steps:
  - key: back
  - swipe: {from: [50%, 80%]}
