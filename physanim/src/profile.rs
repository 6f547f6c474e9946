//! Named sets of motors, by joint name.

use sinew_rig::Skeleton;

use crate::error::Error;
use crate::map::{BodyMap, find};
use crate::motor::Motor;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub joint: String,
    /// Whether it also covers every body below the joint.
    pub below: bool,
    pub motor: Motor,
}

/// A named set of motors: one for all bodies, others for all bodies below a joint, and overrides for single bodies.
///
/// Rules for a branch apply in order, so a later one wins; an override for one body wins over them all.
///
/// ```
/// use sinew_physanim::{Motor, Profile};
///
/// let tipsy = Profile::new("tipsy", Motor::ANIMATED)
///     .with_below("spine_01", Motor::LOOSE)
///     .with_body("head", Motor::muscles(3.0, 0.4))
///     .with_strength(1.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub(crate) name: String,
    pub(crate) all: Motor,
    pub(crate) rules: Vec<Rule>,
    pub(crate) strength: f32,
}

impl Profile {
    /// A profile that gives every body the same motor.
    pub fn new(name: impl Into<String>, all: Motor) -> Self {
        Self { name: name.into(), all, rules: Vec::new(), strength: 1.0 }
    }

    /// Gives `motor` to the body at `joint`, if there is one, and to all below it.
    #[must_use]
    pub fn with_below(mut self, joint: impl Into<String>, motor: Motor) -> Self {
        self.rules.push(Rule { joint: joint.into(), below: true, motor });
        self
    }

    /// Gives `motor` to the body at `joint` alone.
    #[must_use]
    pub fn with_body(mut self, joint: impl Into<String>, motor: Motor) -> Self {
        self.rules.push(Rule { joint: joint.into(), below: false, motor });
        self
    }

    /// Multiplies every frequency in the profile by `strength`, 0 to 1000.
    #[must_use]
    pub fn with_strength(mut self, strength: f32) -> Self {
        self.strength = strength;
        self
    }

    /// The profile's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One motor for each body, ready for [`Drive::set_motors`](crate::Drive::set_motors). Do this once, at set-up.
    ///
    /// # Errors
    /// If a number is out of range, a joint is not in the skeleton, or a rule reaches no body.
    pub fn motors(&self, skeleton: &Skeleton, bodies: &BodyMap) -> Result<Vec<Motor>, Error> {
        self.check()?;
        let mut motors = vec![self.all; bodies.parents().len()];
        let (branches, singles) = (self.rules.iter().filter(|r| r.below), self.rules.iter().filter(|r| !r.below));
        for rule in branches.chain(singles) {
            let top = find(skeleton, &rule.joint)?;
            let mut covered = Vec::with_capacity(motors.len());
            for (joint, parent) in bodies.joints().zip(bodies.parents()) {
                let hangs = skeleton.is_within(joint, top) || parent.is_some_and(|parent| covered[parent]);
                covered.push(joint == top || (rule.below && hangs));
            }
            if !covered.contains(&true) {
                return Err(Error::NoBodyAt { joint: rule.joint.clone() });
            }
            motors.iter_mut().zip(covered).filter(|(_, covered)| *covered).for_each(|(motor, _)| *motor = rule.motor);
        }
        Ok(motors.into_iter().map(|motor| motor.scaled(self.strength)).collect())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let name = &self.name;
        Error::check(format_args!("`strength` of profile `{name}`"), self.strength, 0.0..=1000.0)?;
        self.all.check(format_args!("profile `{name}`"))?;
        self.rules
            .iter()
            .try_for_each(|rule| rule.motor.check(format_args!("joint `{}` in profile `{name}`", rule.joint)))
    }
}
