reenact: 1
steps:
  - key: back
  - swpie: {from: [50%, 80%], to: [50%, 31%]}
