//! The `.ptape` file, and the commands that describe and compare files.

mod damage;
mod describing;
mod editing;
mod fixture;
mod ranges;
mod round_trip;
mod sessions;
#[path = "../support/mod.rs"]
mod support;

use std::io::Cursor;

use posetape::tape::{Reader, Writer};
use posetape::{Event, Header, Object, Sink, Source, Transform, Values};

fn header(objects: usize) -> Header {
    Header::transforms("Test", 60.0, (0..objects).map(|index| Object::new(format!("Civil_{index}"), "Civil")).collect())
        .unwrap()
}

/// A timestamp and values, as bits, since NaN equals nothing.
type Frame = (u64, Vec<u32>);

/// Two objects that drift apart.
fn drift(frames: u32) -> Vec<Frame> {
    let frame = |index| {
        let at = |x: f32| Transform { position: [x, 0.5, x * x], ..Transform::IDENTITY }.channels();
        let values = [at(index as f32 / 7.0), at(index as f32 / -3.0)];
        ((f64::from(index) / 60.0).to_bits(), values.as_flattened().iter().map(|value| value.to_bits()).collect())
    };
    (0..frames).map(frame).collect()
}

/// A file with a chunk every `chunk` frames.
fn written(header: &Header, frames: &[Frame], chunk: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file, header).unwrap();
    for frames in frames.chunks(chunk) {
        for (time, values) in frames {
            writer.write(Event::sample(f64::from_bits(*time), bytemuck::cast_slice(values))).unwrap();
        }
        writer.flush().unwrap();
    }
    writer.finish().unwrap();
    file
}

fn open(file: &[u8]) -> posetape::Result<Reader<Cursor<&[u8]>>> {
    Reader::new(Cursor::new(file), "test.ptape")
}

fn frames_of(source: &mut dyn Source) -> Vec<Frame> {
    let mut frames = Vec::new();
    while let Some(event) = source.next_event().unwrap() {
        if let Event::Sample(sample) = event {
            let Values::Float32(values) = sample.values else { panic!("not float32") };
            frames.push((sample.time_s.to_bits(), bytemuck::cast_slice(values).to_vec()));
        }
    }
    frames
}
