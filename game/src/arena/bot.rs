//! An arena bot: it fetches props and power-ups, throws at whoever is standing, and lays hands on whoever comes close.
//! It walks round the traps unless it is being careless, and now and then takes the way over the ledge.

use super::hands::{ARM_RANGE, GUN_RANGE};
use super::props::Stuff;
use super::{Arena, ArenaInput, angle_off};
use crate::TICK;
use sinew_fighter::{Fighter, Random};
use sinew_rig::glam::{Vec3, vec3};

#[derive(Clone, Debug)]
pub(super) struct Bot {
    random: Random,
    /// Seconds until it next pulls the trigger.
    hesitation: f32,
    /// How far its aim is off, in metres.
    error: Vec3,
    /// Whether it would rather grab than shove.
    grabby: bool,
    /// Whether it has forgotten the traps for the moment.
    careless: bool,
    /// Seconds for which it still steps around something in its way.
    detour: f32,
    tour: Option<Tour>,
    /// Seconds until it thinks of the ledge again.
    tour_in: f32,
}

/// A walk along the arena's `high_road`.
#[derive(Clone, Copy, Debug)]
struct Tour {
    /// The point that it is heading for, and the step to the one after: 1 or -1.
    point: usize,
    onward: isize,
    /// Seconds until it gives up on that point.
    patience: f32,
}

