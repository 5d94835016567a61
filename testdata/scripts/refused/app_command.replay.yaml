reenact: 1
app: "a; reboot"
steps: []
