//! The start of a step: what each tree may touch, and so which trees form islands.
//!
//! The search starts from the trees that are awake, and takes in the sleeping ones that they touch. Those are stepped
//! too, as a trial, and wake if that moves them. So a pile wakes as far as it is really disturbed.

use super::bounds::Bounds;
use super::grip::{End, Tie};
use super::group::{SLACK, WHIP};
use super::link::Scenery;
use super::narrow::nearest_shares;
use super::scenery::Reach;
use super::tree::Tree;
use super::{Solver, TreeId};
use crate::glam::{Vec3, Vec3A};
use crate::host::{BodyId, ColliderId, ColliderState, Filter, Host};

/// Props and moving parts of the level are looked for as far as they would come in a step at this speed, m/s.
pub(super) const FASTEST_MOVER: f32 = 60.0;

/// A tree with a point that is faster than this is lost, m/s.
const FASTEST_TREE: f32 = 2e4;

/// One slot's part in this step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Visit {
    pub is_stepped: bool,
    is_searched: bool,
    /// Another slot of its island, or its own if it names the island.
    pub leader: usize,
    /// For a leader, the fastest that two members of its island close on each other, m/s.
    pub speed: f32,
    /// The fastest that it closes on the level, m/s.
    pub impact: f32,
    /// The part of space, from its origin, from which moving scenery may reach it.
    movers: Bounds,
    /// Its place in its job.
    pub member: usize,
}

/// What a step has found out.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub visits: Vec<Visit>,
    /// The slots that are stepped.
    pub stepped: Vec<usize>,
    /// Trees that may touch if they are in one island, the lower slot first.
    pub pairs: Vec<[usize; 2]>,
    pub ties: Vec<Tie>,
    near: Vec<usize>,
    movers: Vec<(ColliderId, Bounds)>,
}

impl Survey {
    fn include(&mut self, slot: usize) {
        if self.visits.len() <= slot {
            self.visits.resize(slot + 1, Visit::default());
        }
        if !self.visits[slot].is_stepped {
            self.visits[slot] = Visit { is_stepped: true, leader: slot, movers: Bounds::EMPTY, ..Visit::default() };
            self.stepped.push(slot);
        }
    }

    /// The lowest slot of a slot's island.
    pub fn leader(&mut self, mut slot: usize) -> usize {
        while self.visits[slot].leader != slot {
            self.visits[slot].leader = self.visits[self.visits[slot].leader].leader;
            slot = self.visits[slot].leader;
        }
        slot
    }

    fn join(&mut self, a: usize, b: usize, speed: f32) {
        self.include(b);
        let (a, b) = (self.leader(a), self.leader(b));
        let speed = speed.max(self.visits[a].speed).max(self.visits[b].speed);
        (self.visits[a.max(b)].leader, self.visits[a.min(b)].speed) = (a.min(b), speed);
    }
}

impl Tree {
    /// How far its links may go in a step, beyond its centre of mass's own way, m. `speed` is that of an impact.
    fn spread(&self, speed: f32, dt: f32) -> f32 {
        SLACK * self.whole.size + (self.speeds.inner + self.speeds.lurch + WHIP * speed) * dt
    }

    pub(super) fn reach(&self, speed: f32, dt: f32) -> Reach {
        Reach {
            origin: self.origin,
            bounds: self.bounds.grown(self.spread(speed, dt)),
            velocity: self.whole.velocity,
            dt,
        }
    }

    pub(super) fn filter(&self) -> Filter {
        Filter::LEVEL_AND_PROPS.with_groups(self.groups)
    }

    /// How fast it may strike something that moves at `velocity`. What pins make it do is no impact.
    fn closing_speed(&self, velocity: Vec3, is_level: bool) -> f32 {
        let is_led = is_level && self.whole.hold >= 1.0;
        self.speeds.stray + if is_led { 0.0 } else { self.whole.velocity.distance(velocity) }
    }

    /// Whether any two colliders may come within `margin` while `other` moves by `travel` relative to this tree.
    fn may_meet(&self, other: &Self, travel: Vec3A, margin: f32) -> bool {
        let (offset, reach) = (Vec3A::from(other.origin - self.origin), margin + travel.length());
        self.colliders.iter().zip(&self.placed).any(|(own, a)| {
            let near = a.bounds.translated(-offset).swept(-travel).grown(margin);
            near.overlaps(other.bounds)
                && other.colliders.iter().zip(&other.placed).any(|(theirs, b)| {
                    let is_close = || {
                        let (s, t) = nearest_shares([a.a, a.b], [b.a + offset, b.b + offset]);
                        a.a.lerp(a.b, s).distance(b.a.lerp(b.b, t) + offset) < a.radius + b.radius + reach
                    };
                    near.overlaps(b.bounds) && own.can_meet(theirs) && is_close()
                })
        })
    }
}

