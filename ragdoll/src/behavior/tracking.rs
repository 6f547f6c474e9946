//! Comparing a standing body with where it should be, and finding out why it is not there.

use sinew_physanim::Placement;
use sinew_physanim::host::Filter;

use super::Situation;
use super::senses::STILL;
use crate::glam::Vec3;
use crate::settings::{Support, Thresholds};
use crate::world::BodyKind;

/// A body within this of its target is on it, in sizes.
const ON_TARGET: f32 = 0.02;
/// For how long a body may be held back by the level, by anything else, or by a weight from above, s.
const LEVEL_PATIENCE: f32 = 0.1;
const LOOSE_PATIENCE: f32 = 0.35;
/// No time is given to a body that is held back by this many times the threshold.
const FAR: f32 = 1.4;
/// For how long a body that something holds up may be far from its target and get no nearer, s.
const STRAY_PATIENCE: f32 = 0.5;
/// A push whose direction has less Y than this comes from above.
const FROM_ABOVE: f32 = -0.7;

pub(crate) enum Verdict {
    Fine,
    /// The branch from the body `from` should slip free.
    Caught {
        worst: usize,
        from: usize,
    },
    Crushed {
        worst: usize,
    },
    Collapsed,
}

/// What holds a body back.
#[derive(Clone, Copy, Default)]
struct Obstacle {
    level: bool,
    loose: bool,
    /// Another character on its feet.
    bystander: bool,
    /// Part of the level that moves against it.
    machine: bool,
    from_above: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tracking {
    /// Whether any body is off its target.
    pub strayed: bool,
    /// For how long the bulk has been held back, a limb has, and the pelvis has been astray, s.
    bulk_held: f32,
    limb_held: f32,
    astray: f32,
    pelvis_error: f32,
}

impl Tracking {
    /// Judges the step that was taken toward `targets`. In a get-up, a ceiling is slipped through like a wall: there
    /// is room at its end.
    pub fn judge(
        &mut self,
        at: &Situation<'_>,
        limits: &Thresholds,
        targets: &[Placement],
        getting_up: bool,
    ) -> Verdict {
        let (def, bodies) = (at.def, &at.physics.bodies);
        let offset = |body: usize| targets[body].position - bodies[body].placement.position;
        let on_target = ON_TARGET * def.anatomy.size;
        if (0..bodies.len()).all(|body| offset(body).length_squared() < on_target * on_target) {
            *self = Self::default();
            return Verdict::Fine;
        }
        self.strayed = true;
        let error = |body: usize| {
            targets[body] * def.bodies[body].shape.center() - bodies[body].placement * def.bodies[body].shape.center()
        };
        let worst = |bulk: bool| {
            let pinned = (0..bodies.len()).filter(|body| def.bulk[*body] == bulk && at.physics.is_held_up(*body));
            let errors = pinned.map(|body| (body, error(body))).filter(|(_, error)| error.length() > limits.caught);
            errors.max_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()))
        };
        let bulk = self.judge_bulk(at, limits, worst(true), getting_up);
        let verdict = bulk.or_else(|| self.judge_limb(at, targets, worst(false)));
        verdict.or_else(|| self.judge_pelvis(at, limits, error(0))).unwrap_or(Verdict::Fine)
    }

    fn judge_bulk(
        &mut self,
        at: &Situation<'_>,
        limits: &Thresholds,
        worst: Option<(usize, Vec3)>,
        getting_up: bool,
    ) -> Option<Verdict> {
        let held = std::mem::take(&mut self.bulk_held) + at.dt;
        let (worst, error) = worst?;
        let obstacle = obstacle(at, error, |_| true);
        if !(obstacle.level || obstacle.loose || obstacle.bystander || at.physics.tied) {
            // Contacts come and go as it scrapes along.
            self.bulk_held = held - at.dt;
            return None;
        }
        self.bulk_held = held;
        let crushing = obstacle.machine || (obstacle.from_above && !getting_up) || at.physics.tied;
        let patience = if obstacle.level && !crushing { LEVEL_PATIENCE } else { LOOSE_PATIENCE };
        let far = error.length() > FAR * limits.caught && (obstacle.level || !at.physics.drive.is_reacting());
        if held < patience * at.def.anatomy.pace && !far {
            return None;
        }
        self.bulk_held = 0.0;
        Some(if crushing { Verdict::Crushed { worst } } else { Verdict::Caught { worst, from: 0 } })
    }

    /// A limb that the animation presses against a wall stays there. So does one that another character is in
    /// the way of. One that is hooked on anything else is let go.
    fn judge_limb(
        &mut self,
        at: &Situation<'_>,
        targets: &[Placement],
        worst: Option<(usize, Vec3)>,
    ) -> Option<Verdict> {
        let held = std::mem::take(&mut self.limb_held) + at.dt;
        let (worst, error) = worst?;
        let limb = || {
            std::iter::successors(Some(worst), |body| Some(at.def.parent(*body))).take_while(|body| !at.def.bulk[*body])
        };
        let from = limb().last()?;
        let obstacle = obstacle(at, error, |body| at.def.map.is_within(body, from));
        let is_free = |body: usize| at.crossing(body, |body| targets[body], Filter::LEVEL_AND_PROPS).is_none();
        let hooked = (obstacle.level || obstacle.loose) && !obstacle.machine && limb().all(is_free);
        self.limb_held = if hooked { held } else { 0.0 };
        let patience = if obstacle.level { LEVEL_PATIENCE } else { LOOSE_PATIENCE };
        (self.limb_held >= patience * at.def.anatomy.pace).then_some(Verdict::Caught { worst, from })
    }

    fn judge_pelvis(&mut self, at: &Situation<'_>, limits: &Thresholds, error: Vec3) -> Option<Verdict> {
        let before = std::mem::replace(&mut self.pelvis_error, error.length());
        let held = at.physics.is_held_up(0) || matches!(at.settings.support, Support::Puppet | Support::Balloon);
        let recovering = self.pelvis_error < before - STILL * at.dt || (held && at.physics.drive.is_reacting());
        self.astray = match self.pelvis_error > limits.collapse {
            true if recovering => self.astray,
            true => self.astray + at.dt,
            false => 0.0,
        };
        let sunk = error.y > limits.collapse && !(held && at.physics.drive.strength() > 0.0);
        (sunk || self.astray > STRAY_PATIENCE * at.def.anatomy.pace).then_some(Verdict::Collapsed)
    }
}

/// What pushed on the bodies that `counts` picks, against their way `toward` their targets.
fn obstacle(at: &Situation<'_>, toward: Vec3, counts: impl Fn(usize) -> bool) -> Obstacle {
    let mut found = Obstacle::default();
    at.world.body_contacts(&at.physics.set, &mut |contact| {
        let from_above = contact.impulse.normalize_or_zero().y < FROM_ABOVE;
        if counts(contact.body) && (contact.impulse.dot(toward) < 0.0 || from_above) {
            let level = contact.kind == BodyKind::Level;
            found.level |= level;
            let bystander = contact.kind == BodyKind::Standing;
            found.loose |= !level && !bystander;
            found.bystander |= bystander;
            found.machine |= level && at.approach_speed(&contact) > STILL;
            found.from_above |= from_above && matches!(contact.kind, BodyKind::Level | BodyKind::Prop);
        }
    });
    found
}
