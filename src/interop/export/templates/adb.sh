#!/bin/sh
# Exported by reenact. Plays the steps through adb, on a screen of any size.
# With several devices attached, choose one with ANDROID_SERIAL.
# Exits 0 when all is as expected, 1 when it is not, and 2 when a step could not run.
{{notes}}
set -u
APP={{app}}
PATIENCE=5 # how many times to look for a label, a text or a crash

steps() {
{{steps}}}

export LC_ALL=C
NL='
'
say() { printf '%s\n' "$*" >&2; }
stop() { say "$*"; exit 2; }
unexpected() { say "$*"; exit 1; }
optional() { ("$@") || say 'skipped an optional step'; }

# Commands go by standard input, so that typed secrets do not show in the list of processes.
ask() { printf '%s\n' "$1" | adb shell sh 2>&1 | tr -d '\r'; }
quote() { printf "'%s'" "$(printf '%s\n' "$1" | sed "s/'/'\\\\''/g")"; }

# Android's tools can complain and still exit with 0.
run() {
  answer=$(ask "$1; echo finished")
  case $answer in
    *Exception* | *Error*) stop "$(printf '%s\n' "$answer" | grep -E 'Exception|Error')" ;;
    *finished) ;;
    *) stop "adb failed: $answer" ;;
  esac
}

needs_android() { [ "$API" -ge "$1" ] || stop "$2 through adb needs API level $1"; }

retry() {
  tries=$PATIENCE
  until "$@"; do
    [ $((tries -= 1)) -gt 0 ] || return 1
    sleep 0.5
  done
}

natural_size() { ask 'wm size' | sed -n 's/.* size: \([0-9]*\)x\([0-9]*\)/\1 \2/p' | tail -n 1; }

