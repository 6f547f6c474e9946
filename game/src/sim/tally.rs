//! Counts what happens in a fight, tick by tick.

use super::{Counts, Score, Summary};
use sinew_combat::MatchResult;
use sinew_fighter::{Blow, Cause, Event, Fight, Kind, Outcome};

/// The counts of a game that is being played.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// All but the scores are up to date. Those are as at the start of this round.
    pub totals: Summary,
    /// This round's, for each fighter.
    fighters: Vec<Deeds>,
}

#[derive(Clone, Debug, Default)]
struct Deeds {
    strikes: u32,
    hits: u32,
    walked_m: f32,
    /// For each of its kind's clips.
    played: Vec<u32>,
}

impl Tally {
    /// Makes room for one more fighter.
    pub fn add(&mut self, kind: &Kind) {
        self.fighters.push(Deeds { played: vec![0; kind.clips().len()], ..Deeds::default() });
    }

    #[cfg(all(test, feature = "render"))]
    pub fn remove_last(&mut self) {
        self.fighters.pop();
    }

    /// Goes on from the rounds before.
    pub fn carry_over(&mut self, so_far: Summary) {
        self.totals = so_far;
    }

    /// Counts the tick that the fight has just played.
    pub fn note(&mut self, fight: &Fight) {
        self.totals.ticks += 1;
        for event in fight.events() {
            self.totals.events.note(event);
            match *event {
                Event::Played(id, clip) => self.fighters[id.index()].played[clip] += 1,
                Event::Swung(id) => self.fighters[id.index()].strikes += 1,
                Event::Blow(blow @ Blow { attacker: Some(id), outcome: Outcome::Hit, .. }) => {
                    self.fighters[id.index()].hits += u32::from(is_attack(&blow) && blow.target != Some(id));
                }
                _ => {}
            }
        }
        for (deeds, fighter) in self.fighters.iter_mut().zip(fight.fighters()) {
            deeds.walked_m += fighter.velocity().length() * fight.time_step();
        }
    }

    /// Notes the widest joint gap of a tick in metres, and whether all its numbers were finite.
    pub fn note_health(&mut self, joint_gap: f32, is_finite: bool) {
        self.totals.max_joint_gap_m = self.totals.max_joint_gap_m.max(joint_gap);
        self.totals.non_finite += u64::from(!is_finite);
    }

    /// The totals with this round's scores, for fighters of these names.
    pub fn summary<'a>(&self, fight: &Fight, names: impl Iterator<Item = &'a str>) -> Summary {
        let mut summary: Summary = self.totals.clone().lasting(self.totals.ticks, fight.time_step());
        summary.fighters.resize_with(self.fighters.len(), Score::default);
        let all = summary.fighters.iter_mut().zip(&self.fighters).zip(fight.fighters()).zip(names);
        for (((score, deeds), fighter), name) in all {
            let rules = fighter.rules();
            score.name = if score.name.is_empty() || score.name == name { name } else { "Opponents" }.into();
            score.height_m = fighter.kind().height();
            (score.dealt, score.received) = (score.dealt + rules.dealt(), score.received + rules.received());
            score.score = score.dealt - score.received;
            score.wins += u32::from(fight.combat().result() == Some(MatchResult::Winner(rules.team())));
            (score.strikes, score.hits) = (score.strikes + deeds.strikes, score.hits + deeds.hits);
            score.walked_m += deeds.walked_m;
            for (info, &times) in fighter.kind().clips().iter().zip(&deeds.played).filter(|(_, times)| **times > 0) {
                *score.played.entry(info.name.clone()).or_default() += times;
            }
        }
        summary
    }
}

impl Counts {
    fn note(&mut self, event: &Event) {
        match event {
            Event::Missed(_) => self.miss += 1,
            Event::Fell(_) => self.knockdown += 1,
            Event::GotUp(_) => self.get_up += 1,
            Event::Threw(_) => self.throw += 1,
            Event::Exploded { .. } => self.explosion += 1,
            Event::Blow(blow) if matches!(blow.cause, Cause::Trap(_)) => self.trap_hit += 1,
            Event::Blow(blow) if is_attack(blow) => match blow.outcome {
                Outcome::Hit => self.hit += 1,
                Outcome::Dodged => self.miss += 1,
                Outcome::Parry => self.parry += 1,
                Outcome::World => self.world_hit += 1,
                _ => self.block += 1,
            },
            _ => {}
        }
    }
}

/// A fire burns in every tick, a shove does no harm, and a trap has a count of its own.
fn is_attack(blow: &Blow) -> bool {
    !matches!(blow.cause, Cause::Hazard(_) | Cause::Shove | Cause::Trap(_))
}
