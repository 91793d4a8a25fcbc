//! One column of a row group: its pages, and what the footer says about them.

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::packing;
use crate::table::{ColumnBuilder, Kind, Texts};

/// A longer text would bloat the footer as a bound.
const BOUND_BYTES: usize = 128;
/// fastparquet misreads wider steps, so a page that has one is written plainly.
const MOST_DELTA_BITS: u8 = 28;

pub(super) struct Chunk {
    kind: Kind,
    pages: Vec<CompressedPage>,
    rows: usize,
    nulls: usize,
    /// The least and the most, of whole numbers and times.
    bounds: Option<(i64, i64)>,
}

impl Chunk {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, pages: Vec::new(), rows: 0, nulls: 0, bounds: None }
    }

    fn encoding(&self) -> Encoding {
        match self.kind {
            Kind::Int32 | Kind::Int64 => Encoding::DELTA_BINARY_PACKED,
            Kind::Text => Encoding::RLE_DICTIONARY,
            Kind::Float64 | Kind::Boolean | Kind::Timestamp => Encoding::PLAIN,
        }
    }

    /// Makes a page of the column's values, and clears them. Its texts stay for the next page.
    pub(super) fn take_page(&mut self, column: &mut ColumnBuilder) -> Result<()> {
        let (mut plain, rows, words) = (presence(column), column.rows(), &column.words);
        let (start, mut encoding) = (plain.len(), self.encoding());
        match self.kind {
            Kind::Int32 | Kind::Int64 => {
                let (widest, bytes) = match self.kind {
                    Kind::Int32 => (packing::deltas(words, |delta| i64::from(delta as i32), &mut plain), 4),
                    _ => (packing::deltas(words, |delta| delta, &mut plain), 8),
                };
                if widest > MOST_DELTA_BITS {
                    plain.truncate(start);
                    words.iter().for_each(|word| plain.extend(&word.to_le_bytes()[..bytes]));
                    encoding = Encoding::PLAIN;
                }
            }
            Kind::Float64 | Kind::Timestamp => plain.extend(words.iter().flat_map(|word| word.to_le_bytes())),
            Kind::Boolean => packing::bits(words, 1, &mut plain),
            Kind::Text => {
                let width = packing::width(column.texts.iter().len().saturating_sub(1) as i64).max(1);
                plain.push(width as u8);
                packing::small_numbers(words, width, &mut plain);
            }
        }
        if let (Kind::Int32 | Kind::Int64 | Kind::Timestamp, Some(&first)) = (self.kind, words.first()) {
            let widen = |(least, most): (i64, i64), word: &i64| (least.min(*word), most.max(*word));
            let distinct = if packing::are_equal(words) { &words[..1] } else { words };
            self.bounds = Some(distinct.iter().fold(self.bounds.unwrap_or((first, first)), widen));
        }
        let page = Page::DataPage {
            buf: compressed(&plain)?,
            num_values: rows as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        self.pages.push(CompressedPage::new(page, plain.len()));
        (self.rows, self.nulls) = (self.rows + rows, self.nulls + column.nulls.len());
        column.words.clear();
        column.nulls.clear();
        Ok(())
    }

    /// The pages as they lie in the file, and their entry in the footer. The chunk starts afresh.
    pub(super) fn finish(&mut self, texts: &Texts, description: ColumnDescPtr) -> Result<(Bytes, ColumnChunkMetaData)> {
        let (statistics, mut encodings) = (self.statistics(texts), vec![Encoding::RLE]);
        encodings.extend(self.pages.iter().map(CompressedPage::encoding));
        let Self { kind, pages, rows, .. } = std::mem::replace(self, Self::new(self.kind));
        let mut sink = TrackedWrite::new(Vec::new());
        let mut writer = SerializedPageWriter::new(&mut sink);
        let (mut data_offset, mut plain_bytes) = (0, 0);
        if kind == Kind::Text {
            let written = writer.write_page(dictionary(texts)?)?;
            (data_offset, plain_bytes) = (written.bytes_written, written.uncompressed_size);
            encodings.push(Encoding::PLAIN);
        }
        for page in pages {
            plain_bytes += writer.write_page(page)?.uncompressed_size;
        }
        let bytes = Bytes::from(sink.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(description)
            .set_compression(Compression::SNAPPY)
            .set_encodings(encodings)
            .set_num_values(rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(plain_bytes as i64)
            .set_dictionary_page_offset((kind == Kind::Text).then_some(0))
            .set_data_page_offset(data_offset as i64)
            .set_statistics(statistics)
            .build()?;
        Ok((bytes, metadata))
    }

    /// What lets a reader skip the row group.
    fn statistics(&self, texts: &Texts) -> Statistics {
        let ((least, most), nulls) = (self.bounds.unzip(), Some(self.nulls as u64));
        match self.kind {
            Kind::Int32 => Statistics::int32(least.map(|n| n as i32), most.map(|n| n as i32), None, nulls, false),
            Kind::Int64 | Kind::Timestamp => Statistics::int64(least, most, None, nulls, false),
            Kind::Float64 => Statistics::double(None, None, None, nulls, false),
            Kind::Boolean => Statistics::boolean(None, None, None, nulls, false),
            Kind::Text => {
                let is_wordy = texts.bytes() > 2 * BOUND_BYTES * texts.iter().len();
                let bounds = (!is_wordy).then(|| texts.iter().min().zip(texts.iter().max())).flatten();
                let (least, most) = bounds.filter(|(least, most)| least.len().max(most.len()) <= BOUND_BYTES).unzip();
                Statistics::byte_array(least.map(Into::into), most.map(Into::into), None, nulls, false)
            }
        }
    }
}

/// What a page starts with: a bit per row that says whether it has a value, after their length.
fn presence(column: &ColumnBuilder) -> Vec<u8> {
    let mut bytes = vec![0; 4];
    if column.nulls.is_empty() || column.words.is_empty() {
        packing::run(column.rows(), column.nulls.is_empty().into(), 1, &mut bytes);
    } else {
        packing::all_but(column.rows(), &column.nulls, &mut bytes);
    }
    let length = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes
}

fn dictionary(texts: &Texts) -> Result<CompressedPage> {
    let mut plain = Vec::with_capacity(texts.bytes() + 4 * texts.iter().len());
    for text in texts.iter() {
        plain.extend((text.len() as u32).to_le_bytes());
        plain.extend(text.as_bytes());
    }
    let (buf, num_values) = (compressed(&plain)?, texts.iter().len() as u32);
    Ok(CompressedPage::new(
        Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN, is_sorted: false },
        plain.len(),
    ))
}

fn compressed(plain: &[u8]) -> Result<Bytes> {
    // The encoder's own buffer is as long as the worst case, and would be kept until the row group ends.
    Ok(Bytes::copy_from_slice(&snap::raw::Encoder::new().compress_vec(plain).map_err(std::io::Error::from)?))
}
