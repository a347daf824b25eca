//! A cursor that streams through the elements of an XML file.
//!
//! It stands on one element at a time, and names are without their namespace prefix:
//!
//! ```text
//! let mut xml = XmlReader::new(name, bytes)?;   // on the root
//! let root = xml.depth();
//! while xml.next_child(root)? {
//!     if xml.name() == "title" {
//!         println!("{}", xml.text()?);
//!     }
//! }
//! ```
//!
//! Whatever the caller does not ask for is skipped, but still checked for its nesting.

use std::borrow::Cow;
use std::error::Error as _;
use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::encoding::detect_encoding;
use quick_xml::errors::SyntaxError;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Error, Reader, XmlVersion};

use super::counted_lines::CountedLines;
use crate::MapError;
use crate::error::quoted;

/// Low enough for a reader to recurse once per element.
const MAX_DEPTH: usize = 200;
/// Enough of a file's start to hold its XML declaration.
const HEAD_SIZE: u64 = 1024;

pub(crate) struct XmlReader<'a> {
    file: &'a str,
    reader: Reader<CountedLines<Box<dyn Read + 'a>>>,
    buffer: Vec<u8>,
    /// The latest start tag without its brackets, and where its local name lies in it.
    tag: String,
    name_start: usize,
    name_end: usize,
    text: String,
    depth: usize,
    /// The latest tag was like `<this/>`, and its end is yet to be reported.
    is_empty: bool,
}

impl<'a> XmlReader<'a> {
    /// Stands on the root element. `file` is the name for errors.
    pub fn new(file: &'a str, bytes: impl Read + 'a) -> Result<XmlReader<'a>, MapError> {
        let reader = Reader::from_reader(CountedLines::new(as_utf8(file, bytes)?));
        let (buffer, tag, text) = Default::default();
        let mut xml =
            XmlReader { file, reader, buffer, tag, name_start: 0, name_end: 0, text, depth: 0, is_empty: false };
        if xml.advance(false)? { Ok(xml) } else { Err(MapError::at_line(file, 1, "the file holds no XML element")) }
    }

    /// How many elements are open: 1 on the root.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Moves to the next child of the open element at depth `parent`, or else past that element's end.
    pub fn next_child(&mut self, parent: usize) -> Result<bool, MapError> {
        while self.next_descendant(parent)? {
            if self.depth == parent + 1 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next element anywhere inside the open element at depth `ancestor`, or else past that one's end.
    pub fn next_descendant(&mut self, ancestor: usize) -> Result<bool, MapError> {
        while self.depth >= ancestor.max(1) {
            if self.advance(false)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The local name of the element that was entered last.
    pub fn name(&self) -> &str {
        &self.tag[self.name_start..self.name_end]
    }

    /// An attribute of the element that was entered last, by its local name.
    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>, MapError> {
        self.attributes([name]).map(|[value]| value)
    }

    /// Several attributes in one scan of the tag.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Result<[Option<Cow<'_, str>>; N], MapError> {
        let mut values = [const { None }; N];
        let mut missing = N;
        for attribute in Attributes::new(&self.tag, self.name_end).with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(&error.into()))?;
            let key = attribute.key.into_inner();
            let Some(index) = names.iter().position(|name| has_local_name(key, name)) else { continue };
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.malformed(&error))?;
            missing -= usize::from(values[index].replace(value).is_none());
            if missing == 0 {
                break;
            }
        }
        Ok(values)
    }

    /// All the text from here to the end of the innermost open element, trimmed. Moves past that end.
    pub fn text(&mut self) -> Result<&str, MapError> {
        self.text.clear();
        let element = self.depth.max(1);
        while self.depth >= element {
            self.advance(true)?;
        }
        Ok(self.text.trim_ascii())
    }

    /// The text up to the next tag, trimmed, and whether that tag starts a child, on which the cursor then stands.
    pub fn text_or_child(&mut self) -> Result<(&str, bool), MapError> {
        self.text.clear();
        let is_on_child = self.advance(true)?;
        Ok((self.text.trim_ascii(), is_on_child))
    }

    /// The line on which the latest tag ends.
    pub fn line(&self) -> usize {
        self.reader.get_ref().line()
    }

    /// An error at the current line.
    pub fn error(&self, message: impl Into<String>) -> MapError {
        MapError::at_line(self.file, self.line(), message)
    }

    /// Moves past one tag, and tells whether it starts an element. The end of the root is also that of the file.
    fn advance(&mut self, keeps_text: bool) -> Result<bool, MapError> {
        let has_started = self.next_tag(keeps_text)?;
        if !has_started && self.depth == 0 && self.next_tag(false)? {
            return Err(self.error(format!("the element {} follows the end of the root element", quoted(self.name()))));
        }
        Ok(has_started)
    }

    fn next_tag(&mut self, keeps_text: bool) -> Result<bool, MapError> {
        if std::mem::take(&mut self.is_empty) {
            self.depth -= 1;
            return Ok(false);
        }
        self.reader.config_mut().trim_text_start = !keeps_text;
        loop {
            self.buffer.clear();
            let (tag, is_empty) = match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(tag)) => (tag, false),
                Ok(Event::Empty(tag)) => (tag, true),
                Ok(Event::End(_)) => {
                    self.depth -= 1;
                    return Ok(false);
                }
                Ok(Event::Eof) if self.depth == 0 => return Ok(false),
                Ok(Event::Eof) => return Err(self.error("the file is cut off: it ends inside an element")),
                Ok(event) if keeps_text => {
                    append_text(&mut self.text, &event).map_err(|message| self.error(message))?;
                    continue;
                }
                Ok(_) => continue,
                Err(error) => return Err(self.malformed(&error)),
            };
            let name = tag.name().into_inner();
            self.name_start = name.bytes().position(|byte| byte == b':').map_or(0, |colon| colon + 1);
            self.name_end = name.len();
            self.tag.clear();
            self.tag.push_str(&tag);
            self.is_empty = is_empty;
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err(self.error(format!("elements are nested more than {MAX_DEPTH} deep")));
            }
            return Ok(true);
        }
    }

    #[cold]
    fn malformed(&self, error: &Error) -> MapError {
        let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        // The cause may quote any amount of a file that is not XML at all.
        let cause: String = cause.chars().filter(|c| !c.is_control()).take(200).collect();
        match error {
            Error::Io(_) => self.error(format!("cannot read the file: {cause}")),
            Error::Encoding(_) => self
                .error("the text is not valid UTF-8")
                .with_hint("save the file as UTF-8, or name its encoding in `<?xml ... encoding=\"...\"?>`"),
            Error::Syntax(syntax) if *syntax != SyntaxError::InvalidBangMarkup => {
                self.error(format!("the file is cut off: {cause}"))
            }
            _ => self.error(format!("malformed XML: {cause}")),
        }
    }
}

