reenact: 1
screen: {width: 540, height: 1200, density: 236}
steps:
  - tap: [85.02%, 25.53%]
    time: 608ms
    box: [77.25%, 22.02%, 92.59%, 28.93%]
    before: converted.frames/01-before.webp
    after: converted.frames/01-after.webp
  - tap: [85%, 25.54%]
    time: 1.408s
    box: [77.25%, 22.02%, 92.59%, 28.93%]
    before: converted.frames/02-before.webp
    after: converted.frames/02-after.webp
  - tap: "Gift wrap"
    at: [86.02%, 36.04%]
    time: 2.208s
    box: [77.85%, 33.45%, 93.81%, 38.38%]
    before: converted.frames/03-before.webp
    after: converted.frames/03-after.webp
  - long_press: "Basil"
    at: [42%, 52.01%]
    hold: 813ms
    time: 3.008s
    box: [19.55%, 49.54%, 42%, 54.47%]
    before: converted.frames/04-before.webp
    after: converted.frames/04-after.webp
  - swipe:
      from: [55.97%, 79.93%]
      to: [52.99%, 55%]
      duration: 164ms
      release: 1454dp/s
      via:
        - [55.97%, 79.93%, 8ms]
        - [55.86%, 79.02%, 25ms]
        - [55.6%, 76.87%, 42ms]
    time: 4.525s
    before: converted.frames/05-before.webp
    after: converted.frames/05-after.webp
  - tap: "Checkout"
    at: [77.49%, 94%]
    time: 5.808s
    box: [60.55%, 90.52%, 94.31%, 97.27%]
    before: converted.frames/06-before.webp
    after: converted.frames/06-after.webp
  - expect: {frame: converted.frames/07-after.webp}
    label: "Total: NaN"
    time: 7.183s
    box: [0%, 2.96%, 96.17%, 97.54%]
    before: converted.frames/07-before.webp
    after: converted.frames/07-after.webp
