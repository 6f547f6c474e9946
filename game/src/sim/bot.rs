//! A bot: it keeps its distance, circles, attacks in bursts, and answers a wind-up after a human delay.
//! It sees only what a player sees, and acts through the same [`Intent`].

use super::random::Random;
use super::{Intent, Pace};
use crate::TICK;
use sinew_combat::{Action, Fighter, Phase};
use sinew_rig::glam::Vec3;

/// How to meet the opponent's present attack.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Ignore,
    Block,
    /// Raise the guard only at the last moment.
    Parry,
    Dodge,
}

#[derive(Clone, Debug)]
pub(crate) struct Bot {
    random: Random,
    /// Seconds until it next goes in to attack.
    patience: f32,
    /// Strikes left in this burst, and the last swing that it counted.
    burst: (u32, u32),
    feint: bool,
    /// The way that it circles, and for how many more seconds.
    circling: (f32, f32),
    /// The opponent's swing that it is answering, how, and the seconds until it has noticed.
    answering: (u32, Answer, f32),
}

/// What a bot knows of the fight.
pub(crate) struct Sight<'a> {
    pub own: &'a Fighter,
    pub foe: &'a Fighter,
    /// Along the ground, in metres.
    pub to_foe: Vec3,
    /// The distance from which an attack will land.
    pub range: f32,
    /// From itself to open ground, along the ground.
    pub to_open: Vec3,
    /// Whether it tried to move last tick and could not.
    pub blocked: bool,
}

impl Bot {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let patience = random.range(0.5, 2.0);
        Self {
            random,
            patience,
            burst: (0, 0),
            feint: false,
            circling: (0.0, 0.0),
            answering: (0, Answer::Ignore, 0.0),
        }
    }

    pub fn think(&mut self, sight: &Sight<'_>) -> Intent {
        let (distance, ahead) = (sight.to_foe.length(), sight.to_foe.normalize_or(Vec3::Z));
        let mut intent = Intent { lock_on: true, ..Intent::default() };
        let foe_down = matches!(sight.foe.phase(), Phase::Down | Phase::Dead);
        let opening = sight.foe.is_open() || matches!(sight.foe.phase(), Phase::Stagger | Phase::GuardBroken);
        self.patience -= TICK * if opening { 12.0 } else { f32::from(sight.own.phase().is_free() && !foe_down) };
        let attacking = self.patience <= 0.0 && sight.own.stamina() > 30.0 && !foe_down;

        self.circling.1 -= TICK;
        if self.circling.1 <= 0.0 {
            self.circling = ([-0.7, 0.0, 0.7][self.random.bits() as usize % 3], self.random.range(0.8, 2.2));
        }
        let spacing = sight.range
            + if attacking {
                -0.4
            } else if foe_down {
                0.9
            } else {
                0.35
            };
        let closing = ((distance - spacing) * 2.5).clamp(-1.0, 1.0);
        let around = if sight.blocked {
            1.0_f32.copysign(self.circling.0)
        } else if attacking {
            0.0
        } else {
            self.circling.0
        };
        let inward = if attacking { Vec3::ZERO } else { sight.to_open.clamp_length_max(0.6) };
        let travel = ahead * closing + Vec3::Y.cross(ahead) * around + inward;
        intent.travel =
            if travel.length() > 0.35 && sight.foe.is_alive() { travel.clamp_length_max(1.0) } else { Vec3::ZERO };
        intent.pace = if distance > sight.range + 2.5 && !foe_down { Pace::Run } else { Pace::Walk };

        if !self.defend(sight, distance, &mut intent) {
            self.attack(
                sight,
                attacking && distance < sight.range,
                !foe_down && distance < sight.range + 0.2,
                &mut intent,
            );
        }
        intent
    }

    /// Returns whether it is busy defending.
    fn defend(&mut self, sight: &Sight<'_>, distance: f32, intent: &mut Intent) -> bool {
        let Some(window) = sight.foe.coming_window().filter(|_| distance < sight.range + 0.7) else { return false };
        if self.answering.0 != sight.foe.swing() {
            let answer = match self.random.range(0.0, 1.0) {
                ..0.45 => Answer::Block,
                ..0.57 => Answer::Parry,
                ..0.7 => Answer::Dodge,
                _ => Answer::Ignore,
            };
            self.answering = (sight.foe.swing(), answer, self.random.range(0.1, 0.24));
        }
        self.answering.2 -= TICK;
        let (_, answer, delay) = self.answering;
        if delay > 0.0 || answer == Answer::Ignore {
            return false;
        }
        intent.guard = answer == Answer::Block || (answer == Answer::Parry && window.start < 0.06);
        if answer == Answer::Dodge && sight.own.phase().is_free() && (0.05..0.2).contains(&window.start) {
            intent.press = Some(Action::Dodge);
        }
        intent.travel *= 0.3;
        true
    }

    fn attack(&mut self, sight: &Sight<'_>, begin: bool, go_on: bool, intent: &mut Intent) {
        let own = sight.own;
        match own.phase() {
            Phase::Idle | Phase::Guard if begin => {
                intent.press = Some(if self.random.chance(0.22) { Action::Heavy } else { Action::Light });
                self.burst.0 = self.random.bits() as u32 % 3;
                self.feint = self.random.chance(0.12);
                self.patience = self.random.range(0.5, 2.2);
            }
            Phase::WindUp if self.feint && own.clock() > 0.22 => {
                intent.press = Some(Action::Feint);
                (self.feint, self.patience) = (false, 0.12);
            }
            Phase::Recovery if self.burst.0 > 0 && self.burst.1 != own.swing() && go_on => {
                intent.press = Some(if self.random.chance(0.15) { Action::Heavy } else { Action::Light });
                self.burst = (self.burst.0 - 1, own.swing());
            }
            _ => {}
        }
    }
}
