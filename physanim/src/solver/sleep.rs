//! Falling asleep, on still ground or riding what moves, and what disturbs a sleeper.

use super::Solver;
use super::bounds::Bounds;
use super::broad::FASTEST_MOVER;
use super::contact::Other;
use super::grip::End;
use super::group::Island;
use super::scenery::Neighbor;
use super::tree::{Activity, Tree};
use crate::Placement;
use crate::glam::Vec3;
use crate::host::{BodyId, ColliderId, ColliderState, Host, Ride};
use crate::lanes::BLOCK;

/// An island does not fall asleep while any tree in it is faster than this over its ground, m/s for a person.
const SLEEPING_SPEED: f32 = 0.5;
/// Two parts of the level go together if they differ by less than this, m/s.
const SAME_VELOCITY: f32 = 0.005;
/// A sleeping tree wakes if a step would give a link this much of a free fall's speed.
const WAKING_FALL: f32 = 0.5;
/// Or, without gravity, this speed, m/s.
const WAKING_SPEED: f32 = 0.02;

/// What an island rides on.
type Carrier = (ColliderId, ColliderState);

impl Solver {
    /// Puts an island to sleep if all of it is at rest. Returns whether it then needs no step.
    pub(super) fn falls_asleep(&mut self, island: &Island, host: &dyn Host) -> bool {
        let survey = &self.scratch.survey;
        let slots = &survey.stepped[island.members.clone()];
        let trees = || slots.iter().filter_map(|slot| self.user_tree(*slot));
        if !trees().all(|tree| tree.is_asleep() || (tree.may_sleep && !tree.is_roused)) {
            return false;
        }
        let carrier = trees().find_map(|tree| tree.carrier(host));
        let ground = carrier.map_or(ColliderState::fixed(Placement::IDENTITY), |(_, state)| state);
        let carrier_slot = carrier.and_then(|(id, state)| self.prop(state.body.unwrap_or(BodyId(id.0))));
        let is_at_rest = |slot: &usize| match (self.slots[*slot].tree.as_deref(), &self.slots[*slot].prop) {
            (Some(tree), Some(_)) => {
                tree.speed_over(&ground) < Ride::STILL || carrier_slot.is_some_and(|(own, _)| own == *slot)
            }
            (Some(tree), None) => tree.is_asleep() || tree.rests_on(carrier.as_ref(), &ground),
            (None, _) => true,
        };
        let mut ties = survey.ties[island.ties.clone()].iter();
        if !slots.iter().all(is_at_rest)
            || ties.any(
                |tie| matches!(tie.end, End::Level { velocity, .. } if velocity != Vec3::ZERO || carrier.is_some()),
            )
        {
            return false;
        }
        let is_tried = trees().count() < slots.len() || trees().any(|tree| tree.is_roused);
        let any_awake = trees().any(|tree| !tree.is_asleep());
        for slot in slots {
            let slot = &mut self.slots[*slot];
            if let Some(tree) = slot.tree.as_deref_mut().filter(|_| slot.prop.is_none()) {
                tree.fall_asleep(host, carrier.as_ref());
            }
        }
        any_awake && !is_tried
    }

    /// Wakes the riders that their carriers would shake in this step.
    pub(super) fn check_rides(&mut self, host: &dyn Host) {
        self.riders.retain(|slot| {
            let Some(tree) = self.slots[*slot].tree.as_deref_mut().filter(|tree| tree.is_riding()) else {
                return false;
            };
            if tree.surroundings.ride.advance(host).is_none() {
                tree.may_sleep = false;
                tree.wake();
            }
            tree.is_riding()
        });
    }

    /// Takes the riders to where their carriers will be after this step.
    pub(super) fn carry_riders(&mut self, host: &mut dyn Host, dt: f32) {
        let survey = &self.scratch.survey;
        for slot in &survey.stepped {
            if self.user_tree(*slot).is_some_and(Tree::is_riding)
                && let Err(place) = self.riders.binary_search(slot)
            {
                self.riders.insert(place, *slot);
            }
        }
        for slot in &self.riders {
            let Some(tree) = self.slots[*slot].tree.as_deref_mut().filter(|tree| tree.is_riding()) else { continue };
            let Some((_, carrier)) = tree.carrier(host) else { continue };
            tree.carry(&carrier, dt);
            if !survey.visits.get(*slot).is_some_and(|visit| visit.is_stepped) {
                tree.surroundings.ride.weigh_down(host, &carrier, tree.mass);
            }
        }
    }

