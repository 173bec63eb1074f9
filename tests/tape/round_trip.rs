//! What is written is what is read.

use posetape::tape::Writer;
use posetape::{Event, Sink, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Frame, drift, frames_of, header, open, written};

/// The kinds of channel that each method of the codec is for, and the values that trip them.
fn column(frames: usize) -> impl Strategy<Value = Vec<u32>> {
    let special =
        prop::sample::select(vec![0, 0x8000_0000, 0x7f80_0000, 0xff80_0000, 0x7fc0_1234, 0xffa0_0001, 1, 0x7f7f_ffff]);
    let decimal = (-99_999..99_999).prop_map(|n: i32| format!("{n}e-3").parse::<f32>().unwrap().to_bits());
    prop_oneof![
        prop::collection::vec(any::<u32>(), frames),
        prop::collection::vec(special.clone(), frames),
        prop::collection::vec(decimal.clone(), frames),
        prop::collection::vec(prop_oneof![20 => decimal, 1 => special.clone()], frames),
        (0..40usize, special.clone()).prop_map(move |(place, odd)| {
            (0..frames).map(|k| if k == place { odd } else { (k as f32 / 9.0 - 1.0).sin().to_bits() }).collect()
        }),
        any::<u32>().prop_map(move |bits| vec![bits; frames]),
        (-9.0f32..9.0).prop_map(move |a| (0..frames).map(|k| (a - 0.01 * (k * k) as f32).to_bits()).collect()),
    ]
}

fn frames() -> impl Strategy<Value = Vec<Frame>> {
    let time = prop_oneof![any::<u64>(), (0..1u64 << 44).prop_map(|n| (n as f64 / 1e4).to_bits())];
    prop::collection::vec(time, 0..40).prop_flat_map(|times| {
        prop::collection::vec(column(times.len()), 20).prop_map(move |columns| {
            times
                .iter()
                .enumerate()
                .map(|(frame, &time)| (time, columns.iter().map(|column| column[frame]).collect()))
                .collect()
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_bit_pattern_comes_back(frames in frames(), chunk in 1..50usize) {
        let file = written(&header(2), &frames, chunk);
        let mut reader = open(&file).unwrap();
        prop_assert_eq!(frames_of(&mut reader), frames);
        prop_assert!(reader.is_complete() && reader.take_warnings().is_empty());
    }
}

#[test]
fn a_long_stream_comes_back_with_its_header_and_extent() {
    let file = written(&header(2), &drift(10_000), usize::MAX);
    let mut reader = open(&file).unwrap();
    assert_eq!(reader.header(), &header(2));
    assert_eq!(reader.extent().map(|extent| (extent.frames, extent.last_s)), Some((10_000, 9999.0 / 60.0)));
    assert!(frames_of(&mut reader) == drift(10_000));
}

#[test]
fn the_digest_does_not_depend_on_the_chunks_but_on_every_bit() {
    let digest = |frames: &[Frame], chunk| open(&written(&header(2), frames, chunk)).unwrap().stored_digests().unwrap();
    let mut frames = drift(2000);
    let original = digest(&frames, 2000);
    assert_eq!(digest(&frames, 333), original);
    frames[1999].1[19] ^= 1;
    assert_ne!(digest(&frames, 2000), original);
}

#[test]
fn seeking_lands_in_the_chunk_of_the_time() {
    let file = written(&header(2), &drift(100), 10);
    let mut reader = open(&file).unwrap();
    for (time_s, first) in [(1.0, 60), (0.999, 50), (-1.0, 0), (1e9, 90), (f64::NEG_INFINITY, 0)] {
        reader.seek(time_s).unwrap();
        assert!(frames_of(&mut reader) == drift(100)[first..], "{time_s}");
    }
}

#[test]
fn other_events_keep_their_place_among_the_samples() {
    let offset = Event::ClockOffset { time_s: 3.0, offset_s: -0.25 };
    let events =
        [offset, Event::sample(1.0, &[1.0; 10]), Event::Gap, offset, Event::sample(2.0, &[2.0; 10]), Event::Gap];
    for flush_after in 0..events.len() {
        let mut file = Vec::new();
        let mut writer = Writer::new(&mut file, &header(1)).unwrap();
        events[..flush_after].iter().for_each(|&event| writer.write(event).unwrap());
        writer.flush().unwrap();
        events[flush_after..].iter().for_each(|&event| writer.write(event).unwrap());
        writer.finish().unwrap();
        let mut reader = open(&file).unwrap();
        for event in events.map(Some).into_iter().chain([None]) {
            assert_eq!(reader.next_event().unwrap(), event);
        }
    }
}

#[test]
fn a_sample_of_the_wrong_length_is_refused() {
    let error = Writer::new(Vec::new(), &header(1)).unwrap().write(Event::sample(0.0, &[0.0; 9])).unwrap_err();
    assert!(error.message().contains("10 float32 values"), "{error}");
}
