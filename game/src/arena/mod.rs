//! The crash-test arena: four dummies with gravity guns among traps, against the clock. Nobody dies.

mod bot;
mod hands;
#[cfg(feature = "render")]
mod look;
#[cfg(feature = "render")]
mod pads;
#[cfg(feature = "render")]
mod players;
mod props;
#[cfg(feature = "render")]
mod screen;
mod traps;

#[cfg(feature = "render")]
pub(crate) use screen::ArenaScreen;

use crate::sim::{Kind, Level, Random};
use crate::{Character, Error, Game, Intent, Match, Pace, Summary, TICK};
use bot::Bot;
use hands::Hands;
use props::{Prop, Stuff};
use sinew_combat::{Action, Contact, Mode, PowerUp};
use sinew_rig::glam::Vec3;
use sinew_traces::Hits;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;
use traps::{Movement, Trap};

/// The dummies' names and colours, in linear RGB.
const DUMMIES: [(&str, [f32; 3]); 4] = [
    ("Yellow", [0.9, 0.5, 0.03]),
    ("Blue", [0.08, 0.3, 0.75]),
    ("Red", [0.75, 0.07, 0.05]),
    ("Green", [0.12, 0.5, 0.12]),
];
/// Seconds from the end of a match to the start of the next.
const PAUSE: f32 = 6.0;
/// A power-up's factor, and the seconds that it lasts and that it takes to come back.
const POWER: (f32, f32, f32) = (1.6, 10.0, 12.0);

/// One player's input for one tick of the arena. The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ArenaInput {
    /// The way to go along the ground in world space, of length up to 1.
    pub travel: Vec3,
    /// The point under the crosshair, in world space.
    pub aim: Option<Vec3>,
    /// Pressed: the gun lifts the prop that it points at, or throws the one that it holds.
    pub fire: bool,
    /// Held: the free hand keeps hold of a dummy within reach.
    pub grab: bool,
    /// Pressed: the free hand shoves a dummy within reach.
    pub shove: bool,
    /// Pressed: hops back.
    pub dodge: bool,
    /// Nobody has this player's controls, so a bot plays in this tick.
    pub absent: bool,
}

/// `arena.things.ron`.
#[derive(serde::Deserialize)]
struct Things {
    seconds: f32,
    props: Vec<(Stuff, [f32; 2])>,
    traps: Vec<Movement>,
    power_ups: Vec<(PowerUp, [f32; 3])>,
    high_road: Vec<[f32; 3]>,
}

#[derive(Clone, Copy, Debug)]
struct Pickup {
    kind: PowerUp,
    /// On the ground, in world space.
    at: Vec3,
    /// Seconds until it is back.
    gone_for: f32,
}

/// The arena, match after match. This is the whole state: a clone plays on to the same bits.
#[derive(Clone, Debug)]
pub struct Arena {
    game: Game,
    hands: Vec<Hands>,
    /// How many of the dummies, from the first, take input.
    players: usize,
    bots: Vec<Bot>,
    props: Vec<Prop>,
    traps: Vec<Trap>,
    pickups: Vec<Pickup>,
    /// Points on the ground in world space, from the floor over the ledge and back.
    high_road: Vec<Vec3>,
    /// What physics found in the last step, for the rules to judge in this tick.
    impacts: Vec<Contact>,
    hits: Hits,
    random: Random,
    /// Since the match began.
    ticks: u32,
    /// Seconds since the match ended.
    over_for: f32,
}

impl Arena {
    /// A match of four, of whom the first `players` take [`ArenaInput`]s and bots play the rest.
    pub fn new(character: &Arc<Character>, players: usize, seed: u64) -> Result<Self, Error> {
        let mut kinds = Vec::new();
        for (name, color) in DUMMIES {
            let mut kind = Kind::new(character, "dummy")?;
            let traits = &mut Arc::get_mut(&mut kind).ok_or("a new kind is not shared")?.traits;
            (traits.name, traits.color) = (name.into(), color);
            kinds.push(kind);
        }
        Self::start(Level::parse(include_str!("../../data/arena.ron"))?.into(), &kinds, players, Random(seed))
    }

    fn start(level: Arc<Level>, kinds: &[Arc<Kind>], players: usize, mut random: Random) -> Result<Self, Error> {
        let things: Things = ron::from_str(include_str!("../../data/arena.things.ron"))?;
        let mut rules = Game::sword_rules();
        rules.mode = Mode::Timed(things.seconds);
        let mut game = Game::new(level.clone(), rules.clone())?;
        for (place, kind) in kinds.iter().enumerate() {
            game.add(kind, place as u32, level.spawns[place], None)?;
            let ragdoll = &mut game.fighters[place].ragdoll;
            let mut settings = *ragdoll.settings();
            // A drop of a metre is enough to fell a dummy.
            settings.thresholds.drop_speed = 4.5;
            // Wood staggers, and it takes metal or stone to knock down.
            settings.thresholds.impact = 2.2;
            ragdoll.set_settings(settings)?;
        }
        let world = &mut game.world;
        Ok(Self {
            hands: vec![Hands::default(); kinds.len()],
            players,
            bots: kinds.iter().map(|_| Bot::new(random.bits())).collect(),
            props: things
                .props
                .into_iter()
                .map(|(stuff, [x, z])| Prop::spawn(world, stuff, Vec3::new(x, 0.4, z), &rules))
                .collect(),
            traps: things.traps.into_iter().map(|movement| Trap::spawn(world, movement)).collect::<Result<_, _>>()?,
            pickups: things
                .power_ups
                .into_iter()
                .map(|(kind, at)| Pickup { kind, at: at.into(), gone_for: 0.0 })
                .collect(),
            high_road: things.high_road.into_iter().map(Vec3::from).collect(),
            impacts: Vec::new(),
            hits: Hits::new(),
            ticks: 0,
            over_for: 0.0,
            game,
            random,
        })
    }

