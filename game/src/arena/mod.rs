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

use crate::sim::{BackEnd, Character, FighterType, Game, Level, Match};
use crate::{Error, TICK};
use bot::Bot;
use hands::Hands;
use props::{Prop, Stuff};
use sinew_combat::PowerUp;
use sinew_fighter::{Action, CapsuleMover, Fight, Fighter, Intent, Kind, Mode, Pace, Random, Rules, Target};
use sinew_ik::TwoBone;
use sinew_rig::Side;
use sinew_rig::glam::Vec3;
use sinew_traces::{Hits, Scene};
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
const POWER_FACTOR: f32 = 1.6;
const POWER_SECONDS: f32 = 10.0;
const POWER_GONE: f32 = 12.0;
/// It is taken from within this many metres.
const PICKUP_RANGE: f32 = 0.8;
/// In m/s. A drop of a metre fells a dummy. Wood staggers it, and it takes metal or stone to knock it down.
const FELLING_DROP: f32 = 4.5;
const FELLING_IMPACT: f32 = 2.2;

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
    /// The solvers for every dummy's left and right arm.
    arms: Arc<[TwoBone; 2]>,
    /// What the traps can strike, and what they struck.
    scene: Scene,
    hits: Hits,
    random: Random,
    /// Since the match began.
    ticks: u32,
    /// Seconds since the match ended.
    over_for: f32,
}

impl Arena {
    /// A match of four, of whom the first `players` take [`ArenaInput`]s and bots play the rest.
    pub fn new(character: &Character, players: usize, seed: u64) -> Result<Self, Error> {
        let level: Level = Level::parse(include_str!("../../data/arena.ron"))?;
        Self::start(level.into(), &character.kind("dummy")?, players, Random(seed), character.back_end())
    }

    fn start(
        level: Arc<Level>,
        kind: &Kind,
        players: usize,
        mut random: Random,
        back_end: BackEnd,
    ) -> Result<Self, Error> {
        let things: Things = ron::from_str(include_str!("../../data/arena.things.ron"))?;
        let mut rules: Rules = Fight::default_rules();
        rules.mode = Mode::Timed(things.seconds);
        let (mut game, mut mover) = (Game::new(level.clone(), rules.clone(), TICK, back_end)?, CapsuleMover::default());
        mover.filter = Level::OBSTACLES;
        game.fight.set_mover(mover);
        let mut dummy: FighterType = FighterType::named("dummy")?;
        for (place, (name, color)) in DUMMIES.into_iter().enumerate() {
            (dummy.name, dummy.color) = (name.into(), color);
            let id = game.add(kind, &dummy, place as u32, level.spawns[place], None)?;
            let ragdoll = game.fight.ragdoll_mut(id)?;
            let mut settings = *ragdoll.settings();
            (settings.thresholds.drop_speed, settings.thresholds.impact) = (FELLING_DROP, FELLING_IMPACT);
            ragdoll.set_settings(settings)?;
        }
        let [left, right] = Side::BOTH.map(|side| TwoBone::arm(&kind.model().skeleton, kind.humanoid(), side));
        let world = &mut game.world;
        Ok(Self {
            hands: vec![Hands::default(); DUMMIES.len()],
            players,
            bots: DUMMIES.iter().map(|_| Bot::new(random.bits())).collect(),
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
            arms: Arc::new([left?, right?]),
            scene: Scene::default(),
            hits: Hits::new(),
            ticks: 0,
            over_for: 0.0,
            game,
            random,
        })
    }

    /// Ends this match, over or not, and starts another. The totals carry on.
    fn restart(&mut self) {
        // The same set-up has worked once already, so it cannot fail now.
        if let Ok(mut next) = Self::start(
            self.game.level.clone(),
            self.game.fighter(0).kind(),
            self.players,
            self.random,
            self.game.world.back_end,
        ) {
            next.game.tally.carry_over(self.game.summary());
            *self = next;
        }
    }

