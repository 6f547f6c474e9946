//! What the program says. Results go to standard output, and all else to standard error.

use crate::Error;
use sinew_rig::files::printable;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::Mutex;

/// Prints a result, whose users' text is already [`printable`]. A reader that has gone away, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Prints a result as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<(), Error> {
    print(&printable(serde_json::to_string(value)?))
}

/// Tells the user of something that does not stop the run. Each warning is given once, however many kinds share its file.
pub fn warn(message: impl Display) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if GIVEN.lock().is_ok_and(|mut given| given.insert(message.to_string())) {
        remark(format_args!("warning: {message}"));
    }
}

/// Writes a line to standard error. If that is closed there is nobody to tell, and the run goes on.
pub fn remark(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}
