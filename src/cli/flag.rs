//! A plugin's own flags.

use clap::{Arg, ArgAction, ArgMatches};

/// A flag that a [`Plugin`](super::Plugin) declares, and that its reader gets from
/// [`Input::flag`](super::Input::flag) or [`Input::has_flag`](super::Input::has_flag).
///
/// A command that has a flag of that name already keeps its own, so avoid names such as `seed`.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub(super) name: &'static str,
    value: Option<&'static str>,
    help: &'static str,
}

impl Flag {
    /// `--name VALUE`, where `value` is how the help shows the value.
    pub const fn new(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { name, value: Some(value), help }
    }

    /// `--name` alone.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self { name, value: None, help }
    }

    fn id(&self) -> String {
        format!("--{}", self.name)
    }

    pub(super) fn argument(&self) -> Arg {
        let argument = Arg::new(&*self.id().leak())
            .long(self.name)
            .help(self.help)
            .help_heading("Options of the problem");
        match self.value {
            Some(value) => argument.value_name(value).allow_negative_numbers(true),
            None => argument.action(ArgAction::Set).num_args(0).default_missing_value(""),
        }
    }

    /// The name and the value, if the flag is among the arguments. They last as the process does.
    pub(super) fn given(&self, arguments: &ArgMatches) -> Option<(&'static str, &'static str)> {
        let value = arguments.try_get_one::<String>(&self.id()).ok()??;
        Some((self.name, value.clone().leak()))
    }
}
