//! `ur-conform completions`

use crate::cli::console;
use crate::error::Failure;
use crate::exit::Exit;
use clap::builder::PossibleValuesParser;
use ur_conform_adapters::BACKENDS;
use ur_conform_expectations::family;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, command: clap::Command) -> Result<Exit, Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut with_names(command), "ur-conform", &mut script);
        console::print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Success)
    }
}

/// The parser itself takes these names in any spelling, so only the script is told of them.
fn with_names(command: clap::Command) -> clap::Command {
    let backends =
        || BACKENDS.iter().flat_map(|backend| backend.parts.iter().chain([&backend.name]).copied());
    let offer = |arg: clap::Arg| match arg.get_long() {
        Some("backend") => arg.value_parser(PossibleValuesParser::new(backends())),
        Some("family") => {
            arg.value_parser(PossibleValuesParser::new(family::all().chain(["device"])))
        }
        _ => arg,
    };
    command.mut_args(offer).mut_subcommands(with_names)
}
