//! Recognises a launcher by its icons: a grid with the names of stock apps, or a dock on wallpaper.

use rayon::prelude::*;

use super::still::{GRAIN, Still, apart, middle, round};
use super::wording::is_stock_app;
use crate::picture::Area;
use crate::vision::ModelError;

/// Icons are 40 to 64 dp across: places within the first of these lie on one, and one of the others beside it.
const INSIDE: i32 = 13;
const OUTSIDE: [i32; 2] = [36, 42];
/// An icon's colours are this far from its surroundings, and this many times their own spread.
const STANDS_OUT: f32 = 32.0;
const OVER_SPREAD: f32 = 2.2;
/// Icons lie at least this many dp apart, and those of a row within this many of one height.
const PITCH: f32 = 52.0;
const LEVEL: f32 = 14.0;
/// A launcher shows this many stock apps among the first so many names.
const STOCK_APPS: usize = 4;
const NAMES_READ: usize = 16;

/// A compact shape of an icon's size that stands out from what is round it.
#[derive(Debug, Clone, Copy)]
pub struct Icon {
    /// Its middle, in dp.
    pub at: [f32; 2],
    colour: [u8; 3],
    ground: [u8; 3],
    /// How far its own colours spread.
    detail: f32,
    strength: f32,
}

/// The mean of some colours.
fn mean(colours: &[[u8; 3]]) -> [u8; 3] {
    let sum = |channel: usize| {
        colours
            .iter()
            .map(|it| usize::from(it[channel]))
            .sum::<usize>()
    };
    [0, 1, 2].map(|channel| (sum(channel) / colours.len()) as u8)
}

/// The mean distance of some colours from one.
fn spread(colours: &[[u8; 3]], from: [u8; 3]) -> f32 {
    let distances = colours.iter().map(|colour| u32::from(apart(*colour, from)));
    distances.sum::<u32>() as f32 / colours.len() as f32
}

fn icon_at(still: &Still, x: i32, y: i32, beside: i32) -> Option<Icon> {
    let (width, height) = still.sketch.dimensions();
    let colour = |across: i32, down: i32| {
        let pixel = |dp: i32, count: u32| (dp.max(0) as u32 / GRAIN as u32).min(count - 1);
        still.sketch[(pixel(x + across, width), pixel(y + down, height))].0
    };
    // The name lies below, so only the other three sides are bare.
    let outside: [_; 15] = std::array::from_fn(|index| {
        let along = (index as i32 % 5 - 2) * 11;
        match index / 5 {
            0 => colour(-beside, along),
            1 => colour(beside, along),
            _ => colour(along, -beside),
        }
    });
    let ground = mean(&outside);
    // Most places are as plain as what is round them.
    if [(0, 0), (-INSIDE, INSIDE), (INSIDE, -INSIDE)]
        .iter()
        .all(|&(x, y)| apart(colour(x, y), ground) <= 24)
    {
        return None;
    }
    let inside: [_; 25] = std::array::from_fn(|index| {
        let [across, down] = [index % 5, index / 5].map(|step| (step as i32 - 2) * INSIDE / 2);
        colour(across, down)
    });
    let (contrast, noise) = (spread(&inside, ground), spread(&outside, ground));
    let covered = inside.iter().filter(|it| apart(**it, ground) > 24).count();
    (contrast >= STANDS_OUT.max(OVER_SPREAD * noise) && covered >= 14).then(|| Icon {
        at: [x as f32, y as f32],
        colour: mean(&inside),
        ground,
        detail: spread(&inside, mean(&inside)),
        strength: contrast - noise + 4.0 * covered as f32,
    })
}

/// The icons on a screen, from the top.
pub fn icons(still: &Still) -> Vec<Icon> {
    icons_within(still, &OUTSIDE)
}

fn icons_within(still: &Still, besides: &[i32]) -> Vec<Icon> {
    let along = |side: usize| (24..side as i32 - 24).step_by(4);
    let Area { right, bottom, .. } = still.whole();
    let mut found: Vec<Icon> = Vec::from_iter(along(bottom))
        .into_par_iter()
        .flat_map_iter(|y| {
            along(right)
                .filter_map(move |x| besides.iter().find_map(|it| icon_at(still, x, y, *it)))
        })
        .collect();
    found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let mut icons: Vec<Icon> = Vec::new();
    for icon in found {
        if icons.iter().all(|other| other.distance(icon.at) >= PITCH) {
            icons.push(icon);
        }
    }
    icons.sort_by(|a, b| a.at[1].total_cmp(&b.at[1]));
    icons
}

