reenact: 1
steps:
  - key: back
  - expect: {frame: /etc/passwd}
