# Steps marked `inferred` are guesses: no touch indicator was seen there. Check them.
reenact: 1
app: com.example.notes
screen: {width: 1080, height: 2400, density: 420}
vars:
  USER: "ana"
steps:
  - tap: "New note"
    at: [86.11%, 91.42%]
    hold: 90ms
    inferred: true
    confidence: 0.62
    optional: true
    time: 1.25s
    box: [78%, 88%, 94.5%, 95%]
    before: bug.frames/01.webp
    after: bug.frames/02.webp
  - double_tap: [50%, 50%]
  - long_press: "Café"
    at: [20%, 30%]
    hold: 1.2s
  - swipe: {from: [50%, 80%], to: [50%, 31%], duration: 180ms, release: 2400dp/s}
    label: "Notes"
  - drag:
      from: [10%, 20%]
      to: [60%, 70%]
      duration: 800ms
      release: rest
      via:
        - [12%, 40%, 250ms]
        - [30%, 65%, 500ms]
    hold: 700ms
  - multi:
      - {from: [45%, 50%], to: [20%, 50%], duration: 400ms}
      - {from: [55%, 50%], to: [80%, 50%], duration: 380ms, start: 20ms}
  - type: "${USER} pays $${5}: \"no\"\n"
  - key: volume_up
  - rotate: reverse_landscape
  - tap: "Save"
  - long_press: "Groceries"
    hold: 1s
  - key: search
  - app: close
  - app: start
  - app: {shortcut: "Add note"}
  - permission: deny
    optional: true
  - open: "notes://share/${USER}"
  - wait: 2s
  - unexplained: "a dialog closed"
    time: 14s
  - expect: {text: "Total: NaN"}
  - expect: {no_text: "Groceries"}
  - expect: {frame: bug.frames/09.webp}
  - expect: crash
