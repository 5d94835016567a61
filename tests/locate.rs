//! Finding widgets across screens that Chromium draws, with the page's own boxes as the truth.

mod support;

use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use image::imageops::{self, FilterType};
use proptest::prelude::*;
use reenact::device::Device;
use reenact::device::chrome::{Browser, Options};
use reenact::geometry::{ScreenBox, ScreenPoint};
use reenact::locate::{Evidence, carry, find_label, locate, resemblance};
use reenact::picture::Picture;
use reenact::vision::{Node, Scene};
use serde_json::Value;
use support::site::Site;

const PHONE: &str = "400x800@2";
const TABLET: &str = "1100x760@1.5";
const MIDDLE: [f32; 2] = [0.5, 0.5];

struct Shot {
    picture: Picture,
    scene: Scene,
    boxes: Value,
}

static LIST: LazyLock<Shot> = LazyLock::new(|| Shot::of("", PHONE));
static FORM: LazyLock<Shot> = LazyLock::new(|| Shot::of("view=form", PHONE));

impl Shot {
    fn of(query: &str, screen: &str) -> Self {
        let site = Site::serve(include_str!("support/widgets.html"));
        let options = Options {
            screen: Some(screen.parse().unwrap()),
            ..Options::default()
        };
        let mut browser = Browser::open(&site.url(query), &options).unwrap();
        let boxes = site.wait_for(|_| true);
        let picture = browser.look(Instant::now()).unwrap().picture;

        Self {
            scene: Scene::new(&picture, None),
            picture,
            boxes,
        }
    }

    fn corners(&self, id: &str) -> [f32; 4] {
        serde_json::from_value(self.boxes[id].clone()).unwrap()
    }

    fn point(&self, id: &str, [across, down]: [f32; 2]) -> ScreenPoint {
        let [left, top, right, bottom] = self.corners(id);
        ScreenPoint {
            x: left + across * (right - left),
            y: top + down * (bottom - top),
        }
    }

    fn shares(&self, id: &str, point: ScreenPoint) -> [f32; 2] {
        let [left, top, right, bottom] = self.corners(id);
        [
            (point.x - left) / (right - left),
            (point.y - top) / (bottom - top),
        ]
    }

    fn find(&self, id: &str, shares: [f32; 2], target: &Self) -> Option<ScreenPoint> {
        let found = locate(&self.scene, self.point(id, shares), &target.scene).unwrap();
        found.map(|found| found.point)
    }

    /// The widgets among `ids` that are not found in their boxes on `target`.
    fn missed<'a>(&self, ids: &'a str, target: &Self) -> Vec<(&'a str, Option<ScreenPoint>)> {
        let answers = ids.split(' ').map(|id| (id, self.find(id, MIDDLE, target)));
        let inside = |id, point| {
            target
                .shares(id, point)
                .iter()
                .all(|share| (0.0..=1.0).contains(share))
        };
        answers
            .filter(|&(id, point)| !point.is_some_and(|point| inside(id, point)))
            .collect()
    }
}

const ROWS: &str =
    "back search name0 name2 name3 name5 switch1 switch3 switch6 bin0 bin2 bin3 bin6";

#[test]
fn widgets_are_found_at_other_sizes_and_in_other_themes_and_states() {
    for (query, screen) in [
        ("dark", "320x640@3"),
        ("large&flipped", "412x915@2"),
        ("", TABLET),
    ] {
        assert_eq!(
            LIST.missed(ROWS, &Shot::of(query, screen)),
            [],
            "{query} {screen}"
        );
    }
}

#[test]
fn a_blurred_frame_with_a_crosshair_serves_as_the_source() {
    let mut picture = imageops::blur(
        &imageops::resize(&LIST.picture, 480, 960, FilterType::Triangle),
        0.7,
    );
    let on = LIST.point("bin2", MIDDLE);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        if x == (on.x * 480.0) as u32 || y == (on.y * 960.0) as u32 {
            pixel.0 = [pixel[0] / 2, pixel[1] / 2, 220];
        }
    }
    let frame = Shot {
        scene: Scene::new(&picture, None),
        picture,
        boxes: LIST.boxes.clone(),
    };
    assert_eq!(frame.missed(ROWS, &Shot::of("dark", "360x740@2")), []);
}