impl Solver {
    /// Finds the trees that are stepped, their islands, and the scenery around each.
    pub(super) fn survey(&mut self, host: &dyn Host, dt: f32) {
        self.drop_lost_grips(host);
        self.check_rides(host);
        self.index_trees(host.gravity(), dt);
        let survey = &mut self.scratch.survey;
        survey.stepped.drain(..).for_each(|slot| survey.visits[slot] = Visit::default());
        survey.pairs.clear();
        survey.pairs.reserve(self.slots.len());
        survey.ties.clear();
        for slot in 0..self.slots.len() {
            if self.user_tree(slot).is_some_and(|tree| tree.is_stepped() && (!tree.is_asleep() || tree.is_roused))
                || self.is_disturbed(slot, host, dt)
            {
                self.scratch.survey.include(slot);
            }
        }
        let mut next = 0;
        while let Some(slot) = self.scratch.survey.stepped.get(next).copied() {
            if self.user_tree(slot).is_some() {
                self.find_trees(slot, dt);
                self.find_movers(slot, host, dt);
                self.find_grips(slot, host, dt);
            }
            next += 1;
        }
        for next in 0..self.scratch.survey.stepped.len() {
            self.collect_scenery(self.scratch.survey.stepped[next], host, dt);
        }
    }

    fn index_trees(&mut self, gravity: Vec3, dt: f32) {
        let trees = self.slots.iter_mut().enumerate().filter(|(_, slot)| slot.prop.is_none());
        let stepped = trees.filter_map(|(i, slot)| Some((i, slot.tree.as_mut().filter(|tree| tree.is_stepped())?)));
        self.index.rebuild(stepped.map(|(slot, tree)| {
            if tree.is_stale {
                tree.refresh();
            }
            // It would be taken to touch everything for kilometres around.
            tree.is_lost = tree.whole.velocity.length() + tree.speeds.inner > FASTEST_TREE;
            if tree.is_lost {
                return (Bounds::EMPTY, slot);
            }
            tree.is_roused |= tree.whole.gravity != gravity;
            tree.whole.gravity = gravity;
            let spread = tree.spread(tree.speeds.stray, dt);
            (tree.world_bounds().swept((tree.whole.velocity * dt).into()).grown(spread), slot)
        }));
    }

    /// Joins a tree with those that it may touch.
    fn find_trees(&mut self, slot: usize, dt: f32) {
        let survey = &mut self.scratch.survey;
        survey.visits[slot].is_searched = true;
        let Some(tree) = self.slots[slot].tree.as_deref().filter(|tree| tree.layers.0 != 0 && tree.layers.1 != 0)
        else {
            return;
        };
        let near =
            tree.world_bounds().swept((tree.whole.velocity * dt).into()).grown(tree.spread(tree.speeds.stray, dt));
        survey.near.clear();
        survey.near.extend(self.index.near(near));
        for i in 0..survey.near.len() {
            let number = survey.near[i];
            let is_searched = survey.visits.get(number).is_some_and(|visit| visit.is_searched);
            let Some(other) = self.slots[number].tree.as_deref().filter(|_| !is_searched) else { continue };
            if tree.layers.0 & other.layers.1 == 0 || tree.layers.1 & other.layers.0 == 0 {
                continue;
            }
            survey.pairs.push([slot.min(number), slot.max(number)]);
            let travel = Vec3A::from(other.whole.velocity - tree.whole.velocity) * dt;
            let speed = tree.closing_speed(other.whole.velocity, other.whole.hold >= 1.0) + other.speeds.stray;
            let margin = tree.spread(0.0, dt) + other.spread(speed, dt);
            if tree.may_meet(other, travel, margin) {
                survey.join(slot, number, speed);
            }
        }
    }

