//! Checks a move set file and prints its branches: `cargo run --example table --features ron -- FILE.ron`.
//!
//! With no file, it shows `spear.ron` from this folder.

use std::error::Error;
use std::process::ExitCode;

use sinew_combat::MoveSet;

fn read(path: Option<&str>) -> Result<MoveSet, Box<dyn Error>> {
    let text = path.map_or_else(|| Ok(include_str!("spear.ron").into()), std::fs::read_to_string)?;
    Ok(MoveSet::from_ron(&text)?)
}

fn main() -> ExitCode {
    let path = std::env::args().nth(1);
    match read(path.as_deref()) {
        Ok(moves) => print!("{moves}"),
        Err(error) => {
            eprintln!("{}: {error}", path.unwrap_or_default());
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
