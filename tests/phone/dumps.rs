//! `dumpsys` and `screencap`.

use std::sync::Arc;
use std::time::Instant;

use super::shell::Shell;
use super::{Lock, State};

const MAIN_PANEL: &str = "4619827259835644672";
const EXTERNAL_PANEL: &str = "4619827551948147201";

/// The colour of the external display.
const EXTERNAL_COLOUR: [u8; 3] = [10, 200, 10];

pub fn dumpsys(state: &State, service: &[&str]) -> Option<String> {
    Some(match service {
        ["input"] => input(state),
        ["power"] => {
            let wakefulness = if state.awake { "Awake" } else { "Asleep" };
            format!(
                "Power Manager State:\n  mDirty=0x0\n  mWakefulness={wakefulness}\n  mWakefulnessChanging=false"
            )
        }
        ["window", "policy"] => format!(
            "WINDOW MANAGER POLICY STATE\n    KeyguardServiceDelegate\n      showing={}\n      secure={}",
            state.lock != Lock::Open,
            state.lock == Lock::Code
        ),
        ["window", "windows"] => {
            let window = |index, secure: bool, surface: bool| {
                let secure = if secure { " SECURE" } else { "" };
                format!(
                    "  Window #{index} Window{{d4bda8f u0 com.example/com.example.Main}}:\n    \
                     mAttrs={{(0,0)(fillxfill) ty=BASE_APPLICATION\n      fl=LAYOUT_IN_SCREEN{secure} SPLIT_TOUCH\n      \
                     pfl=FIT_INSETS_CONTROLLED}}\n    mHasSurface={surface} isReadyForDisplay()={surface}\n"
                )
            };
            // A banking app in the background hides nothing.
            window(0, state.secure, true) + &window(1, true, false)
        }
        ["window"] => format!(
            "  mRotation={} mAltOrientation=false\n  mCurrentFocus=Window{{d4bda8f u0 {1}/{1}.Main}}",
            state.rotation(),
            state.front
        ),
        ["input_method"] => format!("  mShowRequested=false mInputShown={}", state.keyboard),
        ["shortcut"] => "  ShortcutInfo {id=cart, flags=0x1a4 [ImManIc-rStr]\n    packageName=com.example.shop\n    \
            shortLabel=Open cart, resId=0[null]\n    \
            intents=[Intent { act=android.intent.action.VIEW cmp=com.example.shop/.Cart }/null]"
            .into(),
        _ => return None,
    })
}

fn input(state: &State) -> String {
    let viewport = |kind, id, panel, turn, [w, h]: [u32; 2], frame: [u32; 4], size: [u32; 2]| {
        let place = format!(
            "orientation={turn}, logicalFrame=[0, 0, {w}, {h}], physicalFrame={frame:?}, deviceSize={size:?}"
        );
        match state.api {
            29.. => format!(
                "      Viewport {kind}: displayId={id}, uniqueId=local:{panel}, port=0, {place}, isActive=[1]\n"
            ),
            _ => format!("      Viewport: displayId={id}, {place}\n"),
        }
    };
    let mut dump = "Input Reader State:\n".to_owned();
    for name in &state.virtual_screens {
        dump += &format!("  Device 7: {name}\n");
    }
    dump += &viewport("INTERNAL", -1, "", 0, [0; 2], [0; 4], [0; 2]);
    if !state.hides_touchscreen {
        let (frame, size) = (state.physical_frame(), state.turned_panel());
        dump += &viewport(
            "INTERNAL",
            0,
            MAIN_PANEL,
            state.rotation(),
            state.logical(),
            frame,
            size,
        );
    }
    if let Some([w, h]) = state.external {
        dump += &viewport(
            "EXTERNAL",
            2,
            EXTERNAL_PANEL,
            0,
            [w, h],
            [0, 0, w, h],
            [w, h],
        );
    }
    dump
}

pub fn screencap(shell: &Shell, arguments: &[&str]) -> u8 {
    let started = Instant::now();
    let shown = shell
        .handset
        .browser
        .lock()
        .unwrap()
        .as_mut()
        .map(|browser| browser.pixels());
    let mut state = shell.handset.state();
    let hidden = state.secure || !state.awake;
    let (look, ambiguous) = match (arguments, state.external) {
        (["-d", EXTERNAL_PANEL], Some(size)) | ([], Some(size)) => {
            ((size, EXTERNAL_COLOUR), arguments.is_empty())
        }
        _ if state.secure && state.api < 29 => return 1,
        ([] | ["-d", MAIN_PANEL], _) => (
            (state.logical(), if hidden { [0; 3] } else { state.colour }),
            false,
        ),
        _ => return 1,
    };
    let ([width, height], [red, green, blue]) = look;
    let frame = |pixels: &[u8]| {
        Arc::new(
            [
                [width, height, 1, 1].map(u32::to_le_bytes).as_flattened(),
                pixels,
            ]
            .concat(),
        )
    };
    let frame = match (shown, &state.last_frame) {
        (Some(pixels), _) => frame(&pixels),
        (None, Some((last, frame))) if *last == look => frame.clone(),
        (None, _) => frame(&[red, green, blue, 255].repeat((width * height) as usize)),
    };
    state.last_frame = Some((look, frame.clone()));
    state.capture_time += started.elapsed();
    drop(state);
    if ambiguous {
        shell.fail(
            0,
            "[Warning] Multiple displays were found, but no display id was specified!",
        );
    }
    shell.write(&frame);
    0
}
