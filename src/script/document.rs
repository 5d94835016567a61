//! A script in the shape of its file. Reading, both writers and the JSON Schema derive from this.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_saphyr::{FlowMap, FlowSeq, Spanned};

use super::scalars::{Lift, Percent, Span, Text};
use super::{Answer, FramePath, Key, Orientation, Template};

/// The keys that say what a step does. A step has exactly one.
pub(super) const STEP_WORDS: [&str; 15] = [
    "tap",
    "double_tap",
    "long_press",
    "swipe",
    "drag",
    "multi",
    "type",
    "key",
    "rotate",
    "app",
    "permission",
    "open",
    "wait",
    "expect",
    "unexplained",
];

/// Steps that reproduce something on a phone.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "reenact script")]
pub(super) struct Document {
    /// The version of the format.
    #[schemars(range(min = 1, max = 1))]
    pub reenact: u32,
    /// The app's package or bundle name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub app: Option<Spanned<String>>,
    /// The recorded screen, as it was held at the first step.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "flow_map")]
    #[schemars(with = "Option<Screen>")]
    pub screen: Option<Spanned<Screen>>,
    /// Values for the variables that `--var` does not give.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub vars: BTreeMap<String, Text>,
    /// What to do, in order.
    #[schemars(with = "Vec<Step>")]
    pub steps: Vec<Spanned<Step>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Screen {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Dots per inch. Without it the shorter side is taken as 400 dp.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<u32>,
}

/// Declares a struct whose keys may be left out, but are read as their type when they are there:
/// with a plain `Option`, `type:` followed by nothing would silently become no step at all.
macro_rules! optional_keys {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Default, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub(super) struct $name {
            $(
                $(#[$field_meta])*
                #[serde(default, deserialize_with = "present")]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )*
        }
    };
}

optional_keys! {
    /// One action or check, and what the recording showed around it.
    #[schemars(extend("oneOf" = STEP_WORDS.map(|word| serde_json::json!({"required": [word]}))))]
    Step {
        /// A short press on this label or at this point.
        tap: Target,
        /// Two quick presses on this label or at this point.
        double_tap: Target,
        /// A long press on this label or at this point.
        long_press: Target,
        /// One finger that moves.
        swipe: Stroke,
        /// One finger that is held, then moves.
        drag: Stroke,
        /// Two to ten fingers.
        multi: Vec<Stroke>,
        /// Text to type into the focused field.
        r#type: Template,
        /// A key to press.
        key: Key,
        /// Turns the display.
        rotate: Orientation,
        /// Starts or closes the script's app.
        app: App,
        /// Answers the system's permission dialog.
        permission: Answer,
        /// Opens a web address or a deep link in the script's app.
        open: Template,
        /// Lets time pass.
        wait: Span,
        /// The symptom to check for.
        expect: Expect,
        /// A change of screen that no touch explains. Replay only reports it.
        unexplained: Text,
        /// Where the label was pressed.
        at: Point,
        /// How long a tap or long press lasts, or how long a drag rests before it moves.
        hold: Span,
        /// The touched widget's text, or a short description.
        label: Text,
        /// The step is a guess from the screen's reaction: no touch indicator was seen.
        inferred: bool,
        /// How sure the converter was, 0 to 1.
        confidence: f64,
        /// Replay may skip the step when it cannot be done.
        optional: bool,
        /// When the step began in the recording.
        time: Span,
        /// The touched widget's left, top, right and bottom.
        r#box: Edges,
        /// The screen before the step.
        before: FramePath,
        /// The screen after the step.
        after: FramePath,
    }
}

/// One finger's way from landing to lifting.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, remote = "Self")]
pub(super) struct Stroke {
    /// Where it lands.
    pub from: Point,
    /// Where it lifts.
    pub to: Point,
    /// From landing to lifting; 300ms when left out.
    pub duration: Option<Span>,
    /// When it lands, after the first finger of a `multi`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Span>,
    /// How it lifts. Left out, it lifts at the speed of the end of its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<Lift>,
    /// The places between, each with its time since the landing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Via>,
}

impl<'de> Deserialize<'de> for Stroke {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Self::deserialize(reader)
    }
}

/// On one line, unless it has a path to list.
impl Serialize for Stroke {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(transparent)]
        struct Keys<'a>(#[serde(with = "Stroke")] &'a Stroke);

        if self.via.is_empty() {
            flow_map(&Keys(self), writer)
        } else {
            Keys(self).serialize(writer)
        }
    }
}

