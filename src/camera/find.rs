//! A frame → the view of the screen in it.
//!
//! A screen is the largest four-sided figure that is brighter than a dark border along most of its
//! outline. Lines are tried, not regions, so a hand across an edge or a dark part does no harm.

use super::edges::{self, BORDER, LEAST_STEP, NOISE_FLOOR};
use super::plane::{Line, depth_within};
use super::view::Lens;
use super::{Eye, View, Xy, cv};
use crate::picture::{Area, Picture, Plane};
use crate::stats::quantile;
use crate::vision::{ops, text};

/// The longer side of the picture that is searched.
pub const SEARCH_SIDE: u32 = 800;
/// Levels of the logarithmic picture to a factor of e.
const LOG_SCALE: f64 = 82.0;
/// The lenses that are tried. Between them, a side bows by less than the width of an edge.
const BENDS: [f64; 4] = [0.0, 0.07, 0.15, 0.25];
const MOST_LINES: usize = 72;
/// Pixels between the places at which a line is checked.
const STRIDE: f64 = 2.0;
/// The least share of each side, and of the outline, that shows an edge.
const SIDE_SEEN: f64 = 0.35;
const OUTLINE_SEEN: f64 = 0.6;
/// A side with this share is not covered anywhere.
const WHOLE_SIDE: f64 = 0.88;
/// The sine of the sharpest corner: 35 degrees of tilt and a wide lens give about 55 degrees.
const SHARPEST: f64 = 0.75;

/// An outline round this share of the frame may be the frame's own border, and one in this range a screen.
const WHOLE_FRAME: f64 = 0.82;
const SCREEN_IN_FRAME: std::ops::Range<f64> = 0.08..0.5;

fn log_level(level: f64) -> f64 {
    LOG_SCALE * (1.0 + level / NOISE_FLOOR).ln()
}

/// A line with the screen on the side of its normal, and where along it there is an edge.
struct Side {
    line: Line,
    /// The distance along the line of the first entry.
    start: f64,
    /// Running totals of the places with an edge, and of the brightness outside and inside there.
    totals: Vec<[f64; 3]>,
}

impl Side {
    fn new(line: Line, lens: &Lens, logs: &Plane) -> Self {
        let reach = 1.3 * lens.middle().length();
        let start = line.along.dot(lens.middle() - line.through) - reach;
        let mut totals = vec![[0.0; 3]];
        for index in 0..(2.0 * reach / STRIDE) as usize {
            let at = lens.bow(line.at(start + index as f64 * STRIDE));
            let [count, outer, inner] = totals[index];
            totals.push(match edge_at(logs, at, line.along.normal()) {
                Some([outside, inside]) => [count + 1.0, outer + outside, inner + inside],
                None => totals[index],
            });
        }
        Self {
            line,
            start,
            totals,
        }
    }

    /// Between two distances, the length that shows an edge and the mean brightness on each side.
    fn seen(&self, from: f64, to: f64) -> [f64; 3] {
        let last = self.totals.len() - 1;
        let [a, b] =
            [from, to].map(|at| self.totals[last.min(((at - self.start) / STRIDE) as usize)]);
        let mean = |i: usize| (b[i] - a[i]) / (b[0] - a[0]).max(1.0);
        [(b[0] - a[0]) * STRIDE, mean(1), mean(2)]
    }
}

/// The brightness outside and inside an edge near `at`, if there is one.
fn edge_at(logs: &Plane, at: Xy, inward: Xy) -> Option<[f64; 2]> {
    let mut across = [0.0_f64; 6];
    for (index, value) in across.iter_mut().enumerate() {
        let at = at + inward * (index as f64 - 2.5);
        *value = logs.sample(at.x as f32, at.y as f32)?.into();
    }
    let outside = across[0].min(across[1]).min(across[2]);
    // A thin bright line, such as a glint on the rim, is dark again further in.
    let inside = across[4].min(across[5]);
    (inside - outside >= LOG_SCALE * LEAST_STEP && outside <= log_level(BORDER))
        .then_some([outside, inside])
}

