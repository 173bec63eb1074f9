//! The moments that become markers. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Filter;
use super::file::is_default;

/// Something that puts a marker into the Markers stream.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct EventSpec {
    /// The marker's text. {object} stands for the name of the object that entered or was touched.
    pub marker: String,
    #[serde(flatten)]
    pub trigger: Trigger,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Trigger {
    /// At the first tick at or after a time.
    At {
        #[schemars(range(min = 0))]
        time_s: f64,
        /// And again at this interval.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(range(min = 0.001))]
        every_s: Option<f64>,
    },
    /// Each time that an object's origin comes into a zone.
    Enter {
        /// The name of the object whose shapes are the zone.
        zone: String,
        #[serde(default)]
        objects: Filter,
    },
    /// Each time that an object touches one of some others, after a quarter of a second without.
    Contact {
        /// Its name. It, or what it touches, must be dynamic.
        object: String,
        #[serde(default)]
        objects: Filter,
    },
}
