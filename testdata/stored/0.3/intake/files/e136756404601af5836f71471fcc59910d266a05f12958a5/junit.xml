<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="reenact" tests="1" failures="0" errors="0" time="11.994">
  <testsuite name="web" tests="1" failures="0" errors="0" time="11.994">
    <testcase classname="web" name="steps.replay.yaml" time="11.994">
      <system-out>  1  done     tap &quot;One more&quot; at 85%, 25.5% (on the recorded widget: look)
  2  done     tap at 85%, 25.54% (on the recorded widget: look)
  3  done     tap &quot;Gift wrap&quot; at 86.02%, 36.04% (on the recorded widget: look)
  4  done     long_press &quot;Basil&quot; at 42%, 52.01% (on the recorded widget: look)
  5  done     swipe from 55.97%, 79.93% to 52.99%, 55% (by the layout)
  6  done     tap &quot;Checkout&quot; at 77.49%, 94% (on the recorded widget: look)
  7  found    expect frame showing &quot;Total: NaN&quot; (6 texts and icons agree)
reproduced: step 7 (line 44) holds: expect frame showing &quot;Total: NaN&quot;
</system-out>
    </testcase>
  </testsuite>
</testsuites>