    /// Whether a sleeping tree has to be tried: its bed has changed, or something near it moves or leans on it.
    pub(super) fn is_disturbed(&self, slot: usize, host: &dyn Host, dt: f32) -> bool {
        let Some(tree) = self.user_tree(slot).filter(|tree| tree.is_stepped() && tree.is_asleep()) else {
            return false;
        };
        let (carrier, own) = (tree.carrier(host), tree.world_bounds());
        let is_still = |state: &ColliderState| !state.is_moving() && state.surface_velocity == Vec3::ZERO;
        let has_changed = |(id, was): &(ColliderId, Placement)| {
            host.collider(*id).is_none_or(|state| state.placement != *was || !is_still(&state))
        };
        let mut is_disturbed = self.is_tied(self.id(slot))
            || match &carrier {
                None => tree.surroundings.bed.iter().any(has_changed),
                Some((_, carrier)) => {
                    let (bounds, capsules) = ([own.min.into(), own.max.into()], tree.capsules().map(|(_, at)| at));
                    tree.surroundings.ride.is_brushed(host, carrier, tree.groups, bounds, capsules)
                }
            };
        let (near, reach) = (own.grown((FASTEST_MOVER + tree.whole.velocity.length()) * dt), tree.reach(0.0, dt));
        host.movers(near.min.into(), near.max.into(), tree.filter(), &mut |id, min, max| {
            if is_disturbed || carrier.is_some_and(|(carrier, _)| carrier == id) {
                return;
            }
            let Some(state) = host.collider(id) else { return };
            let moves = match &carrier {
                None => state.is_moving(),
                Some((_, carrier)) if state.body.is_some() && state.body == carrier.body => return,
                Some((_, carrier)) => {
                    state.velocity_at(state.center).distance(carrier.velocity_at(state.center)) > Ride::STILL
                        || state.angular_velocity.distance(carrier.angular_velocity) > Ride::STILL
                }
            };
            let leans = || self.prop(state.body.unwrap_or(BodyId(id.0))).is_some_and(|(_, prop)| prop.is_pushed);
            let bounds = Bounds::new(min - tree.origin, max - tree.origin);
            is_disturbed = reach.toward(&state).overlaps(bounds) && (moves || leans());
        });
        is_disturbed
    }
}

impl Tree {
    /// Whether it is asleep on something that can move, and goes along with that.
    pub(super) fn is_riding(&self) -> bool {
        self.is_asleep() && self.surroundings.ride.carrier.is_some()
    }

    /// What it rides; or if it is awake, what it touches and could ride.
    fn carrier(&self, host: &dyn Host) -> Option<Carrier> {
        if self.is_asleep() {
            return self.surroundings.ride.carrier.and_then(|id| Some((id, host.collider(id)?)));
        }
        let moving = self.touched().filter(|(neighbor, _)| !neighbor.is_still());
        let mut states = moving.filter_map(|(neighbor, _)| Some((neighbor.id, host.collider(neighbor.id)?)));
        states.find(|(_, state)| Ride::can_carry(state, self.mass))
    }

    /// The scenery that pushed on it in the last step, and where, from its origin.
    fn touched(&self) -> impl Iterator<Item = (&Neighbor, Vec3)> {
        self.touches.iter().filter_map(|touch| {
            let neighbor = self.surroundings.neighbors.iter().find(|near| touch.other == Other::Collider(near.id))?;
            Some((neighbor, touch.point - self.origin))
        })
    }

    /// The speed of its fastest point over `ground`, m/s.
    fn speed_over(&self, ground: &ColliderState) -> f32 {
        if !ground.is_moving() {
            return self.whole.velocity.length() + self.speeds.inner;
        }
        self.links.iter().enumerate().fold(0.0, |fastest, (i, link)| {
            let reach: f32 = self.aims[i / BLOCK].reach.get(i);
            let travel = link.motion.linear.distance(ground.velocity_at(self.origin + link.center()));
            fastest.max(travel + link.motion.angular.distance(ground.angular_velocity) * reach)
        })
    }

