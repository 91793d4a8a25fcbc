//! Protobuf's fields, one at a time, within a budget. What is not asked for is passed over unread.

use std::io::{self, BufRead};

use protobuf::CodedInputStream;
use protobuf::rt::WireType;

use crate::parse::Damage;

/// Of graphs in nodes. Real models have three or four.
const MOST_LEVELS: usize = 32;
/// The largest exports have a twentieth of these.
const MOST_FIELDS: usize = 20_000_000;
const MOST_KEPT_BYTES: usize = 256 << 20;
/// What keeping anything costs, beside its text.
const ITEM_BYTES: usize = 64;

pub(super) struct Wire<'a> {
    stream: CodedInputStream<'a>,
    /// Of the field at hand.
    kind: WireType,
    is_unread: bool,
    levels: usize,
    fields: usize,
    kept_bytes: usize,
}

impl From<protobuf::Error> for Damage {
    fn from(cause: protobuf::Error) -> Self {
        let text = cause.to_string();
        match io::Error::from(cause) {
            cause if cause.kind() == io::ErrorKind::FileTooLarge => cause.into(),
            _ if ["EOF", "end of file", "runcated"].iter().any(|word| text.contains(word)) => cut_off(),
            _ => Self::new(format!("is damaged: {text}")),
        }
    }
}

fn cut_off() -> Damage {
    Damage::new("is cut off, or has a part that ends too soon")
}

impl<'a> Wire<'a> {
    pub(super) fn new(bytes: &'a mut dyn BufRead) -> Self {
        let stream = CodedInputStream::from_buf_read(bytes);
        Self { stream, kind: WireType::Varint, is_unread: false, levels: 0, fields: 0, kept_bytes: 0 }
    }

    /// Hands on the number of each field, up to the end of the message.
    pub(super) fn fields(&mut self, mut read: impl FnMut(&mut Self, u32) -> Result<(), Damage>) -> Result<(), Damage> {
        while let Some(tag) = self.stream.read_raw_tag_or_eof()? {
            self.count_field()?;
            // ONNX has no groups.
            let is_possible = |kind: &WireType| tag >= 8 && !matches!(kind, WireType::StartGroup | WireType::EndGroup);
            self.kind = WireType::new(tag & 7).filter(is_possible).ok_or_else(|| self.misplaced())?;
            self.is_unread = true;
            read(self, tag >> 3)?;
            if self.is_unread {
                self.stream.skip_field(self.kind)?;
            }
        }
        Ok(())
    }

    pub(super) fn message(&mut self, read: impl FnMut(&mut Self, u32) -> Result<(), Damage>) -> Result<(), Damage> {
        let length = self.length()?;
        self.keep(0)?;
        self.levels += 1;
        // A graph lies in an attribute of a node.
        if self.levels > 3 * MOST_LEVELS + 8 {
            return Err(Damage::over_limit(MOST_LEVELS, "levels of graphs within graphs"));
        }
        self.within(length, |wire| wire.fields(read))?;
        self.levels -= 1;
        Ok(())
    }

    pub(super) fn integer(&mut self) -> Result<i64, Damage> {
        self.expect(WireType::Varint)?;
        Ok(self.stream.read_int64()?)
    }

    pub(super) fn float(&mut self) -> Result<f32, Damage> {
        self.expect(WireType::Fixed32)?;
        Ok(self.stream.read_float()?)
    }

    /// The bytes, or their number if there are more than `most`.
    pub(super) fn bytes(&mut self, most: u32) -> Result<Result<Vec<u8>, u32>, Damage> {
        let length = self.length()?;
        if length > most {
            self.stream.skip_raw_bytes(length)?;
            return Ok(Err(length));
        }
        Ok(Ok(self.stream.read_raw_bytes(length)?))
    }

    pub(super) fn text(&mut self) -> Result<String, Damage> {
        const MOST_BYTES: u32 = 1 << 20;
        let bytes = self.bytes(MOST_BYTES)?.map_err(|_| Damage::over_limit(MOST_BYTES as usize, "bytes in a name"))?;
        self.keep(bytes.len())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Adds one field of a list, which holds a number of that kind or many, packed. A long list is not kept.
    pub(super) fn numbers(&mut self, kind: WireType, list: &mut Numbers) -> Result<(), Damage> {
        let mut add = |wire: &mut Self| {
            let number = match kind {
                WireType::Fixed32 => Number::Float(wire.stream.read_float()?.into()),
                WireType::Fixed64 => Number::Float(wire.stream.read_double()?),
                _ => Number::Whole(wire.stream.read_int64()?),
            };
            list.is_long |= list.all.len() == Numbers::MOST;
            list.all.extend((!list.is_long).then_some(number));
            wire.count_field()
        };
        if self.kind == kind {
            return self.expect(kind).and_then(|()| add(self));
        }
        let length = self.length()?;
        if length as usize > 10 * Numbers::MOST {
            list.is_long = true;
            return Ok(self.stream.skip_raw_bytes(length)?);
        }
        self.within(length, |wire| {
            while !wire.stream.eof()? {
                add(wire)?;
            }
            Ok(())
        })
    }

    pub(super) fn keep(&mut self, bytes: usize) -> Result<(), Damage> {
        self.kept_bytes += bytes + ITEM_BYTES;
        match self.kept_bytes > MOST_KEPT_BYTES {
            true => Err(Damage::over_limit(MOST_KEPT_BYTES >> 20, "MiB of names, shapes and attributes")),
            false => Ok(()),
        }
    }

    fn count_field(&mut self) -> Result<(), Damage> {
        self.fields += 1;
        if self.fields > MOST_FIELDS { Err(Damage::over_limit(MOST_FIELDS, "fields")) } else { Ok(()) }
    }

    fn within(&mut self, length: u32, read: impl FnOnce(&mut Self) -> Result<(), Damage>) -> Result<(), Damage> {
        let outer = self.stream.push_limit(length.into()).map_err(|_| cut_off())?;
        read(self)?;
        if self.stream.bytes_until_limit() > 0 {
            return Err(cut_off());
        }
        self.stream.pop_limit(outer);
        self.is_unread = false;
        Ok(())
    }

    fn length(&mut self) -> Result<u32, Damage> {
        self.expect(WireType::LengthDelimited)?;
        Ok(self.stream.read_raw_varint32()?)
    }

    fn expect(&mut self, kind: WireType) -> Result<(), Damage> {
        self.is_unread = false;
        if self.kind == kind { Ok(()) } else { Err(self.misplaced()) }
    }

    fn misplaced(&self) -> Damage {
        Damage::new(format!("is damaged near byte {}", crate::wording::thousands(self.stream.pos().into())))
    }
}

/// A short list.
#[derive(Default)]
pub(super) struct Numbers {
    all: Vec<Number>,
    is_long: bool,
}

#[derive(Clone, Copy)]
enum Number {
    Whole(i64),
    Float(f64),
}

impl Numbers {
    pub(super) const MOST: usize = 64;

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty() && !self.is_long
    }

    pub(super) fn as_floats(&self) -> Option<Vec<f64>> {
        let float = |number: &Number| match *number {
            Number::Whole(whole) => whole as f64,
            Number::Float(float) => float,
        };
        (!self.is_long).then(|| self.all.iter().map(float).collect())
    }

    pub(super) fn as_json(&self) -> Option<serde_json::Value> {
        let json = |number: &Number| match *number {
            Number::Whole(whole) => whole.into(),
            Number::Float(float) => super::shortest(float as f32),
        };
        (!self.is_long).then(|| self.all.iter().map(json).collect())
    }
}
