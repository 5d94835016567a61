reenact: 1
steps:
  - key: back
  - shell: "rm -rf /"
