//! The variables of a robot's packets, as entries of an action or an observation.

use crate::link::{DeviceInfo, ValueType};
use crate::model::{Error, Packet, Result, Value};

/// One variable of one device, and what it is in a vector.
#[derive(Clone)]
pub struct Variable<T> {
    pub device: String,
    pub name: String,
    pub entry: T,
}

impl<T> Variable<T> {
    pub fn full_name(&self) -> String {
        if self.device.is_empty() { self.name.clone() } else { format!("{}.{}", self.device, self.name) }
    }
}

/// Those of `offered` that are named, as `device.variable` or by their device, in the order named.
pub fn choose<T: Clone>(what: &str, wanted: &[String], offered: &[Variable<T>]) -> Result<Vec<Variable<T>>> {
    let mut chosen: Vec<Variable<T>> = Vec::new();
    for name in wanted {
        let mut matches = offered.iter().filter(|own| own.device == *name || own.full_name() == *name).peekable();
        if matches.peek().is_none() {
            let names: Vec<_> = offered.iter().map(Variable::full_name).collect();
            return Err(Error::new(format!(
                "'{name}' is not an {what} of this robot, which has: {}",
                names.join(", ")
            )));
        }
        for variable in matches {
            if chosen.iter().all(|own| (&own.device, &own.name) != (&variable.device, &variable.name)) {
                chosen.push(variable.clone());
            }
        }
    }
    if chosen.is_empty() {
        return Err(Error::new(format!("an environment needs at least one {what}")));
    }
    Ok(chosen)
}

/// As [`choose`]. A drive obeys duty cycles rather than speeds, so its name alone stands for its duty cycles.
pub fn choose_actions(wanted: &[String], offered: &[Variable<Action>]) -> Result<Vec<Variable<Action>>> {
    let mut chosen = choose("action", wanted, offered)?;
    let duties: Vec<_> = chosen.iter().filter(|own| matches!(own.entry, Action::Duty)).cloned().collect();
    for duty in duties {
        let is_overruled = |own: &mut Variable<Action>| own.device == duty.device && !matches!(own.entry, Action::Duty);
        if let Some(speed) = chosen.extract_if(.., is_overruled).find(|own| wanted.contains(&own.full_name())) {
            let error = Error::new(format!("'{}' has no effect beside '{}'", speed.full_name(), duty.full_name()));
            return Err(error.with_help("choose either a drive's speeds or its duty cycles"));
        }
    }
    Ok(chosen)
}

#[derive(Clone, Copy)]
pub enum Action {
    Real {
        least: f64,
        most: f64,
    },
    /// Of a drive's motor.
    Duty,
    Flag,
}

impl Action {
    /// The device's reals and flags.
    pub fn of(device: &DeviceInfo) -> Vec<Variable<Self>> {
        let details = Packet { name: String::new(), variables: device.details.clone() };
        let input = |(name, value_type): &(String, ValueType)| {
            let most = details.real(&format!("{name}_max")).unwrap_or(1.0);
            let entry = match value_type {
                ValueType::Real if details.get("stall_force").is_some() && name.contains("pwm") => Self::Duty,
                ValueType::Real => Self::Real { least: details.real(&format!("{name}_min")).unwrap_or(-most), most },
                ValueType::Bool => Self::Flag,
                _ => return None,
            };
            Some(Variable { device: device.name.clone(), name: name.clone(), entry })
        };
        device.inputs.iter().filter_map(input).collect()
    }

    /// A level from -1 to 1 spans a real's range, and sets a flag above 0.
    pub fn value(self, level: f64) -> Value {
        match self {
            // Digests depend on this order of operations.
            Self::Real { least, most } => Value::Real((least + most + level.clamp(-1.0, 1.0) * (most - least)) / 2.0),
            Self::Duty => Self::Real { least: -1.0, most: 1.0 }.value(level),
            Self::Flag => Value::Bool(level > 0.0),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Observation {
    pub encoding: Encoding,
    /// How many entries it takes.
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Number,
    /// A lidar's `f32` metres.
    Ranges,
    /// A camera's bytes.
    Color,
    /// A camera's `u16` millimetres.
    Depth,
    /// It is in no packet.
    TimeLeft,
}

impl Observation {
    /// The numbers, flags, scans and images of a reading.
    pub fn of(device: &DeviceInfo, reading: &Packet) -> Vec<Variable<Self>> {
        let output = |(name, value): &(String, Value)| {
            let (encoding, size) = match (value, &*device.kind, &**name) {
                (Value::Integer(_) | Value::Real(_) | Value::Bool(_), ..) => (Encoding::Number, 1),
                (Value::Bytes(bytes), "lidar", "ranges") => (Encoding::Ranges, bytes.len() / 4),
                (Value::Bytes(bytes), "camera", "color") => (Encoding::Color, bytes.len()),
                (Value::Bytes(bytes), "camera", "depth") => (Encoding::Depth, bytes.len() / 2),
                _ => return None,
            };
            Some(Variable { device: device.name.clone(), name: name.clone(), entry: Self { encoding, size } })
        };
        reading.variables.iter().filter_map(output).collect()
    }

    /// Fills its entries, in SI units. What is not finite becomes 0.
    pub fn write(self, value: &Value, entries: &mut [f32]) {
        fn fill(entries: &mut [f32], numbers: impl IntoIterator<Item = f32>) {
            for (entry, number) in entries.iter_mut().zip(numbers) {
                *entry = if number.is_finite() { number } else { 0.0 };
            }
        }
        match (value, self.encoding) {
            (&Value::Real(real), _) => fill(entries, [real as f32]),
            (&Value::Integer(integer), _) => fill(entries, [integer as f32]),
            (&Value::Bool(flag), _) => fill(entries, [flag.into()]),
            (Value::Bytes(bytes), Encoding::Ranges) => {
                fill(entries, bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
            }
            (Value::Bytes(bytes), Encoding::Depth) => {
                fill(entries, bytes.as_chunks().0.iter().map(|&bytes| f32::from(u16::from_le_bytes(bytes)) / 1000.0));
            }
            (Value::Bytes(bytes), _) => fill(entries, bytes.iter().map(|&byte| byte.into())),
            _ => {}
        }
    }
}
