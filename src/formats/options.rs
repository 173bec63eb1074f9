//! What a user may say about a file that the file does not say itself.

use super::xdf::Timestamps;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::import::option_values::{AngleUnit, DecimalMark, Point, TextEncoding, TextFormat, TimeUnit};
use crate::import::{ColumnMap, Pattern, Separator, SessionChoice};
use crate::model::{Error, Result, Source, limits};
use crate::pipeline::correct::{Corrected, Correction, Origin, QuaternionOrder, Rename};
use crate::pipeline::selection::{Selection, wildcard};
use crate::pipeline::{Resampled, Selected};

/// How to read a file. The default trusts the file, and refuses what it leaves open.
///
/// ```
/// let options = posetape::formats::ReadOptions::default().with("from", "unreal")?.with("only", "Head,Hand*")?;
/// # Ok::<(), posetape::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The stream to take from a file of several.
    pub(crate) stream: Option<String>,
    pub(crate) timestamps: Option<Timestamps>,
    pub(crate) text_format: Option<TextFormat>,
    pub(crate) encoding: Option<TextEncoding>,
    pub(crate) separator: Option<Separator>,
    pub(crate) frame: Option<Frame>,
    pub(crate) unit: Option<LengthUnit>,
    pub(crate) origin: Option<Point>,
    /// The object whose first position becomes the origin.
    pub(crate) origin_object: Option<String>,
    pub(crate) quaternion_order: Option<QuaternionOrder>,
    pub(crate) renames: Vec<Rename>,
    /// `frame` and `unit` describe only text, for a command that may take a recording beside it.
    pub(crate) trusts_recordings: bool,
    /// Give the stream a whole desc, even if no number changes.
    pub(crate) conforms: bool,
    pub(crate) time_unit: Option<TimeUnit>,
    pub(crate) angle_unit: Option<AngleUnit>,
    pub(crate) decimal: Option<DecimalMark>,
    pub(crate) columns: ColumnMap,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) selection: Selection,
    pub(crate) session: SessionChoice,
    /// The rate of an input without times; any other is resampled to it.
    pub(crate) rate_hz: Option<f64>,
    /// Make a mirrored or zero scale positive.
    pub(crate) fix_scale: bool,
    /// Keep values and times that a valid stream could not hold.
    pub(crate) keep_invalid: bool,
}

impl ReadOptions {
    /// Sets a reading option of the command, named without its dashes, to a value spelt as the
    /// command takes it. A switch takes `true` or `false`.
    pub fn with(mut self, option: &str, value: &str) -> Result<Self> {
        self.set(option, value).map_err(|error| error.at(format!("--{option}")))?;
        Ok(self)
    }

    fn set(&mut self, option: &str, value: &str) -> Result<()> {
        match option {
            "stream" => self.stream = Some(value.into()),
            "timestamps" => self.timestamps = Some(value.parse()?),
            "input-format" => self.text_format = Some(value.parse()?),
            "encoding" => self.encoding = Some(value.parse()?),
            "separator" => self.separator = Some(value.parse()?),
            "origin" => self.set_origin(value)?,
            "quaternion-order" => self.quaternion_order = Some(value.parse()?),
            "rename" => {
                for rename in value.split(',') {
                    self.renames.push(rename.parse()?);
                }
            }
            "from" => self.frame = Some(value.parse()?),
            "unit" => self.unit = Some(value.parse()?),
            "time-unit" => self.time_unit = Some(value.parse()?),
            "angle-unit" => self.angle_unit = Some(value.parse()?),
            "decimal" => self.decimal = Some(value.parse()?),
            "columns" => self.columns = value.parse()?,
            "pattern" => self.pattern = Some(value.parse()?),
            "only" => self.selection.only.extend(value.split(',').map(wildcard)),
            "exclude" => self.selection.exclude.extend(value.split(',').map(wildcard)),
            "entity" => {
                for rule in value.split(',') {
                    self.selection.entities.push(rule.parse()?);
                }
            }
            "session" => self.session = value.parse()?,
            "rate" => {
                let rate_hz = value.trim().parse().map_err(Error::new)?;
                limits::check_rate(rate_hz)?;
                self.rate_hz = Some(rate_hz);
            }
            "fix-scale" => self.fix_scale = value.parse().map_err(Error::new)?,
            "keep-invalid" => self.keep_invalid = value.parse().map_err(Error::new)?,
            _ => return Err(Error::new("there is no such reading option")),
        }
        Ok(())
    }

    /// Takes `X,Y,Z`, or an object's name.
    pub(crate) fn set_origin(&mut self, text: &str) -> Result<()> {
        let is_point = text.contains(',');
        self.origin = is_point.then(|| text.parse()).transpose()?;
        self.origin_object = (!is_point).then(|| text.into());
        Ok(())
    }