impl Bot {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let (hesitation, tour_in) = (random.range(0.2, 1.0), random.range(3.0, 30.0));
        Self { random, hesitation, error: Vec3::ZERO, grabby: false, careless: false, detour: 0.0, tour: None, tour_in }
    }

    pub fn think(&mut self, index: usize, arena: &Arena) -> ArenaInput {
        let (own, hands) = (arena.game.fighter(index), &arena.hands[index]);
        let (here, chest) = (own.position(), own.chest());
        let cost = |other: &Fighter| other.position().distance(here) + if other.is_on_feet() { 0.0 } else { 30.0 };
        let others = arena.game.fight.fighters().filter(|other| other.id() != own.id());
        let Some(foe) = others.min_by(|a, b| cost(a).total_cmp(&cost(b))) else { return ArenaInput::default() };
        let level = |at: Vec3| (at.y - here.y).abs() < 1.0;
        let in_view = |at: Vec3| arena.game.ray(chest, at - chest).is_none();
        let lined_up = |at: Vec3| angle_off(own, at - here) < 0.25 && in_view(at);
        let toward = |at: Vec3| (at - here).with_y(0.0).normalize_or_zero();
        let pickup = arena
            .pickups
            .iter()
            .find(|pickup| pickup.gone_for <= 0.0 && level(pickup.at) && pickup.at.distance(here) < 4.5);
        let cost = |&(prop, at): &(usize, Vec3)| {
            at.distance(here) - if arena.props[prop].stuff == Stuff::Barrel { 3.0 } else { 0.0 }
        };
        let props =
            (0..arena.props.len()).filter_map(|prop| Some((prop, arena.free_prop(prop).filter(|&at| level(at))?)));
        let (prop, distance) = (props.min_by(|a, b| cost(a).total_cmp(&cost(b))), foe.position().distance(here));
        let clear_shot = self.hesitation <= 0.0 && foe.is_on_feet() && lined_up(foe.chest());

        let mut input = ArenaInput { aim: Some(foe.chest() + self.error), ..ArenaInput::default() };
        self.hesitation -= TICK;
        if hands.holding.is_some() {
            // Backward, toward the traps in the middle.
            (input.grab, input.travel) = (true, toward(Vec3::ZERO));
        } else if let Some(point) = self.tour(own, arena, hands.lifted.is_some()) {
            input.travel = toward(pickup.filter(|_| here.y > 1.5).map_or(point, |pickup| pickup.at));
            // It saves what it carries for a throw from the top.
            if hands.lifted.is_some() && here.y > 1.5 {
                input.fire = clear_shot;
            } else {
                input.aim = Some(chest + input.travel * 5.0);
            }
        } else if hands.lifted.is_some() {
            let far = distance > 8.0 || !in_view(foe.chest());
            let aside = Vec3::Y.cross(toward(foe.position())) * self.error.x.signum();
            input.travel = if far { toward(foe.position()) } else { aside };
            input.fire = clear_shot && distance < 11.0;
        } else if let Some(pickup) = pickup {
            (input.travel, input.aim) = (toward(pickup.at), Some(pickup.at + Vec3::Y));
        } else if let Some((_, at)) = prop.filter(|_| distance > 2.5 || !foe.is_on_feet() || self.hesitation > 0.3) {
            input.aim = Some(at);
            input.fire = self.hesitation <= 0.0 && at.distance(chest) < GUN_RANGE - 2.0 && lined_up(at);
            let closer = at.distance(here) > 3.5 || !lined_up(at) && at.distance(here) > 1.5;
            input.travel = if closer { toward(at) } else { Vec3::ZERO };
        } else {
            input.travel = toward(foe.position());
            let near = distance < ARM_RANGE - 0.1 && self.hesitation <= 0.0;
            (input.grab, input.shove) = (near && self.grabby, near && !self.grabby);
        }
        if input.fire || input.shove || (self.hesitation < -2.0 && hands.holding.is_none()) {
            let random = &mut self.random;
            (self.hesitation, self.grabby, self.careless) =
                (random.range(0.9, 2.2), random.chance(0.4), random.chance(0.1));
            self.error = vec3(random.range(-0.6, 0.6), random.range(-0.2, 0.2), random.range(-0.6, 0.6));
        }
        self.detour = if own.is_blocked() && distance > ARM_RANGE { 0.6 } else { self.detour - TICK };
        if self.detour > 0.0 {
            input.travel = Vec3::Y.cross(input.travel);
        }
        if !self.careless && hands.holding.is_none() && here.y < 0.5 {
            input.travel = arena.traps.iter().fold(input.travel, |way, trap| skirt(way, here, trap.movement.danger()));
        }
        input
    }

    /// The next point of the way over the ledge, while it is taking that. It sets out with something to throw, and
    /// also takes it to come down from wherever it was thrown.
    fn tour(&mut self, own: &Fighter, arena: &Arena, armed: bool) -> Option<Vec3> {
        let (road, here) = (&arena.high_road, own.position());
        self.tour_in -= TICK;
        if !own.state().takes_input() {
            self.tour = None;
            return None;
        }
        let raised = here.y > 0.5;
        if self.tour.is_none() && (raised || armed && self.tour_in <= 0.0) {
            let near = |a: &usize, b: &usize| road[*a].distance(here).total_cmp(&road[*b].distance(here));
            let ways_in = (0..road.len()).filter(|&point| raised || point == 0 || point == road.len() - 1);
            let point = ways_in.min_by(near)?;
            self.tour = Some(Tour { point, onward: if 2 * point < road.len() { 1 } else { -1 }, patience: 8.0 });
            self.tour_in = self.random.range(25.0, 50.0);
        }
        let mut tour = self.tour.take().filter(|tour| tour.patience > 0.0)?;
        tour.patience -= TICK;
        if (road[tour.point] - here).with_y(0.0).length() < 0.6 {
            let point = tour.point.checked_add_signed(tour.onward).filter(|&point| point < road.len())?;
            tour = Tour { point, patience: 8.0, ..tour };
        }
        self.tour = Some(tour);
        Some(road[tour.point])
    }
}

/// Bends a way from `here` round a circle on the ground, or out of it.
fn skirt(way: Vec3, here: Vec3, (centre, radius): (Vec3, f32)) -> Vec3 {
    let offset = (here - centre).with_y(0.0);
    let (room, outward) = (offset.length() - radius, offset.normalize_or(Vec3::X));
    // A circle at another height is no danger, and a runner needs a metre to turn.
    if (centre.y - here.y).abs() > 1.5 || room > 1.0 || room > 0.0 && way.dot(outward) >= 0.0 {
        return way;
    }
    let around = Vec3::Y.cross(outward);
    (around * way.length().copysign(way.dot(around)) + outward * (0.6 - 2.0 * room).max(0.0)).clamp_length_max(1.0)
}
