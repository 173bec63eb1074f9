//! Values that each seed draws for itself. The comments of [`Variation`] are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file::is_default;
use super::places::{Place, places};
use super::random::Random;
use super::{File, schema};
use crate::model::limits::VARIED_VALUES;
use crate::model::{Error, Result};

/// How one value varies: give min and max, or deviation, or choices.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Variation {
    /// Uniform from this: a number, or one for each of a list's.
    #[serde(skip_serializing_if = "is_default")]
    min: Option<Value>,
    /// Uniform up to this.
    #[serde(skip_serializing_if = "is_default")]
    max: Option<Value>,
    /// Normal around the scenario's own value, with this standard deviation.
    #[serde(skip_serializing_if = "is_default")]
    deviation: Option<Value>,
    /// One of these, each as likely.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(min = 1))]
    choices: Option<Vec<Value>>,
}

/// One value of the scenario that varies.
pub struct Varied {
    pub place: Place,
    variation: Variation,
    law: Law,
}

/// Each holds one pair for each number of the value.
enum Law {
    Uniform(Numbers, Vec<(f64, f64)>),
    /// The mean and the deviation.
    Normal(Numbers, Vec<(f64, f64)>),
    Choice(Vec<Value>),
}

/// What the schema says of a number, or of a list of numbers.
struct Numbers {
    list: Option<usize>,
    is_whole: bool,
    range: (f64, f64),
}

/// Every value that a file varies, with `*` written out, in the order of their places.
pub fn varied(file: &File) -> Result<Vec<Varied>> {
    let Some(vary) = &file.vary else { return Ok(Vec::new()) };
    let json = file.to_json();
    let (mut all, named_first) = (Vec::<Varied>::new(), [false, true]);
    for has_star in named_first {
        let named = all.len();
        for (path, variation) in vary.iter().filter(|(path, _)| path.contains('*') == has_star) {
            let at = |error: Error| error.at(format!("vary: {}", &path[..path.floor_char_boundary(200)]));
            for place in places(&json, path).map_err(at)? {
                // A value that is named outright is an exception to any `*`.
                if has_star && all[..named].iter().any(|own| own.place.steps == place.steps) {
                    continue;
                } else if all.len() == VARIED_VALUES {
                    return Err(at(Error::new(format!("more values vary than the limit of {VARIED_VALUES}"))));
                }
                all.push(Varied { law: Law::new(variation, &place).map_err(at)?, variation: variation.clone(), place });
            }
        }
    }
    all.sort_by(|one, other| one.place.steps.cmp(&other.place.steps));
    match all.windows(2).find(|pair| pair[1].place.steps.starts_with(&pair[0].place.steps)) {
        Some([one, other]) => {
            Err(Error::new(format!("{} and {} vary the same value", one.place.path, other.place.path)).at("vary"))
        }
        _ => Ok(all),
    }
}

/// Stops varying whatever lies at or under these places, which were just set by hand.
pub fn pin(file: &mut File, set: &[Vec<String>]) -> Result<()> {
    let mut all = varied(file)?;
    let count = all.len();
    all.retain(|own| !set.iter().any(|steps| own.place.steps.starts_with(steps)));
    let is_cut = |own: &&Varied| set.iter().any(|steps| steps.starts_with(&own.place.steps));
    if let Some(cut) = all.iter().filter(is_cut).find(|own| !matches!(own.law, Law::Normal(..))) {
        let error = Error::new("vary draws all of it, so setting a part would do nothing").at(&cut.place.path);
        return Err(error.with_help("set the whole value"));
    } else if all.len() < count {
        file.vary = (!all.is_empty()).then(|| all.into_iter().map(|own| (own.place.path, own.variation)).collect());
    }
    Ok(())
}

impl Varied {
    /// From a stream of its own, so that varying or pinning another value leaves it as it is.
    pub fn draw(&self, seed: u64) -> Value {
        let mut random = Random::new(seed, &format!("vary/{}", self.place.path));
        match &self.law {
            Law::Choice(choices) => choices[(random.uniform() * choices.len() as f64) as usize].clone(),
            Law::Uniform(numbers, bounds) if numbers.is_whole => {
                numbers.value(bounds.iter().map(|&(min, max)| random.between(min, max + 1.0).floor()))
            }
            Law::Uniform(numbers, bounds) => numbers.value(bounds.iter().map(|&(min, max)| random.between(min, max))),
            Law::Normal(numbers, spreads) => {
                numbers.value(spreads.iter().map(|(mean, deviation)| mean + deviation * random.normal()))
            }
        }
    }
}

