//! What fighters know of each other: the nearest opponent, and a blow that is coming.

use super::Fight;
use crate::fighter::{Mark, Senses};
use crate::{Detail, Fighter, FighterId, Style, Target};
use sinew_combat::Phase;
use sinew_rig::Threat;
use sinew_rig::glam::Vec3;

/// Opponents are looked for afresh this often, in seconds, within each of these many body heights in turn.
const LOOK_AROUND: f32 = 0.5;
const SEARCH: [f32; 4] = [2.0, 8.0, 32.0, f32::INFINITY];
/// [`Target::Nearest`] is faced within this many body heights.
const ENGAGED: f32 = 7.0;
/// A low shot goes this fraction of the way from the chest to the ground.
const LOW_SHOT: f32 = 0.6;
/// A guard sees what is within this many radians of straight ahead, and a missile this many seconds ahead.
const FIELD_OF_VIEW: f32 = 1.4;
const MISSILE_FORESIGHT: f32 = 0.5;
/// A fighter of low detail to whom nothing is happening is posed once in this many ticks.
const LOW_DETAIL_TICKS: u64 = 4;

impl Fight {
    /// Whether a blow of `attacker`'s counts on `other`.
    pub(super) fn are_opponents(&self, attacker: &Fighter, other: &Fighter) -> bool {
        attacker.id != other.id && (attacker.rules.team() != other.rules.team() || self.combat.rules().friendly_fire)
    }

    /// The fighter that `fighter` faces and aims at.
    pub(super) fn target_of(&self, fighter: &Fighter) -> Option<&Fighter> {
        let opponent: &Fighter = self.get(fighter.opponent?)?;
        let range: f32 = ENGAGED * fighter.body().height.max(opponent.body().height);
        match fighter.intent.target {
            Target::Fighter(id) if id == opponent.id => Some(opponent),
            Target::Nearest if opponent.is_alive() && opponent.position().distance(fighter.position()) < range => {
                Some(opponent)
            }
            _ => None,
        }
    }

    /// The nearest fighter of another team than `id`'s, the living before the dead, as of the start of the last tick.
    pub fn nearest_opponent(&self, id: FighterId) -> Option<FighterId> {
        let own: &Fighter = self.get(id)?;
        let mut best: Option<(bool, f32, FighterId)> = None;
        for heights in SEARCH {
            self.crowd.within(own.position(), heights * own.body().height, |index| {
                let Some(other) = self.at(index).filter(|other| other.rules.team() != own.rules.team()) else { return };
                let candidate = (!other.is_alive(), other.position().distance(own.position()), other.id);
                best = best.filter(|best| *best < candidate).or(Some(candidate));
            });
            if best.is_some_and(|(is_dead, ..)| !is_dead) {
                break;
            }
        }
        best.map(|(.., id)| id)
    }

    pub(super) fn find_opponents(&mut self) {
        self.crowd.place(self.fighters.iter().flatten());
        let period: u64 = (LOOK_AROUND / self.dt) as u64;
        for index in 0..self.fighters.len() {
            let Some(own) = self.at(index) else { continue };
            let is_due: bool = (self.ticks + index as u64).is_multiple_of(period) || own.intent.press.is_some();
            // An attack keeps its target.
            let kept =
                own.opponent.filter(|&id| self.get(id).is_some() && (!is_due || own.seconds_to_strike().is_some()));
            let opponent: Option<FighterId> = match own.intent.target {
                Target::Fighter(id) if id != own.id && self.get(id).is_some() => Some(id),
                _ => kept.or_else(|| self.nearest_opponent(own.id)),
            };
            self.fighters[index].iter_mut().for_each(|own| own.opponent = opponent);
        }
    }

    pub(super) fn update_senses(&mut self) {
        for index in 0..self.fighters.len() {
            let Some(senses) = self.at(index).map(|own| self.senses(own)) else { continue };
            let is_due: bool = (self.ticks + index as u64).is_multiple_of(LOW_DETAIL_TICKS);
            let Some(own) = &mut self.fighters[index] else { continue };
            (own.senses, own.progress.to_predict) = (senses, own.rules.window().is_some());
            own.progress.is_skipped = own.detail == Detail::Low && !is_due && own.is_undisturbed();
        }
        for index in 0..self.fighters.len() {
            let attacker = self.at(index).filter(|attacker| attacker.seconds_to_strike().is_some());
            let Some((attacker, defender)) =
                attacker.and_then(|attacker| Some((attacker, self.get(attacker.opponent?)?)))
            else {
                continue;
            };
            let threat: Option<Threat> =
                sees(defender, attacker.position()).then(|| attacker.threat_to(defender)).flatten();
            let (index, is_open) = (defender.id.index(), attacker.rules.window().is_some());
            let Some(defender) = &mut self.fighters[index] else { continue };
            defender.senses.threat =
                threat.into_iter().chain(defender.senses.threat).min_by(|a, b| a.time.total_cmp(&b.time));
            defender.progress.is_skipped = false;
            defender.progress.to_predict |= is_open;
        }
    }

    fn senses(&self, own: &Fighter) -> Senses {
        let mut senses = Senses { threat: self.missile_threat(own), ..Senses::default() };
        if let Some(target) = self.target_of(own) {
            let is_low: bool = own.loadout().style() == Style::Thrown || own.aims_low;
            senses.facing = Some(target.position());
            senses.watched = Some(target.head());
            senses.missile_target = Some(target.chest().lerp(target.position(), if is_low { LOW_SHOT } else { 0.0 }));
            senses.mark = own.mark_on(target);
        } else if let Target::Point(point) = own.intent.target {
            (senses.facing, senses.watched, senses.missile_target) = (Some(point), Some(point), Some(point));
            senses.mark = Some(Mark { body: None, point });
        }
        senses
    }

    fn missile_threat(&self, defender: &Fighter) -> Option<Threat> {
        let flying = self.missiles.loosed.iter().filter(|missile| missile.by != defender.id && missile.is_flying());
        let mut seen = flying.filter(|missile| sees(defender, missile.position()));
        seen.find_map(|missile| {
            defender.guard_volume().predict_projectile(&missile.seen_by(defender), MISSILE_FORESIGHT).ok()?
        })
    }
}

/// Whether `defender` is guarding, and would see something that comes from `point`.
fn sees(defender: &Fighter, point: Vec3) -> bool {
    let local: Vec3 = defender.root().inverse_transform_point(point);
    defender.rules.phase() == Phase::Guard && crate::math::heading(local).abs() < FIELD_OF_VIEW
}
