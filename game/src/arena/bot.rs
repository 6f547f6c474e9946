//! An arena bot: it fetches props and power-ups, throws at the nearest dummy, and lays hands on whoever comes close.

use super::hands::{ARM_RANGE, GUN_RANGE};
use super::props::Stuff;
use super::{Arena, ArenaInput};
use crate::TICK;
use crate::sim::{Random, ray};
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
    /// Seconds for which it still steps around something in its way.
    detour: f32,
}

impl Bot {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        Self { hesitation: random.range(0.2, 1.0), random, error: Vec3::ZERO, grabby: false, detour: 0.0 }
    }

    pub fn think(&mut self, index: usize, arena: &Arena) -> ArenaInput {
        let (own, hands) = (&arena.game.fighters[index], &arena.hands[index]);
        let Some(foe) = own.foe else { return ArenaInput::default() };
        let (here, chest) = (own.position(), own.chest());
        let level = |at: Vec3| (at.y - here.y).abs() < 1.0;
        let lined_up = |at: Vec3| {
            own.mover.angle_to(at - here).abs() < 0.25 && ray(&arena.game.world, chest, at - chest).is_none()
        };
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
        let (prop, distance) = (props.min_by(|a, b| cost(a).total_cmp(&cost(b))), foe.position.distance(here));

        let mut input = ArenaInput { aim: Some(foe.chest + self.error), ..ArenaInput::default() };
        self.hesitation -= TICK;
        if hands.holding.is_some() {
            // Backward, toward the traps in the middle.
            (input.grab, input.travel) = (true, toward(Vec3::ZERO));
        } else if hands.lifted.is_some() {
            input.travel = if distance > 6.0 || !lined_up(foe.chest) { toward(foe.position) } else { Vec3::ZERO };
            input.fire = self.hesitation <= 0.0 && distance < 9.0 && lined_up(foe.chest);
        } else if let Some(pickup) = pickup {
            (input.travel, input.aim) = (toward(pickup.at), Some(pickup.at + Vec3::Y));
        } else if let Some((_, at)) =
            prop.filter(|_| distance > 2.5 || arena.game.fighters[foe.index].ragdoll.state().is_down())
        {
            input.aim = Some(at);
            input.fire = self.hesitation <= 0.0 && at.distance(chest) < GUN_RANGE - 2.0 && lined_up(at);
            input.travel = if at.distance(here) > 3.5 || !lined_up(at) && at.distance(here) > 1.5 {
                toward(at)
            } else {
                Vec3::ZERO
            };
        } else {
            input.travel = toward(foe.position);
            let near = distance < ARM_RANGE - 0.1;
            (input.grab, input.shove) = (near && self.grabby, near && !self.grabby);
        }
        if input.fire || (self.hesitation < -2.0 && hands.holding.is_none()) {
            let random = &mut self.random;
            (self.hesitation, self.grabby) = (random.range(0.6, 1.6), random.chance(0.4));
            self.error = vec3(random.range(-0.4, 0.4), random.range(-0.2, 0.2), random.range(-0.4, 0.4));
        }
        self.detour = if own.mover.blocked && distance > ARM_RANGE { 0.6 } else { self.detour - TICK };
        if self.detour > 0.0 {
            input.travel = Vec3::Y.cross(input.travel);
        }
        input
    }
}