#[test]
fn a_rows_icon_is_found_in_a_picture_as_blurred_as_a_cameras() {
    let sharp = Shot::of("", "412x880@1.5");
    let picture = imageops::blur(&sharp.picture, 2.2);
    let scene = Scene::new(&picture, Some(1.5));
    assert_eq!(
        LIST.missed(
            "bin0 bin5 switch1 switch6",
            &Shot {
                scene,
                picture,
                ..sharp
            }
        ),
        []
    );
}

#[test]
fn identical_icons_follow_their_row_and_leave_with_it() {
    let (scrolled, shorter) = (
        Shot::of("scroll=183", "400x700@2"),
        Shot::of("without=2", PHONE),
    );
    assert_eq!(
        LIST.missed("bin3 bin5 switch4 switch8 name3", &scrolled),
        []
    );
    assert_eq!(LIST.missed("bin1 bin3 switch3 name3", &shorter), []);
    for id in ["bin2", "switch2", "name2"] {
        assert_eq!(
            [&scrolled, &shorter].map(|target| LIST.find(id, MIDDLE, target)),
            [None; 2],
            "{id}"
        );
    }
}

#[test]
fn other_words_are_found_by_place_only_on_the_same_screen() {
    assert_eq!(
        LIST.missed("name1 name5 switch4 bin6", &Shot::of("names=de", PHONE)),
        []
    );
    let other_page = Shot::of("names=other&title=Device settings", PHONE);
    let other_button = Shot::of("view=form&button=Delete sketch", PHONE);
    assert_eq!(
        ["name1", "bin4"].map(|id| LIST.find(id, MIDDLE, &other_page)),
        [None; 2]
    );
    assert_eq!(FORM.find("save", MIDDLE, &other_button), None);
}

#[test]
fn a_widget_behind_a_dialog_is_not_there() {
    for query in ["dialog", "dialog&dark"] {
        let covered = Shot::of(query, PHONE);
        assert_eq!(
            ["name0", "search"].map(|id| LIST.find(id, MIDDLE, &covered)),
            [None; 2],
            "{query}"
        );
    }
}

#[test]
fn a_touch_keeps_its_place_in_a_slider_and_a_canvas() {
    for target in [
        Shot::of("view=form&value=10", TABLET),
        Shot::of("view=form&dark&value=10", "320x640@2"),
    ] {
        assert_eq!(FORM.missed("field save", &target), []);
        let near = |id, point, wanted: [f32; 2]| {
            let [across, down] = target.shares(id, point);
            assert!(
                (across - wanted[0]).abs() < 0.04 && (down - wanted[1]).abs() < 0.15,
                "{id} {across} {down}"
            );
        };
        near(
            "slider",
            FORM.find("slider", [0.8, 0.5], &target).unwrap(),
            [0.8, 0.5],
        );
        near(
            "slider",
            FORM.find("slider", [0.4, 0.5], &target).unwrap(),
            [0.11, 0.5],
        );
        near(
            "slider",
            carry(&FORM.scene, FORM.point("slider", [0.6, 0.5]), &target.scene).unwrap(),
            [0.6, 0.5],
        );
        near(
            "sheet",
            FORM.find("sheet", [0.25, 0.6], &target).unwrap(),
            [0.25, 0.6],
        );
    }
}

#[test]
fn a_photo_is_found_by_its_look_or_its_number_in_the_grid() {
    let photos = Shot::of("view=photos", PHONE);
    for query in ["view=photos", "view=photos&album=1"] {
        assert_eq!(
            photos.missed("photo0 photo4 photo8", &Shot::of(query, "600x900@2")),
            [],
            "{query}"
        );
    }
}

#[test]
fn a_marker_is_known_by_its_name_and_no_other_stands_in() {
    let map = Shot::of("view=map", PHONE);
    for (query, screen) in [("view=map&dark", "360x640@2"), ("view=map&large", TABLET)] {
        let missed = map.missed("marker0 marker1 marker2 marker3", &Shot::of(query, screen));
        assert_eq!(missed, [], "{query}");
    }
    let without = Shot::of("view=map&without=1", "360x640@2");
    assert_eq!(map.find("marker1", MIDDLE, &without), None);
}

