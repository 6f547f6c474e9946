//! Finding one substep's contacts.
//!
//! A contact is made before the surfaces meet, as far ahead as they could close in the substep, and only forbids closing
//! more than the gap. So nothing passes through a thin wall, and it is stopped in one piece.

use super::bounds::Bounds;
use super::contact::{Meeting, Other, key_of, mix};
use super::couple::Couplings;
use super::group::Member;
use super::narrow::{self, Near};
use super::placed::Placed;
use super::scenery::Form;
use super::tree::Tree;
use crate::Placement;
use crate::glam::{Quat, Vec3, Vec3A};

/// The most contacts between one link and the scenery.
const LINK_CONTACTS: usize = 8;
/// A point that is no further than this out of another contact's plane is hidden behind that contact, m for a person.
const HIDDEN: f32 = 1e-3;

/// Two normals whose product is over this are much the same.
const ALIGNED: f32 = 0.95;

/// How far ahead contacts are made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Horizon {
    /// The substep, and the time from the start of the step to its start, s.
    pub dt: f32,
    pub time: f32,
    /// What an impact or a motor may add to a link's travel in the substep, m.
    pub slack: f32,
}

/// A point at which a link is near the scenery.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    near: Near,
    gap: f32,
    /// On the scenery.
    point: Vec3A,
    radius: f32,
    friction: f32,
    key: u32,
    neighbor: usize,
    /// Whether it is at an end of its capsule.
    is_end: bool,
}

impl Candidate {
    /// Whether this makes `other` needless. At the seam of two triangles or two boxes, a body that slides over it would
    /// otherwise bump into the next one's edge.
    fn hides(&self, other: &Self, margin: f32, size: f32) -> bool {
        let apart = self.near.on_axis.distance(other.near.on_axis);
        // A link that lies along a face needs the edge at its end, over which it may tip.
        let within = match self.near.normal.dot(other.near.normal) {
            _ if other.is_end => 0.0,
            ALIGNED.. => 0.5 * other.radius,
            _ => other.radius + margin,
        };
        apart <= within + HIDDEN * size && (other.point - self.point).dot(self.near.normal) < HIDDEN * size
    }
}

/// The geometric mean, but no more than twice the lesser, so that ice is slippery under anything.
fn friction_between(a: f32, b: f32) -> f32 {
    (a * b).sqrt().min(2.0 * a.min(b))
}

/// Moves a tree's neighbours on to the start of the substep.
fn move_neighbors(members: &mut [Member], own: usize, time: f32) {
    for i in 0..members[own].tree.surroundings.neighbors.len() {
        let mut neighbor = members[own].tree.surroundings.neighbors[i];
        let (center, rotation) = if neighbor.is_loose {
            let prop = &members[neighbor.prop].tree;
            let motion = prop.links[0].motion;
            (neighbor.linear, neighbor.angular) = (motion.linear, motion.angular);
            ((prop.origin - members[own].tree.origin) + motion.position, motion.rotation)
        } else if neighbor.is_still() {
            continue;
        } else {
            let turn = neighbor.angular * (0.5 * time);
            (neighbor.center + neighbor.linear * time, Quat::from_vec4(turn.extend(1.0)).normalize())
        };
        neighbor.moved = (time > 0.0).then(|| Placement::new(center - rotation * neighbor.center, rotation));
        members[own].tree.surroundings.neighbors[i] = neighbor;
    }
}

/// Adds a member's contacts with the level and with props.
pub(super) fn with_scenery(
    members: &mut [Member],
    own: usize,
    horizon: Horizon,
    (candidates, couplings): (&mut Vec<Candidate>, &mut Couplings),
) {
    if members[own].tree.surroundings.neighbors.is_empty() {
        return;
    }
    if on_one_plane(&mut members[own].tree, horizon) {
        return;
    }
    move_neighbors(members, own, horizon.time);
    let mut next = 0;
    while let Some(link) = members[own].tree.colliders.get(next).map(|collider| collider.link) {
        let tree = &members[own].tree;
        let (first, mut margin) = (next, 0.0f32);
        candidates.clear();
        while tree.colliders.get(next).is_some_and(|collider| collider.link == link) {
            margin = margin.max(find_candidates(tree, next, horizon, candidates));
            next += 1;
        }
        if tree.surroundings.surfaces.len() > 1 || next - first > 1 {
            thin_out(candidates, margin, tree.whole.size);
        }
        for candidate in candidates.iter() {
            let tree = &mut members[own].tree;
            let neighbor = &tree.surroundings.neighbors[candidate.neighbor];
            let Candidate { near, gap, key, friction, radius, .. } = *candidate;
            let (point, other) = (Vec3::from(near.on_axis - near.normal * radius), Some(Other::Collider(neighbor.id)));
            let meeting = Meeting { link, key, other, point, normal: near.normal.into(), gap, friction };
            if neighbor.is_loose {
                let prop = neighbor.prop;
                couplings.add(members, [own, prop], &meeting, (0, None), horizon.dt);
            } else {
                let velocity =
                    neighbor.velocity_at(point) + neighbor.surface_velocity.reject_from_normalized(meeting.normal);
                tree.add_contact(&meeting, velocity, horizon.dt);
            }
        }
    }
}

