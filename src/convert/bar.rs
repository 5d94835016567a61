//! Recognises Android's navigation bar by its glyphs: three buttons, or the handle for gestures.

use super::still::{Still, middle};
use crate::picture::{Area, Plane};
use crate::vision::ops;

/// The bar's depth in dp. It is 48 on most phones, and a video's dp may be a tenth off.
pub const DEPTH: usize = 48;
/// The depth of the bar that holds the handle for gestures.
pub const HANDLE_DEPTH: usize = 24;
/// The status bar's least depth in dp.
pub const STATUS_BAR: usize = 24;
/// A glyph's brightness differs from the bar's by this much.
const INK: u8 = 40;
/// A button's glyph is this many dp across. Apps' icons are mostly larger.
const GLYPH: std::ops::RangeInclusive<f32> = 8.0..=24.0;
/// Back lies this share of the bar's length from Home.
const SPACING: std::ops::RangeInclusive<f32> = 0.09..=0.35;

/// A button of the bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Back,
    /// Back, while it points down because a keyboard shows.
    HideKeyboard,
    Home,
    Recents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    Left,
    Right,
    Down,
    /// A circle or a square.
    Even,
    Other,
}

#[derive(Debug, Clone, Copy)]
struct Glyph {
    /// Dp from the bar's middle, along it and across it.
    along: f32,
    across: f32,
    /// Its width and height in dp.
    size: [f32; 2],
    shape: Shape,
}

/// What lies along one edge of the screen.
struct Strip {
    area: Area,
    glyphs: Vec<Glyph>,
}

impl Strip {
    fn new(still: &Still, area: Area) -> Self {
        let pixels = still.pixels(area);
        let rows = (pixels.top..pixels.bottom).flat_map(|y| {
            (pixels.left..pixels.right).map(move |x| still.picture[(x as u32, y as u32)][1])
        });
        let mut data: Vec<u8> = rows.collect();
        let mut glyphs = Vec::new();
        if !data.is_empty() {
            let ground = *data.clone().select_nth_unstable(data.len() / 2).1;
            (data.iter_mut()).for_each(|pixel| *pixel = u8::from(pixel.abs_diff(ground) >= INK));
            let (width, height) = (pixels.width(), pixels.height());
            let ink = Plane {
                width,
                height,
                data,
            };
            let ([x, y], dp) = (middle(Area::of(&ink)), still.px_per_dp);
            glyphs.extend(ops::blobs(&ink).into_iter().map(|(blob, _)| {
                let offset = [middle(blob)[0] - x, middle(blob)[1] - y].map(|px| px / dp);
                let upright = usize::from(height > width);
                Glyph {
                    along: offset[upright],
                    across: offset[1 - upright],
                    size: [blob.width(), blob.height()].map(|px| px as f32 / dp),
                    shape: shape(&ink, blob),
                }
            }));
        }
        // Neither specks, nor the app's edge or the screen's corners, are glyphs.
        glyphs.retain(|glyph| glyph.size[0].max(glyph.size[1]) >= 5.0 && glyph.across.abs() < 19.0);
        Self { area, glyphs }
    }

    fn bottom(still: &Still, depth: usize) -> Self {
        let whole = still.whole();
        let top = whole.bottom.saturating_sub(depth);
        Self::new(still, Area { top, ..whole })
    }

    fn length(&self) -> f32 {
        self.area.width().max(self.area.height()) as f32
    }

    /// The Back glyph, where this is a bar of buttons. Recents is not asked for: it has many
    /// looks, Android 9 may have none, and recorders put their watermark on it.
    fn back(&self) -> Option<Glyph> {
        let fits = |glyph: &&Glyph| glyph.across.abs() < 13.0;
        let sized = |glyph: &Glyph| GLYPH.contains(&glyph.size[0].max(glyph.size[1]));
        let home = self.glyphs.iter().filter(fits).find(|glyph| {
            let pill = (24.0..=34.0).contains(&glyph.size[0]) && glyph.size[1] < 13.0;
            let round = sized(glyph) && (glyph.size[0] - glyph.size[1]).abs() < 4.0;
            glyph.along.abs() < 7.0 && glyph.shape == Shape::Even && (round || pill)
        })?;
        let back = *self.glyphs.iter().filter(fits).find(|glyph| {
            matches!(glyph.shape, Shape::Left | Shape::Down)
                && sized(glyph)
                && (glyph.across - home.across).abs() < 4.0
                && SPACING.contains(&(glyph.along.abs() / self.length()))
        })?;
        // Tabs have labels and toolbars more icons; a player or a pager has an arrow each way.
        let foreign = |glyph: &Glyph| {
            let near = |along: f32| (glyph.along - along).abs() < 6.0;
            let beside = (0.1..1.4).contains(&(glyph.along / back.along)) && !near(0.0);
            (beside && !near(back.along))
                || (near(back.along) && (glyph.across - back.across).abs() > 6.0)
                || (near(-back.along) && glyph.shape == Shape::Right)
        };
        (!self.glyphs.iter().any(foreign)).then_some(back)
    }
}

