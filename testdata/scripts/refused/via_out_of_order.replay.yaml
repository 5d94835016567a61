reenact: 1
steps:
  - key: back
  - swipe: {from: [5%, 5%], to: [9%, 9%], duration: 100ms, via: [[7%, 7%, 200ms]]}
