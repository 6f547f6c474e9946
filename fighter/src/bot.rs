//! A bot: it keeps its distance, circles, attacks in bursts, and answers a wind-up after a human delay.
//!
//! It reads only what the public API shows and acts through an [`Intent`], so one of your own can take its place.

use crate::math::level;
use crate::{Fight, Fighter, FighterId, Intent, Loadout, Pace, Random, Style, Target};
use sinew_combat::{Action, MoveKind, Phase};
use sinew_ragdoll::host::{Filter, Host};
use sinew_rig::glam::Vec3;

/// Ranges of seconds, for a man: between bursts, for one way of circling, and before it notices a wind-up.
const PATIENCE: [f32; 2] = [0.4, 2.0];
const CIRCLING: [f32; 2] = [0.8, 2.2];
const REACTION: [f32; 2] = [0.1, 0.24];
/// Its patience runs out this many times as fast while the opponent is open.
const EAGERNESS: f32 = 12.0;
/// It attacks only with this fraction of its stamina.
const RESERVE: f32 = 0.45;
/// It attacks from within this range of fractions of its reach.
const JUDGEMENT: [f32; 2] = [0.7, 0.97];
/// It waits this many of its own heights outside its reach, and this many outside that of an opponent who is down.
const WAITING: f32 = 0.15;
const RESPECT: f32 = 0.4;
/// With a bow or grenades it keeps this many heights away, and takes up a weapon within this many.
const SHOOTING: f32 = 3.6;
const TOO_CLOSE: f32 = 1.7;
/// It runs when it has this many heights to go.
const RUN_FROM: f32 = 1.4;
/// How quickly it closes a gap: its fraction of full speed for each height.
const CLOSING: f32 = 4.5;
/// Its speed round the opponent, and the least speed that is worth a step, as fractions of a walk.
const CIRCLING_SPEED: f32 = 0.7;
const DEAD_ZONE: f32 = 0.35;
/// Seconds before the contact at which it parries and dodges, and into a wind-up at which it feints.
const PARRY_LEAD: f32 = 0.06;
const DODGE_LEAD: f32 = 0.25;
const FEINT_AFTER: f32 = 0.22;
/// Seconds between the grenades of one that mostly fights hand to hand.
const GRENADE_PAUSE: f32 = 15.0;
/// The speed at which it expects an arrow to come, in m/s.
const ARROW_SPEED: f32 = 26.0;

/// A bot's habits, as chances from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Habits {
    /// Of meeting an attack with its guard. Default 0.35.
    pub block: f32,
    /// Of raising it at the last moment. Default 0.1.
    pub parry: f32,
    /// Of dodging. Default 0.15.
    pub dodge: f32,
    /// Of making an attack a heavy one. Default 0.25.
    pub heavy: f32,
    /// Of breaking an attack off. Default 0.1.
    pub feint: f32,
}

impl Default for Habits {
    fn default() -> Self {
        Self { block: 0.35, parry: 0.1, dodge: 0.15, heavy: 0.25, feint: 0.1 }
    }
}

/// How to meet the opponent's present attack.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Ignore,
    Block,
    Parry,
    Dodge,
}

/// Plays one fighter. It is plain state: clone it with the fight.
#[derive(Clone, Debug)]
pub struct Bot {
    habits: Habits,
    random: Random,
    /// A centre in world space, and a radius in metres, that it drifts back into.
    home: Option<(Vec3, f32)>,
    /// Seconds until it next goes in to attack.
    patience: f32,
    /// The coming attack: whether it is heavy, whether it is a feint, and from what fraction of its reach.
    heavy: bool,
    feint: bool,
    judgement: f32,
    /// Attacks left in this burst, and the last swing that it counted.
    burst: u32,
    counted_swing: u32,
    /// To the left or the right, and for how many more seconds.
    circling: f32,
    circling_for: f32,
    /// The opponent's swing that it is answering, how, and the seconds until it has noticed.
    answered_swing: u32,
    answer: Answer,
    notices_in: f32,
    grenade_in: f32,
}

