//! Stand-ins in a rapier world for the solver's links, so that the game's own rays and explosions reach them.

use rapier3d::prelude::{
    ActiveCollisionTypes, ColliderBuilder, Group, InteractionGroups, InteractionTestMode, MassProperties, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle, SharedShape,
};

use super::{Solver, Tree, TreeId};
use crate::error::Status;
use crate::glam::Vec3;
use crate::host::BodyId;

/// One of the groups that mark characters, so that no query of Sinew's finds a proxy.
const GROUPS: InteractionGroups = InteractionGroups::new(Group::GROUP_31, Group::ALL, InteractionTestMode::And);

/// A rapier body for each link of each enabled tree, for code that casts rays in rapier and pushes what it finds.
///
/// A proxy has its link's mass and its first collider, and touches nothing. An impulse or a velocity that it is given
/// passes to the link in the next step. The proxies cost more time than the solver does; where you can, use
/// [`Solver::cast_ray`], [`Solver::apply_impulse`] and [`Solver::explode`] instead.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RapierProxies {
    /// In the order of their trees.
    trees: Vec<(TreeId, Vec<RigidBodyHandle>)>,
}

impl RapierProxies {
    /// Call this in place of [`Solver::step`], before rapier steps.
    pub fn step(&mut self, solver: &mut Solver, world: &mut PhysicsWorld) -> Status {
        self.trees.retain(|(id, handles)| {
            let tree = solver.get_mut(*id).filter(|tree| tree.is_enabled());
            let tree = tree.filter(|_| handles.iter().all(|handle| world.bodies.contains(*handle)));
            let Some(tree) = tree else {
                handles.iter().for_each(|handle| _ = world.remove_body(*handle));
                return false;
            };
            take_pushes(tree, handles, world);
            true
        });
        let status = solver.step(world);
        for (id, tree) in solver.trees().filter(|(_, tree)| tree.is_enabled()) {
            match self.trees.binary_search_by_key(&id, |(id, _)| *id) {
                Ok(known) => {
                    let has_moved = !tree.is_asleep() || tree.is_riding();
                    for (handle, body) in self.trees[known].1.iter().zip(tree.bodies()).filter(|_| has_moved) {
                        world.bodies[*handle].set_position(body.placement.into(), true);
                    }
                }
                Err(place) => self.trees.insert(place, (id, insert(tree, world))),
            }
        }
        status
    }

    /// The link that a body of rapier's stands for.
    pub fn link_of(&self, proxy: RigidBodyHandle) -> Option<BodyId> {
        self.trees.iter().find_map(|(id, handles)| Some(id.body(handles.iter().position(|handle| *handle == proxy)?)))
    }
}

/// Proxies stand still, so any velocity is a push.
fn take_pushes(tree: &mut Tree, handles: &[RigidBodyHandle], world: &mut PhysicsWorld) {
    for (link, handle) in handles.iter().enumerate() {
        let (linear, angular) = (world.bodies[*handle].linvel(), world.bodies[*handle].angvel());
        if (linear, angular) != (Vec3::ZERO, Vec3::ZERO) {
            let _ = tree.add_velocity(link, linear, angular);
            world.bodies[*handle].set_linvel(Vec3::ZERO, false);
            world.bodies[*handle].set_angvel(Vec3::ZERO, false);
        }
    }
}

fn insert(tree: &Tree, world: &mut PhysicsWorld) -> Vec<RigidBodyHandle> {
    let proxy = |(i, (link, body)): (usize, (&super::tree::LinkState, crate::Body))| {
        let mass = MassProperties::with_inertia_matrix(body.local_center, link.mass, link.inertia);
        let builder = RigidBodyBuilder::dynamic().pose(body.placement.into()).gravity_scale(0.0);
        let handle = world.insert_body(builder.additional_mass_properties(mass));
        if let Some(own) = tree.colliders.iter().find(|collider| collider.link == i) {
            let shape = ColliderBuilder::new(SharedShape::capsule(own.shape.a, own.shape.b, own.shape.radius));
            let shape = shape.density(0.0).collision_groups(GROUPS).solver_groups(InteractionGroups::none());
            world.insert_collider(shape.active_collision_types(ActiveCollisionTypes::empty()), Some(handle));
        }
        handle
    };
    tree.links.iter().zip(tree.bodies()).enumerate().map(proxy).collect()
}
