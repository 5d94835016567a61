use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::geometry::Rotation;
use crate::touch::Waypoint;

/// From a 360 x 800 dp phone to a 480 x 1000 dp one, at two pixels a dp.
const MAPPING: Mapping = Mapping {
    recorded: Some(RecordedScreen {
        width: 1080,
        height: 2400,
        density: Some(480.0),
    }),
    target: Screen {
        width: 960,
        height: 2000,
        density: 320.0,
        rotation: Rotation::R0,
    },
    long_press: Duration::from_millis(400),
};

fn stroke(path: &[(u64, f32, f32)], release: Release) -> Stroke {
    let path: Vec<_> = (path.iter())
        .map(|&(ms, x, y)| Waypoint {
            at: Duration::from_millis(ms),
            point: ScreenPoint { x, y },
        })
        .collect();
    Stroke::through(&path, release).unwrap()
}

fn events(touch: &Touch) -> Events {
    let frames = MAPPING.compile(touch).frames;
    let timed = |frame: &TouchFrame| {
        let ms = frame.at.as_millis() as u64;
        frame
            .events
            .iter()
            .map(|it| (ms, it.phase, it.point))
            .collect::<Vec<_>>()
    };
    frames.iter().flat_map(timed).collect()
}

/// The downward speeds, in dp a second, between the samples that Android up to 13 would fit:
/// those of the last 100 ms, back to a gap of over 40 ms.
fn tracked_speeds(touch: &Touch) -> Vec<f32> {
    let mut samples = events(touch);
    samples.pop();
    let newest = samples[samples.len() - 1].0;
    (samples.windows(2).rev())
        .take_while(|pair| newest - pair[0].0 <= 100 && pair[1].0 - pair[0].0 <= 40)
        .map(|pair| (pair[1].2.y - pair[0].2.y) / 2.0 / (pair[1].0 - pair[0].0) as f32 * 1e3)
        .collect()
}

fn assert_released_at(touch: &Touch, dp_per_s: f32) {
    let speeds = tracked_speeds(touch);
    assert!(speeds.len() >= 2, "{speeds:?}");
    assert!(
        speeds
            .iter()
            .all(|speed| (speed / dp_per_s - 1.0).abs() < 0.02),
        "{speeds:?}"
    );
}

#[test]
fn presses_stay_clear_of_the_long_press_timeout() {
    let at = ScreenPoint { x: 0.25, y: 0.5 };
    let point = DevicePoint {
        x: 240.0,
        y: 1000.0,
    };
    let press = |down, up| vec![(down, Phase::Down, point), (up, Phase::Up, point)];
    let hold = |ms| Some(Duration::from_millis(ms));
    assert_eq!(
        events(&Touch::Tap {
            at,
            hold: hold(390)
        }),
        press(0, 240)
    );
    assert_eq!(
        events(&Touch::LongPress {
            at,
            hold: hold(410)
        }),
        press(0, 700)
    );
    assert_eq!(
        events(&Touch::LongPress {
            at,
            hold: hold(3000)
        }),
        press(0, 3000)
    );
    assert_eq!(
        events(&Touch::DoubleTap { at }),
        [press(0, 60), press(150, 210)].concat()
    );
}

#[test]
fn a_fling_keeps_its_recorded_speed_on_a_larger_screen() {
    // Half of 800 dp in 200 ms.
    let swipe = stroke(&[(0, 0.5, 0.8), (200, 0.5, 0.3)], Release::AsPath);
    assert_released_at(&Touch::Swipe(swipe), -2000.0);
}

#[test]
fn a_named_speed_outranks_a_path_that_freezes_at_its_end() {
    let path = [(0, 0.5, 0.8), (200, 0.5, 0.3), (300, 0.5, 0.3)];
    assert_released_at(
        &Touch::Swipe(stroke(&path, Release::Speed(1500.0))),
        -1500.0,
    );
}

