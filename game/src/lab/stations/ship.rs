//! A ship under way: a duel on its deck, and falls and get-ups in its cluttered cabin.

use super::*;
use crate::sim::{FighterType, Game, Level};
use crate::view::{Finish, Mesh, Stage};
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::{BodyPart, Fight, Fighter, Intent, State, Target};
use sinew_rig::Placement;

/// The ship sails round a circle of this radius, with its deck this high above the sea, in metres.
const COURSE: f32 = 60.0;
const FREEBOARD: f32 = 1.0;
/// The periods of its roll and its pitch in seconds, and its pitch over its roll.
const ROLL_PERIOD: f32 = 5.0;
const PITCH_PERIOD: f32 = 3.7;
const PITCH: f32 = 0.4;
/// How fast it answers the sliders, in their units a second.
const HELM: f32 = 2.0;
/// Buoys mark the course, so that its speed can be seen.
const BUOYS: u16 = 90;
/// The seconds after which the dummies start again, and the seconds into that at which they are thrown.
const LAP: f32 = 9.0;
const THROW: f32 = 0.5;
/// The velocities with which they are thrown, in the ship's axes: toward the table, down the steps, and into a corner.
const THROWS: [Vec3; 3] = [vec3(0.0, 0.0, -1.0), vec3(0.0, 0.0, 1.3), vec3(-2.2, 0.0, 2.4)];
/// The seconds into the lap between which the first is dragged under the table, where to in the ship's space, and how
/// fast at most, in m/s.
const DRAG: std::ops::Range<f32> = 1.7..2.7;
const UNDER_TABLE: Vec3 = vec3(1.9, 0.0, -5.0);
const DRAG_SPEED: f32 = 3.0;
/// What the camera looks at in the cabin and on the deck, in the ship's space.
const VIEWS: [Vec3; 2] = [vec3(0.0, 0.4, -3.9), vec3(0.0, 0.8, 3.8)];

/// One group of fighters. The two groups have a world and a hull each, so that bots leave the dummies alone.
struct Crew {
    game: Game,
    stage: Stage,
    hull: RigidBodyHandle,
    homes: Vec<Transform>,
}

impl Crew {
    fn new(setup: &Setup, ship: &Level, homes: &[Transform], name: &str, at: Placement) -> Result<Self, Error> {
        let empty = Level { spawns: Vec::new(), open_radius: f32::MAX, scale: 1.0, blocks: Vec::new() };
        let mut game = Game::new(empty.into(), Fight::default_rules(), TICK, setup.character.back_end())?;
        let hull = game.world.insert_body(RigidBodyBuilder::kinematic_position_based().pose(at.into()));
        for block in &ship.blocks {
            let shape = ColliderBuilder::cuboid(block.half_size.x, block.half_size.y, block.half_size.z);
            game.world.insert_collider(shape.position(Placement::from(block.place).into()).friction(0.8), Some(hull));
        }
        game.world.step();
        let (kind, mut fighter, is_bot) = (setup.character.kind(name)?, FighterType::named(name)?, name != "dummy");
        for ((team, home), [red, green, blue, _]) in (0..).zip(homes).zip(TEAM_COLORS) {
            (fighter.name, fighter.color) = (format!("{name} {}", team + 1), [red, green, blue]);
            let seed = is_bot.then_some(setup.flags.seed.wrapping_add(team.into()));
            game.add(&kind, &fighter, team, Transform::from(at) * *home, seed)?;
        }
        Ok(Self { stage: Stage::new(&game), game, hull, homes: homes.to_vec() })
    }

    fn go_home(&mut self, at: Placement) -> Result<(), Error> {
        let Game { fight, members, world, .. } = &mut self.game;
        let mut pairs = members.iter().zip(&self.homes);
        Ok(pairs.try_for_each(|(member, home)| fight.respawn(member.id, world, Transform::from(at) * *home))?)
    }

    /// Knocks a fighter down, and adds `velocity` in world space to its whole body, at the chest.
    fn throw(&mut self, index: usize, velocity: Vec3) -> Result<(), Error> {
        let ragdoll = self.game.fight.ragdoll_mut(self.game.members[index].id)?;
        let body = ragdoll.def().body(BodyPart::Chest).unwrap_or(0);
        let point = ragdoll.hurt_shapes().nth(body).map_or(Vec3::ZERO, |shape| shape.world().center());
        let status = ragdoll.flinch(body, point, velocity * ragdoll.def().mass());
        ragdoll.knock_down();
        if status.is_ok() { Ok(()) } else { Err(status.to_string().into()) }
    }

