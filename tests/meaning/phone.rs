//! Draws a phone's screens and films them, with touches that are known exactly.

use std::fs::File;
use std::time::Duration;

use opencv::core::{Mat, Point, Rect, Scalar, Vec3b, Vector};
use opencv::imgproc::{self, FILLED, FONT_HERSHEY_SIMPLEX, LINE_AA};
use reenact::convert::{Conversion, Detector, Indicator, analyze};
use reenact::geometry::VideoPoint;
use reenact::gesture::{Sample, TouchTrack};
use reenact::picture::Picture;
use reenact::script::{Expectation, Script, StepKind};
use reenact::video::Encoder;
use tempfile::TempDir;

/// The screen in dp, and the pixels in one.
const SIZE: [i32; 2] = [360, 720];
const SCALE: f32 = 1.5;

pub type Colour = [u8; 3];
pub const WHITE: Colour = [255; 3];
pub const BLACK: Colour = [0; 3];
pub const BLUE: Colour = [40, 80, 190];

/// A screen that is being drawn. All places are in dp.
#[derive(Clone)]
pub struct Screen(Picture);

fn px(dp: i32) -> i32 {
    (dp as f32 * SCALE) as i32
}

fn point([x, y]: [i32; 2]) -> Point {
    Point::new(px(x), px(y))
}

fn scalar(colour: Colour) -> Scalar {
    Scalar::new(colour[0].into(), colour[1].into(), colour[2].into(), 0.0)
}

impl Screen {
    fn plain(colour: Colour) -> Self {
        Self(Picture::from_pixel(
            px(SIZE[0]) as u32,
            px(SIZE[1]) as u32,
            colour.into(),
        ))
    }

    /// An app's page: a title, and a row every 60 dp from 120 dp down.
    pub fn page(title: &str, rows: &[&str]) -> Self {
        let page = Self::plain(WHITE)
            .fill([0, 0, 360, 80], BLUE)
            .text([16, 60], title, WHITE);
        (rows.iter().zip(0..)).fold(page, |page, (row, n)| {
            page.text([24, 126 + 60 * n], row, BLACK)
        })
    }

    /// A home screen with a dock, and the icons of Notes at (60, 150) and Clock at (140, 150).
    pub fn home() -> Self {
        let mut home = Self::plain(BLACK);
        for (x, y, pixel) in home.0.enumerate_pixels_mut() {
            *pixel = [20 + x / 5, 150 - y / 12, 60 + y / 8]
                .map(|it| it as u8)
                .into();
        }
        let dock = [[220, 40, 40], [240, 240, 240], [250, 200, 20], [10, 10, 10]];
        (dock.into_iter().zip(0..))
            .fold(home, |home, (colour, n)| {
                home.icon([60 + 80 * n, 620], colour, "")
            })
            .icon([60, 150], [250, 120, 0], "Notes")
            .icon([140, 150], [30, 30, 120], "Clock")
    }

    /// A list of apps with these names, four to a row, the first at (60, 150).
    pub fn grid(names: &[&str]) -> Self {
        (names.iter().zip(0..)).fold(Self::plain([70; 3]), |grid, (name, n)| {
            let colour = [[220, 40, 40], [40, 200, 60], [250, 200, 20]][n as usize % 3];
            grid.icon([60 + 80 * (n % 4), 150 + 110 * (n / 4)], colour, name)
        })
    }