/// The lines on which the longest pieces of edge lie.
fn lines(pieces: &[[Xy; 2]], lens: &Lens) -> Vec<Line> {
    let mut left: Vec<_> = (pieces
        .iter()
        .rev()
        .map(|it| it.map(|end| lens.straighten(end))))
    .collect();
    let mut lines = Vec::new();
    while let Some([from, to]) = left.pop().filter(|_| lines.len() < MOST_LINES) {
        let (mut line, mut members) = (Line::between(from, to), vec![[from, to]]);
        for _ in 0..2 {
            members.extend(left.extract_if(.., |[a, b]| {
                line.along.dot((*b - *a).unit()) > 0.995
                    && line.offset(*a).abs().max(line.offset(*b).abs()) < 1.6
            }));
            let ends = members
                .iter()
                .flat_map(|&[a, b]| [a, b].map(|end| (end, (b - a).length())));
            line = line.refitted(ends).unwrap_or(line);
        }
        lines.push(line);
    }
    lines
}

#[derive(Clone, Copy)]
struct Outline {
    lens: Lens,
    corners: [Xy; 4],
    /// The length with an edge, less that without.
    score: f64,
    /// The least share of a side that shows an edge, and the brightest border.
    weakest: f64,
    border: f64,
    /// The dimmest that a side is just inside.
    rim: f64,
}

impl Outline {
    fn of(sides: [&Side; 4], lens: Lens) -> Option<Self> {
        let mut outline = Self {
            lens,
            corners: Default::default(),
            score: 0.0,
            weakest: 1.0,
            border: 0.0,
            rim: f64::INFINITY,
        };
        let mut lengths = [0.0; 4];
        for (i, side) in sides.iter().enumerate() {
            let [from, to] = [i + 3, i + 1].map(|other| side.line.crossing(&sides[other % 4].line));
            let [seen, border, rim] = side.seen(from, to);
            lengths[i] = to - from;
            if lengths[i] < 0.1 * lens.middle().length() || seen < SIDE_SEEN * lengths[i] {
                return None;
            }
            outline.corners[i] = lens.bow(side.line.at(from));
            outline.score += 2.0 * seen - lengths[i];
            outline.weakest = outline.weakest.min(seen / lengths[i]);
            outline.border = outline.border.max(border);
            outline.rim = outline.rim.min(rim);
        }
        let within = |i: usize, j: usize, most: f64| {
            lengths[i] < most * lengths[j] && lengths[j] < most * lengths[i]
        };
        let in_frame = |corner: &Xy| {
            let out = *corner - lens.middle();
            out.x.abs() < 1.04 * lens.middle().x && out.y.abs() < 1.04 * lens.middle().y
        };
        let seen = outline.score > (2.0 * OUTLINE_SEEN - 1.0) * lengths.iter().sum::<f64>();
        let shaped = within(0, 2, 1.7) && within(1, 3, 1.7) && within(0, 1, 3.6);
        (seen && shaped && outline.corners.iter().all(in_frame)).then_some(outline)
    }

    /// A bent lens makes every outline longer, which is no merit.
    fn merit(&self) -> f64 {
        self.score * (1.0 - 0.5 * self.lens.bend)
    }

    fn area(&self) -> f64 {
        (self.corners[2] - self.corners[0]).cross(self.corners[3] - self.corners[1]) / 2.0
    }

    /// Whether this is the screen in a pale case whose outline is `case`.
    fn is_framed_by(&self, case: &Self) -> bool {
        let inset = |corner: &Xy| depth_within(&case.corners, *corner) > 2.5;
        self.weakest > WHOLE_SIDE
            && self.area() > 0.5 * case.area()
            && (self.border < case.border + LOG_SCALE * LEAST_STEP
                || self.border < case.rim - 2.0 * LOG_SCALE * LEAST_STEP)
            && self.corners.iter().all(inset)
    }

    fn share_of_frame(&self) -> f64 {
        self.area() / (4.0 * self.lens.middle().x * self.lens.middle().y)
    }

    fn runs_along_border(&self) -> bool {
        let middle = self.lens.middle();
        let is_outermost = |corner: &&Xy| {
            let out = **corner - middle;
            (out.x / middle.x).abs().max((out.y / middle.y).abs()) > 0.94
        };
        self.corners.iter().filter(is_outermost).count() > 2
    }

    /// Whether this is a screen in a picture that has black borders of its own, which `picture` follows.
    fn is_pictured_in(&self, picture: &Self) -> bool {
        picture.share_of_frame() > WHOLE_FRAME
            && self.weakest > WHOLE_SIDE
            && SCREEN_IN_FRAME.contains(&self.share_of_frame())
    }
}

