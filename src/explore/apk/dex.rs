//! A Dalvik executable → its classes, with a fingerprint of each method that no other change disturbs.
//!
//! The layout is that of <https://source.android.com/docs/core/runtime/dex-format>.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::code::{Reference, instructions};

/// Where the header holds each table's length and offset, and the size of its items.
type Table = (usize, usize);
const STRINGS: Table = (56, 4);
const TYPES: Table = (64, 4);
const PROTOTYPES: Table = (72, 12);
const FIELDS: Table = (80, 8);
const METHODS: Table = (88, 8);
const CLASSES: Table = (96, 32);
/// A method has at most this many parameters.
const MOST_PARAMETERS: usize = 255;
/// Items may overlap in a hostile file. Reading ends after this many times its size.
const MOST_REREADING: usize = 64;

/// The classes in one `classes.dex`.
#[derive(Debug)]
pub struct Dex {
    /// By their Java names.
    pub(super) classes: BTreeMap<String, Class>,
}

#[derive(Debug, Default)]
pub(super) struct Class {
    pub parent: String,
    /// A hash of each method's name, type and code.
    pub methods: BTreeSet<u64>,
    /// The classes that its code names.
    pub uses: BTreeSet<String>,
}

impl Dex {
    /// `None` when `bytes` are no dex file, or a damaged one.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut file = Reader {
            bytes,
            allowance: MOST_REREADING * bytes.len(),
        };
        let count = file
            .number::<4>(CLASSES.0)
            .filter(|_| bytes.starts_with(b"dex\n"))?;
        let classes = (0..count).map(|index| file.class(file.item(CLASSES, index)?));
        Some(Self {
            classes: classes.collect::<Option<_>>()?,
        })
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// How many more bytes may be read.
    allowance: usize,
}

impl<'a> Reader<'a> {
    fn number<const N: usize>(&self, at: usize) -> Option<usize> {
        let bytes = self.bytes.get(at..)?.first_chunk::<N>()?;
        Some(
            bytes
                .iter()
                .rev()
                .fold(0, |number, &byte| number << 8 | usize::from(byte)),
        )
    }

    fn slice(&mut self, at: usize, length: usize) -> Option<&'a [u8]> {
        self.allowance = self.allowance.checked_sub(length + 1)?;
        self.bytes.get(at..)?.get(..length)
    }

    /// The LEB128 number at `at`, which moves past it.
    fn varying(&mut self, at: &mut usize) -> Option<usize> {
        let length = 1 + self
            .bytes
            .get(*at..)?
            .iter()
            .take(5)
            .position(|byte| byte & 0x80 == 0)?;
        let bytes = self.slice(std::mem::replace(at, *at + length), length)?;
        Some(
            bytes
                .iter()
                .rev()
                .fold(0, |number, &byte| number << 7 | usize::from(byte & 0x7f)),
        )
    }

    /// The offset of an item of a table.
    fn item(&self, (header, size): Table, index: usize) -> Option<usize> {
        (index < self.number::<4>(header)?).then_some(self.number::<4>(header + 4)? + index * size)
    }

    fn string(&mut self, index: usize) -> Option<&'a [u8]> {
        let mut at = self.number::<4>(self.item(STRINGS, index)?)?;
        self.varying(&mut at)?;
        self.slice(
            at,
            self.bytes.get(at..)?.iter().position(|&byte| byte == 0)?,
        )
    }

    fn descriptor(&mut self, index: usize) -> Option<&'a [u8]> {
        self.string(self.number::<4>(self.item(TYPES, index)?)?)
    }

    /// `com.example.Main` for `Lcom/example/Main;`.
    fn class_name(&mut self, index: usize) -> Option<String> {
        let descriptor = String::from_utf8_lossy(self.descriptor(index)?);
        let name = descriptor.trim_start_matches('[').trim_end_matches(';');
        Some(name.strip_prefix('L').unwrap_or(name).replace('/', "."))
    }

    /// Hashes what `reference` names, since its number changes with every string that is added.
    /// Returns the index of the type that it belongs to, if any.
    fn spell(&mut self, reference: Reference, hasher: &mut DefaultHasher) -> Option<Option<usize>> {
        let (table, index) = match reference {
            Reference::String(index) => {
                return self.string(index).map(|it| it.hash(hasher)).and(Some(None));
            }
            Reference::Type(index) => {
                return self
                    .descriptor(index)
                    .map(|it| it.hash(hasher))
                    .and(Some(Some(index)));
            }
            Reference::Prototype(index) => {
                let at = self.item(PROTOTYPES, index)?;
                self.descriptor(self.number::<4>(at + 4)?)?.hash(hasher);
                let list = self.number::<4>(at + 8)?;
                let count = if list == 0 {
                    0
                } else {
                    self.number::<4>(list)?
                };
                for parameter in 0..count.min(MOST_PARAMETERS) {
                    self.descriptor(self.number::<2>(list + 4 + 2 * parameter)?)?
                        .hash(hasher);
                }
                return Some(None);
            }
            Reference::Field(index) => (FIELDS, index),
            Reference::Method(index) => (METHODS, index),
        };
        let at = self.item(table, index)?;
        let shape = if table == FIELDS {
            Reference::Type
        } else {
            Reference::Prototype
        };
        self.spell(shape(self.number::<2>(at + 2)?), hasher)?;
        self.spell(Reference::String(self.number::<4>(at + 4)?), hasher)?;
        self.spell(Reference::Type(self.number::<2>(at)?), hasher)
    }

    fn class(&mut self, definition: usize) -> Option<(String, Class)> {
        let name = self.class_name(self.number::<4>(definition)?)?;
        // Only `Object` has no parent.
        let parent = self
            .class_name(self.number::<4>(definition + 8)?)
            .unwrap_or_default();
        let (mut at, mut methods, mut used) = (
            self.number::<4>(definition + 24)?,
            BTreeSet::new(),
            BTreeSet::new(),
        );
        if at != 0 {
            let [statics, instance, direct, r#virtual] = [(); 4].map(|()| self.varying(&mut at));
            for _ in 0..2 * (statics? + instance?) {
                self.varying(&mut at)?;
            }
            for count in [direct?, r#virtual?] {
                let mut index = 0;
                for _ in 0..count {
                    let [step, flags, code] = [(); 3].map(|()| self.varying(&mut at));
                    index += step?;
                    let mut hasher = DefaultHasher::new();
                    flags?.hash(&mut hasher);
                    self.spell(Reference::Method(index), &mut hasher)?;
                    self.code(code?, &mut hasher, &mut used)?;
                    methods.insert(hasher.finish());
                }
            }
        }
        let uses = used
            .into_iter()
            .map(|index| self.class_name(index))
            .collect::<Option<_>>()?;
        Some((
            name,
            Class {
                parent,
                methods,
                uses,
            },
        ))
    }

    /// Hashes the instructions of the code item at `at`, and adds the types that they name to `used`.
    fn code(
        &mut self,
        at: usize,
        hasher: &mut DefaultHasher,
        used: &mut BTreeSet<usize>,
    ) -> Option<()> {
        if at != 0 {
            let code = self.slice(at + 16, 2 * self.number::<4>(at + 12)?)?;
            for instruction in instructions(code) {
                let (operands, references) = instruction?;
                operands.hash(hasher);
                for reference in references.into_iter().flatten() {
                    used.extend(self.spell(reference, hasher)?);
                }
            }
        }
        Some(())
    }
}
