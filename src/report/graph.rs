//! An exploration's graph → a drawing in SVG: a tree of the shortest ways, and the other ways faintly.

use std::collections::BTreeMap;

use super::exploration::Embedded;
use super::markup::Escaped;
use crate::explore::{Graph, Move};

/// The box that a screen is fitted into, and the room across and down that it is given.
const SCREEN: [f32; 2] = [100.0, 210.0];
const CELL: [f32; 2] = [124.0, 280.0];
const LABEL_LETTERS: usize = 22;

/// `picture` gives the picture that a view names.
pub(super) fn draw(graph: &Graph, picture: impl Fn(&str) -> Option<Embedded>) -> String {
    let mut ways = BTreeMap::<(usize, usize), &Move>::new();
    for (from, page) in graph.pages.iter().enumerate() {
        for (step, tally) in &page.moves {
            for to in tally.pages().filter(|to| *to != from) {
                ways.entry((from, to)).or_insert(step);
            }
        }
    }
    // Breadth first, so that each row keeps the order of the one above. A page that no way leads to starts a tree.
    let (mut rows, mut places) = (
        Vec::<usize>::new(),
        BTreeMap::<usize, ([usize; 2], Option<usize>)>::new(),
    );
    for root in 0..graph.pages.len() {
        let mut queue = std::collections::VecDeque::from([(root, 0, None)]);
        while let Some((page, row, parent)) = queue.pop_front() {
            if let std::collections::btree_map::Entry::Vacant(place) = places.entry(page) {
                rows.resize(rows.len().max(row + 1), 0);
                place.insert(([rows[row], row], parent));
                rows[row] += 1;
                queue.extend(
                    ways.range((page, 0)..(page + 1, 0))
                        .map(|((_, to), _)| (*to, row + 1, Some(page))),
                );
            }
        }
    }
    let widest = rows.iter().copied().max().unwrap_or_default() as f32;
    let top_middle = |page: usize| {
        let ([column, row], _) = places[&page];
        [
            (column as f32 + 0.5 + (widest - rows[row] as f32) / 2.0) * CELL[0],
            24.0 + row as f32 * CELL[1],
        ]
    };
    let mut svg = String::new();
    for (&(from, to), step) in &ways {
        let ([x, y], [end_x, end_y]) = (top_middle(from), top_middle(to));
        let (y, bend) = (y + SCREEN[1], (CELL[1] - SCREEN[1]) * 0.7);
        let class = if places[&to].1 == Some(from) {
            ""
        } else {
            "other"
        };
        svg += &format!(
            r#"<path class="{class}" d="M{x} {y}C{x} {} {end_x} {} {end_x} {end_y}"><title>{}</title></path>"#,
            y + bend,
            end_y - bend,
            Escaped(&step.to_string())
        );
    }
    for (index, page) in graph.pages.iter().enumerate() {
        let ([middle, y], [width, height]) = (top_middle(index), SCREEN);
        let frame = format!(
            r#"x="{}" y="{y}" width="{width}" height="{height}""#,
            middle - width / 2.0
        );
        let url = picture(&page.first.picture)
            .map(|it| it.url)
            .unwrap_or_default();
        let way = places[&index].1.map_or("start".to_owned(), |parent| {
            ways[&(parent, index)].to_string()
        });
        let class = if page.crashes.is_empty() { "" } else { "fail" };
        let splits = page
            .splits
            .iter()
            .map(|name| format!("; differs with {name:?}"));
        svg += &format!(
            r#"<g><title>Screen {}, {} moves tried{}</title><image {frame} href="{url}"/><rect class="{class}" {frame}/><text x="{middle}" y="{}">{}</text></g>"#,
            index + 1,
            page.moves.len(),
            Escaped(&splits.collect::<String>()),
            y - 6.0,
            Escaped(&String::from_iter(way.chars().take(LABEL_LETTERS)))
        );
    }
    let (width, height) = (widest * CELL[0], rows.len() as f32 * CELL[1] - 30.0);
    format!(
        r#"<svg width="{width}" height="{height}" role="img" aria-label="The app's screens">{svg}</svg>"#
    )
}
