reenact: 1
steps:
  - key: back
  - swipe: {from: [50%, 80%], to: [50%, 31%], duraton: 1s}
