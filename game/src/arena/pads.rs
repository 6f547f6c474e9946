//! Gamepads: which player each belongs to, and what its sticks and buttons do. Only [`Driver`] knows of devices.
#![cfg_attr(not(any(test, feature = "gamepad")), expect(dead_code, reason = "no driver sends events"))]

use super::players::Hold;
use sinew_rig::glam::{Vec2, vec2};

/// How fast a right stick at its rim turns the view, in pixels of mouse travel a second.
const LOOK_SPEED: f32 = 800.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Button {
    RightTrigger,
    LeftTrigger,
    West,
    South,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Axis {
    LeftX,
    LeftY,
    RightX,
    RightY,
}

/// What one gamepad reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    Connected,
    Disconnected,
    /// From -1 to 1, to the right or up, with the dead zone already taken out.
    Moved(Axis, f32),
    /// Whether it is now down.
    Switched(Button, bool),
}

#[derive(Clone, Debug, Default)]
struct Pad {
    id: usize,
    /// It keeps its player while others come and go. A spare one has none.
    seat: Option<usize>,
    axes: [f32; 4],
    down: [bool; 4],
    /// Whether each button went down since the last frame.
    pressed: [bool; 4],
}

#[derive(Debug, Default)]
pub(super) struct Pads(Vec<Pad>);

impl Pads {
    pub fn take(&mut self, id: usize, event: Event) {
        match (event, self.0.iter_mut().find(|pad| pad.id == id)) {
            (Event::Connected, None) => self.0.push(Pad { id, ..Pad::default() }),
            (Event::Disconnected, _) => self.0.retain(|pad| pad.id != id),
            (Event::Moved(axis, value), Some(pad)) => {
                pad.axes[axis as usize] = if value.is_finite() { value.clamp(-1.0, 1.0) } else { 0.0 };
            }
            (Event::Switched(button, down), Some(pad)) => {
                pad.down[button as usize] = down;
                pad.pressed[button as usize] |= down;
            }
            _ => {}
        }
    }

    /// Adds a frame of `seconds` to the players' controls. A new gamepad takes the last place that has none.
    pub fn read(&mut self, holds: &mut [Option<Hold>], seconds: f32) {
        for index in 0..self.0.len() {
            let free = || (0..holds.len()).rfind(|&seat| self.0.iter().all(|pad| pad.seat != Some(seat)));
            self.0[index].seat = self.0[index].seat.or_else(free);
            let pad = &mut self.0[index];
            let mut buttons = std::mem::take(&mut pad.pressed);
            buttons[Button::LeftTrigger as usize] |= pad.down[Button::LeftTrigger as usize];
            let Some(seat) = pad.seat else { continue };
            let (hold, [x, y, look_x, look_y]) = (holds[seat].get_or_insert_default(), pad.axes);
            let look = Vec2::new(look_x, -look_y).clamp_length_max(1.0);
            hold.stick += vec2(-x, y);
            // Squared, so that a small tilt aims finely.
            hold.look += look * look.length() * LOOK_SPEED * seconds;
            hold.buttons = std::array::from_fn(|i| hold.buttons[i] || buttons[i]);
            hold.has_pad = true;
        }
    }
}

/// The system's gamepads.
#[cfg(feature = "gamepad")]
pub(super) struct Driver(gilrs::Gilrs);

#[cfg(feature = "gamepad")]
impl Driver {
    pub fn open(pads: &mut Pads) -> Option<Self> {
        let warn = |error| crate::terminal::warn(format!("gamepads cannot be read: {error}"));
        let gilrs = gilrs::Gilrs::new().map_err(warn).ok()?;
        // Those that are already plugged in send no event.
        gilrs.gamepads().for_each(|(id, _)| pads.take(id.into(), Event::Connected));
        Some(Self(gilrs))
    }

    pub fn poll(&mut self, pads: &mut Pads) {
        while let Some(gilrs::Event { id, event, .. }) = self.0.next_event() {
            translate(event).inspect(|&event| pads.take(id.into(), event));
        }
    }
}

