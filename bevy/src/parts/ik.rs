//! Feet on the ground, and a gaze.

use super::Animated;
use crate::hierarchy::Hierarchy;
use crate::physics::{HostOf, Physics};
use crate::problems::report;
use crate::{Character, Posture, Rig, ToSinew};
use bevy::prelude::*;
use sinew_ik::{Aim, Feet, FeetSettings, FeetState, Ray};
use sinew_physanim::host::{ColliderId, Filter, Host};
use sinew_rig::{Humanoid, Placement, Skeleton, glam};

/// Keeps a humanoid's feet on slopes, steps and moving ground, and keeps a planted foot from sliding.
///
/// The entity of its scene must be at the level on which its clips walk, as it is when a controller puts it on the ground.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Character)]
pub struct FootIk {
    /// From 0 to 1. Set it to 0 for a jump; the change is smoothed. Default 1.
    pub weight: f32,
    /// Ground is looked for this many leg lengths above and below the entity. Default 0.7.
    pub max_step: f32,
    /// A sole tilts by at most this many radians. Default 0.8.
    pub max_slope: f32,
    /// Feet stand on a loose prop if it has this mass or more, in kg. Default 20.
    pub least_mass: f32,
}

impl Default for FootIk {
    fn default() -> Self {
        let FeetSettings { max_step, max_slope, .. } = FeetSettings::default();
        Self { weight: 1.0, max_step, max_slope, least_mass: 20.0 }
    }
}

/// Turns a humanoid's chest, neck and head toward something, within 100° to each side and 60° up and down.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Character)]
pub struct LookAt {
    /// With none, or one that has been despawned, the gaze goes back to the animation.
    pub target: Option<LookTarget>,
    /// From 0 to 1. Default 1.
    pub weight: f32,
    /// How quickly the gaze follows, per second. Default 10.
    pub rate: f32,
}

/// What a [`LookAt`] looks at.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum LookTarget {
    /// In world space.
    Point(Vec3),
    /// This entity's origin.
    Entity(Entity),
}

impl Default for LookAt {
    fn default() -> Self {
        Self { target: None, weight: 1.0, rate: 10.0 }
    }
}

impl LookAt {
    /// At a point in world space.
    pub fn point(point: Vec3) -> Self {
        Self { target: Some(LookTarget::Point(point)), ..Self::default() }
    }

    /// At an entity's origin.
    pub fn entity(entity: Entity) -> Self {
        Self { target: Some(LookTarget::Entity(entity)), ..Self::default() }
    }
}

pub(super) struct FeetSolver {
    feet: Result<Feet, String>,
    state: FeetState,
    /// What is under the character, and where that was in the last frame.
    ground: Option<(ColliderId, Placement)>,
}

pub(super) struct GazeSolver {
    aim: Result<Aim, String>,
    /// The point that it looks at now, in model space, and how far it does.
    point: glam::Vec3,
    weight: f32,
}

fn for_humanoid<T>(
    rig: &Rig,
    make: impl FnOnce(&Skeleton, &Humanoid) -> Result<T, sinew_ik::Error>,
) -> Result<T, String> {
    let why = || rig.data.no_humanoid.clone().unwrap_or_default();
    make(&rig.model().skeleton, rig.model().humanoid.as_ref().ok_or_else(why)?).map_err(|error| error.to_string())
}

/// A part has no say while the character is off its feet.
fn weight(own: f32, posture: Option<&Posture>) -> f32 {
    if matches!(posture, None | Some(Posture::Upright | Posture::Staggering)) && own > 0.0 { own.min(1.0) } else { 0.0 }
}