fn outlines(pieces: &[[Xy; 2]], lens: Lens, logs: &Plane) -> Vec<Outline> {
    let lines = lines(pieces, &lens).into_iter();
    let sides: Vec<Side> = lines.map(|line| Side::new(line, &lens, logs)).collect();
    let turns = |a: usize, b: usize| sides[a].line.along.cross(sides[b].line.along) > SHARPEST;
    let mut found = Vec::new();
    for a in 0..sides.len() {
        let after = |from: usize| (a + 1..sides.len()).filter(move |&to| turns(from, to));
        for (b, c) in after(a).flat_map(|b| after(b).map(move |c| (b, c))) {
            let closing = after(c).filter(|&d| turns(d, a));
            found
                .extend(closing.filter_map(|d| Outline::of([a, b, c, d].map(|i| &sides[i]), lens)));
        }
    }
    found
}

/// The index of the outline that is the screen's: the best, unless that is round the screen.
fn screen_among(all: &[Outline]) -> Option<usize> {
    let best = |test: &dyn Fn(&Outline) -> bool| {
        let fitting = (0..all.len()).filter(|&index| test(&all[index]));
        fitting.max_by(|&a, &b| all[a].merit().total_cmp(&all[b].merit()))
    };
    let largest = best(&|_| true)?;
    let device = best(&|it| it.is_pictured_in(&all[largest])).unwrap_or(largest);
    best(&|it| it.is_framed_by(&all[device])).or(Some(device))
}

