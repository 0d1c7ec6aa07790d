//! `judge completions`, `judge man` and `judge schema`: the judge describing itself to other tools.

use clap::ValueEnum;
use clap_mangen::Man;

use crate::cli::console;
use crate::model::error::Result;
use crate::results::document::Document;
use crate::workspace::Config;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  judge completions bash > ~/.local/share/bash-completion/completions/judge"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self, mut all: clap::Command) -> Result<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut all, "judge", &mut script);
        console::print_data(|out| out.write_all(&script)).map(|()| 0)
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  judge man > ~/.local/share/man/man1/judge.1")]
pub struct Manual {}

impl Manual {
    /// One page, with a section for each command.
    pub fn execute(self, all: clap::Command) -> Result<u8> {
        let mut page = Vec::new();
        let write = |out: &mut dyn std::io::Write| {
            Man::new(all.clone().disable_help_subcommand(true)).render(&mut page)?;
            for command in all.get_subcommands() {
                let help = command
                    .clone()
                    .bin_name(format!("judge {}", command.get_name()))
                    .term_width(90)
                    .render_long_help()
                    .to_string();
                let mut section = clap_mangen::roff::Roff::new();
                section
                    .control("SH", [format!("judge {}", command.get_name()).to_uppercase().as_str()])
                    .control("nf", []);
                help.lines().for_each(|line| _ = section.text([clap_mangen::roff::roman(line)]));
                section.control("fi", []).to_writer(&mut page)?;
            }
            out.write_all(&page)
        };
        console::print_data(write).map(|()| 0)
    }
}

/// Print the JSON Schema of the results document or of judge.toml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  judge schema config > judge.schema.json")]
pub struct Schema {
    of: Described,
}

#[derive(Clone, Copy, ValueEnum)]
enum Described {
    Results,
    Config,
}

impl Schema {
    pub fn execute(self) -> Result<u8> {
        let schema = match self.of {
            Described::Results => schemars::schema_for!(Document),
            Described::Config => schemars::schema_for!(Config),
        };
        console::print_data(|out| writeln!(out, "{:#}", schema.as_value())).map(|()| 0)
    }
}