    fn draw(
        mut self,
        work: impl FnOnce(&mut opencv::boxed_ref::BoxedRefMut<'_, Mat>) -> opencv::Result<()>,
    ) -> Self {
        let (rows, columns) = (self.0.height() as i32, self.0.width() as i32);
        work(&mut Mat::new_rows_cols_with_bytes_mut::<Vec3b>(rows, columns, &mut self.0).unwrap())
            .unwrap();
        self
    }

    /// Fills left, top, right and bottom.
    pub fn fill(self, [left, top, right, bottom]: [i32; 4], colour: Colour) -> Self {
        let rect = Rect::from_points(point([left, top]), point([right, bottom]));
        self.draw(|to| imgproc::rectangle(to, rect, scalar(colour), FILLED, LINE_AA, 0))
    }

    pub fn disc(self, at: [i32; 2], radius: i32, colour: Colour) -> Self {
        self.draw(|to| {
            imgproc::circle(
                to,
                point(at),
                px(radius),
                scalar(colour),
                FILLED,
                LINE_AA,
                0,
            )
        })
    }

    /// Writes from the left end of the baseline.
    pub fn text(self, at: [i32; 2], text: &str, colour: Colour) -> Self {
        self.write(at, text, 0.8, colour)
    }

    fn write(self, at: [i32; 2], text: &str, size: f64, colour: Colour) -> Self {
        let (font, colour) = (FONT_HERSHEY_SIMPLEX, scalar(colour));
        self.draw(|to| {
            imgproc::put_text(to, text, point(at), font, size, colour, 2, LINE_AA, false)
        })
    }

    fn icon(self, [x, y]: [i32; 2], colour: Colour, name: &str) -> Self {
        self.disc([x, y], 25, colour)
            .fill([x - 7, y - 7, x + 7, y + 7], [140; 3])
            .write([x - 7 * name.len() as i32 / 2, y + 46], name, 0.65, WHITE)
    }

    /// A triangle whose tip lies `towards` from its middle.
    pub fn arrow(self, [x, y]: [i32; 2], [across, down]: [i32; 2]) -> Self {
        let corners = [
            [across, down],
            [down - across, across - down],
            [-down - across, -across - down],
        ];
        let corners: Vector<Point> = corners.iter().map(|[a, b]| point([x + a, y + b])).collect();
        self.draw(|to| imgproc::fill_convex_poly(to, &corners, scalar(WHITE), LINE_AA, 0))
    }

    /// Adds the navigation bar, with Back at `back` dp and pointing `towards`.
    pub fn bar(self, back: i32, towards: [i32; 2]) -> Self {
        self.fill([0, 672, 360, 720], BLACK)
            .arrow([back, 696], towards)
            .disc([180, 696], 7, WHITE)
            .fill([353 - back, 689, 367 - back, 703], WHITE)
    }

    pub fn buttons(self) -> Self {
        self.bar(80, [-7, 0])
    }

    /// Adds the handle for navigating by gestures.
    pub fn handle(self) -> Self {
        self.fill([130, 708, 230, 712], [60; 3])
    }

    /// Adds a clock and icons along the top.
    pub fn status_bar(self) -> Self {
        let right = (self.0.width() as f32 / SCALE) as i32;
        self.fill([0, 0, right, 24], BLUE)
            .write([14, 17], "9:41", 0.6, WHITE)
            .arrow([right - 56, 12], [0, 5])
            .disc([right - 38, 12], 5, WHITE)
            .fill([right - 24, 6, right - 17, 18], WHITE)
    }

    /// A page without text on a phone that is on its side, in a picture that stays upright.
    pub fn sideways() -> Self {
        let wide = Self(image::imageops::rotate90(&Self::plain(WHITE).0));
        let page = wide.status_bar().fill([0, 24, 720, 80], BLUE);
        Self(image::imageops::rotate90(&page.0))
    }

    pub fn dimmed(mut self) -> Self {
        self.0.iter_mut().for_each(|value| *value /= 2);
        self
    }

    /// Adds a dialog with a line every 50 dp from 300 dp down.
    pub fn dialog(self, lines: &[&str]) -> Self {
        let panel = self.dimmed().fill([24, 265, 336, 455], WHITE);
        (lines.iter().zip(0..)).fold(panel, |it, (line, n)| {
            it.text([44, 306 + 50 * n], line, BLACK)
        })
    }

    pub fn toast(self, text: &str) -> Self {
        self.fill([16, 580, 344, 628], [70; 3])
            .write([28, 610], text, 0.7, WHITE)
    }
}

/// A recording that is being made.
pub struct Take {
    folder: TempDir,
    encoder: Encoder,
    now: Duration,
    showing: Screen,
    tracks: Vec<TouchTrack>,
}

impl Take {
    pub fn of(first: &Screen) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = File::create(folder.path().join("bug.mp4")).unwrap();
        let mut encoder = Encoder::new(file, first.0.dimensions().into()).unwrap();
        encoder.push(Duration::ZERO, &first.0).unwrap();
        Self {
            folder,
            encoder,
            now: Duration::from_millis(500),
            showing: first.clone(),
            tracks: Vec::new(),
        }
    }

