//! What a ragdoll's links touch, and what is near them.

use sinew_physanim::host::{BodyId, ColliderId, ColliderState, Filter, Host};
use sinew_physanim::solver::{Other, Solver, Tree, TreeId};

use super::bodies::{FALLEN, SOLID};
use crate::glam::Vec3;
use crate::world::{BodyContact, BodyKind, NearbyBody, Search};

/// What a body touches: its collider, its rigid body, its kind, and how fast its surface runs.
type Touched = (ColliderId, Option<BodyId>, BodyKind, Vec3);

fn scenery_kind(state: &ColliderState) -> BodyKind {
    if state.mass.is_some() { BodyKind::Prop } else { BodyKind::Level }
}

fn character_kind(layers: u8) -> BodyKind {
    if layers & FALLEN == 0 { BodyKind::Standing } else { BodyKind::Fallen }
}

pub(super) fn contacts(host: &dyn Host, solver: &Solver, tree: &Tree, report: &mut dyn FnMut(BodyContact)) {
    // Most touches are of the same floor.
    let mut known: Option<(Other, Touched)> = None;
    for touch in tree.touches() {
        let look_up = || match touch.other {
            Other::Collider(id) => {
                host.collider(id).map(|state| (id, state.body, scenery_kind(&state), state.surface_velocity))
            }
            Other::Link(id) => {
                let (tree, link) = solver.link_of(id)?;
                let collider = solver[tree].colliders().iter().find(|collider| collider.link == link)?;
                Some((ColliderId(id.0), Some(id), character_kind(collider.layers), Vec3::ZERO))
            }
        };
        known = known.filter(|(other, _)| *other == touch.other).or_else(|| Some((touch.other, look_up()?)));
        if let Some((_, (collider, other, kind, surface_velocity))) = known {
            let (body, point, impulse) = (touch.link, touch.point, touch.impulse);
            report(BodyContact { body, collider, other, kind, point, impulse, surface_velocity });
        }
    }
}

/// The host's props and moving parts in a box.
pub(super) fn movers(host: &dyn Host, search: &Search, report: &mut dyn FnMut(NearbyBody)) {
    host.movers(
        search.min,
        search.max,
        Filter::LEVEL_AND_PROPS.with_groups(search.groups),
        &mut |collider, min, max| {
            if let Some(state) = host.collider(collider) {
                report(NearbyBody {
                    id: state.body.unwrap_or(BodyId(collider.0)),
                    kind: scenery_kind(&state),
                    min,
                    max,
                    center: state.center,
                    linear_velocity: state.velocity_at(state.center),
                    angular_velocity: state.angular_velocity,
                });
            }
        },
    );
}

/// The fallen characters in a box, and the standing ones that are solid, but for `own`.
pub(super) fn characters(solver: &Solver, own: Option<TreeId>, search: &Search, report: &mut dyn FnMut(NearbyBody)) {
    let matters = |id: TreeId, tree: &Tree| {
        let could_touch = || search.is_threatened(tree.corners(), tree.top_speed(search.velocity));
        Some(id) != own && (tree.layers() & FALLEN != 0 || (tree.layers() & SOLID != 0 && could_touch()))
    };
    solver.colliders_near(search.min, search.max, matters, FALLEN | SOLID, |id, collider, body, [min, max]| {
        report(NearbyBody {
            id,
            kind: character_kind(collider.layers),
            min,
            max,
            center: body.world_center(),
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
        });
    });
}
