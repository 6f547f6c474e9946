//! The `sinew-retarget` tool: looks into model files, and puts their motion onto other characters.

mod args;
mod convert;
mod input;
mod output;
mod show;

use args::{Args, Command};
use clap::Parser;
use sinew_rig::files::printable;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let result = match Args::parse().command {
        Command::Inspect(args) => show::inspect(&args),
        Command::Pose(args) => show::pose(&args),
        Command::Convert(args) => convert::run(&args),
    };
    let mut stdout = std::io::stdout().lock();
    let printed =
        result.and_then(|lines| match lines.iter().try_for_each(|line| writeln!(stdout, "{}", printable(line))) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print the result: {error}")),
            _ => Ok(()),
        });
    match printed {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            _ = writeln!(std::io::stderr(), "error: {}", printable(message));
            ExitCode::FAILURE
        }
    }
}
