//! Each body's motor, and its fade to another. Most bodies have the same, so each setting is kept once.

use crate::error::Status;
use crate::motor::Motor;

/// Enough for two kinds of body to fade at once.
const USUAL_SETTINGS: usize = 4;

/// A change of motor: `done` goes from 0 to 1 at `rate` a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Fade {
    from: Motor,
    to: Motor,
    done: f32,
    rate: f32,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Setting {
    /// How many bodies have it. With none, its place is free.
    bodies: usize,
    /// The motor in force.
    motor: Motor,
    fade: Option<Fade>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Motors {
    settings: Vec<Setting>,
    /// Each body's setting.
    places: Vec<u32>,
    is_fading: bool,
    /// Set whenever a motor in force changes.
    pub has_changed: bool,
}

impl Motors {
    pub fn new(bodies: usize) -> Self {
        let mut settings: Vec<Setting> = vec![Setting { bodies: 0, motor: Motor::LIMP, fade: None }; USUAL_SETTINGS];
        settings[0] = Setting { bodies, motor: Motor::STIFF, fade: None };
        Self { settings, places: vec![0; bodies], is_fading: false, has_changed: true }
    }

    #[inline]
    pub fn get(&self, body: usize) -> Option<&Motor> {
        Some(&self.settings.get(*self.places.get(body)? as usize)?.motor)
    }

    /// Each body's motor.
    pub fn iter(&self) -> impl Iterator<Item = &Motor> {
        self.places.iter().map(|place| &self.settings[*place as usize].motor)
    }

    /// Each setting's motor, and each body's index into those.
    #[cfg(feature = "solver")]
    pub fn shared(&self) -> (impl Iterator<Item = &Motor>, &[u32]) {
        (self.settings.iter().map(|setting| &setting.motor), &self.places)
    }

    pub fn set(&mut self, body: usize, motor: Motor, seconds: f32) -> Status {
        let Some(place) = self.places.get_mut(body) else { return Status::Mismatch };
        if !(0.0..=f32::MAX).contains(&seconds) {
            return Status::BadNumber;
        }
        let old: &mut Setting = &mut self.settings[*place as usize];
        if old.fade.as_ref().map_or(old.motor == motor, |fade| fade.to == motor && seconds > 0.0) {
            return Status::Ok;
        }
        if !motor.is_valid() {
            return Status::BadNumber;
        }
        let fade: Option<Fade> =
            (seconds > 0.0).then(|| Fade { from: old.motor, to: motor, done: 0.0, rate: 1.0 / seconds.max(1e-6) });
        let motor: Motor = if fade.is_some() { old.motor } else { motor };
        old.bodies -= 1;
        let is_same = |setting: &Setting| setting.bodies > 0 && setting.motor == motor && setting.fade == fade;
        let found: Option<usize> = self.settings.iter().position(is_same);
        let index: usize = found
            .or_else(|| self.settings.iter().position(|setting| setting.bodies == 0))
            .unwrap_or(self.settings.len());
        match self.settings.get_mut(index) {
            Some(setting) if found.is_some() => setting.bodies += 1,
            Some(setting) => *setting = Setting { bodies: 1, motor, fade },
            None => self.settings.push(Setting { bodies: 1, motor, fade }),
        }
        (*place, self.has_changed, self.is_fading) = (index as u32, true, self.is_fading || fade.is_some());
        Status::Ok
    }

    /// Moves the fades on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        if !std::mem::take(&mut self.is_fading) {
            return;
        }
        self.has_changed = true;
        for setting in self.settings.iter_mut().filter(|setting| setting.bodies > 0) {
            let Some(fade) = &mut setting.fade else { continue };
            fade.done = (fade.done + fade.rate * dt).min(1.0);
            if fade.done < 1.0 {
                setting.motor = fade.from.lerp(fade.to, fade.done * fade.done * (3.0 - 2.0 * fade.done));
                self.is_fading = true;
            } else {
                (setting.motor, setting.fade) = (fade.to, None);
            }
        }
    }
}
