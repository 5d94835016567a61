//! The single values of a script, such as `86.11%` and `180ms`, to and from their text.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_saphyr::DoubleQuoted;

use super::{FramePath, Template};
use crate::touch::Release;

/// The longest time that a script may name.
const MAX_SPAN: Duration = Duration::from_secs(24 * 3600);

/// The fastest release that a script may name, in dp a second: far beyond any finger.
const MAX_SPEED: f64 = 100_000.0;

/// The longest text, which also bounds what variables can expand a script to.
const MAX_TEXT_CHARS: usize = 10_000;

/// A fraction of the screen, written as a percentage.
#[derive(Debug, Clone, Copy)]
pub(super) struct Percent(pub f32);

/// A length of time, written in milliseconds or seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span(pub Duration);

/// A release, written as `rest` or as a speed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lift(pub Release);

/// Free text, always written in quotes.
#[derive(Debug, Clone)]
pub(super) struct Text(pub String);

/// The number before `unit`, if it lies between zero and `max`.
fn quantity(text: &str, unit: &str, max: f64) -> Option<f64> {
    let number: f64 = text.strip_suffix(unit)?.trim_end().parse().ok()?;
    (0.0..=max).contains(&number).then_some(number)
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        quantity(text, "%", 100.0)
            .map(|percent| Self((percent / 100.0) as f32))
            .ok_or_else(|| {
                format!("{text:?} is not a part of the screen; write 0% to 100%, such as 86.11%")
            })
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hundredths = (f64::from(self.0).min(1.0) * 10_000.0).round() as u32;
        write!(f, "{}%", f64::from(hundredths) / 100.0)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let most = MAX_SPAN.as_secs_f64();
        quantity(text, "ms", most * 1e3)
            .or_else(|| quantity(text, "s", most).map(|seconds| seconds * 1e3))
            .map(|millis| Self(Duration::from_micros((millis * 1e3).round() as u64)))
            .ok_or_else(|| {
                format!("{text:?} is not a time of up to a day; write it as 180ms or 1.5s")
            })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.as_secs_f64() * 1e3).round() {
            millis @ ..1e3 => write!(f, "{millis}ms"),
            millis => write!(f, "{}s", millis / 1e3),
        }
    }
}

impl FromStr for Lift {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match quantity(text, "dp/s", MAX_SPEED) {
            Some(speed) => Ok(Self(Release::Speed(speed as f32))),
            None if text == "rest" => Ok(Self(Release::Rest)),
            None => Err(format!(
                "{text:?} is not a release; write `rest` or a speed such as 1200dp/s"
            )),
        }
    }
}

impl fmt::Display for Lift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Release::Speed(speed) => write!(f, "{}dp/s", f64::from(speed).min(MAX_SPEED).round()),
            Release::Rest | Release::AsPath => f.write_str("rest"),
        }
    }
}

impl FromStr for Text {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self(text.to_owned()))
    }
}

/// Parses inside the visitor, so that the YAML reader gives an error the value's own position.
struct Parse<T>(&'static str, PhantomData<T>);

impl<T: FromStr<Err = String>> de::Visitor<'_> for Parse<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        if text.chars().count() > MAX_TEXT_CHARS {
            return Err(E::custom(format!(
                "a text may have {MAX_TEXT_CHARS} characters at most; split it over several steps"
            )));
        }
        text.parse().map_err(E::custom)
    }
}

/// Makes `$type` a string in scripts: read by `FromStr`, written as `$written`, matching `$pattern`.
macro_rules! scalar {
    ($type:ident, $what:literal, $pattern:literal, |$value:ident| $written:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                reader.deserialize_string(Parse($what, PhantomData))
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $written.serialize(writer)
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                let mut schema = json_schema!({"description": $what, "type": "string"});
                if !$pattern.is_empty() {
                    schema.insert("pattern".to_owned(), $pattern.into());
                }
                schema
            }
        }
    };
}

scalar!(
    Percent,
    "a part of the screen, such as 86.11%",
    r"^[0-9.]+ *%$",
    |it| it.to_string()
);
scalar!(
    Span,
    "a time, such as 180ms or 1.5s",
    r"^[0-9.]+ *m?s$",
    |it| it.to_string()
);
scalar!(
    Lift,
    "`rest`, or a speed such as 1200dp/s",
    r"^(rest|[0-9.]+ *dp/s)$",
    |it| it.to_string()
);
scalar!(Text, "text", "", |it| DoubleQuoted(&it.0));
scalar!(Template, "text, which may hold ${NAME}", "", |it| {
    DoubleQuoted(it.source())
});
scalar!(
    FramePath,
    "a picture's path below the script's folder",
    "",
    |it| it.as_str()
);
