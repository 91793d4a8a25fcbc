//! XML as a flat list of elements. Prefixes are dropped, since VTune uses some that it never
//! declares. No entity is looked up but the five built in.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Damage, Head};

pub(crate) struct Element {
    pub(crate) name: String,
    attributes: Vec<(String, String)>,
    pub(crate) text: String,
}

impl Element {
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn opened_by(tag: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((attribute.key.local_name().as_ref().to_owned(), value.into_owned()));
        }
        Ok(Self { name: tag.local_name().as_ref().to_owned(), attributes, text: String::new() })
    }
}

/// Whether this is XML that holds the text.
pub(crate) fn has(head: &Head, text: &str) -> bool {
    head.text.trim_start().starts_with('<') && head.text.contains(text)
}

/// Every element, in the order in which they open. Only one with no children keeps its text.
pub(crate) fn elements(text: &str) -> Result<Vec<Element>, Damage> {
    let (mut reader, mut elements) = (Reader::from_str(text), Vec::<Element>::new());
    let (mut depth, mut text_start) = (0_usize, None);
    let invalid = |cause: quick_xml::Error| Damage::new(format!("is not valid XML: {cause}"));
    loop {
        let before = reader.buffer_position() as usize;
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) => {
                elements.push(Element::opened_by(&tag).map_err(invalid)?);
                (depth, text_start) = (depth + 1, Some(reader.buffer_position() as usize));
            }
            Event::Empty(tag) => {
                elements.push(Element::opened_by(&tag).map_err(invalid)?);
                text_start = None;
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                let raw = text_start.take().and_then(|start| text.get(start..before));
                if let Some((raw, element)) = raw.map(str::trim).zip(elements.last_mut()) {
                    element.text = quick_xml::escape::unescape(raw).unwrap_or(raw.into()).into_owned();
                }
            }
            Event::Eof if depth > 0 => return Err(Damage::new("is cut off")),
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}