/// Tells an arrow by how its outline narrows.
fn shape(ink: &Plane, blob: Area) -> Shape {
    let (width, height) = (blob.width(), blob.height());
    // The share of the far side that the ink spans in the quarter at one end.
    let span = |upright: bool, last: bool| {
        let (length, breadth) = if upright {
            (height, width)
        } else {
            (width, height)
        };
        let quarter = length.div_ceil(4);
        let from = if last { length - quarter } else { 0 };
        let inked = |across: &usize| {
            (from..from + quarter).any(|along| {
                let (x, y) = if upright {
                    (*across, along)
                } else {
                    (along, *across)
                };
                ink.row(blob.top + y)[blob.left + x] > 0
            })
        };
        let ends = ((0..breadth).find(inked), (0..breadth).rfind(inked));
        (ends.1.unwrap_or(0) + 1 - ends.0.unwrap_or(0)) as f32 / breadth as f32
    };
    let [left, right, top, bottom] = [(false, false), (false, true), (true, false), (true, true)]
        .map(|(upright, last)| span(upright, last));
    let even = |a: f32, b: f32| (a - b).abs() < 0.25;
    let narrows = |tip: f32, base: f32| tip < 0.6 && base > 0.85;
    match () {
        () if narrows(left, right) && even(top, bottom) => Shape::Left,
        () if narrows(right, left) && even(top, bottom) => Shape::Right,
        () if narrows(bottom, top) && even(left, right) => Shape::Down,
        () if [left, right, top, bottom].iter().all(|span| *span > 0.7) => Shape::Even,
        () => Shape::Other,
    }
}

/// The bar of buttons. A phone on its side has it at the left or the right.
fn buttons(still: &Still) -> Option<(Strip, Glyph)> {
    let whole = still.whole();
    let (left, right) = (whole.right.saturating_sub(DEPTH), DEPTH);
    let sides = [Area { left, ..whole }, Area { right, ..whole }].into_iter();
    let sides = sides.filter(|_| whole.right > whole.bottom);
    std::iter::once(Strip::bottom(still, DEPTH))
        .chain(sides.map(|area| Strip::new(still, area)))
        .find_map(|strip| strip.back().map(|back| (strip, back)))
}

/// The screen without the system's bars.
pub fn app_area(still: &Still) -> Area {
    let mut app = Area {
        top: STATUS_BAR,
        ..still.whole()
    };
    match button_bar(still) {
        Some(bar) if bar.top > 0 => app.bottom = bar.top,
        Some(bar) if bar.left > 0 => app.right = bar.left,
        Some(bar) => app.left = bar.right,
        None if has_handle(still) => app.bottom -= HANDLE_DEPTH,
        None => {}
    }
    app
}

/// Where the bar of buttons lies, when one shows.
pub fn button_bar(still: &Still) -> Option<Area> {
    buttons(still).map(|(strip, _)| strip.area)
}

/// Whether the handle for navigating by gestures shows.
pub fn has_handle(still: &Still) -> bool {
    Strip::bottom(still, HANDLE_DEPTH)
        .glyphs
        .iter()
        .any(|glyph| {
            let [width, height] = glyph.size;
            glyph.along.abs() < 6.0 && height < 8.0 && (56.0..240.0).contains(&width)
        })
}

/// The button of the navigation bar at a place.
pub fn button_at(still: &Still, [x, y]: [f32; 2]) -> Option<Button> {
    let Some((strip, back)) = buttons(still) else {
        let strip = Strip::bottom(still, DEPTH);
        let along = x - strip.length() / 2.0;
        // The T of a tab's label has that shape too, but other letters beside it.
        let near = |glyph: &Glyph| {
            let near = |other: &&Glyph| (other.along - glyph.along).abs() < *GLYPH.end();
            strip.glyphs.iter().filter(near).count()
        };
        let hides = |glyph: &Glyph| {
            glyph.shape == Shape::Down && (glyph.along - along).abs() < 40.0 && near(glyph) == 1
        };
        return (y >= strip.area.top as f32 && has_handle(still) && strip.glyphs.iter().any(hides))
            .then_some(Button::HideKeyboard);
    };
    let (area, [centre_x, centre_y]) = (strip.area, middle(strip.area));
    let (along, across) = match area.width() > area.height() {
        true => (x - centre_x, y - centre_y),
        false => (y - centre_y, x - centre_x),
    };
    match (along / back.along).round() as i32 {
        _ if (across - back.across).abs() > (DEPTH / 2 + 2) as f32 => None,
        1 if back.shape == Shape::Down => Some(Button::HideKeyboard),
        1 => Some(Button::Back),
        0 => Some(Button::Home),
        -1 => Some(Button::Recents),
        _ => None,
    }
}