#[cfg(feature = "gamepad")]
fn translate(event: gilrs::EventType) -> Option<Event> {
    use gilrs::EventType::*;
    Some(match event {
        Connected => Event::Connected,
        Disconnected => Event::Disconnected,
        AxisChanged(gilrs::Axis::LeftStickX, value, _) => Event::Moved(Axis::LeftX, value),
        AxisChanged(gilrs::Axis::LeftStickY, value, _) => Event::Moved(Axis::LeftY, value),
        AxisChanged(gilrs::Axis::RightStickX, value, _) => Event::Moved(Axis::RightX, value),
        AxisChanged(gilrs::Axis::RightStickY, value, _) => Event::Moved(Axis::RightY, value),
        ButtonPressed(button, _) | ButtonReleased(button, _) => {
            let button = match button {
                gilrs::Button::RightTrigger2 => Button::RightTrigger,
                gilrs::Button::LeftTrigger2 => Button::LeftTrigger,
                gilrs::Button::West => Button::West,
                gilrs::Button::South => Button::South,
                _ => return None,
            };
            Event::Switched(button, matches!(event, ButtonPressed(..)))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(pads: &mut Pads, events: &[(usize, Event)]) -> [Option<Hold>; 3] {
        events.iter().for_each(|&(id, event)| pads.take(id, event));
        let mut holds = [None; 3];
        pads.read(&mut holds, 0.5);
        holds
    }

    #[test]
    fn gamepads_take_the_last_places_and_keep_them_while_others_come_and_go() {
        let mut pads = Pads::default();
        // Each is told from the others by how far its stick is pushed.
        let plug = |id: usize| [(id, Event::Connected), (id, Event::Moved(Axis::LeftY, id as f32 / 8.0))];
        let mut seats = |events: &[_]| frame(&mut pads, events).map(|hold| hold.map(|hold| (hold.stick.y * 8.0) as u8));
        assert_eq!(seats(&[plug(1), plug(2)].concat()), [None, Some(2), Some(1)]);
        assert_eq!(seats(&[(1, Event::Disconnected)]), [None, Some(2), None]);
        assert_eq!(seats(&[plug(3), plug(4), plug(5)].concat()), [Some(4), Some(2), Some(3)]);
        assert_eq!(seats(&[(2, Event::Disconnected)]), [Some(4), Some(5), Some(3)]);
    }

    #[test]
    fn a_press_counts_once_however_short_and_a_grab_lasts_while_it_is_held() {
        let mut pads = Pads::default();
        pads.take(0, Event::Connected);
        let mut buttons = |events: &[(Button, bool)]| {
            let events: Vec<_> = events.iter().map(|&(button, down)| (0, Event::Switched(button, down))).collect();
            frame(&mut pads, &events)[2].unwrap().buttons
        };
        assert_eq!(buttons(&[(Button::RightTrigger, true), (Button::LeftTrigger, true)]), [true, true, false, false]);
        assert_eq!(buttons(&[(Button::West, true), (Button::West, false)]), [false, true, true, false]);
        assert_eq!(buttons(&[(Button::LeftTrigger, false), (Button::South, true)]), [false, false, false, true]);
        assert_eq!(buttons(&[]), [false; 4]);
    }

    #[test]
    fn a_broken_axis_reads_as_centred() {
        let events = [Event::Connected, Event::Moved(Axis::LeftX, f32::NAN), Event::Moved(Axis::RightY, 1e30)];
        let hold = frame(&mut Pads::default(), &events.map(|event| (0, event)))[2].unwrap();
        assert_eq!((hold.stick, hold.look), (Vec2::ZERO, vec2(0.0, -0.5 * LOOK_SPEED)));
    }

    #[test]
    #[cfg(feature = "gamepad")]
    fn the_drivers_events_keep_their_meaning() {
        use gilrs::{Axis as A, Button as B, EventType::*};
        let code = B::South.to_nec().unwrap();
        assert_eq!(translate(ButtonPressed(B::RightTrigger2, code)), Some(Event::Switched(Button::RightTrigger, true)));
        assert_eq!(translate(ButtonReleased(B::LeftTrigger2, code)), Some(Event::Switched(Button::LeftTrigger, false)));
        assert_eq!(translate(AxisChanged(A::RightStickY, 0.5, code)), Some(Event::Moved(Axis::RightY, 0.5)));
        assert_eq!(translate(ButtonPressed(B::RightTrigger, code)), None);
    }
}