/// `size` scaled down for the search.
pub fn search_size(size: [u32; 2]) -> [u32; 2] {
    let scale = (f64::from(SEARCH_SIDE) / f64::from(size[0].max(size[1]))).min(1.0);
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

/// The screen in `frame`, turned so that its top is nearest to the frame's.
pub fn find_screen(frame: &Picture) -> Option<View> {
    find_scored(frame).map(|(view, _)| view)
}

/// Of frames from one camera, the index of that which shows the screen best, and its view, turned
/// upright if any of them has text to tell by.
pub fn find_shared(frames: &[Picture]) -> Option<(usize, View)> {
    /// Frames are tried from all over, until this many have shown all of an outline.
    const ENOUGH: usize = 4;
    /// The most frames in which text is sought.
    const READINGS: usize = 8;
    let mut order: Vec<usize> = (0..frames.len()).collect();
    order.sort_by_key(|index| index.reverse_bits());
    let is_whole = |(.., outline): &(usize, View, Outline)| outline.weakest > WHOLE_SIDE;
    let mut found = Vec::new();
    for &index in &order {
        found.extend(find_scored(&frames[index]).map(|(view, outline)| (index, view, outline)));
        if found.iter().filter(|it| is_whole(it)).count() == ENOUGH {
            // A longer outline with gaps may join the phone's edge to the picture's own border.
            found.retain(|it| is_whole(it) || !it.2.runs_along_border());
            break;
        }
    }
    let outlines = Vec::from_iter(found.iter().map(|it| it.2));
    let (best, view, _) = found[screen_among(&outlines)?];
    let others = order.into_iter().filter(|&index| index != best);
    let mut readings = [best].into_iter().chain(others).take(READINGS);
    let turned = readings.find_map(|index| upright(&frames[index], &view));
    Some((best, turned.unwrap_or(view)))
}

fn find_scored(frame: &Picture) -> Option<(View, Outline)> {
    let size = search_size(frame.dimensions().into());
    let small = ops::resized(
        frame,
        Area::of_picture(frame),
        size.map(|side| side as usize),
    );
    let table: [u8; 256] = std::array::from_fn(|level| log_level(level as f64) as u8);
    let peak = |pixel: &image::Rgb<u8>| table[usize::from(pixel[0].max(pixel[1]).max(pixel[2]))];
    let logs = Plane {
        width: size[0] as usize,
        height: size[1] as usize,
        data: small.pixels().map(peak).collect(),
    };
    let mut pieces = cv::segments(&logs);
    pieces.retain(|[from, to]| (*to - *from).length() >= 10.0);
    pieces.sort_by(|a, b| (b[1] - b[0]).length().total_cmp(&(a[1] - a[0]).length()));
    for piece in &mut pieces {
        let (normal, [from, to]) = ((piece[1] - piece[0]).unit().normal(), *piece);
        let rise = |share: f64| {
            let [a, b] = [-1.2, 1.2].map(|out| from.towards(to, share) + normal * out);
            Some(f64::from(
                logs.sample(b.x as f32, b.y as f32)? - logs.sample(a.x as f32, a.y as f32)?,
            ))
        };
        if quantile(
            [0.2, 0.35, 0.5, 0.65, 0.8].into_iter().filter_map(rise),
            0.5,
        ) < Some(0.0)
        {
            piece.reverse();
        }
    }
    let all = BENDS
        .map(|bend| outlines(&pieces, Lens { size, bend }, &logs))
        .concat();
    let best = &all[screen_among(&all)?];

    let mut view = View::new(size, best.corners, best.lens.bend)?.scaled(frame.dimensions().into());
    for reach in [2.5, 1.5] {
        view = edges::snap(
            frame,
            &view,
            reach * f64::from(frame.width()) / f64::from(size[0]),
        );
    }
    if shows_more(frame, &view) {
        return None;
    }
    let levelness = |view: &View| (view.corners()[1] - view.corners()[0]).unit().x;
    let turns = (0..4).map(|turn| view.turned(turn));
    Some((
        turns.max_by(|a, b| levelness(a).total_cmp(&levelness(b)))?,
        *best,
    ))
}

/// Whether there is lit text or icons on the black round `view`. Then that is only the bright part
/// of a screen whose own edges do not show.
fn shows_more(frame: &Picture, view: &View) -> bool {
    const RAYS: usize = 80;
    let inside = (0..400).map(|index| super::tip::pixel_at(index, 20) / 20.0);
    let white = quantile(
        inside.filter_map(|place| edges::level(frame, view.pixel(place))),
        0.95,
    );
    let (lit, dark) = (
        0.8 * white.unwrap_or_default(),
        0.36 * white.unwrap_or_default(),
    );
    let width = view.span().x.min(view.span().y);
    let meets_mark = |probe: &edges::Probe| {
        let outwards =
            (0..160).map(|step| probe.at - probe.inward * (3.0 + width * f64::from(step) / 400.0));
        let levels: Vec<f64> = outwards.map_while(|at| edges::level(frame, at)).collect();
        let mut runs = levels.chunk_by(|a, b| (*a > dark) == (*b > dark));
        match [runs.next(), runs.next(), runs.next()] {
            [Some(before), Some(mark), Some(_)] => {
                before[0] <= dark
                    && before.len() >= 8
                    && mark.len() < 40
                    && mark.iter().any(|level| *level > lit)
            }
            _ => false,
        }
    };
    // A glint runs all along the rim, and text does not.
    (0..4).any(|side| {
        (RAYS / 8..RAYS * 3 / 5)
            .contains(&edges::probes(view, side, RAYS).filter(meets_mark).count())
    })
}

/// The view whose corners were given by eye, clockwise from the top left, moved onto whatever
/// edges show.
pub fn view_at(frame: &Picture, corners: [Xy; 4]) -> Result<View, super::CameraError> {
    let view =
        View::new(frame.dimensions().into(), corners, 0.0).ok_or(super::CameraError::BadCorners)?;
    Ok(edges::snap(frame, &view, 4.0))
}

/// `view` turned so that the text on its screen reads best. `None` when no text can be read.
pub fn upright(frame: &Picture, view: &View) -> Option<View> {
    /// Enough lines to outvote a few icons that are read as letters.
    const LINES: usize = 8;
    let mut best = (0.0, None);
    for turn in 0..2 {
        let picture = Eye::new(view.turned(turn), None).picture(frame);
        let mut areas = text::find_lines(&picture, Area::of_picture(&picture)).ok()?;
        areas.retain(|area| 2 * area.width() > 3 * area.height());
        areas.sort_by_key(|area| std::cmp::Reverse(area.width()));
        let [width, height] = [picture.width(), picture.height()].map(|side| side as usize);
        let flipped = image::imageops::rotate180(&picture);
        let mut legible = [0.0; 2];
        for &area in areas.iter().take(LINES) {
            let other = Area {
                left: width - area.right,
                top: height - area.bottom,
                right: width - area.left,
                bottom: height - area.top,
            };
            for (sum, (picture, area)) in legible
                .iter_mut()
                .zip([(&picture, area), (&flipped, other)])
            {
                let line = text::read_line(picture, area).ok()?;
                *sum += line.text.chars().count() as f32 * line.confidence.powi(8);
            }
        }
        for (half, score) in legible.into_iter().enumerate() {
            if score > best.0 {
                best = (score, Some(view.turned(turn + 2 * half)));
            }
        }
    }
    best.1.filter(|_| best.0 >= 3.0)
}