/// What a bot sees in one tick.
struct Sight<'a> {
    own: &'a Fighter,
    foe: &'a Fighter,
    /// Along the ground: the unit vector to the opponent, or to the part of a giant that it can strike, and its distance in metres.
    ahead: Vec3,
    distance: f32,
    /// The distance from which its coming attack will land, in metres.
    reach: f32,
    /// Whether the level stands in its way or hides the opponent.
    is_blocked: bool,
    /// Whether it holds a bow or grenades.
    is_shooting: bool,
    /// The tick, in seconds of a man's time.
    step: f32,
}

fn is_ranged(loadout: &Loadout) -> bool {
    matches!(loadout.style(), Style::Bow | Style::Thrown)
}

impl Bot {
    /// A bot with the default habits. The same seed and the same fight give the same play.
    pub fn new(seed: u64) -> Self {
        let mut random: Random = Random(seed);
        Self {
            habits: Habits::default(),
            home: None,
            patience: random.range(PATIENCE[0], PATIENCE[1]),
            heavy: false,
            feint: false,
            judgement: JUDGEMENT[0],
            burst: 0,
            counted_swing: 0,
            circling: 0.0,
            circling_for: 0.0,
            answered_swing: 0,
            answer: Answer::Ignore,
            notices_in: 0.0,
            grenade_in: 0.0,
            random,
        }
    }

    /// Gives it other habits.
    #[must_use]
    pub fn with_habits(self, habits: Habits) -> Self {
        Self { habits, ..self }
    }

    /// Has it drift back to within `radius` metres of `center`, in world space, where the ground is open.
    #[must_use]
    pub fn with_home(self, center: Vec3, radius: f32) -> Self {
        Self { home: Some((center, radius)), ..self }
    }

    /// The intent of fighter `id` for the coming tick. Call it once in each. With no opponent, or a stale id, it stands.
    pub fn think(&mut self, fight: &Fight, id: FighterId, host: &dyn Host) -> Intent {
        let Some(own) = fight.get(id) else { return Intent::default() };
        let Some(foe) = own.opponent().and_then(|foe| fight.get(foe)).filter(|foe| foe.is_alive()) else {
            return Intent::default();
        };
        let (goal, reach) = own.approach(foe, self.heavy);
        let (ahead, distance) = level(goal - own.position()).normalize_and_length();
        let (way, range) = (foe.chest() - own.chest()).normalize_and_length();
        let sight = Sight {
            own,
            foe,
            ahead,
            distance,
            reach,
            is_blocked: own.is_blocked() || host.cast_ray(own.chest(), way, range, Filter::LEVEL).is_some(),
            is_shooting: is_ranged(own.loadout()),
            step: fight.time_step() / (own.kind().height() / crate::stats::MAN_HEIGHT).sqrt(),
        };
        let mut intent: Intent = Intent::default().target(Target::Nearest);
        intent.loadout = self.choose_loadout(&sight);
        let is_attacking: bool = self.wait(&sight);
        self.steer(&sight, fight, is_attacking, &mut intent);
        if !self.defend(&sight, &mut intent) {
            intent.press = self.attack(&sight, is_attacking);
        }
        intent
    }

    /// Runs its patience down, and returns whether it has run out.
    fn wait(&mut self, Sight { own, foe, step, .. }: &Sight<'_>) -> bool {
        let is_open: bool = foe.rules().is_open() || matches!(foe.rules().phase(), Phase::Stagger | Phase::GuardBroken);
        self.patience -=
            step * if is_open { EAGERNESS } else { f32::from(own.rules().phase().is_free() && foe.is_on_feet()) };
        self.patience <= 0.0 && own.rules().stamina() > RESERVE * own.rules().def().stamina && foe.is_on_feet()
    }

