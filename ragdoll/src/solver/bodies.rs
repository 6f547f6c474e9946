//! A ragdoll's tree in the solver, and setting it up for a step.

use sinew_physanim::solver::{Collider, Joint, Link, Scenery, Solver, Tree, TreeId};
use sinew_physanim::{Body, Placement, Status};
use smallvec::SmallVec;

use super::item::{AttachedItem, mass_of};
use crate::def::{Capsule, Checked, Range};
use crate::error::Error;
use crate::world::{BodyStep, Collision, Sole};

/// The layers of a character's colliders. One that is solid to others who stand is in the first two.
pub(super) const STANDING: u8 = 1;
pub(super) const SOLID: u8 = 2;
pub(super) const FALLEN: u8 = 4;
/// That of the shins and feet of one who stands on them, if they have room to pass each other.
const STEPPING: u8 = 8;
/// Damping on the spin of a fallen body, without which round limbs rock for a long time, and of one at rest, 1/s.
const FALLEN_SPIN_DAMPING: f32 = 1.0;
const RESTING_SPIN_DAMPING: f32 = 30.0;
/// Dry friction in the joints of a person at rest, rad/s². It holds a limb that hangs four degrees out of true.
const RESTING_FRICTION: f32 = 1.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bodies {
    pub tree: TreeId,
    /// What the tree's colliders were last made from. They have to be made again if `material` is `None`.
    collisions: Vec<Collision>,
    soles: SmallVec<[Sole; 2]>,
    pub(super) material: Option<(f32, bool)>,
    pub(super) items: Vec<AttachedItem>,
    pub(super) next_item: u64,
}

impl Bodies {
    /// Puts the tree into the solver, disabled.
    pub(super) fn insert(solver: &mut Solver, def: &Checked, placements: &[Placement]) -> Result<Self, Error> {
        let mut tree: Tree = Tree::new(&links(def, placements, &[]))?;
        set_up(&mut tree, def);
        Ok(Self {
            tree: solver.insert(tree),
            collisions: vec![Collision::None; placements.len()],
            soles: SmallVec::new(),
            material: None,
            items: Vec::new(),
            next_item: 0,
        })
    }

    /// Makes its tree again if that is parked: disabled, and in the rest pose.
    pub(super) fn unpark(&self, solver: &mut Solver, def: &Checked) {
        if solver.is_parked(self.tree) && solver.unpark(self.tree, &links(def, &def.rest, &self.items)).is_ok() {
            set_up(&mut solver[self.tree], def);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.collisions.len()
    }

    pub(super) fn drive(&mut self, tree: &mut Tree, step: BodyStep<'_>, dt: f32) -> Status {
        let (settings, pace) = (step.settings, step.def.0.anatomy.pace);
        let (material, sleeps) =
            (Some((settings.friction, settings.fallen_collide)), step.at_rest && settings.can_sleep);
        tree.set_groups(settings.collides_with);
        let mut status = Status::Ok;
        if self.material != material || self.collisions != step.collisions || self.soles[..] != *step.soles {
            (self.material, self.soles) = (material, step.soles.into());
            self.collisions.copy_from_slice(step.collisions);
            status = tree.set_colliders(&self.colliders(&step));
        }
        let has_solid_legs: bool = !step.soles.is_empty() && tree.layers() & STEPPING != 0;
        tree.set_self_collision(settings.self_collide && (has_solid_legs || (step.fallen && settings.fallen_collide)));
        tree.allow_sleep(sleeps);
        let _ = tree.set_spin_damping(match (step.fallen, sleeps) {
            (false, _) => 0.0,
            (true, false) => FALLEN_SPIN_DAMPING / pace,
            (true, true) => RESTING_SPIN_DAMPING,
        });
        let _ = tree.set_joint_friction(if step.at_rest { RESTING_FRICTION / (pace * pace) } else { 0.0 });
        status = status.max(tree.set_joint_motors(step.joint_motors));
        if tree.is_lost() {
            return Status::LostBody;
        }
        status.max(tree.drive(step.drive, step.bodies, step.targets, dt))
    }

    fn colliders(&self, step: &BodyStep<'_>) -> SmallVec<[Collider; 64]> {
        let (def, settings, mut all) = (&*step.def.0, step.settings, SmallVec::new());
        for (body, collision) in step.collisions.iter().enumerate() {
            let (scenery, layers, meets) = match collision {
                Collision::None => (Scenery::None, STANDING, 0),
                Collision::MarkedProps => (Scenery::Kicked, STANDING, 0),
                Collision::Standing => (Scenery::All, STANDING, FALLEN),
                Collision::StandingSolid => (Scenery::All, STANDING | SOLID, FALLEN | SOLID),
                Collision::Fallen { .. } if settings.fallen_collide => (Scenery::All, FALLEN, FALLEN | STANDING),
                Collision::Fallen { .. } => (Scenery::All, FALLEN, 0),
            };
            let collider = |shape: Capsule| {
                Collider::new(body, shape).with_friction(settings.friction).with_filter(scenery, layers, meets)
            };
            // A leg that brushes the other must slip past it.
            if !step.soles.is_empty() && def.stance.as_ref().is_ok_and(|stance| stance.solid_legs.contains(&body)) {
                all.push(collider(def.bodies[body].shape).with_friction(0.0).with_filter(
                    Scenery::None,
                    STEPPING,
                    STEPPING,
                ));
            }
            match step.soles.iter().find(|sole| sole.body == body) {
                // Its two long edges have all four corners.
                Some(sole) => all.extend((0..2).map(|i| {
                    collider(Capsule::new(sole.corners[i], sole.corners[3 - i], sole.radius))
                        .with_friction(sole.friction)
                })),
                None => all.push(collider(def.bodies[body].shape)),
            }
            if *collision == (Collision::Fallen { items: true }) {
                let shapes = self.items.iter().filter(|item| item.body == body).flat_map(|item| &item.shapes);
                all.extend(shapes.map(|shape| collider(*shape).with_filter(Scenery::All, 0, 0)));
            }
        }
        all
    }
}

/// The links of a ragdoll that is at rest at `placements`, and holds `items`.
fn links(def: &Checked, placements: &[Placement], items: &[AttachedItem]) -> SmallVec<[Link; 32]> {
    let link = |(i, placement): (usize, &Placement)| {
        let (mass, limit) = (mass_of(def, i, items), def.bodies[i].limit);
        let joint: Joint = match limit.range {
            Range::Free => Joint::FREE,
            Range::Hinge { min, max } => Joint::hinge(min, max),
            Range::Cone { swing_y, swing_z, twist } => Joint::cone(swing_y, swing_z, twist),
        };
        let body = Body::new(*placement, mass.mass(), mass.local_com, mass.reconstruct_inertia_matrix());
        Link::new(def.map.parents()[i], body).with_joint(joint.with_axes(def.parent_axes[i], limit.axes))
    };
    placements.iter().enumerate().map(link).collect()
}

fn set_up(tree: &mut Tree, def: &Checked) {
    def.neighbours.iter().for_each(|[a, b]| _ = tree.never_collide(*a, *b));
    tree.set_enabled(false);
}
