//! What a view hierarchy adds to the pixels: names of icons, text in any script, and true bounds.

use super::{Evidence, Found};
use crate::vision::dp::{Spot, best_by};
use crate::vision::text::likeness;
use crate::vision::{ModelError, Node, Scene};

fn found(node: &Node, scene: &Scene) -> Found {
    Found {
        point: scene.point(scene.rect(node.area).centre()),
        bounds: node.area,
        evidence: Evidence::Hierarchy,
        score: 1.0,
    }
}

fn is_named(node: &Node, name: &str) -> bool {
    !name.trim().is_empty()
        && [&node.text, &node.description]
            .iter()
            .any(|text| likeness(text, name) == 1.0)
}

/// The smallest node at `spot` that is of a kind.
fn node_at(scene: &Scene, spot: Spot, kind: impl Fn(&Node) -> bool) -> Option<&Node> {
    let around = scene
        .nodes
        .iter()
        .filter(|node| kind(node) && scene.rect(node.area).contains(spot.into()));
    best_by(around, |node| -scene.rect(node.area).size())
}

/// The node with this text or description that is nearest to `near`.
pub fn find_named(name: &str, near: Spot, scene: &Scene) -> Option<Found> {
    let named = scene.nodes.iter().filter(|node| is_named(node, name));
    best_by(named, |node| -scene.rect(node.area).distance(near.into()))
        .map(|node| found(node, scene))
}

/// The target's only node with the name of the source's widget at `spot`.
pub fn find(source: &Scene, spot: Spot, target: &Scene) -> Result<Option<Found>, ModelError> {
    if target.nodes.is_empty() {
        return Ok(None);
    }
    let node = node_at(source, spot, |node| {
        !node.text.is_empty() || !node.description.is_empty()
    });
    // Only the widget's own text: a row's caption names the row, and not the switch in it.
    let own_line = source
        .cues_at(spot)
        .first()
        .copied()
        .filter(|&cue| source.elements[cue].wordy);
    let name = match (node, own_line) {
        (Some(node), _) if node.text.is_empty() => Some(node.description.as_str()),
        (Some(node), _) => Some(node.text.as_str()),
        (None, Some(line)) => source.text(line)?,
        (None, None) => None,
    };
    let named: Vec<&Node> = target
        .nodes
        .iter()
        .filter(|node| name.is_some_and(|name| is_named(node, name)))
        .collect();
    let repeated = own_line.is_some_and(|line| {
        source
            .elements
            .iter()
            .filter(|other| other.look.likeness(&source.elements[line].look) > 0.85)
            .count()
            > 1
    });
    Ok(match named[..] {
        [only] if !repeated => Some(found(only, target)),
        _ => None,
    })
}

/// `found` with the bounds of the view that takes the touch, where the hierarchy has one.
pub fn with_true_bounds(found: Found, target: &Scene) -> Found {
    let node = node_at(target, target.spot(found.point), |node| node.clickable);
    Found {
        bounds: node.map_or(found.bounds, |node| node.area),
        ..found
    }
}
