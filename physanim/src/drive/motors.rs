//! Each body's motor, and its fade to another. Most bodies have the same, so each setting is kept once.

use crate::error::Status;
use crate::motor::Motor;

/// Enough for two kinds of body to change their motors at once.
const USUAL_SETTINGS: usize = 4;
const USUAL_FADES: usize = 2;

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
    bodies: u32,
    /// The motor in force.
    motor: Motor,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Motors {
    settings: Vec<Setting>,
    /// Each body's setting.
    places: Vec<u32>,
    /// The settings that are changing, by their indices, and free places. Those keep a clone from allocating.
    fades: Vec<Option<(u32, Fade)>>,
    is_fading: bool,
    /// Set whenever a motor in force changes.
    pub has_changed: bool,
}

impl Motors {
    pub fn new(bodies: usize) -> Self {
        let mut settings: Vec<Setting> = vec![Setting { bodies: 0, motor: Motor::LIMP }; USUAL_SETTINGS];
        settings[0] = Setting { bodies: bodies as u32, motor: Motor::STIFF };
        Self { settings, places: vec![0; bodies], fades: vec![None; USUAL_FADES], is_fading: false, has_changed: true }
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

    fn fade(&self, setting: usize) -> Option<&Fade> {
        self.fades.iter().flatten().find(|(own, _)| *own as usize == setting).map(|(_, fade)| fade)
    }

    pub fn set(&mut self, body: usize, motor: Motor, seconds: f32) -> Status {
        let Some(old) = self.places.get(body).map(|place| *place as usize) else { return Status::Mismatch };
        if !(0.0..=f32::MAX).contains(&seconds) {
            return Status::BadNumber;
        }
        let from: Motor = self.settings[old].motor;
        if self.fade(old).map_or(from == motor, |fade| fade.to == motor && seconds > 0.0) {
            return Status::Ok;
        }
        if !motor.is_valid() {
            return Status::BadNumber;
        }
        self.settings[old].bodies -= 1;
        self.fades.iter_mut().for_each(|place| _ = place.take_if(|(own, _)| self.settings[*own as usize].bodies == 0));
        let fade: Option<Fade> =
            (seconds > 0.0).then(|| Fade { from, to: motor, done: 0.0, rate: 1.0 / seconds.max(1e-6) });
        let motor: Motor = if fade.is_some() { from } else { motor };
        let is_same = |&index: &usize| {
            self.settings[index].bodies > 0 && self.settings[index].motor == motor && self.fade(index) == fade.as_ref()
        };
        let index: usize = (0..self.settings.len()).find(is_same).unwrap_or_else(|| self.add(motor, fade));
        self.settings[index].bodies += 1;
        (self.places[body], self.has_changed) = (index as u32, true);
        Status::Ok
    }

    /// Gives the index of a new setting that no body has yet.
    fn add(&mut self, motor: Motor, fade: Option<Fade>) -> usize {
        let setting = Setting { bodies: 0, motor };
        let index: usize = self.settings.iter().position(|own| own.bodies == 0).unwrap_or(self.settings.len());
        match self.settings.get_mut(index) {
            Some(free) => *free = setting,
            None => self.settings.push(setting),
        }
        if let Some(fade) = fade {
            match self.fades.iter_mut().find(|place| place.is_none()) {
                Some(free) => *free = Some((index as u32, fade)),
                None => self.fades.push(Some((index as u32, fade))),
            }
            self.is_fading = true;
        }
        index
    }

    /// Moves the fades on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        if !std::mem::take(&mut self.is_fading) {
            return;
        }
        self.has_changed = true;
        for place in &mut self.fades {
            let Some((setting, fade)) = place else { continue };
            let motor: &mut Motor = &mut self.settings[*setting as usize].motor;
            fade.done = (fade.done + fade.rate * dt).min(1.0);
            if fade.done < 1.0 {
                *motor = fade.from.lerp(fade.to, fade.done * fade.done * (3.0 - 2.0 * fade.done));
                self.is_fading = true;
            } else {
                (*motor, *place) = (fade.to, None);
            }
        }
    }
}