    /// Notes the moving scenery that may reach a tree, and joins it with the props among that.
    fn find_movers(&mut self, slot: usize, host: &dyn Host, dt: f32) {
        let Some(tree) = self.slots[slot].tree.as_deref().filter(|tree| !tree.bounds.is_empty()) else { return };
        let (origin, reach) = (tree.origin, tree.reach(tree.speeds.stray, dt));
        let near = tree.world_bounds().grown((FASTEST_MOVER + tree.whole.velocity.length()) * dt);
        let movers = &mut self.scratch.survey.movers;
        movers.clear();
        host.movers(near.min.into(), near.max.into(), tree.filter(), &mut |id, min, max| {
            movers.push((id, Bounds::new(min - origin, max - origin)));
        });
        movers.sort_unstable_by_key(|(id, _)| *id);
        for i in 0..self.scratch.survey.movers.len() {
            let (id, bounds) = self.scratch.survey.movers[i];
            let Some(state) = host.collider(id).filter(ColliderState::is_valid) else { continue };
            let Some(tree) = self.user_tree(slot).filter(|_| reach.toward(&state).overlaps(bounds)) else { continue };
            let velocity = state.velocity_at(origin + Vec3::from(reach.bounds.center().clamp(bounds.min, bounds.max)));
            let (speed, travel) =
                (tree.closing_speed(velocity, false), Vec3A::from(tree.whole.velocity - velocity) * dt);
            let least = if state.kicked { Scenery::Kicked } else { Scenery::All };
            let near = bounds.swept(-travel).grown(tree.spread(speed, dt));
            let is_near = tree
                .colliders
                .iter()
                .zip(&tree.placed)
                .any(|(own, at)| own.scenery >= least && at.bounds.overlaps(near));
            let visit = &mut self.scratch.survey.visits[slot];
            visit.movers = visit.movers.union(reach.toward(&state));
            if state.mass.is_some() && is_near {
                let prop = self.use_prop(host, state.body.unwrap_or(BodyId(id.0)), &state, dt);
                self.scratch.survey.join(slot, prop, speed);
            }
        }
    }

    /// Joins a tree with what it holds and with those who hold it.
    fn find_grips(&mut self, slot: usize, host: &dyn Host, dt: f32) {
        for i in 0..self.grips.len() {
            let grip = self.grips[i];
            let held = TreeId::of(grip.held).map(|(tree, link)| (tree.slot(), link));
            let is_stepped = |slot: usize| self.user_tree(slot).is_some_and(Tree::is_stepped);
            if held.is_some_and(|(held, _)| held == slot) && is_stepped(grip.tree.slot()) {
                self.scratch.survey.join(slot, grip.tree.slot(), 0.0);
                continue;
            }
            if grip.tree.slot() != slot {
                continue;
            }
            let end = match (held, host.body(grip.held)) {
                (Some((tree, link)), _) if is_stepped(tree) => End::Link { tree, link, point: grip.point },
                (None, Some(state)) if state.mass.is_some() => {
                    let point = state.placement * grip.point - state.center;
                    End::Link { tree: self.use_prop(host, grip.held, &state, dt), link: 0, point }
                }
                (None, Some(state)) => {
                    let point = state.placement * grip.point;
                    End::Level { point, velocity: state.velocity_at(point) }
                }
                _ => continue,
            };
            if let End::Link { tree, .. } = end {
                self.scratch.survey.join(slot, tree, 0.0);
            }
            self.scratch.survey.ties.push(Tie { tree: slot, link: grip.link, anchor: grip.anchor, end });
        }
    }

    fn collect_scenery(&mut self, slot: usize, host: &dyn Host, dt: f32) {
        let (survey, props) = (&mut self.scratch.survey, &self.props);
        let leader = survey.leader(slot);
        let is_prop = self.slots[slot].prop.is_some();
        let Some(tree) = self.slots[slot].tree.as_deref_mut().filter(|_| !is_prop) else { return };
        if tree.colliders.iter().all(|collider| collider.scenery == Scenery::None) {
            return tree.surroundings.clear();
        }
        // An impact may throw a link as fast as the tree came, or as fast as what strikes it.
        let movers = survey.visits[slot].movers;
        let ground = tree.closing_speed(Vec3::ZERO, true).min(FASTEST_MOVER);
        let reach = tree.reach(survey.visits[leader].speed.max(ground), dt);
        let query = reach.bounds.swept((tree.whole.velocity * dt).into()).union(movers);
        let prop_of = |body: BodyId| props.binary_search_by_key(&body, |(id, _)| *id).ok().map(|i| props[i].1);
        let filter = tree.filter();
        tree.surroundings.collect(host, (query, filter), reach, |body| prop_of(body).is_some());
        tree.surroundings.neighbors.retain_mut(|neighbor| {
            neighbor.prop = prop_of(neighbor.body).unwrap_or(0);
            let is_stepped = survey.visits.get(neighbor.prop).is_some_and(|visit| visit.is_stepped);
            !neighbor.is_loose || (is_stepped && survey.leader(neighbor.prop) == leader)
        });
        let center = Vec3::from(tree.bounds.center());
        let speeds = tree.surroundings.neighbors.iter().filter(|neighbor| !neighbor.is_loose);
        let speed = speeds.map(|neighbor| tree.closing_speed(neighbor.velocity_at(center), true)).fold(0.0, f32::max);
        survey.visits[slot].impact = speed;
    }
}
