//! Users' files and names, handled the same way by every Sinew program.
//!
//! | To | Call | Feature |
//! |---|---|---|
//! | Print a name or a message that came from a file | [`printable`] | none |
//! | Read a text file in any encoding | `read_text`, or `decode_text` for bytes | `text` |
//! | Write a file whole or not at all | `write`, and `check_writable` before long work | `files` |

#[cfg(feature = "text")]
mod text;
#[cfg(feature = "files")]
mod write;

#[cfg(any(feature = "gltf", feature = "fbx", feature = "bvh"))]
pub(crate) use text::read_bytes;
#[cfg(feature = "text")]
pub use text::{Text, decode_text, read_text};
#[cfg(feature = "files")]
pub use write::{check_writable, write};

use std::fmt::Display;

/// One line of text that is safe to print to a terminal.
///
/// Control characters, line breaks among them, and those that reorder text are written as `\u001b`. That is JSON's
/// escape, so compact JSON keeps its meaning when it passes through here.
///
/// ```
/// assert_eq!(sinew_rig::files::printable("頭\u{1b}[2J\r"), r"頭\u001b[2J\u000d");
/// ```
pub fn printable(text: impl Display) -> String {
    let mut line = String::new();
    for c in text.to_string().chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    line
}
