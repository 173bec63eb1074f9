use super::*;
use crate::model::{Event, Header, Object, Sink, Source, Transform};

fn next(source: &mut dyn Source) -> Option<(f64, Vec<u8>)> {
    let Event::Sample(sample) = source.next_event().unwrap()? else { return None };
    Some((sample.time_s, sample.values.bytes().to_vec()))
}

#[test]
fn seeking_in_a_table_lands_just_before_the_time_on_the_samples_of_a_plain_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("poses.csv");
    let rows = (0..3000)
        .map(|row| format!("{},{},{row},0\n", f64::from(row) / 4.0, if row % 700 == 9 { "Rare" } else { "A" }));
    std::fs::write(&path, format!("t,name,x,y\n{}", rows.collect::<String>())).unwrap();
    for rate_hz in [None, Some(3.0)] {
        let mut options = ReadOptions::default().with("from", "unity").unwrap();
        options.import.rate_hz = rate_hz;
        let mut source = open(&path, &options).unwrap();
        let all: Vec<_> = std::iter::from_fn(|| next(&mut source)).collect();
        assert_eq!(
            source.extent().map(|extent| (extent.frames, extent.last_s)),
            Some((all.len() as u64, all[all.len() - 1].0))
        );
        for time_s in [600.1, 256.0, 9e9, f64::NEG_INFINITY] {
            source.seek(time_s).unwrap();
            let rest: Vec<_> = std::iter::from_fn(|| next(&mut source)).collect();
            let early_s = time_s.clamp(0.0, 750.0) - rest[0].0;
            assert!(all.ends_with(&rest) && (0.0..256.0).contains(&early_s), "{time_s} at {rate_hz:?}");
        }
    }
}

/// One sample of these positions, written with `header` and opened again.
fn read_back(name: &str, header: &Header, positions: &[[f32; 3]]) -> (Input, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut output = create(&path, header, &WriteOptions::default()).unwrap();
    output.write(Event::sample(0.0, &channels(positions))).unwrap();
    output.finish().unwrap();
    (open(&path, &ReadOptions::default()).unwrap(), folder)
}

fn channels(positions: &[[f32; 3]]) -> Vec<f32> {
    positions.iter().flat_map(|&position| Transform { position, ..Transform::IDENTITY }.channels()).collect()
}

#[test]
fn a_last_object_that_an_mcap_has_no_pose_of_keeps_its_channels() {
    let header =
        Header::transforms("S", 1.0, vec![Object::new("Seen", "Civil"), Object::new("Lost", "Civil")]).unwrap();
    let (mut input, _folder) = read_back("run.mcap", &header, &[[1.0, 2.0, 3.0], [f32::NAN; 3]]);
    let expected = channels(&[[1.0, 2.0, 3.0], [0.0; 3]]);
    assert_eq!(input.next_event().unwrap(), Some(Event::poses(0.0, &expected, &[false, true])));
}

#[test]
fn an_object_that_a_program_renames_in_the_header_keeps_its_poses_in_every_format() {
    let mut header = Header::transforms("S", 1.0, vec![Object::new("Old", "Civil")]).unwrap();
    header.objects[0].name = "New".into();
    let parquet = cfg!(feature = "parquet").then_some("run.parquet");
    for name in ["run.ptape", "run.xdf", "run.csv", "run.jsonl", "run.mcap"].into_iter().chain(parquet) {
        let (mut input, _folder) = read_back(name, &header, &[[1.0, 2.0, 3.0]]);
        assert_eq!(input.header().objects[0].name, "New", "{name}");
        assert_eq!(input.next_event().unwrap(), Some(Event::sample(0.0, &channels(&[[1.0, 2.0, 3.0]]))), "{name}");
    }
}