#[test]
fn labels_are_read_and_found_again() {
    let label = |id| LIST.scene.widget_at(LIST.point(id, MIDDLE)).unwrap().label;
    let labels = ["name3", "bin3", "switch4", "search"].map(label);
    assert_eq!(
        labels.each_ref().map(Option::as_deref),
        [Some("Room 13"), None, Some("Night mode"), None]
    );
    let row = |label| {
        find_label(label, None, &LIST.scene)
            .unwrap()
            .map(|found| LIST.shares("name3", found.point)[1].floor())
    };
    assert_eq!(
        ["room 13", "Room 14", "Room"].map(row),
        [Some(0.0), None, None]
    );
    assert!(
        resemblance(&LIST.scene, &FORM.scene) < 0.2 && resemblance(&LIST.scene, &LIST.scene) > 0.95
    );
}

#[test]
fn the_hierarchy_names_what_the_pixels_do_not() {
    let [top_left, bottom_right] = [[0.0; 2], [1.0; 2]].map(|corner| LIST.point("search", corner));
    let area = ScreenBox {
        top_left,
        bottom_right,
    };
    let [text, id, class] = [const { String::new() }; 3];
    let node = Node {
        area,
        text,
        description: "Search".into(),
        id,
        class,
        clickable: true,
    };
    let found = find_label("Search", None, &LIST.scene.clone().with_nodes(vec![node]))
        .unwrap()
        .unwrap();
    assert_eq!((found.bounds, found.evidence), (area, Evidence::Hierarchy));
}

#[test]
fn the_command_answers_with_a_point_or_exit_1_and_names_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    LIST.picture.save(folder.path().join("list.png")).unwrap();
    FORM.picture.save(folder.path().join("form.jpg")).unwrap();
    std::fs::write(folder.path().join("notes.png"), "no picture").unwrap();
    let run = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        let output = command
            .current_dir(&folder)
            .arg("locate")
            .args(arguments.split(' '))
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (code, answer) = run("list.png 744,104 form.jpg --json");
    let [x, y]: [f32; 2] =
        serde_json::from_value(serde_json::from_str::<Value>(&answer).unwrap()["point"].take())
            .unwrap();
    assert!(code == 0 && (x - 744.0).hypot(y - 104.0) < 12.0, "{answer}");
    assert_eq!(
        run("list.png 120,344 form.jpg --json"),
        (1, "{\"point\":null}\n".into())
    );
    for (arguments, cause) in [
        (
            "list.png 900,10 form.jpg",
            "outside list.png, which is 800x1600",
        ),
        ("list.png 10;10 form.jpg", "as in 540,1200"),
        ("list.png 10,10 notes.png", "cannot read notes.png"),
    ] {
        let (code, message) = run(arguments);
        assert!(code == 2 && message.contains(cause), "{message}");
    }
}

fn any_scene() -> impl Strategy<Value = Scene> {
    let blocks = prop::collection::vec(
        (0..300_u32, 0..600_u32, 1..120_u32, 1..40_u32, any::<u8>()),
        0..30,
    );
    (1..300_u32, 1..600_u32, blocks, prop::option::of(0.5..4_f32)).prop_map(
        |(width, height, blocks, density)| {
            let mut picture = Picture::new(width, height);
            for (x, y, across, down, level) in blocks {
                imageops::replace(
                    &mut picture,
                    &Picture::from_pixel(across, down, [level; 3].into()),
                    x.into(),
                    y.into(),
                );
            }
            Scene::new(&picture, density)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_answer_lies_on_the_screen(source in any_scene(), target in any_scene(), x in 0.0..=1_f32, y in 0.0..=1_f32) {
        let at = ScreenPoint { x, y };
        let found = [&source, &target].map(|target| locate(&source, at, target).unwrap().map(|found| found.point));
        for point in found.into_iter().flatten().chain([carry(&source, at, &target).unwrap(), source.widget_at(at).unwrap().bounds.top_left]) {
            prop_assert!((0.0..=1.0).contains(&point.x) && (0.0..=1.0).contains(&point.y), "{point:?}");
        }
    }
}
