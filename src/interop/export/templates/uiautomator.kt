// Exported by reenact. Needs androidx.test.uiautomator:uiautomator, androidx.test:runner and JUnit 4.
// Add your package line. A test that closes the app or expects a crash would end with the app, so
// put it in a `com.android.test` module that instruments itself.
// Give variables as instrumentation arguments: -e REENACT_VAR_NAME value.
{{notes}}
import android.content.Intent
import android.net.Uri
import android.os.Build
import android.os.Bundle
import android.os.SystemClock
import android.view.InputDevice
import android.view.KeyCharacterMap
import android.view.KeyEvent
import android.view.MotionEvent
import android.view.accessibility.AccessibilityNodeInfo
import androidx.test.platform.app.InstrumentationRegistry
import androidx.test.uiautomator.By
import androidx.test.uiautomator.BySelector
import androidx.test.uiautomator.StaleObjectException
import androidx.test.uiautomator.UiDevice
import java.util.regex.Pattern
import kotlin.math.hypot
import org.junit.After
import org.junit.Assert.assertFalse
import org.junit.Assert.assertTrue
import org.junit.Assert.fail
import org.junit.Test

class {{name}}Test {
    private val app: String? = {{app}}

    /** Milliseconds to wait for a label, a text or a crash. */
    private val patience = 5000

    @Test
    fun steps() {
{{steps}}    }

    /** A place in percent of the screen, and when a moving finger is there. */
    private class At(x: Number, y: Number, val ms: Int = 0) {
        val x = x.toFloat()
        val y = y.toFloat()
    }

    private val instrumentation = InstrumentationRegistry.getInstrumentation()
    private val device = UiDevice.getInstance(instrumentation)
    private val earlierCrashes = crashLines()
    private var maySkip = false
    private var rotated = false

    @After
    fun freeRotation() {
        if (rotated) device.unfreezeRotation()
    }

    private fun variable(name: String): String =
        InstrumentationRegistry.getArguments().getString(name) ?: error("pass -e $name VALUE")

    private fun pause(seconds: Number) = SystemClock.sleep((seconds.toDouble() * 1000).toLong())

    private fun optional(step: () -> Unit) {
        maySkip = true
        try {
            step()
        } catch (absent: NoSuchElementException) {
            println("skipped an optional step: ${absent.message}")
        }
        maySkip = false
    }

    private fun waitFor(holds: () -> Boolean): Boolean {
        val deadline = SystemClock.uptimeMillis() + patience
        while (!holds()) {
            if (SystemClock.uptimeMillis() > deadline) return false
            SystemClock.sleep(100)
        }
        return true
    }

    /** On each widget that matches: `near` if it lies there, or else the middle. */
    private fun spots(selector: BySelector, near: At?): List<At> = try {
        val across = device.displayWidth / 100f
        val down = device.displayHeight / 100f
        device.findObjects(selector).map { it.visibleBounds }.map { box ->
            near?.takeIf { box.contains((it.x * across).toInt(), (it.y * down).toInt()) }
                ?: At(box.exactCenterX() / across, box.exactCenterY() / down)
        }
    } catch (gone: StaleObjectException) {
        emptyList()
    }

    private fun find(near: At?, vararg selectors: BySelector): At? {
        var found = emptyList<At>()
        waitFor {
            found = selectors.flatMap { spots(it, near) }
            found.isNotEmpty()
        }
        return found.minByOrNull { if (near == null) 0f else hypot(it.x - near.x, it.y - near.y) }
    }

    /** With `beside`, the label gives only the row, as for a check box. */
    private fun place(label: String?, at: At?, beside: Boolean): At {
        if (label == null) return requireNotNull(at)
        val text = Pattern.compile(Pattern.quote(label), Pattern.CASE_INSENSITIVE)
        return find(at, By.text(text), By.desc(text))?.let { if (beside && at != null) At(at.x, it.y) else it }
            ?: at.takeUnless { maySkip }?.also { println("nothing is labelled $label; using the recorded place") }
            ?: throw NoSuchElementException("nothing is labelled $label")
    }

    private fun press(spot: At, ms: Int) = touch(listOf(spot, At(spot.x, spot.y, ms)))

    private fun tap(label: String? = null, at: At? = null, ms: Int = 60, beside: Boolean = false) =
        press(place(label, at, beside), ms)

    private fun longPress(label: String? = null, at: At? = null, ms: Int, beside: Boolean = false) =
        tap(label, at, ms, beside)

    private fun doubleTap(label: String? = null, at: At? = null, beside: Boolean = false) {
        val spot = place(label, at, beside)
        press(spot, 60)
        SystemClock.sleep(90)
        press(spot, 60)
    }

    private fun tapId(pattern: String) = press(
        find(null, By.res(Pattern.compile(pattern))) ?: throw NoSuchElementException("no id is like $pattern"),
        60,
    )

    private fun position(path: List<At>, ms: Int): At {
        val (a, b) = path.zipWithNext().firstOrNull { ms <= it.second.ms } ?: return path.last()
        val share = maxOf(0, ms - a.ms).toFloat() / maxOf(1, b.ms - a.ms)
        return At(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)
    }

