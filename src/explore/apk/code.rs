//! Dalvik bytecode → its instructions, with the numbers that differ from build to build taken out.
//!
//! The opcodes are those of <https://source.android.com/docs/core/runtime/dalvik-bytecode>.

/// The top byte of an app's own resource ids, which are numbered anew by each build.
const RESOURCES: u8 = 0x7f;

/// An index into one of the file's tables.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reference {
    String(usize),
    Type(usize),
    Prototype(usize),
    Field(usize),
    Method(usize),
}

/// The bytes that mean the same in any build, and what the others refer to.
pub type Instruction<'a> = ([&'a [u8]; 2], [Option<Reference>; 2]);

/// Each instruction in `code`; `None` for one that is cut off.
pub fn instructions(mut code: &[u8]) -> impl Iterator<Item = Option<Instruction<'_>>> {
    std::iter::from_fn(move || {
        let whole = Some(std::mem::take(&mut code)).filter(|it| !it.is_empty())?;
        Some(length(whole).and_then(|units| {
            let (bytes, rest) = whole.split_at_checked(2 * units)?;
            code = rest;
            Some(split(bytes))
        }))
    })
}

fn unit(bytes: &[u8], index: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(2 * index..)?.first_chunk()?).into())
}

/// How many 16-bit units the instruction at the start of `code` has.
fn length(code: &[u8]) -> Option<usize> {
    Some(match *code.first_chunk()? {
        // The tables of a packed switch, a sparse switch and an array.
        [0x00, 1] => 4 + 2 * unit(code, 1)?,
        [0x00, 2] => 2 + 4 * unit(code, 1)?,
        [0x00, 3] => 4 + (unit(code, 1)? * (unit(code, 2)? | unit(code, 3)? << 16)).div_ceil(2),
        [0x18, _] => 5,
        [0xfa | 0xfb, _] => 4,
        [
            0x03
            | 0x06
            | 0x09
            | 0x14
            | 0x17
            | 0x1b
            | 0x24..=0x26
            | 0x2a..=0x2c
            | 0x6e..=0x72
            | 0x74..=0x78
            | 0xfc
            | 0xfd,
            _,
        ] => 3,
        [
            0x02
            | 0x05
            | 0x08
            | 0x13
            | 0x15
            | 0x16
            | 0x19
            | 0x1a
            | 0x1c
            | 0x1f
            | 0x20
            | 0x22
            | 0x23
            | 0x29
            | 0x2d..=0x3d
            | 0x44..=0x6d
            | 0x90..=0xaf
            | 0xd0..=0xe2
            | 0xfe
            | 0xff,
            _,
        ] => 2,
        _ => 1,
    })
}

fn split(bytes: &[u8]) -> Instruction<'_> {
    let [first, second, third] = [1, 2, 3].map(|index| unit(bytes, index).unwrap_or_default());
    let (reference, end) = match bytes[0] {
        0x1a => (Some(Reference::String(first)), 4),
        0x1b => (Some(Reference::String(first | second << 16)), 6),
        0x1c | 0x1f | 0x20 | 0x22..=0x25 => (Some(Reference::Type(first)), 4),
        0x52..=0x6d => (Some(Reference::Field(first)), 4),
        0x6e..=0x72 | 0x74..=0x78 => (Some(Reference::Method(first)), 4),
        0xfa | 0xfb => {
            return (
                [&bytes[..2], &bytes[4..6]],
                [Reference::Method(first), Reference::Prototype(third)].map(Some),
            );
        }
        0xff => (Some(Reference::Prototype(first)), 4),
        // Call sites and method handles, which are numbered too, and resource ids.
        0xfc..=0xfe => (None, 4),
        0x14 | 0x15 if bytes.last() == Some(&RESOURCES) => (None, bytes.len()),
        _ => (None, 2),
    };
    ([&bytes[..2], &bytes[end..]], [reference, None])
}
