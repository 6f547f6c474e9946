//! What fighters know of each other: the nearest opponent, a blow on its way, and what a bot sees.

use super::bot::Sight;
use super::fighter::Foe;
use super::{Fighter, Game, Intent, threads};
use rayon::prelude::*;
use sinew_combat::Phase;
use sinew_rig::glam::Vec3;
use sinew_traces::Threat;
use std::mem::take;

/// Opponents are looked for afresh once in this many ticks.
const LOOK_AROUND: usize = 30;

impl Game {
    /// Gives every fighter its opponent and its intent: a player's from `players`, a bot's from its own head.
    pub(crate) fn think(&mut self, players: &[Intent]) {
        self.find_foes();
        let (mut bots, mut intents) = (take(&mut self.bots), take(&mut self.scratch.intents));
        intents.resize(bots.len(), Intent::default());
        threads::each_indexed(bots.par_iter_mut().zip(&mut intents), |index, (bot, intent)| {
            *intent = match (bot, self.fighters[index].foe) {
                (Some(bot), Some(foe)) => bot.think(&self.sight(&self.fighters[index], &self.fighters[foe.index])),
                (Some(_), None) => Intent::default(),
                (None, _) => players.get(index).copied().unwrap_or_default(),
            };
        });
        self.fighters.iter_mut().zip(&intents).for_each(|(fighter, &intent)| fighter.intent = intent);
        (self.bots, self.scratch.intents) = (bots, intents);
    }

    /// What a bot knows of itself and its opponent.
    fn sight<'a>(&'a self, fighter: &'a Fighter, foe: &Fighter) -> Sight<'a> {
        let here = fighter.position();
        let fire = self.missiles.fires.iter().map(|fire| here - fire.centre).find(|away| away.length() < 1.6);
        let inward = -here * (here.length() - self.level.open_radius).max(0.0) * 0.1;
        Sight {
            own: &self.combat[fighter.id],
            foe: &self.combat[foe.id],
            arms: [fighter.arms, foe.arms],
            traits: &fighter.kind.traits,
            to_foe: (foe.position() - here).with_y(0.0),
            range: fighter.kind.range(),
            to_open: fire.map_or(inward.clamp_length_max(0.6), |away| away.normalize_or(Vec3::X) * 2.0).with_y(0.0),
            blocked: fighter.mover.blocked
                || super::ray(&self.world, fighter.chest(), foe.chest() - fighter.chest()).is_some(),
        }
    }

    /// Notes where each fighter's opponent is: the nearest one, and a living one before a dead one.
    pub(crate) fn find_foes(&mut self) {
        let (fighters, strips) = (&mut self.fighters, &mut self.scratch.strips);
        strips.fill(fighters.iter().map(Fighter::position));
        for (index, near) in strips.neighbours() {
            let (own, due) = (&fighters[index], (self.summary.ticks as usize + index).is_multiple_of(LOOK_AROUND));
            let rules = |other: usize| &self.combat[fighters[other].id];
            let cost = |other: usize| {
                fighters[other].position().distance(own.position()) + if rules(other).is_alive() { 0.0 } else { 1e3 }
            };
            let near = near.chain(own.foe.map(|foe| foe.index));
            let nearest = || {
                near.filter(|&other| rules(other).team() != rules(index).team())
                    .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            };
            let foe = own.foe.map(|foe| foe.index).filter(|_| !due).or_else(nearest);
            fighters[index].foe = foe.map(|index| Foe::of(index, &fighters[index]));
        }
    }

    /// Tells every fighter what its guard is to meet.
    pub(super) fn find_threats(&mut self) {
        let mut threats = take(&mut self.scratch.threats);
        threats.resize(self.fighters.len(), None);
        threads::each_indexed(threats.par_iter_mut(), |index, threat| *threat = self.threat(index));
        self.fighters.iter_mut().zip(&threats).for_each(|(fighter, &threat)| fighter.threat = threat);
        self.scratch.threats = threats;
    }

    /// The blow or the arrow that a guarding fighter sees coming.
    fn threat(&self, index: usize) -> Option<Threat> {
        let defender = Some(&self.fighters[index]).filter(|fighter| self.combat[fighter.id].phase() == Phase::Guard)?;
        let attacker = &self.fighters[defender.foe?.index];
        let arrows =
            self.missiles.loosed.iter().filter(|missile| missile.by != defender.id && missile.flight.is_flying());
        let mut arrows = arrows.filter_map(|arrow| defender.reach().predict_projectile(&arrow.flight, 0.5).ok()?);
        let in_sight = defender.mover.angle_to(attacker.position() - defender.position()).abs() < 1.4;
        attacker.threat_to(&self.combat[attacker.id], defender).or_else(|| arrows.next()).filter(|_| in_sight)
    }
}
