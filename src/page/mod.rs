//! What reports and exports share: filling a template, and the lines that show a touch.

mod marks;

pub(crate) use marks::touch_lines;

/// `template` with each `{{name}}` filled. It is read once, so a value that holds one stays as it is.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled = piece.split_once("}}").and_then(|(name, rest)| {
            let (_, value) = values.iter().find(|(known, _)| *known == name)?;
            Some([*value, rest])
        });
        text.extend(filled.unwrap_or(["{{", piece]));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_not_read_as_blanks() {
        let values = [("a", "{{b}}"), ("b", "2")];
        assert_eq!(super::fill("{{a}} {{b}} {{c}}", &values), "{{b}} 2 {{c}}");
    }
}
