//! How strong a balancing body's joints are, and whether it can stand at all.

use super::{BodyPart, Checked, RagdollDef, Stance};
use crate::error::Error;
use crate::settings::Settings;

/// The strength of a person's hips, knees and back, in N·m for each kg and each metre of the height of the centre of
/// mass: 277 N·m for a man of 75 kg.
pub(crate) const LEG_STRENGTH: f32 = 3.5;
/// That of arms and neck. Stronger arms lever a body that lies on its back up onto its shoulders.
pub(crate) const ARM_STRENGTH: f32 = 0.9;
/// That of an ankle.
const ANKLE_STRENGTH: f32 = 2.3;
/// The least with which the legs carry the body with their knees a little bent.
const STANDING_STRENGTH: f32 = 1.2;
/// A person's centre of mass is at this fraction of his height. A squat body is as strong as a person of its height,
/// and a low one with long legs as one whose centre is that high.
const PERSON_CENTER: f32 = 0.585;
/// A joint of a person's strength can give what it carries at least this acceleration, so that a cartoon's neck holds
/// its head, m/s².
const LEAST_LIFT: f32 = 30.0;

impl RagdollDef {
    /// Whether it can stand on its own feet with these settings. If not, [`Support::Balanced`](crate::Support) and
    /// `Reactive` do as `Animated` does, and say so once with [`Event::CannotBalance`](crate::Event).
    ///
    /// # Errors
    /// Says why not: it has no feet, legs that cannot step, or a `max_torque` too weak for its mass.
    pub fn check_balance(&self, settings: &Settings) -> Result<(), Error> {
        let def = &*self.0;
        match def.stance {
            Err(problem) => Err(Error::invalid("ragdoll", &format!("cannot balance: it {problem}"))),
            Ok(_) if def.stance_for(settings).is_none() => {
                let (mass, least) = (def.mass, def.torque(STANDING_STRENGTH));
                Err(Error::invalid(
                    "max_torque",
                    &format!("is too weak to balance {mass:.1} kg, which takes {least:.1} N·m"),
                ))
            }
            Ok(_) => Ok(()),
        }
    }
}

impl Checked {
    fn torque(&self, strength: f32) -> f32 {
        let leg =
            self.stance.iter().flat_map(|stance| &stance.legs).fold(0.0, |longest: f32, leg| longest.max(leg.reach));
        strength * self.mass * self.anatomy.size.max(PERSON_CENTER * self.anatomy.height).max(leg)
    }

    /// `None` if it cannot balance.
    pub fn stance_for(&self, settings: &Settings) -> Option<&Stance> {
        self.stance
            .as_ref()
            .ok()
            .filter(|_| settings.max_torque.is_none_or(|most| most >= self.torque(STANDING_STRENGTH)))
    }

    /// The most torque in the joint above a body, N·m.
    pub fn torque_limit(&self, stance: &Stance, settings: &Settings, body: usize) -> f32 {
        let strength = match self.bodies[body].part {
            BodyPart::Foot(_) => ANKLE_STRENGTH,
            BodyPart::Head | BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_) => ARM_STRENGTH,
            _ => LEG_STRENGTH,
        };
        let usual = self.torque(strength).max(LEAST_LIFT * stance.moment[body]);
        settings.max_torque.map_or(usual, |most| (usual * most / self.torque(LEG_STRENGTH)).min(most))
    }
}