impl Law {
    fn new(variation: &Variation, place: &Place) -> Result<Self> {
        match variation {
            Variation { min: Some(min), max: Some(max), deviation: None, choices: None } => {
                let numbers = Numbers::of(place)?;
                let bounds: Vec<_> = numbers.bound(min, "min")?.into_iter().zip(numbers.bound(max, "max")?).collect();
                if bounds.iter().any(|(min, max)| min > max) {
                    return Err(Error::new("min is above max"));
                }
                Ok(Self::Uniform(numbers, bounds))
            }
            Variation { min: None, max: None, deviation: Some(deviation), choices: None } => {
                let numbers = Numbers::of(place)?;
                let deviations = numbers.read(deviation).map_err(|error| error.at("deviation"))?;
                let Ok(means) = numbers.read(&place.value) else {
                    return Err(
                        Error::new("it has no value to deviate from").with_help("give it one, or use min and max")
                    );
                };
                if deviations.iter().any(|&deviation| deviation < 0.0) {
                    return Err(Error::new("the deviation is negative"));
                }
                Ok(Self::Normal(numbers, means.into_iter().zip(deviations).collect()))
            }
            Variation { min: None, max: None, deviation: None, choices: Some(choices) } => {
                for (index, choice) in choices.iter().enumerate() {
                    schema::check_value(place.schema, choice, &format!("choices[{index}]"))?;
                }
                Ok(Self::Choice(choices.clone()))
            }
            _ => Err(Error::new("give min and max, or deviation, or choices")),
        }
    }
}

impl Numbers {
    fn of(place: &Place) -> Result<Self> {
        let list = place.schema["minItems"].as_u64().filter(|&length| place.schema["maxItems"] == length);
        let each = if list.is_some() { &place.schema["items"] } else { place.schema };
        let is_whole = match schema::type_of(each) {
            Some("number") => false,
            Some("integer") => true,
            _ => return Err(Error::new("it is not a number").with_help("use choices")),
        };
        let range = (each["minimum"].as_f64().unwrap_or(f64::MIN), each["maximum"].as_f64().unwrap_or(f64::MAX));
        Ok(Self { list: list.map(|length| length as usize), is_whole, range })
    }

    /// One number for each of the value's. A single one stands for all.
    fn read(&self, given: &Value) -> Result<Vec<f64>> {
        let numbers = match given {
            Value::Array(items) if Some(items.len()) == self.list => items.iter().map(Value::as_f64).collect(),
            _ => given.as_f64().map(|number| vec![number; self.list.unwrap_or(1)]),
        };
        let or_list = self.list.map_or(String::new(), |length| format!(", or a list of {length}"));
        numbers.ok_or_else(|| Error::new(format!("expected a number{or_list}")))
    }

    fn bound(&self, given: &Value, field: &str) -> Result<Vec<f64>> {
        let ((least, most), numbers) = (self.range, self.read(given).map_err(|error| error.at(field))?);
        if numbers.iter().any(|number| !(least..=most).contains(number)) {
            return Err(Error::new(format!("{given} is out of range: it must be from {least} to {most}")).at(field));
        } else if self.is_whole && numbers.iter().any(|number| number.fract() != 0.0) {
            return Err(Error::new(format!("expected a whole number, found {given}")).at(field));
        }
        Ok(numbers)
    }

    /// The value that has these numbers, each brought within the field's range.
    fn value(&self, numbers: impl Iterator<Item = f64>) -> Value {
        // Adding zero turns -0 into 0, as reading it from a command line does.
        let mut values = numbers
            .map(|number| number.clamp(self.range.0, self.range.1) + 0.0)
            .map(|number| if self.is_whole { Value::from(number.round() as i64) } else { Value::from(number) });
        if self.list.is_some() { values.collect() } else { values.next().unwrap_or_default() }
    }
}
