//! Fighters with empty hands and no opponents, which walk, fall and get up.

use super::canvas::Canvas;
use crate::sim::{Character, FighterType, Game, Level, MAN_HEIGHT, Summary};
use crate::view::{Stage, TEAM_COLORS};
use crate::{Error, TICK};
use sinew_fighter::{BodyPart, Detail, Fight, Fighter, Intent, Kind, Pace, Target};
use sinew_ragdoll::Ragdoll;
use sinew_rig::glam::Vec3;
use sinew_rig::{Role, Transform};

/// A dummy keeps looking at a point this many metres ahead of where it starts.
const HORIZON: f32 = 100.0;
/// It has arrived within this many metres of its goal, and goes at this many m/s for each metre that is left.
const ARRIVED: f32 = 0.03;
const CLOSING: f32 = 3.0;

/// Dummies in a level, one on each spawn.
pub struct Troupe {
    pub game: Game,
    pub stage: Stage,
    intents: Vec<Intent>,
}

impl Troupe {
    pub fn new(character: &Character, level: Level) -> Result<Self, Error> {
        let (kind, mut dummy): (Kind, FighterType) = (character.kind("dummy")?, FighterType::named("dummy")?);
        let mut game: Game = Game::new(level.into(), Fight::default_rules(), TICK, character.back_end())?;
        for (home, [red, green, blue, _]) in game.level.spawns.clone().into_iter().zip(TEAM_COLORS.into_iter().cycle())
        {
            dummy.color = [red, green, blue];
            game.add(&kind, &dummy, 0, home, None)?;
        }
        let ahead = |home: &Transform| home.transform_point(Vec3::new(0.0, MAN_HEIGHT, HORIZON));
        let intents =
            game.level.spawns.iter().map(|home| Intent::default().target(Target::Point(ahead(home)))).collect();
        Ok(Self { stage: Stage::new(&game), game, intents })
    }

    /// Four in a row on level ground. No IK plants their feet, so that all that is seen of their legs is physics.
    pub fn row(character: &Character) -> Result<Self, Error> {
        let mut level: Level = Level::parse(include_str!("../../data/lab/floor.ron"))?;
        level.spawns = [-2.1, -0.7, 0.7, 2.1].map(|x| Transform::from_translation(Vec3::X * x)).into();
        let mut troupe: Self = Self::new(character, level)?;
        let Game { fight, members, .. } = &mut troupe.game;
        members.iter().try_for_each(|member| fight.set_detail(member.id, Detail::Low))?;
        Ok(troupe)
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.intents.len()
    }

    pub fn dummy(&self, index: usize) -> &Fighter {
        self.game.fighter(index)
    }

    /// Where a dummy starts.
    pub fn home(&self, index: usize) -> Transform {
        self.game.level.spawns[index]
    }

    pub fn ragdoll_mut(&mut self, index: usize) -> Result<&mut Ragdoll, Error> {
        Ok(self.game.fight.ragdoll_mut(self.game.members[index].id)?)
    }

    /// A part's body, and its middle in world space. A rig without that part gives its pelvis.
    pub fn part(&self, index: usize, part: BodyPart) -> (usize, Vec3) {
        let body: usize = self.dummy(index).kind().ragdoll().body(part).unwrap_or(0);
        (body, self.dummy(index).ragdoll().bodies()[body].world_center())
    }

    /// Has a dummy go at `velocity`, in world space and m/s. It runs only forward.
    pub fn walk(&mut self, index: usize, velocity: Vec3) {
        let [walk, run, _] = self.dummy(index).kind().speeds();
        let runs: bool = velocity.dot(self.home(index).rotation * Vec3::Z) > walk;
        let intent: &mut Intent = &mut self.intents[index];
        (intent.travel, intent.pace) = if runs { (velocity / run, Pace::Run) } else { (velocity / walk, Pace::Walk) };
    }

    /// Has it walk to a point in world space, at no more than `speed` m/s.
    pub fn head_for(&mut self, index: usize, goal: Vec3, speed: f32) {
        let way: Vec3 = (goal - self.dummy(index).position()).with_y(0.0);
        self.walk(index, if way.length() < ARRIVED { Vec3::ZERO } else { (way * CLOSING).clamp_length_max(speed) });
    }

    /// Stands it where it started.
    pub fn go_home(&mut self, index: usize) -> Result<(), Error> {
        let (id, home) = (self.dummy(index).id(), self.home(index));
        Ok(self.game.fight.respawn(id, &mut self.game.world, home)?)
    }

    pub fn tick(&mut self) {
        self.game.tick(&self.intents);
        self.stage.note(&self.game);
    }

    /// Its events and its widest joint gap. Dummies have no scores.
    pub fn summary(&self) -> Summary {
        self.game.tally.totals.clone()
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, label: impl Fn(usize, &Fighter) -> String) {
        canvas.floor();
        self.stage.draw(&self.game, canvas.scene, canvas.between);
        for (index, dummy) in self.game.fight.fighters().enumerate() {
            let text: String = label(index, dummy);
            canvas.fighter(dummy);
            canvas.graph(text.lines().next().unwrap_or_default(), dummy.kind().graph(), dummy.graph_state());
            canvas.label(self.joint(index, Role::Hips, canvas.between) + Vec3::Y, text);
        }
    }

    /// A dummy's joint in world space, `between` of the way through the last tick.
    pub fn joint(&self, index: usize, role: Role, between: f32) -> Vec3 {
        let (root, model) = self.stage.figure(index).at(between);
        root.transform_point(model.position(self.dummy(index).kind().humanoid().joint(role)))
    }
}