    /// Pulls a fallen fighter's pelvis along the deck toward `goal`, in world space, for one tick.
    fn drag(&mut self, index: usize, goal: Vec3) -> Result<(), Error> {
        let Game { fight, members, world, .. } = &mut self.game;
        let ragdoll = fight.ragdoll_mut(members[index].id)?;
        let pelvis = ragdoll.bodies()[0];
        let wanted: Vec3 = (2.0 * DRAG_SPEED * (goal - pelvis.world_center()).with_y(0.0)).clamp_length_max(DRAG_SPEED);
        let lacking: Vec3 = (ragdoll.ground_velocity() + wanted - pelvis.linear_velocity).with_y(0.0);
        let status = ragdoll.add_velocity(world, 0, lacking, Vec3::ZERO);
        if status.is_ok() { Ok(()) } else { Err(status.to_string().into()) }
    }

    fn tick(&mut self, next: Placement) {
        self.game.world.bodies[self.hull].set_next_kinematic_position(next.into());
        self.game.tick(&[Intent::default().target(Target::None); 3]);
        self.stage.bursts.advance(TICK);
        self.stage.note(&self.game);
    }
}

pub struct Ship {
    deck: Crew,
    cabin: Crew,
    mesh: Arc<Mesh>,
    sea: Arc<Mesh>,
    clock: Clock,
    /// Where the ship was before the last tick, and is now; and how far round it has sailed, in radians.
    placements: [Placement; 2],
    bearing: f32,
    /// Its speed in m/s and its roll in degrees: as they are, and as the sliders have them.
    under_way: [f32; 2],
    speed: f32,
    swell: f32,
    view: usize,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Ship::new(setup)?))
}

impl Ship {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let (ship, start) = (Level::parse(include_str!("../../../data/lab/ship.ron"))?, placement(0.0, 0.0, 0.0));
        let mesh = ship.blocks.iter().fold(Mesh::default(), |mesh, block| {
            mesh.with(Mesh::cuboid(block.half_size), block.place.into(), block.color.extend(1.0).into())
        });
        Ok(Self {
            deck: Crew::new(setup, &ship, &ship.spawns[..2], "knight", start)?,
            cabin: Crew::new(setup, &ship, &ship.spawns[2..], "dummy", start)?,
            mesh: mesh.into(),
            sea: Mesh::cuboid(vec3(250.0, 0.1, 250.0)).into(),
            clock: Clock::default(),
            placements: [start; 2],
            bearing: 0.0,
            under_way: [8.0, 0.0],
            speed: 8.0,
            swell: 3.0,
            view: VIEWS.len(),
        })
    }

    /// The index of the view that is shown now.
    fn shown(&self) -> usize {
        if self.view < VIEWS.len() { self.view } else { self.clock.lap(LAP).0 % VIEWS.len() }
    }

    fn sail(&mut self) {
        for (now, wanted) in self.under_way.iter_mut().zip([self.speed, self.swell]) {
            *now += (wanted - *now).clamp(-HELM * TICK, HELM * TICK);
        }
        self.bearing = (self.bearing + self.under_way[0] * TICK / COURSE) % TAU;
        let wave = |period: f32| self.under_way[1].to_radians() * (TAU * self.clock.lap(period).1 / period).sin();
        self.placements = [self.placements[1], placement(self.bearing, wave(ROLL_PERIOD), PITCH * wave(PITCH_PERIOD))];
    }

    fn play_script(&mut self) -> Result<(), Error> {
        let here = self.placements[1];
        if self.clock.strikes(LAP, 0.0) {
            self.cabin.go_home(here)?;
            if self.deck.game.fight.fighters().any(|fighter| !fighter.is_alive()) {
                self.deck.go_home(here)?;
            }
        }
        for (index, velocity) in THROWS.into_iter().enumerate().filter(|_| self.clock.strikes(LAP, THROW)) {
            self.cabin.throw(index, here.rotation * velocity)?;
        }
        if DRAG.contains(&self.clock.lap(LAP).1) {
            self.cabin.drag(0, here * UNDER_TABLE)?;
        }
        Ok(())
    }
}