fn has_local_name(key: &str, name: &str) -> bool {
    key.strip_suffix(name).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(':') && prefix != "xmlns:")
}

fn append_text(text: &mut String, event: &Event) -> Result<(), String> {
    match event {
        Event::Text(part) => text.push_str(&part.xml10_content()),
        Event::CData(part) => text.push_str(&part.xml10_content()),
        Event::GeneralRef(reference) => text.push(referenced_character(reference).ok_or_else(|| {
            format!("{} is not one of XML's own entities or characters", quoted(&format!("&{};", &**reference)))
        })?),
        _ => {}
    }
    Ok(())
}

/// Entities that a file defines are never expanded: a few lines of them can fill any memory.
fn referenced_character(reference: &BytesRef) -> Option<char> {
    reference.resolve_char_ref().ok()?.or_else(|| resolve_xml_entity(reference)?.chars().next())
}

/// Decodes by the first bytes, or else by the declaration. UTF-8 passes through, so a bad byte is found on its line.
fn as_utf8<'a>(file: &str, mut bytes: impl Read + 'a) -> Result<Box<dyn Read + 'a>, MapError> {
    let mut head = Vec::new();
    let read = bytes.by_ref().take(HEAD_SIZE).read_to_end(&mut head);
    read.map_err(|error| MapError::in_file(file, format!("cannot read the file: {error}")))?;

    let evident = detect_encoding(&head).filter(|found| found.bom_len() > 0 || !found.encoding().is_ascii_compatible());
    let encoding = match (evident, Reader::from_reader(&head[..]).read_event()) {
        (Some(evident), _) => Some(evident.encoding()),
        (None, Ok(Event::Decl(declaration))) => match (declaration.encoder(), declaration.encoding()) {
            (None, Some(Ok(name))) => {
                let error = MapError::at_line(file, 1, format!("the encoding {} is unknown", quoted(&name)));
                return Err(error.with_hint("save the file as UTF-8"));
            }
            // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
            (declared, _) => declared.filter(|declared| declared.is_ascii_compatible()),
        },
        _ => None,
    };
    let bytes = Cursor::new(head).chain(bytes);
    Ok(match encoding.filter(|encoding| encoding.name() != "UTF-8") {
        None => Box::new(bytes),
        encoding => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).strip_bom(true).build(bytes)),
    })
}

#[cfg(test)]
mod tests;
