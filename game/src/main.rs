//! The `sinew` program.

fn main() -> std::process::ExitCode {
    sinew_game::main()
}