    /// One that starts with a missile keeps to it until the opponent is close. Another lobs a grenade when it has room.
    fn choose_loadout(&mut self, sight: &Sight<'_>) -> Option<usize> {
        let (mut loadouts, heights) = (sight.own.kind().loadouts(), sight.distance / sight.own.kind().height());
        let melee: usize = loadouts.clone().position(|loadout| !is_ranged(loadout))?;
        if melee > 0 {
            return (heights < TOO_CLOSE).then_some(melee).or((heights > SHOOTING - 0.5).then_some(0));
        }
        let grenades: usize = loadouts.position(|loadout| loadout.style() == Style::Thrown)?;
        self.grenade_in -= sight.step;
        if sight.is_shooting && sight.own.rules().phase() == Phase::Recovery {
            self.grenade_in = GRENADE_PAUSE;
        }
        let has_begun: bool = sight.is_shooting || !sight.own.is_armed();
        let wants_grenade: bool = self.grenade_in <= 0.0 && heights > if has_begun { TOO_CLOSE } else { SHOOTING };
        self.patience = if wants_grenade { 0.0 } else { self.patience };
        Some(if wants_grenade { grenades } else { melee })
    }

    fn steer(&mut self, sight: &Sight<'_>, fight: &Fight, is_attacking: bool, intent: &mut Intent) {
        self.circling_for -= sight.step;
        if self.circling_for <= 0.0 {
            self.circling = [-1.0, 0.0, 1.0][(self.random.bits() % 3) as usize];
            self.circling_for = self.random.range(CIRCLING[0], CIRCLING[1]);
        }
        let (height, here) = (sight.own.kind().height(), sight.own.position());
        let is_taking_up_missile: bool =
            intent.loadout.and_then(|index| sight.own.kind().loadouts().nth(index)).is_some_and(is_ranged);
        let wanted: f32 = match () {
            () if sight.is_shooting || is_taking_up_missile => SHOOTING * height,
            () if is_attacking => 0.5 * sight.reach,
            () if sight.foe.is_on_feet() => sight.reach + WAITING * height,
            () => sight.reach + RESPECT * height,
        };
        let gap: f32 = (sight.distance - wanted) / height;
        let around: f32 = if sight.is_blocked {
            1.0_f32.copysign(self.circling)
        } else {
            self.circling * CIRCLING_SPEED * f32::from(!is_attacking)
        };
        let fire =
            fight.fires().iter().find(|fire| fire.center.distance(here) < fire.radius + sight.own.kind().radius());
        let escape: Vec3 = fire.map_or(Vec3::ZERO, |fire| level(here - fire.center).normalize_or(Vec3::X) * 2.0);
        // On the way in to strike it leaves home behind, or it would stall short of an opponent who stays outside.
        let home: Option<(Vec3, f32)> = self.home.filter(|_| !is_attacking || sight.is_shooting);
        let homeward: Vec3 = home.map_or(Vec3::ZERO, |(center, radius)| {
            let (way, distance) = level(center - here).normalize_and_length();
            way * (distance - radius).clamp(0.0, CIRCLING_SPEED)
        });
        let travel: Vec3 =
            sight.ahead * (gap * CLOSING).clamp(-1.0, 1.0) + Vec3::Y.cross(sight.ahead) * around + escape + homeward;
        intent.travel = if travel.length() > DEAD_ZONE { travel.clamp_length_max(1.0) } else { Vec3::ZERO };
        // One who is outreached, or is being kept off, has to close at a run.
        let is_far: bool = gap > RUN_FROM
            || (is_attacking && !sight.is_shooting && sight.distance > sight.reach + WAITING * height * 2.0);
        intent.pace = if is_far && sight.foe.is_on_feet() { Pace::Run } else { Pace::Walk };
    }

