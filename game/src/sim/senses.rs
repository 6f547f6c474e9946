//! What fighters know of each other: the nearest opponent, a blow on its way, and what a bot sees.

use super::bot::Sight;
use super::fighter::Foe;
use super::{Game, Intent};
use sinew_combat::Phase;
use sinew_rig::glam::Vec3;
use sinew_traces::Threat;

/// Opponents are looked for afresh once in this many ticks.
const LOOK_AROUND: usize = 30;
/// How many fighters on either side of one, along a strip of ground, are candidates.
const NEIGHBOURS: usize = 8;
/// The width of such a strip, in metres.
const STRIP: f32 = 6.0;

impl Game {
    /// Gives every fighter its opponent and its intent: a player's from `players`, a bot's from its own head.
    pub(crate) fn think(&mut self, players: &[Intent]) {
        self.find_foes();
        for index in 0..self.fighters.len() {
            let fighter = &self.fighters[index];
            self.fighters[index].intent = match (&mut self.bots[index], fighter.foe) {
                (Some(bot), Some(foe)) => {
                    let foe = &self.fighters[foe.index];
                    let here = fighter.position();
                    let fire =
                        self.missiles.fires.iter().map(|fire| here - fire.centre).find(|away| away.length() < 1.6);
                    let inward = -here * (here.length() - self.level.open_radius).max(0.0) * 0.1;
                    bot.think(&Sight {
                        own: &self.combat[fighter.id],
                        foe: &self.combat[foe.id],
                        arms: [fighter.arms, foe.arms],
                        traits: &fighter.kind.traits,
                        to_foe: (foe.position() - here).with_y(0.0),
                        range: fighter.kind.range(),
                        to_open: fire
                            .map_or(inward.clamp_length_max(0.6), |away| away.normalize_or(Vec3::X) * 2.0)
                            .with_y(0.0),
                        blocked: fighter.mover.blocked
                            || super::ray(&self.world, fighter.chest(), foe.chest() - fighter.chest()).is_some(),
                    })
                }
                (Some(_), None) => Intent::default(),
                (None, _) => players.get(index).copied().unwrap_or_default(),
            };
        }
    }

    /// Notes where each fighter's opponent is: the nearest one, and a living one before a dead one.
    pub(crate) fn find_foes(&mut self) {
        let (fighters, order) = (&mut self.fighters, &mut self.scratch.order);
        order.clear();
        let place = |at: Vec3| [(at.z / STRIP).round() as i32, (at.x * 100.0) as i32];
        order.extend(fighters.iter().map(|fighter| (place(fighter.position()), fighter.id.index())));
        order.sort_unstable();
        for (place, &(_, index)) in order.iter().enumerate() {
            let (own, due) = (&fighters[index], (self.summary.ticks as usize + index).is_multiple_of(LOOK_AROUND));
            let rules = |other: usize| &self.combat[fighters[other].id];
            let cost = |other: usize| {
                fighters[other].position().distance(own.position()) + if rules(other).is_alive() { 0.0 } else { 1e3 }
            };
            let near = order[place.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS + 1).map(|near| near.1);
            let near = near.chain(own.foe.map(|foe| foe.index));
            let nearest = || {
                near.filter(|&other| rules(other).team() != rules(index).team())
                    .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            };
            let foe = own.foe.map(|foe| foe.index).filter(|_| !due).or_else(nearest);
            fighters[index].foe = foe.map(|index| Foe::of(index, &fighters[index]));
        }
    }

    /// The blow or the arrow that a guarding fighter sees coming.
    pub(super) fn threat(&self, index: usize) -> Option<Threat> {
        let defender = Some(&self.fighters[index]).filter(|fighter| self.combat[fighter.id].phase() == Phase::Guard)?;
        let attacker = &self.fighters[defender.foe?.index];
        let arrows =
            self.missiles.loosed.iter().filter(|missile| missile.by != defender.id && missile.flight.is_flying());
        let mut arrows = arrows.filter_map(|arrow| defender.reach().predict_projectile(&arrow.flight, 0.5).ok()?);
        let in_sight = defender.mover.angle_to(attacker.position() - defender.position()).abs() < 1.4;
        attacker.threat_to(&self.combat[attacker.id], defender).or_else(|| arrows.next()).filter(|_| in_sight)
    }
}