    /// Gives a dummy its input, and turns that into what its legs do.
    fn think(&mut self, index: usize, players: &[ArenaInput]) -> Intent {
        let mut input: ArenaInput = players.get(index).copied().unwrap_or_default();
        if index >= self.players || input.absent {
            let mut bot: Bot = self.bots[index].clone();
            input = bot.think(index, self);
            self.bots[index] = bot;
        }
        input.aim = input.aim.filter(|aim| aim.length() < 1e6);
        self.hands[index].input = input;
        // A dummy runs the way that it looks, and sidesteps any other way.
        let ahead: Vec3 = input.aim.map_or(input.travel, |aim| (aim - self.game.fighter(index).position()).with_y(0.0));
        let is_running: bool = input.travel.normalize_or_zero().dot(ahead.normalize_or_zero()) > 0.5;
        let mut intent: Intent = Intent::walk(input.travel).target(input.aim.map_or(Target::None, Target::Point));
        intent.pace = if is_running && self.hands[index].holding.is_none() { Pace::Run } else { Pace::Walk };
        intent.press = input.dodge.then_some(Action::Dodge);
        intent
    }

    fn take_pickups(&mut self) {
        let Game { fight, tally, .. } = &mut self.game;
        for pickup in &mut self.pickups {
            pickup.gone_for -= TICK;
            let taker = fight.fighters().find(|fighter| fighter.position().distance(pickup.at) < PICKUP_RANGE);
            if let Some(taker) = taker.filter(|_| pickup.gone_for <= 0.0).map(Fighter::id) {
                tally.totals.events.pickup +=
                    u64::from(fight.grant(taker, pickup.kind, POWER_FACTOR, POWER_SECONDS).is_ok());
                pickup.gone_for = POWER_GONE;
            }
        }
    }
}

/// The angle between the way that a dummy faces and `direction`, along the ground, in radians.
fn angle_off(fighter: &Fighter, direction: Vec3) -> f32 {
    let local: Vec3 = fighter.root().rotation.conjugate() * direction;
    local.x.atan2(local.z).abs()
}

impl Match for Arena {
    type Input = ArenaInput;

    /// The steps of [`Game::tick`], with the arena's own between them.
    fn tick(&mut self, players: &[ArenaInput]) {
        let intents: [Intent; DUMMIES.len()] = std::array::from_fn(|index| self.think(index, players));
        self.game.decide(&intents);
        self.use_hands();
        self.spring_traps();
        self.take_pickups();
        self.set_off_barrels();
        self.game.strike();
        self.game.step_bodies();
        self.game.step_level();
        self.game.finish();
        self.find_impacts();
        self.over_for += if self.game.fight.combat().result().is_some() { TICK } else { 0.0 };
        if self.over_for >= PAUSE {
            self.restart();
        }
    }

    fn game(&self) -> &Game {
        &self.game
    }

    fn state_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.game.state_hash());
        self.pickups.iter().for_each(|pickup| hasher.write_u32(pickup.gone_for.to_bits()));
        self.hands.iter().for_each(|hands| hasher.write_usize(hands.lifted.map_or(0, |prop| prop + 1)));
        hasher.finish()
    }
}

/// The root of a get-up can be inside a slope or a wall, and the feet start to find the ground half way through it.
#[test]
fn a_dummy_gets_up_on_a_ramp_or_against_a_wall_without_a_jerk() {
    use sinew_rig::glam::{Quat, vec3};
    let start = Arena::new(&crate::sim::MANNEQUIN, 4, 0).unwrap();
    let (ramp, id) = (vec3(-6.4, 1.05, 8.6), start.game.fighter(0).id());
    for (at, push) in [(ramp, Vec3::X), (ramp, Vec3::NEG_X), (ramp, Vec3::Z), (vec3(-9.4, 0.0, 2.0), Vec3::NEG_X)] {
        let mut arena = start.clone();
        let root = sinew_rig::Transform::new(at, Quat::from_rotation_y(1.5));
        arena.game.fight.respawn(id, &mut arena.game.world, root).unwrap();
        (0..20).for_each(|_| arena.tick(&[]));
        let ragdoll = arena.game.fight.ragdoll_mut(id).unwrap();
        let _ = ragdoll.hit(0, ragdoll.bodies()[0].world_center(), push * 100.0);
        ragdoll.knock_down();
        let mut fastest = 0.0_f32;
        while arena.game.tally.totals.events.get_up == 0 && arena.ticks < 600 {
            arena.tick(&[]);
            let ragdoll = arena.game.fighter(0).ragdoll();
            if !ragdoll.state().is_down() {
                fastest = fastest.max(ragdoll.bodies()[0].linear_velocity.length());
            }
        }
        let events = &arena.game.tally.totals.events;
        assert!((events.knockdown, events.get_up) == (1, 1) && fastest < 5.0, "{at} {push}: {fastest} m/s, {events:?}");
    }
}
