//! A battle: any number of bots in two teams on open ground, with physics only on those who are struck or down.

use crate::sim::{Block, Character, FighterType, Game, Level, Match};
use crate::{Error, TICK};
use sinew_fighter::{Detail, Fight, Intent, Kind, Mode, Random, Rules, Transform};
use sinew_rig::glam::{Quat, Vec3, vec3};
use std::f32::consts::PI;

/// The side of the square in which each pair starts, and how far each of the two stands from its middle, in metres.
const CELL: f32 = 6.0;
const APART: [f32; 2] = [1.0, 2.4];
/// The side of each slab of ground, in metres. Queries lose precision on a very large box.
const SLAB: f32 = 18.0;
/// The longest timed match that the rules allow, in seconds: eleven days.
const LENGTH: f32 = 1e6;

/// A battle in which fighters fall and get up, and nobody dies. A clone plays on to the same bits, on any number of threads.
#[derive(Clone, Debug)]
pub struct Battle {
    game: Game,
    /// Fighters within `near` metres of `focus` get full detail.
    focus: Vec3,
    near: f32,
}

impl Battle {
    /// The most fighters.
    pub const MAX_FIGHTERS: usize = 20_000;
    /// How far from the focus fighters get full detail, in metres, unless it is set.
    pub const NEAR: f32 = 20.0;

    /// `fighters` bots with sword and shield, watched from the middle.
    pub fn new(character: &Character, fighters: usize, seed: u64) -> Result<Self, Error> {
        if !(2..=Self::MAX_FIGHTERS).contains(&fighters) {
            return Err(format!("a battle has 2 to {} fighters, not {fighters}", Self::MAX_FIGHTERS).into());
        }
        let columns: f32 = (fighters as f32 / 2.0).sqrt().ceil();
        let half: f32 = columns * CELL / 2.0;
        let mut rules: Rules = Fight::default_rules();
        rules.mode = Mode::Timed(LENGTH);
        let mut game: Game = Game::new(field(half).into(), rules, TICK, character.back_end())?;

        let (kind, mut random): (Kind, Random) = (character.kind("soldier")?, Random(seed));
        let types: [FighterType; 2] = [FighterType::named("soldier")?, FighterType::named("knight")?];
        for index in 0..fighters {
            let (pair, team) = ((index / 2) as f32, index % 2);
            let cell = vec3(pair % columns + 0.5, 0.0, (pair / columns).floor() + 0.5) * CELL - vec3(half, 0.0, half);
            let facing: Quat = Quat::from_rotation_y(PI * team as f32);
            let root = Transform::new(cell - facing * Vec3::Z * random.range(APART[0], APART[1]), facing);
            game.add(&kind, &types[team], team as u32, root, Some(random.bits()))?;
        }
        Ok(Self { game, focus: Vec3::ZERO, near: Self::NEAR })
    }

    /// Says where it is watched from, in world space. Beyond `near` metres, fighters get [`Detail::Low`].
    /// This is input: a replay must give the same.
    pub fn set_focus(&mut self, focus: Vec3, near: f32) {
        (self.focus, self.near) = (focus, near);
    }
}

/// Level ground with room around a square that reaches `half` metres from the origin.
fn field(half: f32) -> Level {
    let slabs: i32 = (half / SLAB).ceil() as i32 + 1;
    let slab = |x: i32, z: i32| Block {
        place: Transform::from_translation(vec3(x as f32 * SLAB, -0.5, z as f32 * SLAB)),
        half_size: vec3(SLAB, 1.0, SLAB) / 2.0,
        color: vec3(0.2, 0.18, 0.15),
    };
    let blocks = (-slabs..=slabs).flat_map(|x| (-slabs..=slabs).map(move |z| slab(x, z))).collect();
    Level { spawns: Vec::new(), open_radius: 1.5 * half + 2.0, scale: 1.0, blocks }
}

impl Match for Battle {
    type Input = Intent;

    fn tick(&mut self, _: &[Intent]) {
        let Game { fight, members, .. } = &mut self.game;
        for member in members {
            let is_near: bool = fight[member.id].position().distance(self.focus) <= self.near;
            let _ = fight.set_detail(member.id, if is_near { Detail::Full } else { Detail::Low });
        }
        self.game.tick(&[]);
    }

    fn game(&self) -> &Game {
        &self.game
    }
}

#[test]
fn far_fighters_fight_and_threads_change_nothing() {
    let mut start: Battle = Battle::new(&crate::sim::MANNEQUIN, 36, 1).unwrap();
    start.set_focus(vec3(-12.0, 0.0, -12.0), 8.0);
    let [one, three] = [1, 3].map(|threads| {
        let (mut battle, pool) = (start.clone(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        pool.install(|| (0..360).for_each(|_| battle.tick(&[])));
        battle
    });
    assert_eq!(one.summary(), three.summary());
    let far = one.game.fight.fighters().filter(|fighter| fighter.position().distance(one.focus) > one.near);
    let (hurt, summary) = (far.filter(|fighter| fighter.rules().received() > 0.0).count(), one.summary());
    assert!(hurt >= 3 && summary.events.block >= 3 && summary.non_finite == 0, "{hurt} and {summary}");
}