    /// Shows `screen` for some milliseconds.
    pub fn show_for(mut self, millis: u64, screen: &Screen) -> Self {
        self.encoder.push(self.now, &screen.0).unwrap();
        self.now += Duration::from_millis(millis);
        self.showing = screen.clone();
        self
    }

    pub fn show(self, screen: &Screen) -> Self {
        self.show_for(1000, screen)
    }

    /// A finger that goes through `places`, one every so many milliseconds.
    fn touch(mut self, places: &[[i32; 2]], millis: u32) -> Self {
        let sample = |(&[x, y], n): (&[i32; 2], u32)| Sample {
            at: self.now + Duration::from_millis((n * millis).into()),
            point: VideoPoint {
                x: px(x) as f32,
                y: px(y) as f32,
            },
        };
        let track = TouchTrack::exact(places.iter().zip(0..).map(sample).collect());
        self.now = track.up().at + Duration::from_millis(20);
        self.tracks.push(track);
        self
    }

    pub fn tap(self, at: [i32; 2]) -> Self {
        self.touch(&[at; 2], 80)
    }

    pub fn hold(self, at: [i32; 2]) -> Self {
        self.touch(&[at; 2], 700)
    }

    /// A swipe of 200 ms, let go in motion unless it `pauses`. Halfway, `meanwhile` comes up.
    pub fn swipe(
        mut self,
        from: [i32; 2],
        to: [i32; 2],
        pauses: bool,
        meanwhile: Option<&Screen>,
    ) -> Self {
        if let Some(screen) = meanwhile {
            self.encoder
                .push(self.now + Duration::from_millis(100), &screen.0)
                .unwrap();
        }
        let place =
            |n: i32| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * n.min(10) / 10);
        let places: Vec<_> = (0..=if pauses { 25 } else { 10 }).map(place).collect();
        self.touch(&places, 20)
    }

    /// The saved script, and its folder.
    pub fn script(mut self, app: Option<&str>) -> (Script, TempDir) {
        self.encoder.push(self.now, &self.showing.0).unwrap();
        self.encoder.finish().unwrap();
        let [video, path] = ["bug.mp4", "bug.replay.yaml"].map(|it| self.folder.path().join(it));
        let mut analysis = analyze(&video, Detector::Model, &|_, _| {}).unwrap();
        analysis.unexplained.clear();
        (analysis.indicator, analysis.short_side_dp) = (Indicator::Dot, Some(SIZE[0] as f32));
        analysis.set_tracks(self.tracks);
        let mut conversion = Conversion::new(&analysis, app, &|_, _| {}).unwrap();
        conversion.save(&path, false, &|_, _| {}).unwrap();
        (Script::load(&path).unwrap(), self.folder)
    }

    /// The steps for the app `org.example.notes`, without their places.
    pub fn steps(self) -> Vec<String> {
        outline(&self.script(Some("org.example.notes")).0)
    }
}

/// Each step as a report shows it, without its place. An optional one ends in `?`.
pub fn outline(script: &Script) -> Vec<String> {
    let line = |step: &reenact::script::Step| {
        let text = match step.kind {
            StepKind::Expect(Expectation::Frame(_)) => "expect frame".to_owned(),
            _ => step.to_string(),
        };
        let end = [" at ", " from "].iter().find_map(|it| text.find(it));
        text[..end.unwrap_or(text.len())].to_owned() + if step.optional { "?" } else { "" }
    };
    script.steps.iter().map(line).collect()
}