    /// The dummies, the rules and the events of the last tick.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Ends this match, over or not, and starts another. The totals carry on.
    fn restart(&mut self) {
        let kinds: Vec<Arc<Kind>> = self.game.fighters.iter().map(|fighter| fighter.kind.clone()).collect();
        // The same set-up has worked once already, so it cannot fail now.
        if let Ok(mut next) = Self::start(self.game.level.clone(), &kinds, self.players, self.random) {
            next.game.summary = self.game.summary();
            *self = next;
        }
    }

    /// Gives every dummy its input, and turns that into what its legs do.
    fn think(&mut self, players: &[ArenaInput]) {
        self.game.find_foes();
        for index in 0..self.hands.len() {
            let mut input = players.get(index).copied().unwrap_or_default();
            if index >= self.players || input.absent {
                let mut bot = self.bots[index].clone();
                input = bot.think(index, self);
                self.bots[index] = bot;
            }
            let (input, fighter) = (
                ArenaInput { aim: input.aim.filter(|aim| aim.length() < 1e6), ..input },
                &mut self.game.fighters[index],
            );
            // A dummy runs the way that it looks, and sidesteps any other way.
            let ahead = input.aim.map_or(input.travel, |aim| (aim - fighter.position()).with_y(0.0));
            let running = input.travel.normalize_or_zero().dot(ahead.normalize_or_zero()) > 0.5;
            let pace = if running && self.hands[index].holding.is_none() { Pace::Run } else { Pace::Walk };
            let press = input.dodge.then_some(Action::Dodge);
            fighter.intent = Intent { travel: input.travel, aim: input.aim, pace, press, ..Intent::default() };
            self.hands[index].input = input;
        }
    }

    fn take_pickups(&mut self) {
        for pickup in &mut self.pickups {
            pickup.gone_for -= TICK;
            let taker = self.game.fighters.iter().find(|fighter| fighter.position().distance(pickup.at) < 0.8);
            if let Some(taker) = taker.filter(|_| pickup.gone_for <= 0.0) {
                self.game.combat.grant(taker.id, pickup.kind, POWER.0, POWER.1);
                pickup.gone_for = POWER.2;
            }
        }
    }
}

impl Match for Arena {
    type Input = ArenaInput;

    /// The steps of [`Game::tick`], with the arena's own between them.
    fn tick(&mut self, players: &[ArenaInput]) {
        self.think(players);
        self.game.decide();
        self.game.pose();
        self.use_hands();
        self.game.trace();
        self.spring_traps();
        self.take_pickups();
        self.set_off_barrels();
        for contact in self.impacts.drain(..) {
            self.game.combat.report(contact);
        }
        self.game.judge();
        self.game.simulate();
        self.find_impacts();
        self.over_for += if self.game.combat.result().is_some() { TICK } else { 0.0 };
        if self.over_for >= PAUSE {
            self.restart();
        }
    }

    fn state_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.game.state_hash());
        self.pickups.iter().for_each(|pickup| hasher.write_u32(pickup.gone_for.to_bits()));
        self.hands.iter().for_each(|hands| hasher.write_usize(hands.lifted.map_or(0, |prop| prop + 1)));
        hasher.finish()
    }

    fn summary(&self) -> Summary {
        Summary { state_hash: format!("{:016x}", self.state_hash()), ..self.game.summary() }
    }
}

/// The root of a get-up can be inside a slope or a wall, and the feet start to find the ground half way through it.
#[test]
fn a_dummy_gets_up_on_a_ramp_or_against_a_wall_without_a_jerk() {
    use sinew_rig::glam::{Quat, vec3};
    let start = Arena::new(&Character::mannequin().unwrap().into(), 4, 0).unwrap();
    let ramp = vec3(-6.4, 1.05, 8.6);
    for (at, push) in [(ramp, Vec3::X), (ramp, Vec3::NEG_X), (ramp, Vec3::Z), (vec3(-9.4, 0.0, 2.0), Vec3::NEG_X)] {
        let mut arena = start.clone();
        let root = sinew_rig::Transform::new(at, Quat::from_rotation_y(1.5));
        arena.game.fighters[0].mover.place(root);
        (0..20).for_each(|_| arena.tick(&[]));
        let ragdoll = &mut arena.game.fighters[0].ragdoll;
        ragdoll.hit(0, ragdoll.bodies()[0].world_center(), push * 100.0);
        ragdoll.knock_down();
        let mut fastest = 0.0_f32;
        while arena.game.summary.events.get_up == 0 && arena.ticks < 600 {
            arena.tick(&[]);
            let ragdoll = &arena.game.fighters[0].ragdoll;
            if !ragdoll.state().is_down() {
                fastest = fastest.max(ragdoll.bodies()[0].linear_velocity.length());
            }
        }
        let events = &arena.game.summary.events;
        assert!((events.knockdown, events.get_up) == (1, 1) && fastest < 5.0, "{at} {push}: {fastest} m/s, {events:?}");
    }
}