    /// The flags of the options that are set, of those that only some formats have a use for.
    fn format_options(&self) -> Vec<&'static str> {
        given([
            ("--stream", self.stream.is_some()),
            ("--timestamps", self.timestamps.is_some()),
            ("--from", self.frame.is_some_and(|frame| frame != Frame::Stream)),
            ("--unit", self.unit.is_some()),
            ("--input-format", self.text_format.is_some()),
            ("--encoding", self.encoding.is_some()),
            ("--separator", self.separator.is_some()),
            ("--origin", self.origin.is_some()),
            ("--quaternion-order", self.quaternion_order.is_some()),
            ("--time-unit", self.time_unit.is_some()),
            ("--angle-unit", self.angle_unit.is_some()),
            ("--decimal", self.decimal.is_some()),
            ("--columns", !self.columns.is_empty()),
            ("--pattern", self.pattern.is_some()),
            ("--session", self.session != SessionChoice::Only),
            ("--fix-scale", self.fix_scale),
        ])
    }

    pub(crate) fn unused_by_text(&self) -> Vec<&'static str> {
        self.format_options()
            .into_iter()
            .filter(|flag| ["--stream", "--timestamps", "--quaternion-order"].contains(flag))
            .collect()
    }

    /// Whether a recording comes out just as it is stored.
    #[cfg(feature = "cli")]
    pub(crate) fn changes_nothing(&self) -> bool {
        let keeps_objects = self.selection.is_empty() && self.renames.is_empty() && self.origin_object.is_none();
        keeps_objects && self.rate_hz.is_none() && !self.conforms && self.unused_beyond(&["--stream"]).is_empty()
    }

    /// For a format that has a use for the options in `used`.
    pub(crate) fn unused_beyond(&self, used: &[&str]) -> Vec<&'static str> {
        self.format_options().into_iter().filter(|flag| !used.contains(flag)).collect()
    }

    /// Likewise, for a recording or a live stream that goes through [`Self::adapt`].
    pub(crate) fn unused_by_recording(&self, used: &[&str]) -> Vec<&'static str> {
        let axes: &[&str] = if self.recorded_axes().is_some() { &["--from", "--unit"] } else { &[] };
        self.unused_beyond(&[used, axes, &["--origin", "--quaternion-order"]].concat())
    }

    /// What a recording's numbers are said to be in, whatever its desc claims.
    pub(crate) fn recorded_axes(&self) -> Option<Axes> {
        self.frame.filter(|_| !self.trusts_recordings).map(|frame| Axes::new(frame, self.unit))
    }

    /// Whether they give a recording's samples just as the default ones do.
    #[cfg(feature = "cli")]
    pub(crate) fn change_no_recording(&self) -> bool {
        let corrects = self.recorded_axes().is_some() || self.quaternion_order.is_some() || self.conforms;
        let moves = self.origin.is_some() || self.origin_object.is_some();
        let retimes = self.timestamps.is_some() || self.rate_hz.is_some();
        !corrects && !moves && !retimes && self.renames.is_empty() && self.selection.is_empty()
    }

    /// Corrects a recording or a live stream, and chooses its objects, their names and its rate.
    pub fn adapt<'a>(&self, source: Box<dyn Source + Send + 'a>) -> Result<Box<dyn Source + Send + 'a>> {
        let origin = self.origin.map(|point| Origin::Point(point.0)).or(self.origin_object.clone().map(Origin::Object));
        let (axes, quaternion_order, conforms) = (self.recorded_axes(), self.quaternion_order, self.conforms);
        let mut source = correct(source, Correction { axes, quaternion_order, origin, conforms, renames: Vec::new() })?;
        if !self.selection.is_empty() {
            source = Box::new(Selected::by(source, self.selection.clone())?);
        }
        source = correct(source, Correction { renames: self.renames.clone(), ..Correction::default() })?;
        if let Some(rate_hz) = self.rate_hz {
            source = Box::new(Resampled::new(source, rate_hz)?);
        }
        Ok(source)
    }

    /// Does what a reader of text or of a bag leaves undone.
    pub(crate) fn finish_reading<'a>(&self, source: Boxed<'a>) -> Result<Boxed<'a>> {
        let (origin, renames) = (self.origin_object.clone().map(Origin::Object), self.renames.clone());
        correct(source, Correction { origin, renames, ..Correction::default() })
    }
}

type Boxed<'a> = Box<dyn Source + Send + 'a>;

fn correct(source: Boxed<'_>, correction: Correction) -> Result<Boxed<'_>> {
    Ok(if correction.changes(source.header())? { Box::new(Corrected::new(source, correction)?) } else { source })
}

fn given<const N: usize>(options: [(&'static str, bool); N]) -> Vec<&'static str> {
    options.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag).collect()
}
