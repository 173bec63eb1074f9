//! `posetape verify`.

use std::io::{BufReader, Read, Seek};
use std::path::PathBuf;

use super::{Outcome, console};
use crate::io::shared::SharedInput;
use crate::model::text::counted;
use crate::model::{Error, ErrorKind, Result, Source, file};
use crate::simulation::ENGINE_VERSION;
use crate::simulation::verify::{check_content, simulate_again};
use crate::tape::Reader;

/// Check a .ptape's checksums; if it was simulated, simulate it again and compare bit for bit
#[derive(clap::Args)]
#[command(after_help = "\
A match is played again from its recorded commands, so the robot program is not needed.

Example:
  posetape verify run.ptape

Exit status: 0 it holds, 1 it is damaged or differs, 2 it cannot be read or simulated again.")]
pub struct Args {
    /// The .ptape to check
    file: PathBuf,
}

pub fn run(args: Args) -> Result<Outcome> {
    let name = args.file.display().to_string();
    let file = SharedInput::new(file::open(&args.file)?);
    let (streams, damage) = match Reader::each(|| BufReader::new(file.clone()), &name) {
        Err(error) if error.kind() == ErrorKind::Damaged => return failed(&name, &cause(&error, &name)),
        opened => opened?,
    };
    if streams.is_empty() {
        return failed(&name, "it holds no stream");
    }
    let is_one = streams.len() == 1;
    let mut outcome = damage.map_or(Ok(Outcome::Done), |damage| failed(&name, &damage))?;
    for (_, stream) in streams {
        let stream = match stream {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                outcome = failed(&name, &cause(&error, &name))?;
                continue;
            }
            stream => stream?,
        };
        let name = if is_one { name.clone() } else { format!("{name}: {:?}", stream.header().name) };
        if verify(stream, &name)? == Outcome::Found {
            outcome = Outcome::Found;
        }
    }
    Ok(outcome)
}

fn cause(error: &Error, name: &str) -> String {
    error.message().trim_start_matches(&format!("{name}: ")).into()
}

fn failed(name: &str, finding: &str) -> Result<Outcome> {
    console::say(format!("{name}: FAILED: {finding}")).map(|()| Outcome::Found)
}

fn verify(mut file: Reader<impl Read + Seek>, name: &str) -> Result<Outcome> {
    let frames = file.extent().map_or(0, |extent| extent.frames);

    let bar = console::progress(Some(frames), "frames read");
    let content = check_content(&mut file, || bar.inc(1))?;
    drop(bar);
    console::warn_of(&mut file);
    let digests = match content {
        Ok(digests) => digests,
        Err(finding) => return failed(name, &finding),
    };

    let mut checked = "checksums hold; it was not simulated, so there is nothing to run again".to_owned();
    if let Some(provenance) = file.header().provenance.clone() {
        file.seek(f64::NEG_INFINITY)?;
        let bar = console::progress(Some(frames), "frames simulated");
        let difference = simulate_again(&mut file, &provenance, || bar.inc(1));
        drop(bar);
        if let Some(difference) = difference.map_err(|error| error.at("its checksums hold").at(name))? {
            return failed(name, &format!("simulated again, it differs: {difference}"));
        }
        checked = "checksums hold, and a second simulation gives the same bits".into();
        if provenance.engine_version != ENGINE_VERSION {
            checked += &format!("; engine version {} made it, and this is {ENGINE_VERSION}", provenance.engine_version);
        }
    }
    console::say(format!("{name}: OK: {checked} ({}, digest {})", counted(frames, "frame"), digests.samples))?;
    Ok(Outcome::Done)
}