#[test]
fn a_flick_back_is_not_averaged_with_the_way_there() {
    let path = [(0, 0.5, 0.2), (300, 0.5, 0.8), (350, 0.5, 0.68)];
    assert_released_at(
        &Touch::Swipe(stroke(&path, Release::Speed(3000.0))),
        -3000.0,
    );
}

#[test]
fn a_stroke_that_ends_at_rest_leaves_no_velocity() {
    let moving = [(0, 0.5, 0.8), (200, 0.5, 0.3)];
    let pausing = [(0, 0.5, 0.8), (200, 0.5, 0.3), (250, 0.5, 0.3)];
    for touch in [
        Touch::Swipe(stroke(&moving, Release::Rest)),
        Touch::Swipe(stroke(&pausing, Release::AsPath)),
        Touch::Drag {
            hold: None,
            stroke: stroke(&moving, Release::AsPath),
        },
    ] {
        assert_eq!(tracked_speeds(&touch), [0.0; 0], "{touch:?}");
    }
}

#[test]
fn a_swipe_leaves_before_the_timeout_and_a_drag_after_it() {
    let hesitant = stroke(
        &[(0, 0.5, 0.8), (600, 0.5, 0.8), (900, 0.5, 0.3)],
        Release::Rest,
    );
    let leaves_at = |touch| {
        events(&touch)
            .iter()
            .find(|it| it.2.y < 1600.0 - 32.0)
            .unwrap()
            .0
    };
    assert!(leaves_at(Touch::Swipe(hesitant)) < 260);
    let stroke = stroke(&[(0, 0.5, 0.8), (300, 0.5, 0.3)], Release::Rest);
    assert!(leaves_at(Touch::Drag { hold: None, stroke }) > 700);
}

fn any_stroke() -> impl Strategy<Value = Stroke> {
    let fraction = || prop_oneof![Just(0.0f32), Just(1.0), 0.0f32..1.0];
    let release = prop_oneof![
        Just(Release::AsPath),
        Just(Release::Rest),
        (0.0f32..9000.0).prop_map(Release::Speed)
    ];
    let time = prop_oneof![0..3u64, 0..900u64];
    let path = prop::collection::vec((time, fraction(), fraction()), 1..6);
    (path, release).prop_map(|(mut path, release)| {
        path.sort_by_key(|it| it.0);
        stroke(&path, release)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),

        ..ProptestConfig::default()
    })]

    #[test]
    fn every_finger_lands_moves_on_screen_and_lifts_where_it_should(
        mut strokes in prop::collection::vec(any_stroke(), 1..4),
        held in any::<bool>(),
    ) {
        strokes.sort_by_key(|stroke| stroke.start);
        let plan = MAPPING.compile(&match &strokes[..] {
            [only] if held => Touch::Drag { hold: None, stroke: only.clone() },
            [only] => Touch::Swipe(only.clone()),
            _ => Touch::Multi(strokes.clone()),
        });
        prop_assert_eq!(plan.frames[0].at, Duration::ZERO);
        for frame in &plan.frames {
            prop_assert!(frame.events.is_sorted_by(|a, b| a.finger < b.finger));
        }
        for (finger, stroke) in (0..).zip(&strokes) {
            let own: Vec<_> = (plan.frames.iter())
                .flat_map(|frame| &frame.events)
                .filter(|event| event.finger == finger)
                .map(|event| (event.phase, event.point))
                .collect();
            let (from, to) = (MAPPING.target.place(stroke.from), MAPPING.target.place(stroke.to));
            prop_assert_eq!(own[0], (Phase::Down, from));
            prop_assert_eq!(own[own.len() - 2].1, to);
            prop_assert_eq!(own[own.len() - 1], (Phase::Up, to));
            for (phase, point) in &own[1..own.len() - 1] {
                prop_assert_eq!(*phase, Phase::Move);
                prop_assert!((0.0..960.0).contains(&point.x) && (0.0..2000.0).contains(&point.y));
            }
        }
    }
}
