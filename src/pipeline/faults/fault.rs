//! The faults, and how one is aimed: `nan:HandR@2..2.5`.

use std::fmt;
use std::str::FromStr;

use crate::model::{Error, Result};

/// Something that an emitter gets wrong. The order of the variants seeds their generators.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Dropout,
    Jitter,
    ZeroQuaternion,
    UnnormalisedQuaternion,
    Nan,
    MissingComponent,
    FallbackHeader,
    Restart,
    Noise,
    Freeze,
}

/// The first of each kind is its own name.
const NAMES: [(&str, Kind); 11] = [
    ("dropout", Kind::Dropout),
    ("jitter", Kind::Jitter),
    ("zero-quaternion", Kind::ZeroQuaternion),
    ("unnormalised-quaternion", Kind::UnnormalisedQuaternion),
    ("unnormalized-quaternion", Kind::UnnormalisedQuaternion),
    ("nan", Kind::Nan),
    ("noise", Kind::Noise),
    ("freeze", Kind::Freeze),
    ("missing-component", Kind::MissingComponent),
    ("fallback-header", Kind::FallbackHeader),
    ("restart", Kind::Restart),
];

impl Kind {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    /// It strikes whole samples, and so works on any stream.
    pub fn is_of_timing(self) -> bool {
        matches!(self, Self::Dropout | Self::Jitter | Self::Restart)
    }
}

/// Something to get wrong on purpose. It parses from `KIND[:OBJECT][@START..END]`, as `--fault` does.
#[derive(Clone, PartialEq)]
pub struct Fault {
    pub(super) kind: Kind,
    /// A pattern for the objects' names. Without one, a seed chooses.
    pub(super) object: Option<String>,
    /// Seconds from the first sample, the end left out. Without them, the kind has its own rhythm.
    pub(super) span_s: Option<(f64, f64)>,
}

impl Fault {
    /// Refuses what only a live stream can show.
    pub fn check_for_file(&self) -> Result<()> {
        if self.kind == Kind::Restart {
            return Err(
                Error::new("a file cannot hold the fault restart").with_help("pass it to emit, replay or relay")
            );
        }
        Ok(())
    }
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rest, span) = text.rsplit_once('@').map_or((text, None), |(rest, span)| (rest, Some(span)));
        let (name, object) = rest.split_once(':').map_or((rest, None), |(name, object)| (name, Some(object)));
        let &(_, kind) = NAMES.iter().find(|(own, _)| *own == name.trim()).ok_or_else(|| {
            let names: Vec<_> =
                NAMES.iter().filter(|(name, kind)| kind.name() == *name).map(|(name, _)| *name).collect();
            Error::new(format!("{name:?} is not a fault: expected one of {}", names.join(", ")))
        })?;
        if object.is_some() && (kind.is_of_timing() || kind == Kind::FallbackHeader) {
            return Err(Error::new(format!("{name} strikes the whole stream, not one object")));
        } else if span.is_some() && matches!(kind, Kind::MissingComponent | Kind::FallbackHeader) {
            return Err(Error::new(format!("{name} is in the header, so it lasts as long as the stream")));
        }
        Ok(Self { kind, object: object.map(String::from), span_s: span.map(parse_span).transpose()? })
    }
}

fn parse_span(text: &str) -> Result<(f64, f64)> {
    let bound = |text: &str, open: f64| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    let span = text.split_once("..").and_then(|(start, end)| bound(start, 0.0).zip(bound(end, f64::INFINITY)));
    span.filter(|&(start_s, end_s)| 0.0 <= start_s && start_s < end_s)
        .ok_or_else(|| Error::new(format!("{text:?} is not a stretch of time: expected seconds, as in 2..2.5")))
}

/// This text goes into a stream's source id.
impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { kind, object: None, span_s: None } => write!(f, "{kind:?}"),
            Self { kind, object, span_s } => write!(f, "{kind:?} {object:?} {span_s:?}"),
        }
    }
}