/// Across, then down.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Point(#[serde(serialize_with = "flow_list")] pub [Percent; 2]);

/// Across, down, and the time since the finger landed.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Via(#[serde(serialize_with = "flow_list")] pub (Percent, Percent, Span));

/// Left, top, right and bottom.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Edges(#[serde(serialize_with = "flow_list")] pub [Percent; 4]);

/// A widget's label, or a point.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Target {
    Label(Text),
    Point(Point),
}

/// A value that is one word or a few keys.
#[derive(Serialize, JsonSchema)]
#[serde(untagged, bound = "W: Serialize, K: Serialize")]
#[schemars(inline, bound = "W: JsonSchema, K: JsonSchema")]
pub(super) enum WordOr<W, K> {
    Word(W),
    #[serde(serialize_with = "flow_map")]
    Keys(K),
}

/// The words of a [`WordOr`].
pub(super) trait Words {
    /// Every way to write the value, for errors.
    const FORMS: &'static str;
}

pub(super) type Expect = WordOr<Event, Shown>;
pub(super) type App = WordOr<AppWord, Shortcut>;

impl Words for Event {
    const FORMS: &'static str = "`crash`, {text: \"...\"}, {no_text: \"...\"} or {frame: PATH}";
}

impl Words for AppWord {
    const FORMS: &'static str = "`start`, `close` or {shortcut: \"...\"}";
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum AppWord {
    /// Starts the app, or brings it to the front.
    Start,
    /// Ends the app, keeping its data.
    Close,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Shortcut {
    /// The label of one of the app's launcher shortcuts.
    pub shortcut: Text,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    /// The app crashes or stops responding.
    Crash,
}

optional_keys! {
    #[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
    Shown {
        /// This text is on the screen.
        text: Template,
        /// This text is not on the screen.
        no_text: Template,
        /// The screen looks like this picture.
        frame: FramePath,
    }
}

// The two choices are read by hand, as serde's untagged enums would lose the errors' positions.

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Target;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a label in quotes or a point such as [50%, 90%]")
            }

            fn visit_unit<E: de::Error>(self) -> Result<Target, E> {
                self.visit_str("")
            }

            fn visit_str<E: de::Error>(self, label: &str) -> Result<Target, E> {
                Ok(Target::Label(Text(label.to_owned())))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Target, A::Error> {
                let point = Point::deserialize(SeqAccessDeserializer::new(&mut list))?;
                match list.next_element::<de::IgnoredAny>()? {
                    Some(_) => Err(de::Error::invalid_length(3, &self)),
                    None => Ok(Target::Point(point)),
                }
            }
        }

        reader.deserialize_any(Visitor)
    }
}

impl<'de, W: Deserialize<'de> + Words, K: Deserialize<'de>> Deserialize<'de> for WordOr<W, K> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Visitor<W, K>(PhantomData<(W, K)>);

        impl<'de, W: Deserialize<'de> + Words, K: Deserialize<'de>> de::Visitor<'de> for Visitor<W, K> {
            type Value = WordOr<W, K>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(W::FORMS)
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Self::Value, E> {
                W::deserialize(de::value::StrDeserializer::<E>::new(word))
                    .map(WordOr::Word)
                    .map_err(|_| E::invalid_value(de::Unexpected::Str(word), &self))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
                K::deserialize(MapAccessDeserializer::new(keys)).map(WordOr::Keys)
            }
        }

        reader.deserialize_any(Visitor(PhantomData))
    }
}

fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    reader: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(reader).map(Some)
}

fn flow_map<S: Serializer>(value: &impl Serialize, writer: S) -> Result<S::Ok, S::Error> {
    FlowMap(value).serialize(writer)
}

fn flow_list<S: Serializer>(value: &impl Serialize, writer: S) -> Result<S::Ok, S::Error> {
    FlowSeq(value).serialize(writer)
}
