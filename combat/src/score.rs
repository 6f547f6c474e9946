//! Who has won.

use std::collections::BTreeMap;

use crate::{Combat, Event, Fighter, FighterId, Mode};

/// How a match ended. After it, blows still push but do no damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MatchResult {
    /// This team won.
    Winner(u32),
    /// The last fighters fell together, or the best teams have equal points.
    Draw,
}

impl Combat {
    /// How the match ended, once it has.
    pub fn result(&self) -> Option<MatchResult> {
        self.result
    }

    /// Seconds played.
    pub fn time(&self) -> f32 {
        self.time as f32
    }

    /// Seconds left of a timed match.
    pub fn time_left(&self) -> Option<f32> {
        match self.rules.mode {
            Mode::Timed(seconds) => Some((f64::from(seconds) - self.time).max(0.0) as f32),
            Mode::LastStanding | Mode::Endless => None,
        }
    }

    /// The points of a team: the sum of its fighters'.
    pub fn team_score(&self, team: u32) -> f32 {
        self.fighters().filter(|fighter| fighter.team == team).map(points).sum::<i128>() as f32 / POINT
    }

    /// Replaces the contents of `ranking` with all fighters, the living first and then by points, best first.
    pub fn rank(&self, ranking: &mut Vec<FighterId>) {
        ranking.clear();
        ranking.extend(self.fighters().map(Fighter::id));
        ranking.sort_unstable_by(|&a, &b| {
            (self[b].is_alive().cmp(&self[a].is_alive()))
                .then(self[b].score().total_cmp(&self[a].score()))
                .then(a.cmp(&b))
        });
    }

    pub(crate) fn check_result(&mut self) {
        if self.result.is_none() {
            self.result = match self.rules.mode {
                Mode::LastStanding => self.last_standing(),
                Mode::Endless => None,
                // Half a tick of slack: the time played is a sum of rounded ticks.
                Mode::Timed(seconds) => {
                    (self.time + 0.5 * f64::from(self.dt) >= f64::from(seconds)).then(|| self.most_points())
                }
            };
            self.events.extend(self.result.map(Event::MatchEnded));
        }
    }

    fn last_standing(&self) -> Option<MatchResult> {
        let mut teams = self.fighters().filter(|fighter| fighter.is_alive()).map(Fighter::team);
        match teams.next() {
            _ if !self.contested => None,
            Some(first) => teams.all(|team| team == first).then_some(MatchResult::Winner(first)),
            None => Some(MatchResult::Draw),
        }
    }

    /// It allocates, once in a match.
    fn most_points(&self) -> MatchResult {
        let mut teams = BTreeMap::new();
        self.fighters().for_each(|fighter| *teams.entry(fighter.team).or_insert(0) += points(fighter));
        let most = teams.values().max();
        let mut best = teams.iter().filter(|(_, points)| Some(*points) == most);
        match (best.next(), best.next()) {
            (Some((&team, _)), None) => MatchResult::Winner(team),
            _ => MatchResult::Draw,
        }
    }
}

/// A team's points are added up in whole parts of a point, so that the order of its fighters cannot change the sum.
const POINT: f32 = 65_536.0;

fn points(fighter: &Fighter) -> i128 {
    (((fighter.dealt - fighter.received) * f64::from(POINT)) as i64).into()
}
