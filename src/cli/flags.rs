//! Makes flags of a table of options.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::formats::{ReadOptions, WRITING, WriteOptions};
use crate::model::Result;
use crate::options::{Flag, READING, Takes};

pub trait Options: Default + Send + Sync + 'static {
    const HEADING: &str;
    fn table() -> &'static [Flag<Self>];
    fn with(self, option: &str, value: &str) -> Result<Self>;
}

impl Options for ReadOptions {
    const HEADING: &str = "Reading a file";

    fn table() -> &'static [Flag<Self>] {
        READING
    }

    fn with(self, option: &str, value: &str) -> Result<Self> {
        self.with(option, value)
    }
}

impl Options for WriteOptions {
    const HEADING: &str = "Writing";

    fn table() -> &'static [Flag<Self>] {
        WRITING
    }

    fn with(self, option: &str, value: &str) -> Result<Self> {
        self.with(option, value)
    }
}

/// Those of the table that were typed, with their values.
pub struct Flags<T>(Vec<(&'static str, String)>, PhantomData<T>);

impl<T: Options> Flags<T> {
    pub fn options(&self) -> Result<T> {
        self.0.iter().try_fold(T::default(), |options, (name, value)| options.with(name, value))
    }
}

impl<T: Options> clap::Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::table().iter().map(|flag| {
            let argument = Arg::new(flag.name).long(flag.name).short(flag.short).help(flag.help);
            let argument = argument.help_heading(T::HEADING).hide_short_help(flag.is_rare);
            match flag.takes {
                Takes::Nothing => argument.action(ArgAction::SetTrue),
                // A coordinate or a regular expression may start with a dash.
                Takes::One(value) => {
                    argument.value_name(value).allow_hyphen_values(["origin", "pattern"].contains(&flag.name))
                }
                Takes::Each(value) | Takes::List(value) => argument.value_name(value).action(ArgAction::Append),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Options> clap::FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut typed = Vec::new();
        for flag in T::table() {
            let values = || matches.get_many::<String>(flag.name).into_iter().flatten().cloned();
            let values: Vec<String> = match flag.takes {
                Takes::Nothing => matches.get_flag(flag.name).then(|| "true".into()).into_iter().collect(),
                Takes::List(_) => values().reduce(|list, more| format!("{list},{more}")).into_iter().collect(),
                Takes::One(_) | Takes::Each(_) => values().collect(),
            };
            typed.extend(values.into_iter().map(|value| (flag.name, value)));
        }
        Ok(Self(typed, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