# Sets WIDTH and HEIGHT to the screen's pixels as it is held now.
measure() {
  size=$(ask 'dumpsys input' | grep -v 'isActive=\[[0f]' |
    sed -n 's/.*Viewport.*displayId=0,.*logicalFrame=\[0, 0, \([1-9][0-9]*\), \([0-9]*\)\].*/\1 \2/p' | tail -n 1)
  size=${size:-$(natural_size)}
  [ -n "$size" ] || stop "cannot read the size of the screen"
  WIDTH=${size% *} HEIGHT=${size#* }
}

# pixels X Y, both in percent
pixels() {
  awk -v x="$1" -v y="$2" -v w="$WIDTH" -v h="$HEIGHT" '
    function on(percent, side) { return percent * side / 100 > side - 1 ? side - 1 : percent * side / 100 }
    BEGIN { printf "%.1f %.1f", on(x, w), on(y, h) }'
}

tap() { measure; run "input tap $(pixels "$1" "$2")"; }
swipe() { measure; run "input swipe $(pixels "$1" "$2") $(pixels "$3" "$4") $5"; } # X Y X Y MS
hold() { swipe "$2" "$3" "$2" "$3" "$1"; }                                         # MS X Y

double_tap() {
  needs_android 31 'a double tap'
  measure
  spot=$(pixels "$1" "$2")
  run "input tap $spot; sleep 0.06; input tap $spot"
}

# drag X Y, then for each further place: SECONDS X Y. It lifts at rest.
drag() {
  needs_android 30 'a drag or a curved swipe'
  measure
  spot=$(pixels "$1" "$2")
  calls="input motionevent DOWN $spot"
  shift 2
  while [ $# -gt 0 ]; do
    spot=$(pixels "$2" "$3")
    calls="$calls; sleep $1; input motionevent MOVE $spot"
    shift 3
  done
  run "$calls; sleep 0.12; input motionevent MOVE $spot; input motionevent UP $spot"
}

# widget label|text|id WANTED: sets SPOT to the middle of the first such widget, in percent.
widget() {
  measure
  file=/data/local/tmp/reenact-$$.xml
  dump=$(ask "uiautomator dump $file; cat $file; rm -f $file")
  case $dump in *'</hierarchy>'*) SEEN=yes ;; *) SEEN= && return 1 ;; esac
  SPOT=$(printf '%s\n' "$dump" | WANTED=$2 awk -v by="$1" -v w="$WIDTH" -v h="$HEIGHT" '
    function utf8(n) {
      if (n < 128) return sprintf("%c", n)
      if (n < 2048) return sprintf("%c%c", 192 + int(n / 64), 128 + n % 64)
      if (n < 65536) return sprintf("%c%c%c", 224 + int(n / 4096), 128 + int(n / 64) % 64, 128 + n % 64)
      return sprintf("%c%c%c%c", 240 + int(n / 262144), 128 + int(n / 4096) % 64, 128 + int(n / 64) % 64, 128 + n % 64)
    }
    function plain(text) { gsub(/([ \t\n]|\302\240)+/, " ", text); gsub(/^ | $/, "", text); return text }
    function unescaped(text,   out, name) {
      while (match(text, /&[#a-z0-9]+;/)) {
        name = substr(text, RSTART + 1, RLENGTH - 2)
        out = out substr(text, 1, RSTART - 1) (name in named ? named[name] : utf8(substr(name, 2) + 0))
        text = substr(text, RSTART + RLENGTH)
      }
      return plain(out text)
    }
    function fits(text) { return by == "label" ? text == wanted : by == "text" && index(text, wanted) }
    BEGIN {
      RS = "<"; wanted = plain(ENVIRON["WANTED"])
      named["amp"] = "&"; named["lt"] = "<"; named["gt"] = ">"; named["quot"] = "\""; named["apos"] = "\047"
    }
    !found && /^node / {
      split("", has)
      for (rest = $0; match(rest, /[a-zA-Z-]+=("[^"]*"|\047[^\047]*\047)/); ) {
        pair = substr(rest, RSTART, RLENGTH); rest = substr(rest, RSTART + RLENGTH); sign = index(pair, "=")
        has[substr(pair, 1, sign - 1)] = unescaped(substr(pair, sign + 2, length(pair) - sign - 2))
      }
      found = fits(has["text"]) || fits(has["content-desc"]) || (by == "id" && has["resource-id"] ~ "^" wanted "$")
      split(has["bounds"], edge, /[^0-9]+/)
      if (found) printf "%.2f %.2f", (edge[2] + edge[4]) * 50 / w, (edge[3] + edge[5]) * 50 / h
    }')
  [ -n "$SPOT" ]
}

# on label|id WANTED GESTURE...: plays the gesture on that widget.
on() {
  retry widget "$1" "$2" || stop "no widget has the $1 $2"
  shift 2
  "$@" "${SPOT% *}" "${SPOT#* }"
}

# beside LABEL GESTURE...: plays the gesture once the label shows.
beside() {
  retry widget label "$1" || stop "no widget has the label $1"
  shift
  "$@"
}

# `input text` turns %s into a space, so the text is cut inside each.
type_text() {
  case $1 in *[!\ -~$NL]*) stop 'adb can type only ASCII text; use reenact replay' ;; esac
  calls=$(printf '%s\n' "$1" | awk '
    function send() { if (chunk != "") printf "input text \047%s\047; ", chunk; chunk = "" }
    NR > 1 { printf "input keyevent 66; " }
    {
      for (i = 1; i <= length($0); i++) {
        c = substr($0, i, 1)
        if (length(chunk) >= 100 || (c == "s" && chunk ~ /%$/)) send()
        chunk = chunk (c == "\047" ? "\047\\\047\047" : c)
      }
      send()
    }')
  run "${calls}true"
}

press_key() { run "input keyevent $1"; }
hide_keyboard() { case $(ask 'dumpsys input_method') in *mInputShown=true*) press_key 4 ;; esac; }

# Puts the rotation lock back when the script ends.
keep_rotation() {
  lock=$(ask 'settings get system user_rotation' | tr -cd 0-9)
  sensor=$(ask 'settings get system accelerometer_rotation' | tr -cd 0-9)
  restore="settings put system user_rotation ${lock:-0}; settings put system accelerometer_rotation ${sensor:-0}"
  trap 'ask "$restore" >/dev/null' EXIT
  trap 'exit 2' HUP INT TERM
}

is_turned() { measure; [ $((WIDTH > HEIGHT)) -eq $(($1 % 2)) ]; }

# rotate QUARTER_TURNS, counted from portrait
rotate() {
  size=$(natural_size)
  run "settings put system accelerometer_rotation 0; settings put system user_rotation $((($1 + 4 - (${size% *} > ${size#* })) % 4))"
  retry is_turned "$1" || stop 'the app in front does not turn'
}

# start_app [-S]: with -S, stops it first.
start_app() {
  activity=$APP launcher=
  case $APP in */*) ;; *)
    launcher='-a android.intent.action.MAIN -c android.intent.category.LAUNCHER'
    activity=$(ask "cmd package resolve-activity --brief $launcher $(quote "$APP")" | grep -F "$APP/") ||
      stop "$APP is not installed"
    ;;
  esac
  run "am start -W ${1:-$launcher} -n $(quote "$activity")"
}

close_app() { run "am force-stop $(quote "${APP%%/*}")"; }
open_link() { run "am start -W -a android.intent.action.VIEW -d $(quote "$1") ${APP:+-p $(quote "${APP%%/*}")}"; }

is_absent() { ! widget text "$1" && [ -n "$SEEN" ]; }
shows() { retry widget text "$1" || { [ -n "$SEEN" ] || stop 'cannot read the screen'; return 1; }; }
lacks() { retry is_absent "$1" || { [ -n "$SEEN" ] || stop 'cannot read the screen'; return 1; }; }

crashes() {
  package=${APP%%/*}
  ask 'logcat -d -v threadtime -b crash -b events -s AndroidRuntime:E DEBUG:F am_anr:I' |
    grep -E "(Process: |>>> |am_anr *: \[[0-9]+,[0-9]+,)${package:-[^ ,]+}[,: ]"
}
has_new_crash() { crashes | grep -vxF -e "${EARLIER:-none}" >&2; }
crashed() { retry has_new_crash; }

run true
API=$(ask 'getprop ro.build.version.sdk')
EARLIER=$(crashes)
steps
