//! Android's view hierarchy, as `uiautomator dump` and Appium write it → nodes.

use crate::geometry::{Screen, ScreenBox, ScreenPoint};
use crate::vision::Node;

/// The nodes that have bounds, in document order.
pub(crate) fn parse(xml: &str, screen: &Screen) -> Vec<Node> {
    // A value holds no bare `<`, so each piece is one tag.
    let node = |tag: &str| {
        let attributes = attributes(tag);
        let value = |name| {
            let found = attributes.iter().find(|(it, _)| *it == name);
            found.map_or(String::new(), |(_, value)| unescape(value))
        };
        let [left, top, right, bottom] = super::adb::numbers(&value("bounds"))[..] else {
            return None;
        };
        let point = |x: i32, y: i32| ScreenPoint {
            x: x as f32 / screen.width as f32,
            y: y as f32 / screen.height as f32,
        };
        Some(Node {
            area: ScreenBox {
                top_left: point(left, top),
                bottom_right: point(right, bottom),
            },
            text: if value("password") == "true" {
                String::new()
            } else {
                value("text")
            },
            description: value("content-desc"),
            id: value("resource-id"),
            class: value("class"),
            clickable: value("clickable") == "true",
        })
    };
    xml.split('<').filter_map(node).collect()
}

/// One line for each text and description.
pub(super) fn text_of(nodes: &[Node]) -> String {
    let labels = nodes
        .iter()
        .flat_map(|node| [&*node.text, &*node.description]);
    labels
        .filter(|label| !label.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The tool writes `name="value"`, or `name='value'` when the value holds a double quote.
fn attributes(mut tag: &str) -> Vec<(&str, &str)> {
    let mut attributes = Vec::new();
    while let Some((before, rest)) = tag.split_once('=') {
        let Some(quote @ ('"' | '\'')) = rest.chars().next() else {
            break;
        };
        let (value, rest) = rest[1..].split_once(quote).unwrap_or_default();
        attributes.push((
            before.split_whitespace().next_back().unwrap_or_default(),
            value,
        ));
        tag = rest;
    }
    attributes
}

fn unescape(value: &str) -> String {
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
    };
    let mut pieces = value.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once(';').unwrap_or(("amp", piece));
        text.extend(character(name));
        text.push_str(rest);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_texts_and_descriptions_unescaped_and_never_passwords() {
        let xml = r#"<hierarchy rotation="0"><node text="A &amp; B&#10;&#128512;" content-desc="" bounds="[0,0][100,200]">
            <node text='say " text="no"' content-desc="Back" bounds="[25,50][50,100]" />
            <node text="hunter2" password="true" bounds="[0,0][9,9]" /></node></hierarchy>"#;
        let screen = Screen {
            width: 100,
            height: 200,
            density: 160.0,
            rotation: Default::default(),
        };
        let nodes = parse(xml, &screen);
        assert_eq!(text_of(&nodes), "A & B\n😀\nsay \" text=\"no\"\nBack");
        assert_eq!(nodes[1].area.top_left, ScreenPoint { x: 0.25, y: 0.25 });
    }
}
