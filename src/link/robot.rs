//! What a controller is told of its robot, and which commands that robot can take.

use crate::model::text::nearest;
use crate::model::{Error, MessageKind, Packet, Result, Value};

/// A robot as its controller sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RobotInfo {
    /// Also the name of its object.
    pub name: String,
    /// The length of a tick.
    pub dt_s: f64,
    /// In the scenario's order.
    pub devices: Vec<DeviceInfo>,
}

/// A sensor or an actuator as a controller sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its packets carry.
    pub name: String,
    /// `differential`, `distance`, `gripper` and so on.
    pub kind: String,
    /// The variables that a command may hold; none for a sensor.
    pub inputs: Vec<(String, ValueType)>,
    /// Figures that a program may want, such as the distance between the wheels.
    pub details: Vec<(String, Value)>,
}

/// The type of a [`Value`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the five types of the link")]
pub enum ValueType {
    Integer,
    Real,
    Bool,
    Text,
    Bytes,
}

impl ValueType {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Integer(_) => Self::Integer,
            Value::Real(_) => Self::Real,
            Value::Bool(_) => Self::Bool,
            Value::Text(_) => Self::Text,
            Value::Bytes(_) => Self::Bytes,
        }
    }

    pub(super) fn letter(self) -> char {
        match self {
            Self::Integer => 'i',
            Self::Real => 'f',
            Self::Bool => 'b',
            Self::Text => 's',
            Self::Bytes => 'x',
        }
    }
}

impl RobotInfo {
    /// A robot with these devices, in a world whose tick lasts `dt_s`.
    pub(crate) fn new(name: impl Into<String>, dt_s: f64, devices: Vec<DeviceInfo>) -> Self {
        Self { name: name.into(), dt_s, devices }
    }

    /// Those of `robots` that are named, each once; without names, the first.
    pub(crate) fn choose(robots: &[Self], names: &[String]) -> Result<Vec<Self>> {
        for name in names {
            Self::find(robots, name)?;
        }
        if !names.is_empty() {
            return Ok(robots.iter().filter(|robot| names.contains(&robot.name)).cloned().collect());
        }
        let none = || Error::new("the scenario has no robot").with_help("the built-in scenario eurobot has two");
        Ok(vec![robots.first().ok_or_else(none)?.clone()])
    }

    /// The one of `robots` that has this name.
    pub(crate) fn find<'a>(robots: &'a [Self], name: &str) -> Result<&'a Self> {
        robots.iter().find(|robot| robot.name == name).ok_or_else(|| Self::unknown(name, robots))
    }

    /// The error for a name that none of `robots` has.
    pub(super) fn unknown<'a>(name: &str, robots: impl IntoIterator<Item = &'a Self>) -> Error {
        let names: Vec<_> = robots.into_iter().map(|robot| robot.name.as_str()).collect();
        let error = Error::new(format!("the scenario has no robot named {name:?}"));
        match names[..] {
            [] => error.with_help("it has no robots at all; the built-in scenario eurobot has two"),
            _ => error.with_help(format!("its robots are {}", names.join(", "))),
        }
    }

    /// Whether a packet is a command or a debug packet; an error if its device cannot take it.
    pub(crate) fn classify(&self, packet: &Packet) -> Result<MessageKind> {
        match self.devices.iter().find(|device| device.name == packet.name) {
            Some(device) => device.check(packet).map(|()| MessageKind::Command),
            None => Ok(MessageKind::Debug),
        }
    }
}

impl DeviceInfo {
    /// A device that takes no command.
    pub fn new(name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self { name: name.into(), kind: kind.into(), inputs: Vec::new(), details: Vec::new() }
    }

    /// Lets commands hold this variable. An integer passes for a real; a real must be finite.
    #[must_use]
    pub fn with_input(mut self, name: impl Into<String>, value_type: ValueType) -> Self {
        self.inputs.push((name.into(), value_type));
        self
    }

    /// Adds a figure for programs to read.
    #[must_use]
    pub fn with_detail(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.details.push((name.into(), value.into()));
        self
    }

    /// The inputs as a program writes them: `left:f right:f`.
    pub(super) fn signature(&self) -> String {
        let inputs = self.inputs.iter().map(|(name, value_type)| format!("{name}:{}", value_type.letter()));
        inputs.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn check(&self, packet: &Packet) -> Result<()> {
        if self.inputs.is_empty() {
            return Err(Error::new("this is a sensor, which takes no command").at(&self.name));
        }
        for (name, value) in &packet.variables {
            let fault = match (self.inputs.iter().find(|(own, _)| own == name), value) {
                (None, _) => match nearest(name, self.inputs.iter().map(|(own, _)| own.as_str())) {
                    Some(meant) => format!("unknown variable {name} (did you mean {meant}?)"),
                    None => format!("unknown variable {name}"),
                },
                (Some((_, ValueType::Real)), Value::Real(real)) if !real.is_finite() => format!("{name} is {real}"),
                (Some((_, ValueType::Real)), Value::Integer(_)) => continue,
                (Some((_, expected)), _) if *expected == ValueType::of(value) => continue,
                (Some(_), _) => format!("{name} has the wrong type"),
            };
            return Err(Error::new(format!("{fault}; it takes {}", self.signature())).at(&self.name));
        }
        Ok(())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn rover(name: &str) -> RobotInfo {
        let drive = DeviceInfo::new("drive", "differential");
        let drive = drive.with_input("left", ValueType::Real).with_input("right", ValueType::Real);
        RobotInfo::new(name, 0.01, vec![drive, DeviceInfo::new("front", "distance")])
    }

    fn classify(line: &str) -> Result<MessageKind> {
        rover("blue").classify(&line.parse().unwrap())
    }

    #[test]
    fn a_device_name_makes_a_command_and_any_other_a_debug_packet() {
        assert_eq!(classify("drive left:f=0.5 right:i=1"), Ok(MessageKind::Command));
        assert_eq!(classify("my_state eta:f=nan"), Ok(MessageKind::Debug));
    }

    #[test]
    fn a_command_that_the_device_cannot_take_is_refused_with_the_reason() {
        for (line, words) in [
            ("drive lfet:f=1", "drive: unknown variable lfet (did you mean left?); it takes left:f right:f"),
            ("drive left:s=fast", "left has the wrong type"),
            ("drive left:f=inf", "left is inf"),
            ("front distance:f=1", "front: this is a sensor"),
        ] {
            let error = classify(line).unwrap_err();
            assert!(error.message().contains(words), "{error}");
        }
    }
}
