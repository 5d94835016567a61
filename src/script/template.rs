//! Text with `${NAME}` variables → the text to type or to look for.

use std::str::FromStr;

use super::Variables;

/// Text in which `${NAME}` stands for a variable and `$${` for a plain `${`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template(String);

/// A variable that has no value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the variable {0} has no value; give it with --var {0}=VALUE or in REENACT_VAR_{0}")]
pub struct MissingVariable(pub String);

/// A part of a [`Template`].
pub enum Piece<'a> {
    /// Text that means itself.
    Text(&'a str),
    /// A variable's name.
    Variable(&'a str),
}

impl Template {
    /// Exactly `text`, whatever it holds.
    pub fn literal(text: &str) -> Self {
        Self(text.replace("${", "$${"))
    }

    /// The text as a script spells it, with its variables' names and never their values.
    pub fn source(&self) -> &str {
        &self.0
    }

    /// The text with each variable's value in its place. Values are not expanded in turn.
    pub fn expand(&self, variables: &Variables) -> Result<String, MissingVariable> {
        split(&self.0)
            .expect("a template is checked when it is made")
            .into_iter()
            .map(|piece| match piece {
                Piece::Text(text) => Ok(text),
                Piece::Variable(name) => variables
                    .get(name)
                    .map(String::as_str)
                    .ok_or_else(|| MissingVariable(name.to_owned())),
            })
            .collect()
    }

    /// Its text and its variables, in order.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        split(&self.0).unwrap_or_default()
    }

    /// The names of its variables, in order.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        (split(&self.0).into_iter().flatten()).filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Variable(name) => Some(name),
        })
    }

    /// Whether `name` can name a variable: letters, digits and `_`, and no digit first.
    pub fn is_name(name: &str) -> bool {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        match split(source) {
            Some(_) => Ok(Self(source.to_owned())),
            None => Err("`${` must begin a variable such as ${NAME}; \
                         write `$${` for the characters themselves"
                .to_owned()),
        }
    }
}

/// `None` when a `${` begins no variable.
fn split(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            rest = after;
        } else {
            let (name, after) = after
                .split_once('}')
                .filter(|(name, _)| Template::is_name(name))?;
            pieces.extend([Piece::Text(before), Piece::Variable(name)]);
            rest = after;
        }
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}