    /// Returns whether it is busy defending.
    fn defend(&mut self, sight: &Sight<'_>, intent: &mut Intent) -> bool {
        let (foe, rules) = (sight.foe, sight.foe.rules());
        let is_in_reach =
            || foe.attack().is_some_and(|attack| sight.distance < attack.reach + sight.own.kind().height() * RESPECT);
        let shot =
            rules.current_move().filter(|own| own.kind() == MoveKind::Release && foe.loadout().style() == Style::Bow);
        let arrow = shot.map(|own| (own.active().start - rules.clock()) / rules.rate() + sight.distance / ARROW_SPEED);
        let Some(seconds) = foe.seconds_to_strike().filter(|_| is_in_reach()).or(arrow.filter(|&left| left > -0.1))
        else {
            return false;
        };
        if std::mem::replace(&mut self.answered_swing, rules.swing()) != rules.swing() {
            let (draw, Habits { block, parry, dodge, .. }) = (self.random.range(0.0, 1.0), self.habits);
            let answers =
                [(block, Answer::Block), (block + parry, Answer::Parry), (block + parry + dodge, Answer::Dodge)];
            self.answer =
                answers.into_iter().find(|(chance, _)| draw < *chance).map_or(Answer::Ignore, |(_, answer)| answer);
            self.notices_in = self.random.range(REACTION[0], REACTION[1]);
        }
        self.notices_in -= sight.step;
        if self.notices_in > 0.0 || self.answer == Answer::Ignore {
            return false;
        }
        intent.guard = self.answer == Answer::Block || (self.answer == Answer::Parry && seconds < PARRY_LEAD);
        (intent.travel, intent.pace) = (Vec3::ZERO, Pace::Walk);
        if self.answer == Answer::Dodge && sight.own.rules().phase().is_free() && (0.0..DODGE_LEAD).contains(&seconds) {
            intent.press = Some(Action::Dodge);
            intent.travel = Vec3::Y.cross(sight.ahead) * self.circling - sight.ahead * 0.5;
        }
        true
    }

    fn attack(&mut self, sight: &Sight<'_>, is_attacking: bool) -> Option<Action> {
        let (rules, press) = (sight.own.rules(), if self.heavy { Action::Heavy } else { Action::Light });
        let to_foe: Vec3 = level(sight.foe.position() - sight.own.position()).normalize_or_zero();
        let is_facing: bool = (sight.own.root().rotation * Vec3::Z).dot(to_foe) > 0.7;
        // Bodies keep a distance, so from there it has to try.
        let is_close: bool = sight.distance
            < (self.judgement * sight.reach)
                .max(1.1 * (sight.own.kind().radius() + sight.foe.kind().radius()).min(sight.reach));
        let catches_itself = |held: crate::Held<'_>| matches!(held.item.form, crate::Form::Grenade { blast_radius, .. } if sight.distance < blast_radius);
        // With nothing else to fight with, it takes the risk.
        let has_choice: bool = sight.own.kind().loadouts().len() > 1;
        match rules.phase() {
            phase if sight.is_shooting && has_choice && sight.own.items().any(catches_itself) => {
                (phase == Phase::WindUp).then_some(Action::Feint)
            }
            Phase::Idle | Phase::Guard
                if is_attacking
                    && is_facing
                    && !sight.is_blocked
                    && sight.own.is_armed()
                    && (sight.is_shooting || is_close) =>
            {
                self.burst = if sight.is_shooting { 0 } else { (self.random.bits() % 3) as u32 };
                self.feint = self.random.chance(self.habits.feint) && sight.own.loadout().style() != Style::Thrown;
                self.patience = self.random.range(PATIENCE[0], PATIENCE[1]);
                self.judgement = self.random.range(JUDGEMENT[0], JUDGEMENT[1]);
                self.heavy = self.random.chance(self.habits.heavy);
                Some(press)
            }
            Phase::WindUp if self.feint && rules.clock() > FEINT_AFTER => {
                (self.feint, self.patience) = (false, REACTION[0]);
                Some(Action::Feint)
            }
            Phase::Recovery
                if self.burst > 0
                    && self.counted_swing != rules.swing()
                    && sight.foe.is_on_feet()
                    && sight.distance < sight.reach =>
            {
                (self.burst, self.counted_swing, self.feint) = (self.burst - 1, rules.swing(), false);
                self.heavy = self.random.chance(self.habits.heavy);
                Some(press)
            }
            _ => None,
        }
    }
}
