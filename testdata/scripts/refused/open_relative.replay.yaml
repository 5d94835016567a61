reenact: 1
steps:
  - open: "/cart"