pub(crate) fn plant_feet<P: Physics>(
    mut characters: Query<(Entity, &Rig, Ref<FootIk>, &mut Animated, Option<&Posture>)>,
    mut host: HostOf<P>,
    hierarchy: Hierarchy,
    time: Res<Time>,
    commands: ParallelCommands,
) {
    let host: &(dyn Host + Sync) = P::host(&mut host);
    characters.par_iter_mut().for_each(|(entity, rig, settings, mut animated, posture)| {
        let Animated { posed, feet, is_changed, .. } = &mut *animated;
        if feet.is_none() || settings.is_changed() {
            let made: Result<Feet, String> = for_humanoid(rig, |skeleton, humanoid| {
                let mut limits: FeetSettings = FeetSettings::default();
                (limits.max_step, limits.max_slope) = (settings.max_step, settings.max_slope);
                Feet::humanoid(skeleton, humanoid)?.with_settings(limits)
            });
            if let Err(why) = &made {
                commands.command_scope(|mut own| report(&mut own, entity, format!("it gets no foot IK: {why}")));
            }
            let (state, ground) = feet.take().map(|own| (own.state, own.ground)).unwrap_or_default();
            *feet = Some(FeetSolver { feet: made, state, ground });
        }
        let Some(FeetSolver { feet: Ok(feet), state, ground }) = feet else { return };
        // Where the ground is drawn, which with interpolation is not where physics has it.
        let drawn = |id: ColliderId| match P::entity(id) {
            Some(entity) => hierarchy.placement(entity),
            None => host.collider(id).map_or(Placement::IDENTITY, |own| own.placement),
        };
        if let Some((id, before)) = ground.take().filter(|&(id, _)| host.collider(id).is_some()) {
            let _ = state.carry(drawn(id) * before.inverse());
        }
        let _ = state.set_weight(weight(settings.weight, posture));
        let _ = feet.update(state, &mut posed.pose, posed.root, time.delta_secs(), |ray: Ray| {
            let hit =
                host.cast_ray(ray.origin, ray.direction, ray.length, Filter::heavier_than(settings.least_mass))?;
            ground.get_or_insert_with(|| (hit.collider, drawn(hit.collider)));
            Some(ray.hit(hit.distance, hit.normal))
        });
        *is_changed = true;
    });
}

pub(crate) fn look(
    mut characters: Query<(Entity, &Rig, &LookAt, &mut Animated, Option<&Posture>)>,
    hierarchy: Hierarchy,
    time: Res<Time>,
    commands: ParallelCommands,
) {
    characters.par_iter_mut().for_each(|(entity, rig, settings, mut animated, posture)| {
        let Animated { posed, gaze, is_changed, .. } = &mut *animated;
        let gaze: &mut GazeSolver = gaze.get_or_insert_with(|| {
            let aim: Result<Aim, String> = for_humanoid(rig, Aim::look);
            if let Err(why) = &aim {
                commands.command_scope(|mut own| report(&mut own, entity, format!("it gets no look-at: {why}")));
            }
            GazeSolver { aim, point: glam::Vec3::ZERO, weight: 0.0 }
        });
        let Ok(aim) = &gaze.aim else { return };
        let target: Option<glam::Vec3> = settings.target.and_then(|target| match target {
            LookTarget::Point(point) => Some(point.to_sinew()),
            LookTarget::Entity(other) => hierarchy.local(other).map(|_| hierarchy.placement(other).position),
        });
        let target = target.map(|point| posed.root.inverse_transform_point(point)).filter(|point| point.is_finite());
        let step: f32 = 1.0 - (-(settings.rate * time.delta_secs()).max(0.0)).exp();
        if let Some(target) = target {
            // The gaze turns about the eyes, and so does not pass through the head to a target on its other side.
            let (eyes, _) = aim.ray(&posed.pose);
            let turned: glam::Vec3 = eyes + (gaze.point - eyes).slerp(target - eyes, step);
            gaze.point = if gaze.weight > FADED && turned.is_finite() { turned } else { target };
        }
        gaze.weight += (target.map_or(0.0, |_| weight(settings.weight, posture)) - gaze.weight) * step;
        if gaze.weight > FADED {
            let _ = aim.solve(&mut posed.pose, gaze.point, gaze.weight);
            *is_changed = true;
        }
    });
}

/// A gaze of less weight than this is over.
const FADED: f32 = 1e-3;
