//! A weapon that is swept along its path in each frame.

use crate::events::send;
use crate::hierarchy::Hierarchy;
use crate::physics::{HostOf, Physics};
use crate::problems::report;
use crate::rig::{Posed, Shown};
use crate::{BodyPoint, Characters, Rig, ToBevy, ToSinew, WeaponHit};
use bevy::prelude::*;
use sinew_physanim::host::{ColliderId, Filter};
use sinew_ragdoll::{BodyPart, HostLevel, HurtShape, RagdollDef};
use sinew_rig::{ModelPose, Placement};
use sinew_traces::{Hits, Motion, Scene, Section, Struck, Tracer, Weapon};

/// A character's bodies are within this many metres of its root, for a man, even lying down.
const EXTENT: f32 = 3.0;
/// A character that moves faster than this, in m/s, has been teleported and does not pass through the space between.
const JUMP_SPEED: f32 = 100.0;

/// Finds what a moving weapon touches, at any frame rate. Put it on the weapon's entity, such as a child of a hand.
///
/// While it is open, it sends a [`WeaponHit`] for each [`Character`](crate::Character) that it reaches, once in a swing,
/// and for the wall that ends the swing. It passes through the character that it hangs from.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform, Sweep)]
pub struct TracedWeapon {
    /// Its shapes.
    pub sections: Vec<WeaponSection>,
    /// Whether it can hit. Each change to true starts a new swing.
    pub is_open: bool,
    /// In kg: a fighter or a ragdoll is [struck](Characters::strike) with this mass. At 0 hits are only reported.
    pub mass: f32,
}

/// A capsule along the axes of a weapon's entity, in metres whatever that entity's scale.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct WeaponSection {
    /// One end of its axis.
    pub from: Vec3,
    /// The other. With both in one place it is a ball.
    pub to: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl TracedWeapon {
    /// A closed weapon of one capsule, with a sword's mass of 1.5 kg.
    pub fn blade(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { sections: vec![WeaponSection { from, to, radius }], is_open: false, mass: 1.5 }
    }
}

#[derive(Component)]
pub(crate) struct Sweep {
    /// The sections that `weapon` was made from.
    sections: Vec<WeaponSection>,
    pub weapon: Option<Weapon>,
    tracer: Tracer,
    /// Where it was in the last frame, open or not.
    pub placement: Option<Placement>,
    swing: u32,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { sections: Vec::new(), weapon: None, tracer: Tracer::new(u32::MAX), placement: None, swing: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    scene: Scene,
    hits: Hits,
    /// The characters in the scene, each with what its bodies are.
    targets: Vec<(Entity, RagdollDef)>,
}

impl Scratch {
    /// Adds a character's bodies as they moved in this frame.
    fn add(&mut self, entity: Entity, def: &RagdollDef, shown: &Shown, dt: f32) {
        let shapes = |posed: &Posed| -> Vec<HurtShape> {
            let mut model: ModelPose = ModelPose::new(def.skeleton());
            let _ = model.update(def.skeleton(), &posed.pose);
            def.hurt_shapes(entity.index_u32(), posed.root.into(), &model).collect()
        };
        let (previous, latest) = (&shown.frames.previous, &shown.frames.latest);
        let has_jumped: bool = previous.root.position.distance(latest.root.position) > JUMP_SPEED * dt;
        for (from, to) in shapes(if has_jumped { latest } else { previous }).iter().zip(shapes(latest)) {
            let _ = self.scene.add(to.to_traces().0, Motion::straight(from.placement, to.placement));
        }
        self.targets.push((entity, def.clone()));
    }

    fn body(&self, owner: u32, body: usize) -> Option<(Entity, BodyPart)> {
        let (entity, def) = self.targets.iter().find(|(entity, _)| entity.index_u32() == owner)?;
        Some((*entity, def.bodies().get(body)?.part))
    }
}

#[expect(clippy::too_many_arguments, reason = "a system")]
pub(crate) fn trace_weapons<P: Physics>(
    mut weapons: Query<(Entity, Ref<TracedWeapon>, &mut Sweep)>,
    targets: Query<(Entity, &Rig, &Shown)>,
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    hierarchy: Hierarchy,
    time: Res<Time>,
    mut scratch: Local<Scratch>,
    mut commands: Commands,
) {
    let (dt, level) = (time.delta_secs(), HostLevel::new(P::host(&mut host), Filter::LEVEL));
    for (entity, settings, mut sweep) in &mut weapons {
        if settings.is_added() || (settings.is_changed() && sweep.sections != settings.sections) {
            let section =
                |own: &WeaponSection| Section::capsule("", own.from.to_sinew(), own.to.to_sinew(), own.radius);
            let made = Weapon::new(settings.sections.iter().map(section));
            let made = made.inspect_err(|why| report(&mut commands, entity, format!("it is not traced: {why}")));
            (sweep.weapon, sweep.sections) = (made.ok(), settings.sections.clone());
        }
        let Sweep { weapon: Some(weapon), tracer, placement, swing, .. } = &mut *sweep else { continue };
        let now: Placement = hierarchy.placement(entity);
        let before: Placement = placement.replace(now).unwrap_or(now);
        if !settings.is_open {
            *swing = swing.wrapping_add(1);
        }
        if !settings.is_open || dt == 0.0 {
            continue;
        }
        let owner: Option<Entity> = hierarchy.parents.iter_ancestors(entity).find(|&above| targets.contains(above));
        let reach: f32 = weapon.reach() + before.position.distance(now.position);
        let _ = scratch.scene.begin(dt);
        scratch.targets.clear();
        for (target, rig, shown) in targets.iter().filter(|(target, ..)| Some(*target) != owner) {
            let distance: f32 = shown.frames.latest.root.position.distance(now.position);
            if let Some(def) = shown.bodies(rig).filter(|def| distance < reach + EXTENT * def.size()) {
                scratch.add(target, def, shown, dt);
            }
        }
        let has_jumped: bool = before.position.distance(now.position) > JUMP_SPEED * dt;
        let _ = tracer.teleport(if has_jumped { now } else { before });
        let _ = tracer.set_window(*swing, Some(0.0..dt));
        let Scratch { scene, hits, .. } = &mut *scratch;
        let _ = tracer.sweep_to(weapon, now, scene, &level, hits);

        for hit in &scratch.hits {
            let (point, normal, velocity) = (hit.point.to_bevy(), hit.normal.to_bevy(), hit.velocity.to_bevy());
            let (target, body) = match hit.struck {
                Struck::Level { id } => (P::entity(ColliderId(id)), None),
                Struck::Body { owner: index, part: body } => {
                    let Some((target, part)) = scratch.body(index, body as usize) else { continue };
                    if settings.mass > 0.0 {
                        let at = BodyPoint { entity: target, body: body as usize, part, point };
                        characters.strike(at, settings.mass, velocity, owner);
                    }
                    (Some(target), Some((body as usize, part)))
                }
                _ => continue,
            };
            send(&mut commands, WeaponHit { entity, target, body, section: hit.section, point, normal, velocity });
        }
    }
}