    /** Plays one path for each finger. UiDevice's own swipes cannot hold, or choose their speed. */
    private fun touch(vararg paths: List<At>) {
        val width = device.displayWidth
        val height = device.displayHeight
        val began = SystemClock.uptimeMillis()
        val down = sortedSetOf<Int>()
        fun send(action: Int, finger: Int?, now: Int) {
            val fingers = down.map {
                MotionEvent.PointerProperties().apply {
                    id = it
                    toolType = MotionEvent.TOOL_TYPE_FINGER
                }
            }
            val places = down.map { position(paths[it], now) }.map {
                MotionEvent.PointerCoords().apply {
                    x = minOf(it.x * width / 100, width - 1f)
                    y = minOf(it.y * height / 100, height - 1f)
                    pressure = 1f
                    size = 1f
                }
            }
            val index = if (finger == null) 0 else down.indexOf(finger)
            val event = MotionEvent.obtain(
                began, began + now, action or (index shl MotionEvent.ACTION_POINTER_INDEX_SHIFT),
                down.size, fingers.toTypedArray(), places.toTypedArray(),
                0, 0, 1f, 1f, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0,
            )
            instrumentation.uiAutomation.injectInputEvent(event, false)
            event.recycle()
        }
        val ends = paths.flatMap { listOf(it.first().ms, it.last().ms) }
        for (now in (ends + (ends.maxOf { it } downTo 0 step 8)).toSortedSet()) {
            SystemClock.sleep(maxOf(0L, began + now - SystemClock.uptimeMillis()))
            if (down.isNotEmpty()) send(MotionEvent.ACTION_MOVE, null, now)
            for (finger in paths.indices.filter { paths[it].first().ms == now }) {
                down.add(finger)
                send(if (down.size == 1) MotionEvent.ACTION_DOWN else MotionEvent.ACTION_POINTER_DOWN, finger, now)
            }
            for (finger in paths.indices.filter { paths[it].last().ms == now }) {
                send(if (down.size == 1) MotionEvent.ACTION_UP else MotionEvent.ACTION_POINTER_UP, finger, now)
                down.remove(finger)
            }
        }
    }

    private fun typeText(text: String) = text.split("\n").forEachIndexed { index, line ->
        if (index > 0) device.pressEnter()
        val keys = KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD).getEvents(line.toCharArray())
        if (keys == null) append(line) else for (key in keys) {
            val now = KeyEvent.changeTimeRepeat(key, SystemClock.uptimeMillis(), 0)
            instrumentation.uiAutomation.injectInputEvent(now, true)
        }
    }

    /** For text that no keys can type. */
    private fun append(text: String) {
        val field = instrumentation.uiAutomation.rootInActiveWindow?.findFocus(AccessibilityNodeInfo.FOCUS_INPUT)
            ?: throw NoSuchElementException("no field has the focus")
        val isEmpty = field.text == null || (Build.VERSION.SDK_INT >= 26 && field.isShowingHintText)
        val arguments = Bundle()
        arguments.putCharSequence(
            AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE,
            if (isEmpty) text else "${field.text}$text",
        )
        assertTrue(field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments))
    }

    private fun hideKeyboard() {
        if ("mInputShown=true" in device.executeShellCommand("dumpsys input_method")) device.pressBack()
    }

    private fun rotate(orientation: String) {
        val isWide = device.displayWidth > device.displayHeight
        val naturallyWide = isWide == (device.displayRotation % 2 == 0)
        val turns = listOf("portrait", "landscape", "reverse_portrait", "reverse_landscape").indexOf(orientation)
        val rotation = (turns + if (naturallyWide) 3 else 0) % 4
        rotated = true
        instrumentation.uiAutomation.setRotation(rotation)
        if (!waitFor { device.displayRotation == rotation }) throw NoSuchElementException("the app does not turn")
    }

    private fun launch(options: String) {
        val launcher = "-a ${Intent.ACTION_MAIN} -c ${Intent.CATEGORY_LAUNCHER}"
        val activity = device.executeShellCommand("cmd package resolve-activity --brief $launcher $app")
            .lines().map { it.trim() }.firstOrNull { it.startsWith("$app/") } ?: error("$app is not installed")
        device.executeShellCommand("am start -W $options $launcher -n $activity")
    }

    private fun startApp() = launch("")

    private fun closeApp() {
        device.executeShellCommand("am force-stop $app")
    }

    private fun restartApp() =
        launch(if (app == instrumentation.targetContext.packageName) "--activity-clear-task" else "-S")

    private fun openLink(url: String) = instrumentation.context.startActivity(
        Intent(Intent.ACTION_VIEW, Uri.parse(url)).setPackage(app).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK),
    )

    private fun isShowing(text: String) =
        device.hasObject(By.textContains(text)) || device.hasObject(By.descContains(text))

    private fun shows(text: String) = waitFor { isShowing(text) }

    private fun lacks(text: String) = waitFor { !isShowing(text) }

    private fun crashLines(): Set<String> {
        val name = app?.let { Pattern.quote(it) } ?: "[\\w.]+"
        val sign = Regex("(Process: |>>> |am_anr *: \\[\\d+,\\d+,)$name[,: ]")
        val log = device.executeShellCommand("logcat -d -v threadtime -b crash -b events -s AndroidRuntime:E DEBUG:F am_anr:I")
        return log.lines().filter { sign.containsMatchIn(it) }.toSet()
    }

    private fun crashed() = waitFor { (crashLines() - earlierCrashes).isNotEmpty() }

    private fun assertNoCrash() = assertFalse("the app crashed or froze", crashed())
}