    /// Whether it is slow over `ground`, and the level around it goes with that.
    fn rests_on(&self, carrier: Option<&Carrier>, ground: &ColliderState) -> bool {
        let goes_along = |(neighbor, point): (&Neighbor, Vec3)| {
            let velocity = neighbor.velocity_at(point) + neighbor.surface_velocity;
            neighbor.is_loose || velocity.distance(ground.velocity_at(self.origin + point)) < SAME_VELOCITY
        };
        let is_steady = match carrier {
            None => self.surroundings.neighbors.iter().all(|neighbor| neighbor.is_loose || neighbor.is_still()),
            Some(_) => self.touched().all(goes_along),
        };
        is_steady && self.speed_over(ground) < SLEEPING_SPEED * self.whole.size.sqrt()
    }

    fn fall_asleep(&mut self, host: &dyn Host, carrier: Option<&Carrier>) {
        if self.is_riding() {
            return;
        }
        let was_awake = std::mem::replace(&mut self.activity, Activity::Asleep) == Activity::Awake;
        let (around, origin) = (&mut self.surroundings, self.origin);
        if let Some((id, state)) = carrier.filter(|_| was_awake) {
            let bodies = self.links.iter().map(|link| link.body(origin).placement);
            let touches = self.touches.iter().map(|touch| match touch.other {
                Other::Collider(id) => (Some(id), touch.impulse),
                Other::Link(_) => (None, touch.impulse),
            });
            let friction = self.colliders.iter().fold(f32::MAX, |least, own| least.min(own.friction));
            around.ride.start(host, (*id, state), bodies, touches, friction);
            _ = around.ride.advance(host);
            return;
        }
        around.ride.carrier = None;
        around.bed.clear();
        around
            .bed
            .extend(around.neighbors.iter().filter_map(|near| Some((near.id, host.collider(near.id)?.placement))));
        for link in &mut self.links {
            (link.motion.linear, link.motion.angular) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.refresh();
    }

    /// Puts it where it lies on `carrier` after `dt` seconds, with that one's velocity.
    fn carry(&mut self, carrier: &ColliderState, dt: f32) {
        let after = carrier.placement_after(dt);
        let (offset, spin) = (after.position - self.origin, carrier.angular_velocity);
        let pivot = offset + after.rotation * carrier.placement.inverse_transform_point(carrier.center);
        let velocity = carrier.velocity_at(carrier.center);
        for (link, place) in self.links.iter_mut().zip(self.surroundings.ride.places()) {
            link.motion.position = offset + after.rotation * place.position;
            link.motion.rotation = (after.rotation * place.rotation).normalize();
            (link.motion.linear, link.motion.angular) = (velocity + spin.cross(link.center() - pivot), spin);
        }
        self.recenter();
        self.refresh();
    }

    /// Whether the step of `dt` seconds in which a sleeping tree was tried has moved it, or had
    /// the level scrape along it.
    pub(super) fn is_woken(&self, dt: f32) -> bool {
        let waking = (WAKING_FALL * self.whole.gravity.length() * dt).max(WAKING_SPEED);
        let (around, ride) = (&self.surroundings, self.surroundings.ride.carrier);
        let carrier = around.neighbors.iter().find(|neighbor| Some(neighbor.id) == ride);
        let riding = |point: Vec3| ride.map_or(Vec3::ZERO, |_| around.ride.velocity_at(self.origin + point));
        let scrapes = |(neighbor, point): (&Neighbor, Vec3)| {
            let own = carrier.map_or(riding(point), |own| own.velocity_at(point));
            let velocity = neighbor.velocity_at(point) + neighbor.surface_velocity;
            !neighbor.is_loose && velocity.distance(own) > SAME_VELOCITY
        };
        self.links.iter().any(|link| link.motion.linear.distance(riding(link.center())) > waking)
            || self.touched().any(scrapes)
    }
}