/// The same for a tree that is near nothing but one plane which does not turn, as on most floors. Returns false, and does
/// nothing, for any other.
fn on_one_plane(tree: &mut Tree, horizon: Horizon) -> bool {
    let ([neighbor], [surface]) = (&tree.surroundings.neighbors[..], &tree.surroundings.surfaces[..]) else {
        return false;
    };
    let Form::Plane { normal, offset } = surface.form else { return false };
    if neighbor.is_loose || neighbor.angular != Vec3::ZERO {
        return false;
    }
    let (neighbor, key, rising) = (*neighbor, surface.key, normal.dot(neighbor.linear.into()));
    let offset = offset + surface.rounding + rising * horizon.time;
    let velocity = neighbor.linear + neighbor.surface_velocity.reject_from_normalized(normal.into());
    let other = Some(Other::Collider(neighbor.id));
    for index in 0..tree.colliders.len() {
        let (collider, placed) = (&tree.colliders[index], &tree.placed[index]);
        if collider.scenery < neighbor.scenery {
            continue;
        }
        let (link, ends, radius) = (collider.link, [placed.a, placed.b], placed.radius);
        let margin = ((rising - placed.velocity.dot(normal)).max(0.0) + placed.sweep) * horizon.dt + horizon.slack;
        let gaps = [ends[0].dot(normal) - offset - radius, ends[1].dot(normal) - offset - radius];
        let is_exempt = || tree.links[link].is_immovable || tree.links[link].partner == Some(neighbor.body);
        if gaps[0].min(gaps[1]) > margin || is_exempt() {
            continue;
        }
        // In a chain of capsules, as round a sole, one ends where the next starts.
        let is_shared = |at: usize| tree.colliders[at].link == link && tree.colliders[at].shape.a == collider.shape.b;
        let count = if (index.saturating_sub(3)..(index + 2).min(tree.colliders.len())).any(is_shared) { 1 } else { 2 };
        let friction = friction_between(collider.friction, neighbor.friction);
        for end in (0..count).filter(|end| gaps[*end] <= margin) {
            let (key, point) = (mix(key, index as u32 * 16 + end as u32), (ends[end] - normal * radius).into());
            let meeting = Meeting { link, key, other, point, normal: normal.into(), gap: gaps[end], friction };
            tree.add_contact(&meeting, velocity, horizon.dt);
        }
    }
    true
}

/// Adds the points at which one collider is near the scenery. Returns how far it looked, m.
#[inline]
fn find_candidates(tree: &Tree, index: usize, horizon: Horizon, candidates: &mut Vec<Candidate>) -> f32 {
    let (collider, placed, around) = (&tree.colliders[index], &tree.placed[index], &tree.surroundings);
    let (link, mut widest) = (&tree.links[collider.link], 0.0f32);
    for (number, neighbor) in around.neighbors.iter().enumerate() {
        let is_unmoved = link.is_immovable && !neighbor.is_loose;
        if collider.scenery < neighbor.scenery || is_unmoved || link.partner == Some(neighbor.body) {
            continue;
        }
        let closing = placed.velocity.distance(neighbor.velocity_at(placed.a.midpoint(placed.b).into()).into());
        let margin = (closing + placed.sweep) * horizon.dt + horizon.slack;
        widest = widest.max(margin);
        let (mut ends, mut bounds) = ([placed.a, placed.b], placed.bounds.grown(margin));
        if let Some(moved) = neighbor.moved {
            ends = ends.map(|end| moved.inverse_transform_point(end.into()).into());
            bounds = Bounds::new(ends[0].min(ends[1]), ends[0].max(ends[1])).grown(placed.radius + margin);
        }
        let friction = friction_between(collider.friction, neighbor.friction);
        for surface in &around.surfaces[neighbor.surfaces.0..neighbor.surfaces.1] {
            if !surface.bounds.overlaps(bounds) {
                continue;
            }
            let skin = placed.radius + surface.rounding;
            surface.form.near(&around.points, ends, skin + margin, &mut |mut near| {
                let is_end = near.on_axis.distance_squared(ends[0]).min(near.on_axis.distance_squared(ends[1])) < 1e-10;
                if let Some(moved) = neighbor.moved {
                    (near.on_axis, near.normal) =
                        ((moved * Vec3::from(near.on_axis)).into(), moved.rotation * near.normal);
                }
                let (gap, key) = (near.distance - skin, mix(surface.key, index as u32 * 16 + near.feature));
                let point = near.on_axis - near.normal * (near.distance - surface.rounding);
                candidates.push(Candidate {
                    near,
                    gap,
                    point,
                    radius: placed.radius,
                    friction,
                    key,
                    neighbor: number,
                    is_end,
                });
            });
        }
    }
    widest
}

