//! What Unreal puts before a message: `[2025.03.14-09.26.53:017][991]LogTemp: Warning: `.

use crate::import::time::{UnrealDates, clock_s};
use crate::model::{Error, Result};

/// When a line was written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Time {
    /// Milliseconds since 1970.
    Date(i64),
    Seconds(f64),
    /// Whole seconds, frames, and whether frame numbers are dropped to keep up with NTSC's rate.
    Timecode(u32, u32, bool),
}

impl Time {
    pub fn seconds(self) -> f64 {
        match self {
            Self::Date(ms) => ms as f64 / 1000.0,
            Self::Seconds(seconds) => seconds,
            Self::Timecode(seconds, ..) => seconds.into(),
        }
    }

    /// Turns a timecode into seconds.
    #[inline]
    pub fn at_rate(self, rate_hz: Option<f64>) -> Result<Self> {
        let Self::Timecode(seconds, frames, drops) = self else { return Ok(self) };
        let rate_hz = rate_hz.filter(|rate_hz| f64::from(frames) < rate_hz.round()).ok_or_else(|| {
            Error::new(format!("the timecode counts frames, here {frames}, and does not say how many make a second"))
                .with_help("pass the timecode's rate with --rate HZ")
        })?;
        let counted = rate_hz.round();
        let minutes = seconds / 60;
        let dropped = if drops { (counted / 15.0).round() * f64::from(minutes - minutes / 10) } else { 0.0 };
        Ok(Self::Seconds((f64::from(seconds) * counted + f64::from(frames) - dropped) / rate_hz))
    }
}

/// Where a line stands in the game's run.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub time: Option<Time>,
    /// The engine's frame counter, which wraps.
    pub frame: Option<u64>,
}

/// A line, taken apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prefixed<'a> {
    pub stamp: Stamp,
    /// Empty if there is none.
    pub category: &'a str,
    pub message: &'a str,
}

impl<'a> Prefixed<'a> {
    pub fn split(line: &'a str) -> Self {
        Self::split_with(line.trim_ascii(), &mut UnrealDates::default())
    }

    #[inline]
    fn split_with(line: &'a str, dates: &mut UnrealDates) -> Self {
        let (stamp, rest) = stamp(line, dates).unwrap_or((Stamp::default(), line));
        let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let is_log = rest.starts_with("Log") && rest.as_bytes().get(3).is_some_and(u8::is_ascii_uppercase);
        let (category, after) = rest.split_at(length);
        if let Some(message) = after_field(after) {
            let after_verbosity = after_verbosity(message);
            // A project may call its own category anything; the engine's stamp always comes with one.
            if is_log || (after.starts_with(':') && (after_verbosity.is_some() || stamp.frame.is_some())) {
                return Self { stamp, category, message: after_verbosity.unwrap_or(message) };
            }
        }
        Self { stamp, category: "", message: rest }
    }

    /// False for the further lines of a long message, and for any line of another program's log.
    pub fn has_prefix(&self) -> bool {
        self.stamp.time.is_some() || !self.category.is_empty()
    }

    pub fn is_unreal(&self) -> bool {
        self.stamp.frame.is_some() || self.category.starts_with("Log") || self.message.starts_with("Log file open,")
    }

    pub fn is_print_string(&self) -> bool {
        self.category == "LogBlueprintUserMessages"
    }

    pub fn is_from_unity(&self) -> bool {
        self.message.starts_with("Initialize engine version:") || self.message.starts_with("UnityEngine.")
    }

    /// Whether the game or a level starts here.
    pub fn starts_play(&self) -> bool {
        match self.category {
            "" => self.message.starts_with("Log file open,"),
            "LogWorld" => self.message.contains("Bringing World") && self.message.contains("up for play"),
            _ => false,
        }
    }

    /// Whether it is one of the engine's categories that print vectors of their own.
    pub fn is_from_engine(&self) -> bool {
        #[rustfmt::skip]
        const AREAS: [&str; 26] = [
            "Actor", "Audio", "Chaos", "CharacterMovement", "Collision", "D3D11RHI", "D3D12RHI", "Editor", "HMD",
            "Init", "Landscape", "Navigation", "Net", "NetPlayerMovement", "Niagara", "Physics", "PlayLevel", "RHI",
            "Renderer", "SceneComponent", "SkeletalMesh", "Slate", "Spawn", "StaticMesh", "Viewport", "WorldPartition",
        ];
        self.category.strip_prefix("Log").is_some_and(|area| AREAS.contains(&area))
    }
}

