reenact: 1
steps:
  - key: back
    before: ../secret.png
