#[path = "../../../../../fixtures/generator/trace_encoder.rs"]
mod encoder;

use std::collections::BTreeMap;

use super::*;
use encoder::Interval;

#[derive(Debug, Default, Clone, PartialEq)]
struct Segment {
    timer: u64,
    intervals: Vec<Interval>,
    stopped_at: Option<u64>,
}

fn decode(files: &[&[u8]]) -> (BTreeMap<Unit, Vec<Segment>>, Vec<&'static str>) {
    let mut units = BTreeMap::<Unit, (Intervals, Vec<Segment>)>::new();
    let mut sink = |unit, frame| {
        let (intervals, segments) = units.entry(unit).or_default();
        if let Frame::Start(start) = frame {
            segments.push(Segment { timer: start.timer as u64, ..Segment::default() });
        }
        let segment = segments.last_mut().expect("a segment starts before anything else");
        let mut keep = |ended: Ended| {
            segment.intervals.extend(ended.starts().map(|(slot, start)| (slot, start as u64, ended.end as u64)))
        };
        match frame {
            Frame::Pulses(pulses) => intervals.add(pulses, pulses.mask.into(), &mut keep),
            Frame::End { length, is_stopped } => {
                intervals.close(&mut keep);
                segment.intervals.sort_unstable();
                segment.stopped_at = is_stopped.then_some(length as u64);
            }
            Frame::Start(_) | Frame::Pc { .. } => {}
        }
    };
    let mut stream = Stream::default();
    files.iter().for_each(|file| stream.read(&mut &**file, &mut sink).unwrap());
    stream.end(&mut sink);
    (
        units.into_iter().map(|(unit, (_, segments))| (unit, segments)).collect(),
        stream.damage.notes().iter().map(|note| note.code).collect(),
    )
}

/// The intervals of one core's frames, after a Start.
fn decode_frames(frames: &[u32]) -> (Vec<Interval>, Vec<&'static str>) {
    let words = encoder::packets(&[(1, 2, 0, [&[0xF000_0000, 0], frames].concat())]);
    let (units, notes) = decode(&[encoder::text(&words).as_bytes()]);
    (units.into_values().flatten().flat_map(|segment| segment.intervals).collect(), notes)
}

#[test]
fn frames_worked_out_by_hand() {
    let pulses = |slot, starts: &[u64]| starts.iter().map(|&start| (slot, start, start + 1)).collect::<Vec<_>>();
    // Slot 7 after a gap of 2, three Repeats, then slots 3 and 7 after a gap of 1.
    assert_eq!(decode_frames(&[0x72E3_C881]).0, [pulses(3, &[14]), pulses(7, &[3, 6, 9, 12, 14])].concat());
    assert_eq!(decode_frames(&[0x70E3_C881]).0, [(3, 6, 7), (7, 1, 5), (7, 6, 7)]);
    // A Repeat of a Multiple frame with a gap.
    assert_eq!(decode_frames(&[0xC031_E1FE]).0, [pulses(0, &[2, 4]), pulses(1, &[2, 4])].concat());
    // These bytes, from hardware, put two events 306,746 cycles apart.
    assert_eq!(decode_frames(&[0x09FF_FEFE, 0xA4AE_39FE]).0, [(0, 10, 11), (1, 306_756, 306_757)]);
    assert_eq!(decode_frames(&[0xFFE2_00FE]), (pulses(0, &[3 * 262_144 + 1]), vec!["trace_sync_repeated"]));
}

#[test]
fn an_unknown_or_straddling_frame_ends_the_unit() {
    for frames in [[0x00F8_0000, 0x1111_1111], [0x00FE_FE80, 0x1111_1111]] {
        assert_eq!(decode_frames(&frames), (vec![(0, 1, 2)], vec!["trace_bad_frame"]));
    }
}

#[test]
fn stray_words_are_skipped_without_taking_one_for_a_header() {
    let packet = encoder::packets(&[(1, 2, 0, encoder::segment(5, &[(0, 1, 3)], Some(9)))]);
    let words = [&[0xFFFF_FFFF, 0x0000_0001, 0x1234_5678], &packet[..], &[0, 0, 0], &packet[..4]].concat();
    let (units, notes) = decode(&[encoder::text(&words).as_bytes()]);
    assert_eq!(units.values().map(Vec::len).collect::<Vec<_>>(), [2]);
    assert_eq!(notes, ["trace_words_skipped", "trace_short_packet"]);
}

fn random_segment(random: &mut fastrand::Rng) -> Segment {
    let mut intervals = Vec::new();
    for slot in 0..8 {
        let (mut time, scale) = (0, [3, 40, 3000, 700_000][random.usize(..4)]);
        // Equal steps make runs that the encoder writes as Repeats.
        let (mut gap, mut length) = (1, 1);
        for _ in 0..random.usize(..8) {
            if random.bool() {
                (gap, length) = (random.u64(1..scale), random.u64(1..scale.min(5000)));
            }
            intervals.push((slot, time + gap, time + gap + length));
            time += gap + length;
        }
    }
    let last = intervals.iter().map(|interval| interval.2 - 1).max().unwrap_or(0);
    Segment { timer: random.u64(..1 << 56), intervals, stopped_at: random.bool().then(|| last + random.u64(..600_000)) }
}

#[test]
fn random_intervals_survive_encoding_in_every_spelling_and_across_files() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut expected, mut payloads) = (BTreeMap::new(), Vec::new());
        for (kind, module) in
            [(0, Module::Core), (1, Module::Memory), (3, Module::Memtile), (random.u32(1..3) * 2, Module::Shim)]
        {
            let (col, row) = (random.u32(..128), random.u32(..32));
            let segments: Vec<Segment> = (0..random.usize(1..4)).map(|_| random_segment(&mut random)).collect();
            payloads.push((
                col,
                row,
                kind,
                segments.iter().flat_map(|it| encoder::segment(it.timer, &it.intervals, it.stopped_at)).collect(),
            ));
            expected.insert(Unit { col: col as i32, row: row as i32, module }, segments);
        }
        let words = encoder::packets(&payloads);
        let spell = |words: &[u32]| match seed % 3 {
            0 => encoder::text(words).replace('\n', "\r\n").into_bytes(),
            1 => words.iter().map(|word| format!("{word:08x}")).collect::<Vec<_>>().join("\n").into_bytes(),
            _ => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        };
        let (first, second) = words.split_at(random.usize(..words.len() / 8) * 8);
        assert_eq!(decode(&[&spell(first), &spell(second)]), (expected, vec![]), "seed {seed}");
    }
}

#[test]
fn random_bytes_give_only_well_formed_intervals() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Pure noise rarely gets past a header, so half of the cases have sound packets.
        let noise: Vec<u32> = (0..200)
            .map(|at| if at % 10 == 0 { 0xF000_0000 | random.u32(..8) << 24 } else { random.u32(..) })
            .collect();
        let words = if seed % 2 == 0 { noise } else { encoder::packets(&[(1, 2, 0, noise)]) };
        let mut bytes: Vec<u8> = if seed % 3 == 0 {
            encoder::text(&words).into_bytes()
        } else {
            words.iter().flat_map(|word| word.to_le_bytes()).collect()
        };
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(..);
        for segment in decode(&[&bytes, &bytes[at..]]).0.into_values().flatten() {
            assert!(
                segment.intervals.iter().all(|(slot, start, end)| *slot < 8 && 0 < *start && start < end),
                "seed {seed}"
            );
            assert!(
                segment.intervals.windows(2).all(|pair| pair[0].0 < pair[1].0 || pair[0].2 < pair[1].1),
                "seed {seed}"
            );
        }
    }
}
