//! The `parquet` crate's reader, which shares no encoding code with this writer, must get the rows back.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray,
};
use arrow::compute::concat_batches;
use chrono::{DateTime, Utc};
use fastrand::Rng;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::statistics::Statistics;

use super::*;

crate::table::table! {
    /// Every kind of column.
    everything: Everything<'a> {
        /// 32 bits.
        small: Option<i32>,
        /// 64 bits.
        large: Option<i64>,
        /// A fraction.
        float: Option<f64>,
        /// A truth.
        truth: Option<bool>,
        /// Text.
        text: Option<&'a str>,
        /// A time.
        time: Option<DateTime<Utc>>,
    }
}

/// Stretches of NULLs, of one value, of counting, of extremes, and of noise of any width.
fn column(random: &mut Rng, rows: usize) -> Vec<Option<i64>> {
    let mut values = Vec::new();
    while values.len() < rows {
        let (manner, start, shift, longest) = (random.u8(..6), random.i64(..), random.u32(..64), random.u32(..15));
        values.extend((0..random.i64(1..=1 << longest)).map(|at| match manner {
            0 => None,
            1 => Some(start >> shift),
            2 => Some((start >> shift).wrapping_add(at)),
            3 => random.choice([i64::MIN, i64::MAX, i32::MIN.into(), i32::MAX.into(), 0, -1]),
            4 => random.bool().then_some(at % 7),
            _ => Some(random.i64(..) >> shift),
        }));
    }
    values.truncate(rows);
    values
}

fn check_round_trip(seed: u64, rows: usize, padding: usize) -> usize {
    let mut random = Rng::with_seed(seed);
    let [small, large, float, truth, text, time] = [(); 6].map(|()| column(&mut random, rows));
    let small: Vec<_> = small.iter().map(|n| n.map(|n| n as i32)).collect();
    let float: Vec<_> = float.iter().map(|n| n.map(|n| n as f64 / 3.0)).collect();
    let truth: Vec<_> = truth.iter().map(|n| n.map(|n| n % 2 == 0)).collect();
    let text: Vec<_> =
        text.iter().map(|n| n.map(|n| if n == 0 { String::new() } else { format!("é{n:padding$}") })).collect();
    let time: Vec<_> = time.iter().map(|n| n.map(|n| n >> 10)).collect();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.parquet");
    let mut file = TableFile::create(path.clone(), Everything::TABLE, "run".to_owned()).unwrap();
    for at in 0..rows {
        let (text, time) = (text[at].as_deref(), time[at].map(|n| DateTime::from_timestamp_micros(n).unwrap()));
        file.push(&Everything { small: small[at], large: large[at], float: float[at], truth: truth[at], text, time })
            .unwrap();
    }
    file.close().unwrap();

    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap();
    let mut first = 0;
    for group in reader.metadata().row_groups() {
        let range = first..first + group.num_rows() as usize;
        let (numbers, texts) = (large[range.clone()].iter().flatten(), text[range.clone()].iter().flatten());
        let nulls = (range.len() - numbers.clone().count()) as u64;
        let expected =
            Statistics::int64(numbers.clone().min().copied(), numbers.max().copied(), None, Some(nulls), false);
        let (of_numbers, of_texts) = (group.column(2).statistics().unwrap(), group.column(5).statistics().unwrap());
        let summary = |it: &Statistics| {
            (it.min_bytes_opt().map(Vec::from), it.max_bytes_opt().map(Vec::from), it.null_count_opt())
        };
        assert_eq!(summary(of_numbers), summary(&expected), "seed {seed}");
        assert_eq!(
            of_texts.max_bytes_opt(),
            texts.max().filter(|_| padding < 100).map(String::as_bytes),
            "seed {seed}"
        );
        first = range.end;
    }
    let (groups, schema) = (reader.metadata().num_row_groups(), Everything::TABLE.arrow_schema());
    let read = concat_batches(&schema, &reader.build().unwrap().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
    let columns: Vec<ArrayRef> = vec![
        Arc::new(StringArray::new_repeated("run", rows)),
        Arc::new(Int32Array::from(small)),
        Arc::new(Int64Array::from(large)),
        Arc::new(Float64Array::from(float)),
        Arc::new(BooleanArray::from(truth)),
        Arc::new(StringArray::from(text)),
        Arc::new(TimestampMicrosecondArray::from(time).with_timezone("UTC")),
    ];
    assert!(read == RecordBatch::try_new(schema, columns).unwrap(), "seed {seed}, {rows} rows");
    groups
}

#[test]
fn random_rows_come_back_at_every_boundary_of_a_block_or_a_page() {
    let lengths = [0, 1, 2, 7, 8, 9, 33, 34, 128, 129, 130, 257, PAGE_ROWS, PAGE_ROWS + 1, 3 * PAGE_ROWS - 5];
    for (seed, rows) in (0..120).zip(lengths.into_iter().cycle()) {
        assert_eq!(check_round_trip(seed, rows, 0), usize::from(rows > 0));
    }
}

#[test]
fn many_rows_or_much_text_start_another_row_group() {
    assert_eq!(check_round_trip(1, ROW_GROUP_ROWS + 1, 0), 2);
    assert!(check_round_trip(2, 30_000, 20_000) > 1);
}

#[test]
fn rows_made_from_examples_give_the_same_bytes_as_rows_made_one_by_one() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(7));
    let [kinds, numbers] = [(); 2].map(|()| column(&mut random, 3 * PAGE_ROWS + 5));
    let items = Vec::from_iter(kinds.iter().map(|kind| kind.map(|kind| kind.rem_euclid(5))).zip(numbers));
    let row = |&(kind, large): &(Option<i64>, Option<i64>)| Everything {
        small: Some(7),
        large,
        float: None,
        truth: Some(kind == Some(1)),
        text: kind.map(|kind| &"abcde"[..kind as usize]),
        time: None,
    };
    let [mut one_by_one, mut alike] = ["a", "b"]
        .map(|name| TableFile::create(folder.path().join(name), Everything::TABLE, "run".to_owned()).unwrap());
    items.iter().for_each(|item| one_by_one.push(&row(item)).unwrap());
    for piece in items.chunks(PAGE_ROWS + 100) {
        let likeness = Likeness {
            kind: |it: &(_, _)| it.0,
            row,
            own_columns: ["large"],
            numbers: |it: &(_, _)| [it.1],
            texts: &[],
        };
        alike.push(&row(&piece[0])).and_then(|()| alike.push_alike(&piece[1..], likeness)).unwrap();
    }
    assert_eq!(alike.close().unwrap(), one_by_one.close().unwrap());
}
