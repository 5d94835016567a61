reenact: 1
steps:
  - open: "file:///notes.txt"