impl Icon {
    pub fn distance(&self, [x, y]: [f32; 2]) -> f32 {
        (self.at[0] - x).hypot(self.at[1] - y)
    }

    /// The band in which its name lies, reaching `across` dp each way.
    fn below(&self, across: f32) -> Area {
        round([self.at[0], self.at[1] + 44.0], [across, 26.0])
    }

    /// The name under it.
    pub fn name(&self, still: &Still) -> Result<Option<String>, ModelError> {
        let lines = still.lines(self.below(46.0))?;
        let centred = |line: &&Area| (middle(**line)[0] - self.at[0]).abs() < 20.0;
        let name = lines.iter().filter(centred).max_by_key(|line| line.width());
        let name = name.map(|line| still.read(*line)).transpose()?;
        Ok(name.map(|it| it.text).filter(|it| !it.is_empty()))
    }
}

/// Whether a screen is the home screen or the list of apps.
pub fn is_launcher(still: &Still) -> Result<bool, ModelError> {
    // On a busy wallpaper the wider look finds things between a dock's icons.
    let (usual, whole) = (icons_within(still, &OUTSIDE[..1]), still.whole());
    if rows(&usual).iter().any(|row| is_dock(row, whole)) {
        return Ok(true);
    }
    let icons = icons(still);
    let mut rows = rows(&icons);
    if rows.len() < 2 {
        return Ok(false);
    }
    // The first row is often of the apps last used, which are no stock apps.
    rows.rotate_left(1);
    let (mut read, mut stock) = (0, 0);
    for row in rows.into_iter().take(5) {
        let mut lines = still.lines(row[row.len() / 2].below(whole.right as f32))?;
        lines.retain(|line| line.width() < 110 && line.height() < 28);
        let names = still.read_all(&lines)?;
        stock += names.iter().filter(|it| is_stock_app(&it.text)).count();
        read += names.len();
        if stock >= STOCK_APPS || read >= NAMES_READ {
            break;
        }
    }
    // A home screen may name only a few.
    Ok(stock >= STOCK_APPS || (stock + 1 == STOCK_APPS && read == stock))
}

/// The rows of at least three among `icons`, which are in order from the top.
fn rows(icons: &[Icon]) -> Vec<&[Icon]> {
    let rows = icons.chunk_by(|a, b| b.at[1] - a.at[1] < LEVEL);
    rows.filter(|row| row.len() >= 3).collect()
}

/// How many clearly different colours a row has. An app's own buttons share one or two.
fn looks(row: &[Icon]) -> usize {
    let novel = |&index: &usize| {
        let unlike = |other: &Icon| apart(other.colour, row[index].colour) > 40;
        row[..index].iter().all(unlike)
    };
    (0..row.len()).filter(novel).count()
}

/// Whether unlike icons are spread evenly along the bottom, on something that is not plain grey.
fn is_dock(row: &[Icon], whole: Area) -> bool {
    let mut columns: Vec<f32> = row.iter().map(|icon| icon.at[0]).collect();
    columns.sort_by(f32::total_cmp);
    let (first, last, width) = (columns[0], columns[row.len() - 1], whole.right as f32);
    let pitch = (last - first) / (row.len() - 1) as f32;
    let tinted = |icon: &&Icon| apart(icon.ground, [icon.ground[1]; 3]) > 8;
    let grounds: Vec<_> = row.iter().map(|icon| icon.ground).collect();
    row.len() >= 4
        && looks(row) >= 3
        && row[0].at[1] > 0.72 * whole.bottom as f32
        && (first + last - width).abs() < 24.0
        && columns
            .windows(2)
            .all(|it| (it[1] - it[0] - pitch).abs() < 16.0)
        && row.iter().filter(|icon| icon.detail > 15.0).count() >= 3
        && row.iter().filter(tinted).count() >= 3
        && spread(&grounds, mean(&grounds)) >= 2.0
}
