use posetape::{Event, Packet, Source, Value, tape};
use resvg::tiny_skia::{IntSize, Pixmap};

use crate::support::{Folder, project};

/// A folder with the golden scene in `scene/`, so that its appearance file is not beside the command.
fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("scene")).unwrap();
    for name in ["scenario.json", "appearance.json"] {
        std::fs::copy(project(&format!("golden/camera/{name}")), folder.path(&format!("scene/{name}"))).unwrap();
    }
    folder
}

fn readings(folder: &Folder, changes: &[&str]) -> Vec<Packet> {
    let mut args = vec!["simulate", "scene/scenario.json", "-o", "run.ptape", "--force"];
    args.extend(changes.iter().flat_map(|change| ["--set", change]));
    folder.ok(&args);
    let (mut reader, mut packets) = (tape::Reader::open(folder.path("run.ptape")).unwrap(), Vec::new());
    while let Some(event) = reader.next_event().unwrap() {
        packets.extend(if let Event::Message(message) = event { Some(message.packet.clone()) } else { None });
    }
    packets.retain(|packet| packet.name == "eye");
    packets
}

fn bytes<'a>(packet: &'a Packet, name: &str) -> &'a [u8] {
    let Some(Value::Bytes(bytes)) = packet.get(name) else { panic!("no {name}") };
    bytes
}

fn millimetres(packet: &Packet) -> Vec<u16> {
    bytes(packet, "depth").as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()
}

#[test]
fn the_images_are_the_golden_ones() {
    let readings = readings(&folder(), &[]);
    let reading = &readings[4];
    let color = bytes(reading, "color").as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    // Red holds the high byte of the millimetres, and green the low one.
    let depth = bytes(reading, "depth").as_chunks().0.iter().flat_map(|&[low, high]| [high, low, 0, 255]).collect();
    for (name, rgba) in [("color", color), ("depth", depth)] {
        let image = Pixmap::from_vec(rgba, IntSize::from_wh(160, 120).unwrap()).unwrap();
        let path = project(&format!("golden/camera/{name}.png"));
        if std::env::var_os("POSETAPE_BLESS").is_some() {
            image.save_png(&path).unwrap();
        }
        let golden = Pixmap::load_png(&path).unwrap();
        let first = (0..160 * 120).find(|&pixel| image.pixels()[pixel] != golden.pixels()[pixel]);
        assert_eq!(first.map(|pixel| (pixel % 160, pixel / 160)), None, "the first {name} pixel that differs");
    }
}

#[test]
fn a_recording_verifies_without_the_appearance_file() {
    let folder = folder();
    readings(&folder, &[]);
    std::fs::remove_dir_all(folder.path("scene")).unwrap();
    folder.ok(&["verify", "run.ptape"]);
}

#[test]
fn depth_is_in_millimetres_and_takes_the_declared_noise() {
    let down = ["objects.robot.devices.eye.rotation_deg=[90,0,0]", "objects.robot.position=[50,2,50]"];
    let folder = folder();
    assert!(millimetres(&readings(&folder, &down)[0]).iter().all(|&depth| depth == 2000));
    let noise = r#"objects.robot.devices.eye.noise={"bias": 0.1, "deviation": 0.02}"#;
    let noisy = &readings(&folder, &[down[0], down[1], noise, "objects.robot.devices.eye.color=false"])[0];
    let errors: Vec<f64> = millimetres(noisy).into_iter().map(|depth| f64::from(depth) - 2100.0).collect();
    let mean = |power| errors.iter().map(|error| error.powi(power)).sum::<f64>() / errors.len() as f64;
    assert!(mean(1).abs() < 0.6 && (mean(2).sqrt() - 20.0).abs() < 0.5, "{} ± {}", mean(1), mean(2).sqrt());
    assert_eq!(noisy.get("color"), None);
}

#[test]
fn a_wrong_camera_is_refused_with_its_place() {
    let folder = folder();
    for (change, words) in [
        ("width=5000", "limit of 1280"),
        ("appearance=absent.json", "absent.json: cannot open"),
        (r#"appearance={"rules": [{"color": "rde"}]}"#, "appearance.rules[0].color"),
    ] {
        let change = format!("objects.robot.devices.eye.{change}");
        folder.refuses(&["simulate", "scene/scenario.json", "--set", &change], &["objects[0].devices[0]", words]);
    }
}