/// Keeps the nearest candidates that no other hides.
fn thin_out(candidates: &mut Vec<Candidate>, margin: f32, size: f32) {
    // An end is preferred to an edge that is as near, since it keeps its key while the link slides.
    let rank = |it: &Candidate| it.gap + if it.near.feature < 2 { 0.0 } else { 0.2 * HIDDEN * size };
    candidates.sort_unstable_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.key.cmp(&b.key)));
    let mut kept = 0;
    for i in 0..candidates.len() {
        if kept < LINK_CONTACTS && !candidates[..kept].iter().any(|nearer| nearer.hides(&candidates[i], margin, size)) {
            candidates[kept] = candidates[i];
            kept += 1;
        }
    }
    candidates.truncate(kept);
}

/// Finds the colliders whose bounds overlap `near`. Testing many at once, with no branch, is quicker than one by one.
struct Overlaps {
    near: Bounds,
    /// The first that is untested.
    next: usize,
    /// Those that were found and not yet given, as bits from `first` on.
    first: usize,
    found: u32,
}

impl Overlaps {
    #[inline]
    fn next(&mut self, placed: &[Placed]) -> Option<usize> {
        while self.found == 0 {
            let untested: &[Placed] = placed.get(self.next..).filter(|rest| !rest.is_empty())?;
            for (bit, other) in untested.iter().take(u32::BITS as usize).enumerate() {
                self.found |= u32::from(self.near.overlaps(other.bounds)) << bit;
            }
            (self.first, self.next) = (self.next, self.next + u32::BITS as usize);
        }
        let bit: u32 = self.found.trailing_zeros();
        self.found &= self.found - 1;
        Some(self.first + bit as usize)
    }
}

/// Adds the contacts between two members, which may be the same.
pub(super) fn between(members: &mut [Member], pair: [usize; 2], horizon: Horizon, couplings: &mut Couplings) {
    let (is_self, ids) = (pair[0] == pair[1], pair.map(|member| members[member].id));
    let [ours, theirs] = pair.map(|member| &members[member].tree);
    let offset = Vec3A::from(theirs.origin - ours.origin);
    let count: usize = ours.placed.len();
    let fastest = ours.whole.velocity.distance(theirs.whole.velocity) + ours.speeds.inner + theirs.speeds.inner;
    let widest = fastest * horizon.dt + horizon.slack;
    let other_bounds = theirs.bounds.translated(offset);
    for i in 0..count {
        let near = members[pair[0]].tree.placed[i].bounds.grown(widest);
        if members[pair[0]].tree.colliders[i].meets == 0 || !near.overlaps(other_bounds) {
            continue;
        }
        let near = near.translated(-offset);
        let mut search = Overlaps { near, next: if is_self { i + 1 } else { 0 }, first: 0, found: 0 };
        while let Some(j) = search.next(&members[pair[1]].tree.placed) {
            let [ours, theirs] = pair.map(|member| &*members[member].tree);
            let (own, other, a, b) = (ours.colliders[i], theirs.colliders[j], ours.placed[i], theirs.placed[j]);
            let bodies = [ids[0].body(own.link), ids[1].body(other.link)];
            let (own_link, other_link) = (&ours.links[own.link], &theirs.links[other.link]);
            let is_exempt = own_link.partner == Some(bodies[1]) || (own_link.is_immovable && other_link.is_immovable);
            if is_exempt || !(if is_self { ours.may_touch(i, j) } else { own.can_meet(&other) }) {
                continue;
            }
            let skin = a.radius + b.radius;
            let margin = (a.velocity.distance(b.velocity) + a.sweep + b.sweep) * horizon.dt + horizon.slack;
            narrow::segments([a.a, a.b], [b.a + offset, b.b + offset], skin + margin, &mut |near| {
                let gap = near.distance - skin;
                let meeting = Meeting {
                    link: own.link,
                    key: mix(mix(key_of(ids[1].body(0).0), (i * Tree::MAX_COLLIDERS + j) as u32), near.feature),
                    other: (!is_self).then_some(Other::Link(bodies[1])),
                    point: (near.on_axis - near.normal * (a.radius + 0.5 * gap)).into(),
                    normal: near.normal.into(),
                    gap,
                    friction: friction_between(own.friction, other.friction),
                };
                let seen_as = (!is_self).then_some(Other::Link(bodies[0]));
                couplings.add(members, pair, &meeting, (other.link, seen_as), horizon.dt);
            });
        }
    }
}