/// The ship at `bearing` radians round its course, with this roll and pitch in radians.
fn placement(bearing: f32, roll: f32, pitch: f32) -> Placement {
    let course = circling(COURSE, bearing);
    let rotation = course.rotation * Quat::from_rotation_z(roll) * Quat::from_rotation_x(pitch);
    Placement::new(course.translation + Vec3::Y * FREEBOARD, rotation)
}

fn doing(fighter: &Fighter) -> String {
    match fighter.state() {
        State::Settling if fighter.ragdoll().is_crawling() => "Crawling".to_owned(),
        State::Settling if fighter.ragdoll().has_no_room() => "No room".to_owned(),
        state => format!("{state:?}"),
    }
}

impl Station for Ship {
    fn camera(&self) -> Orbit {
        Orbit::new(self.placements[1] * VIEWS[0], 1.9, 0.62, 8.5)
    }

    fn mount(&self, between: f32) -> Option<Vec3> {
        Some(self.placements[0].lerp(self.placements[1], between) * VIEWS[self.shown()])
    }

    fn heading(&self) -> f32 {
        self.bearing
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Choice("view", &mut self.view, vec!["cabin", "deck", "each in turn"]),
            Knob::Slider("speed, m/s", &mut self.speed, 0.0..=15.0),
            Knob::Slider("roll, degrees", &mut self.swell, 0.0..=10.0),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        self.play_script()?;
        self.sail();
        [&mut self.deck, &mut self.cabin].into_iter().for_each(|crew| crew.tick(self.placements[1]));
        Ok(())
    }

    fn summary(&self) -> Summary {
        [&self.cabin, &self.deck][self.shown()].game.summary()
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        [&self.deck, &self.cabin].iter().flat_map(|crew| crew.game.fight.fighters()).map(Fighter::ragdoll).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let ship = Transform::from(self.placements[0].lerp(self.placements[1], canvas.between));
        canvas.scene.add(&self.mesh, ship, [1.0; 4], Finish::Plastic);
        canvas.scene.add(&self.sea, Transform::IDENTITY, [0.03, 0.13, 0.22, 1.0], Finish::Plastic);
        for (index, side) in (0..BUOYS).flat_map(|index| [(index, -6.0), (index, 6.0)]) {
            let at = circling(COURSE + side, TAU * f32::from(index) / f32::from(BUOYS)).translation;
            canvas.ball(at + Vec3::Y * 0.1, 0.25, if side < 0.0 { RED } else { GREEN });
        }
        for crew in [&self.deck, &self.cabin] {
            crew.stage.draw_fight(&crew.game, canvas.scene, canvas.between);
            crew.game.fight.fighters().for_each(|fighter| canvas.fighter(fighter));
        }
        for (index, dummy) in self.cabin.game.fight.fighters().enumerate() {
            canvas.label(self.cabin.stage.position(index, canvas.between) + Vec3::Y * 2.0, doing(dummy));
        }
    }
}

#[test]
fn the_dummies_get_up_in_each_lap_one_by_crawling_and_the_duel_stays_aboard() {
    for setup in Setup::both() {
        let mut station = Ship::new(&setup).unwrap();
        for lap in 0..2 {
            let (mut crawled, mut got_up) = (false, [false; 3]);
            for _ in 0..(LAP / TICK).round() as u32 {
                station.tick().unwrap();
                crawled |= station.cabin.game.fighter(0).ragdoll().is_crawling();
                for event in station.cabin.game.events() {
                    let sinew_fighter::Event::GotUp(id) = event else { continue };
                    got_up[id.index()] = true;
                }
                for fighter in station.deck.game.fight.fighters() {
                    let aboard = station.placements[1].inverse_transform_point(fighter.position());
                    assert!(aboard.x.abs() < 3.5 && (-0.2..8.2).contains(&aboard.z) && aboard.y > -0.2, "{aboard}");
                }
            }
            assert!(crawled && got_up == [true; 3], "lap {lap}: {crawled} {got_up:?}");
        }
    }
}
