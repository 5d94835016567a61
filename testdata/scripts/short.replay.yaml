reenact: 1
app: com.example.notes
screen: {width: 1080, height: 2400, density: 420}
steps:
  - tap: "New note"
    at: [86.11%, 91.42%]
    before: bug.frames/01.webp   # without the dot
    after: bug.frames/02.webp
  - type: "Groceries"
  - swipe: {from: [50%, 80%], to: [50%, 31%], duration: 180ms}
  - rotate: landscape
  - key: back
  - expect: crash                # or {text: "Total: NaN"}, or a frame
