# The demo app's bug, written by hand: with gift wrap on, the total is not a number.
reenact: 1
screen: {width: 1080, height: 2400, density: 480}
steps:
  - tap: "More"
    at: [85%, 25.5%]
  - double_tap: "Oranges"
    at: [21%, 21%]
  - tap: "Gift wrap"
    at: [86%, 36%]
  - long_press: "Basil"
    at: [42%, 52%]
  - tap: "Checkout"
    at: [77.5%, 94%]
  - expect: {text: "Total: NaN"}