/// Takes lines apart, and is quick about those that start as the one before did.
#[derive(Default)]
pub struct Prefixes {
    /// Up to the mark after the category, which starts at `category_start`.
    text: String,
    category_start: usize,
    stamp: Stamp,
    dates: UnrealDates,
}

impl Prefixes {
    #[inline]
    pub fn split<'a>(&mut self, line: &'a str) -> Prefixed<'a> {
        if !self.text.is_empty()
            && let Some(rest) = line.strip_prefix(&self.text).map(str::trim_ascii_start)
        {
            let category = &line[self.category_start..self.text.len() - 1];
            return Prefixed { stamp: self.stamp, category, message: after_verbosity(rest).unwrap_or(rest) };
        }
        let split = Prefixed::split_with(line, &mut self.dates);
        if split.is_unreal() && !split.category.is_empty() {
            self.category_start = split.category.as_ptr().addr() - line.as_ptr().addr();
            self.stamp = split.stamp;
            line[..=self.category_start + split.category.len()].clone_into(&mut self.text);
        }
        split
    }
}

#[inline]
fn after_verbosity(text: &str) -> Option<&str> {
    let after = match text.as_bytes().first()? {
        b'W' => text.strip_prefix("Warning"),
        b'D' => text.strip_prefix("Display"),
        b'E' => text.strip_prefix("Error"),
        b'V' => text.strip_prefix("Verbose").or_else(|| text.strip_prefix("VeryVerbose")),
        _ => None,
    };
    after_field(after?)
}

/// A category or a verbosity ends in a colon, or in padding where a log panel shows columns.
#[inline]
fn after_field(text: &str) -> Option<&str> {
    matches!(text.as_bytes(), [b':' | b'\t', ..] | [b' ', b' ', ..]).then(|| text[1..].trim_ascii_start())
}

#[inline]
fn stamp<'a>(line: &'a str, dates: &mut UnrealDates) -> Option<(Stamp, &'a str)> {
    let (time, rest) = match line.as_bytes() {
        [b'[', rest @ ..] if rest.get(23) == Some(&b']') => {
            (Time::Date(dates.read_ms(rest.first_chunk()?)?), &line[25..])
        }
        // Unity's `-timestamps`: `2025-03-14T09:26:40.020Z|0x1a2c|`.
        [b'0'..=b'9', _, _, _, b'-', ..] => {
            let (date, rest) = line.split_once("|0x")?;
            let time = Time::Date((clock_s(date)? * 1000.0).round() as i64);
            return Some((Stamp { time: Some(time), frame: None }, rest.split_once('|')?.1.trim_ascii_start()));
        }
        _ => {
            let (time, rest) = bracketed(line)?;
            let has_counter = bracketed(rest).is_some_and(|(counter, _)| counter.parse::<u16>().is_ok());
            // The point tells seconds since the start from a counter.
            match time.parse::<f64>() {
                Ok(seconds) if seconds.is_finite() && time.contains('.') => (Time::Seconds(seconds), rest),
                _ if has_counter => (timecode(time)?, rest),
                _ => return None,
            }
        }
    };
    let frame = bracketed(rest).and_then(|(frame, rest)| Some((frame.parse().ok()?, rest)));
    let (frame, after) = frame.unzip();
    Some((Stamp { time: Some(time), frame }, after.unwrap_or(rest).trim_ascii_start()))
}

/// `09:26:53:12`, or `09:26:53;12` with dropped frames.
fn timecode(text: &str) -> Option<Time> {
    let fields: Vec<u32> = text.split([':', ';']).map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let &[hours @ ..24, minutes @ ..60, seconds @ ..60, frames @ ..240] = &fields[..] else { return None };
    Some(Time::Timecode((hours * 60 + minutes) * 60 + seconds, frames, text.contains(';')))
}

#[inline]
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('[')?;
    let end = inner.bytes().take(24).position(|byte| byte == b']')?;
    Some((inner[..end].trim_ascii(), &inner[end + 1..]))
}
