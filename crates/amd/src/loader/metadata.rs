//! The metadata note: MessagePack from version 3 on, YAML in version 2 and in assembly text.

use rmpv::Value;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};
use yaml_rust2::{ScanError, Yaml};

use super::LoadError;
use super::code_object::Note;

/// The owner and the type of the note from version 3 on.
pub(crate) const NOTE: (&[u8], u32) = (b"AMDGPU", 32);
/// The owner and the type of the note in version 2.
pub(crate) const VERSION_2_NOTE: (&[u8], u32) = (b"AMD", 10);
const DEEPEST: usize = 32;

/// The document of a code object's metadata notes.
#[derive(Clone, Debug)]
pub(crate) struct Metadata {
    pub document: Value,
    pub is_version_2: bool,
}

impl Metadata {
    pub(super) fn processor(&self) -> Option<String> {
        let target = self.document["amdhsa.target"].as_str()?;
        Some(target[target.find("gfx")?..].to_owned())
    }

    /// The oldest version of code object that has this version of metadata.
    pub fn code_object_version(&self) -> Option<u8> {
        if self.is_version_2 {
            return Some(2);
        }
        Some(3 + self.document["amdhsa.version"][1].as_u64()?.min(2) as u8)
    }

    pub(super) fn kernels(&self) -> &[Value] {
        list(&self.document[kernels_key(self.is_version_2)])
    }
}

fn kernels_key(is_version_2: bool) -> &'static str {
    if is_version_2 { "Kernels" } else { "amdhsa.kernels" }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Reads the metadata. A file that was linked from several has a note from each.
pub(super) fn read(notes: &[Note]) -> Result<Option<Metadata>, LoadError> {
    let damaged = |why: &dyn std::fmt::Display| LoadError::Damaged(format!("its metadata: {why}"));
    let mut merged: Option<Metadata> = None;
    for note in notes {
        let is_version_2 = (note.owner, note.kind) == VERSION_2_NOTE;
        let document = if is_version_2 {
            let text = std::str::from_utf8(note.contents).map_err(|error| damaged(&error))?;
            from_yaml(text.trim_end_matches('\0')).map_err(|error| damaged(&error))?
        } else if (note.owner, note.kind) == NOTE {
            rmpv::decode::read_value_with_max_depth(&mut &*note.contents, 2 * DEEPEST)
                .map_err(|error| damaged(&error))?
        } else {
            continue;
        };
        let metadata = Metadata { document, is_version_2 };
        let Some(Metadata { document: Value::Map(entries), .. }) = &mut merged else {
            merged = Some(metadata);
            continue;
        };
        let key = Value::from(kernels_key(is_version_2));
        match entries.iter_mut().find(|entry| entry.0 == key) {
            Some((_, Value::Array(kernels))) => kernels.extend_from_slice(metadata.kernels()),
            _ => entries.push((key, metadata.kernels().to_vec().into())),
        }
    }
    Ok(merged)
}

/// Reads a YAML document, with the keys of each map sorted as LLVM sorts them.
pub(crate) fn from_yaml(text: &str) -> Result<Value, ScanError> {
    let mut parser = Parser::new_from_str(text);
    loop {
        match parser.next_token()? {
            (Event::StreamStart | Event::DocumentStart, _) => {}
            (Event::StreamEnd, _) => return Ok(Value::Map(Vec::new())),
            event => return node(event, &mut parser, 0),
        }
    }
}

fn node(
    (event, marker): (Event, Marker),
    parser: &mut Parser<std::str::Chars>,
    depth: usize,
) -> Result<Value, ScanError> {
    if depth > DEEPEST {
        return Err(ScanError::new(marker, "it is nested too deeply"));
    }
    let mut children = || {
        let mut values = Vec::new();
        loop {
            match parser.next_token()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(values),
                event => values.push(node(event, parser, depth + 1)?),
            }
        }
    };
    match event {
        Event::Scalar(text, TScalarStyle::Plain, _, None) => Ok(match Yaml::from_str(&text) {
            Yaml::Integer(number) => number.into(),
            Yaml::Boolean(flag) => flag.into(),
            _ => text.into(),
        }),
        Event::Scalar(text, ..) => Ok(text.into()),
        Event::SequenceStart(..) => children().map(Value::Array),
        Event::MappingStart(..) => {
            let mut values = children()?.into_iter();
            let mut entries: Vec<_> =
                std::iter::from_fn(|| values.next().zip(values.next())).collect();
            entries.sort_by(|left, right| left.0.as_str().cmp(&right.0.as_str()));
            Ok(Value::Map(entries))
        }
        _ => Err(ScanError::new(marker, "aliases are not supported")),
    }
}

/// Writes a document as [`from_yaml`] and LLVM's assembler read it.
pub(crate) fn to_yaml(document: &Value) -> String {
    fn convert(value: &Value) -> Yaml {
        match value {
            Value::Boolean(flag) => Yaml::Boolean(*flag),
            Value::Integer(number) => Yaml::from_str(&number.to_string()),
            Value::String(text) => Yaml::String(String::from_utf8_lossy(text.as_bytes()).into()),
            Value::Array(items) => Yaml::Array(items.iter().map(convert).collect()),
            Value::Map(entries) => Yaml::Hash(
                entries.iter().map(|(key, value)| (convert(key), convert(value))).collect(),
            ),
            other => Yaml::String(other.to_string()),
        }
    }
    let mut text = String::new();
    yaml_rust2::YamlEmitter::new(&mut text).dump(&convert(document)).expect("a string takes text");
    text
}
