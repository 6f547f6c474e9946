//! What the keys are called on this keyboard. Controls go by a key's place, so W A S D is Z Q S D on a French one.

use crate::view::hud::KeyLabels;
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, PhysicalKey};

/// The letter on a key of a US keyboard.
fn us_letter(key: KeyCode) -> Option<char> {
    format!("{key:?}").strip_prefix("Key")?.parse().ok()
}

/// Takes note of what a key typed. This is all that Windows and macOS tell through winit.
pub fn learn(labels: &mut KeyLabels, event: &KeyEvent) {
    if let (PhysicalKey::Code(key), Key::Character(text)) = (event.physical_key, &event.logical_key)
        && let Some((place, typed)) = us_letter(key).zip(text.parse::<char>().ok())
        && typed.is_ascii_alphabetic()
    {
        labels.set(place, typed);
    }
}

/// The labels as the X server has them, which most Wayland desktops run too.
#[cfg(target_os = "linux")]
pub fn query() -> Option<KeyLabels> {
    use winit::platform::scancode::PhysicalKeyExtScancode;
    use x11rb::protocol::xproto::ConnectionExt;

    /// X's key codes are Linux's plus this. The letters lie within the first `KEYS`.
    const FIRST_KEY: u8 = 8;
    const KEYS: u8 = 64;
    let (server, _) = x11rb::connect(None).ok()?;
    let mapping = server.get_keyboard_mapping(FIRST_KEY, KEYS).ok()?.reply().ok()?;
    let mut labels = KeyLabels::default();
    for (code, symbols) in (0..).zip(mapping.keysyms.chunks(mapping.keysyms_per_keycode.max(1).into())) {
        // Keyboards for other scripts have the US letters on them too.
        let typed = char::from_u32(symbols[0]).filter(char::is_ascii_graphic);
        if let (PhysicalKey::Code(key), Some(typed)) = (PhysicalKey::from_scancode(code), typed) {
            us_letter(key).inspect(|&place| labels.set(place, typed));
        }
    }
    Some(labels)
}

#[cfg(not(target_os = "linux"))]
pub fn query() -> Option<KeyLabels> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_french_keys_relabel_the_help() {
        let mut labels = KeyLabels::default();
        for (key, typed) in [(KeyCode::KeyW, 'z'), (KeyCode::KeyA, 'q')] {
            labels.set(us_letter(key).unwrap(), typed);
        }
        assert_eq!(labels.relabel("W A S D, Right click, Q"), "Z Q S D, Right click, A");
    }
}
