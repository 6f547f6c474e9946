//! A body on its own feet, to push, trip and pelt.

mod scene;
mod subject;

use super::*;
use crate::sim::{BalanceFlags, BalanceSummary, MAN_HEIGHT};
use scene::{SCENES, Scene, Stage};
use sinew_ragdoll::host::{Filter, Host};
use sinew_ragdoll::{BodyPart, Event, Lying, Ragdoll, Settings, State, Support};
use sinew_rig::Side;
use subject::{SUBJECTS, Subject};

/// A push starts at this time and lasts for this many ticks.
const PUSH_TIME: f32 = 1.0;
const PUSH_TICKS: u32 = 6;
/// The seconds from one push on the floor to the next, and from one start of any other scene to the next.
const FLOOR_PERIOD: f32 = 3.0;
const PERIOD: f32 = 8.0;
/// How each push on the floor turns from the first, in degrees.
const TURNS: [f32; 4] = [0.0, 180.0, 270.0, 90.0];
/// A queue has so many, this far apart in heights of the body.
const QUEUE: usize = 4;
const QUEUE_GAP: f32 = 0.3;
/// The seconds for which a dying body stays up, and writhes.
const DYING_TIME: f32 = 1.8;
const WRITHING_TIME: f32 = 3.5;
/// The fraction of the way to the ground that a root goes in a tick, as a character controller eases a stair.
const ROOT_EASING: f32 = 0.2;

/// One body, and the animation and character controller that a game would give it.
struct Stander {
    ragdoll: Ragdoll,
    root: Transform,
    pose: Pose,
    figure: Figure,
    /// The get-up that it is playing, and the seconds into that or into standing.
    rising: Option<Lying>,
    time: f32,
}

pub struct Balance {
    setup: Setup,
    subject: Subject,
    stage: Stage,
    standers: Vec<Stander>,
    /// The scene and the subject that are chosen, and those that are set up.
    chosen: [usize; 2],
    built: [usize; 2],
    clock: Clock,
    push: f32,
    toward: f32,
    assist: f32,
    injury: f32,
    /// Whether the push comes again and again. A push from the command line comes once.
    repeats: bool,
    /// Whether the mouse button was down in the last frame.
    clicked: bool,
    totals: BalanceSummary,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Balance::new(setup)?))
}

fn position(flag: &str, name: Option<&String>, names: &[&str]) -> Result<usize, Error> {
    let Some(name) = name else { return Ok(0) };
    let unknown = || format!("{flag}: there is no `{name}`; there are {}", names.join(", ")).into();
    names.iter().position(|known| known == name).ok_or_else(unknown)
}

impl Balance {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let flags: &BalanceFlags = &setup.flags.balance;
        let scene: usize = position("--scene", flags.scene.as_ref(), &SCENES.map(|(name, ..)| name))?;
        let creature: usize = position("--creature", flags.creature.as_ref(), &SUBJECTS[1..])?;
        let chosen: [usize; 2] = [scene, creature + usize::from(flags.creature.is_some())];
        let mut station = Self {
            setup: setup.clone(),
            subject: Subject::new(setup, SUBJECTS[chosen[1]])?,
            stage: Stage::new(Scene::Floor, 1.0, 0.0, setup.character.back_end()),
            standers: Vec::new(),
            chosen,
            built: chosen,
            clock: Clock::default(),
            push: 0.0,
            toward: 0.0,
            assist: flags.assist.unwrap_or(0.0),
            injury: 0.0,
            repeats: flags.push.is_none() && flags.toward.is_none(),
            clicked: false,
            totals: BalanceSummary::default(),
        };
        station.choose_push();
        (station.push, station.toward) = (flags.push.unwrap_or(station.push), flags.toward.unwrap_or(station.toward));
        station.restart()?;
        Ok(station)
    }

    fn scene(&self) -> Scene {
        SCENES[self.built[0]].1
    }

    /// Its height over a man's.
    fn size(&self) -> f32 {
        self.subject.height / MAN_HEIGHT
    }

    fn choose_push(&mut self) {
        let (_, _, push, toward) = SCENES[self.built[0]];
        (self.push, self.toward) = (push * self.size().sqrt(), toward);
    }

    fn restart(&mut self) -> Result<(), Error> {
        let (def, scale) = (&self.subject.def, Vec3::splat(self.subject.scale));
        let shapes = def.hurt_shapes(0, Transform::IDENTITY.with_scale(scale), def.skeleton().rest_model());
        let feet = shapes.map(|shape| shape.world()).filter(|shape| shape.bottom() < 0.05 * self.subject.height);
        let heel: f32 = feet.map(|shape| shape.radius - shape.a.z.min(shape.b.z)).fold(0.0, f32::max);
        (self.stage, self.clock) =
            (Stage::new(self.scene(), self.size(), heel, self.setup.character.back_end()), Clock::default());
        self.standers.clear();
        for place in 0..if self.scene() == Scene::Queue { QUEUE } else { 1 } {
            let gap: f32 = (QUEUE_GAP * self.subject.height).max(3.0 * heel);
            let root: Transform = Transform::from_translation(Vec3::Z * gap * place as f32).with_scale(scale);
            let mut pose: Pose = Pose::new(def.skeleton());
            self.subject.sample(None, 0.0, &mut pose);
            let ragdoll: Ragdoll = def.spawn(&mut self.stage.world, place as u32, root, &pose)?;
            let mut figure: Figure = Figure::new(def.skeleton(), root);
            figure.cut(root, &pose);
            self.standers.push(Stander { ragdoll, root, pose, figure, rising: None, time: 0.0 });
        }
        Ok(())
    }

    /// Builds what the knobs have chosen, and starts a scene again once it is over.
    fn follow_knobs(&mut self) -> Result<(), Error> {
        let before: [usize; 2] = std::mem::replace(&mut self.built, self.chosen);
        if before[1] != self.built[1] {
            self.subject = Subject::new(&self.setup, SUBJECTS[self.built[1]])?;
        }
        if before != self.built {
            self.choose_push();
        }
        let has_strayed: bool = self.standers[0].ragdoll.root().translation.length() > 15.0 * self.size();
        let is_over: bool = has_strayed || (self.scene() != Scene::Floor && self.clock.seconds() >= PERIOD);
        if before != self.built || (self.repeats && is_over) {
            self.restart()?;
        }
        for Stander { ragdoll, .. } in &mut self.standers {
            let mut settings: Settings = *ragdoll.settings();
            (settings.support, settings.assist) = (Support::Balanced, self.assist);
            ragdoll.set_settings(settings)?;
            if let Some(shin) = self.subject.def.body(BodyPart::Shin(Side::Left)) {
                let _ = ragdoll.set_leg_injury(shin, self.injury);
            }
        }
        Ok(())
    }

    /// Gives the first body its push, if this tick is one of those.
    fn shove(&mut self) {
        let period: f32 = if self.repeats && self.scene() == Scene::Floor { FLOOR_PERIOD } else { 1e6 };
        let ((lap, time), chest, dies) = (self.clock.lap(period), self.subject.chest(), self.scene() == Scene::Death);
        let tick: f32 = ((time - PUSH_TIME) / TICK).round();
        let Stander { ragdoll, root, .. } = &mut self.standers[0];
        if !(0.0..PUSH_TICKS as f32).contains(&tick)
            || (lap > 0 && ragdoll.state() != State::Upright && ragdoll.balance().is_none())
        {
            return;
        }
        let way: Vec3 =
            root.rotation * Quat::from_rotation_y((self.toward + TURNS[lap % TURNS.len()]).to_radians()) * Vec3::Z;
        let point: Vec3 = ragdoll.bodies()[chest].world_center();
        let _ = ragdoll.flinch(chest, point, way * self.push * ragdoll.def().mass() / PUSH_TICKS as f32);
        if tick == 0.0 && dies {
            let _ = ragdoll.clutch(chest, point - way * 0.2, DYING_TIME);
            ragdoll.crumple(DYING_TIME);
            let _ = ragdoll.writhe(WRITHING_TIME);
        } else if tick == 0.0 && ragdoll.balance().is_none() && self.push > 0.0 {
            // One that cannot balance has to be told to stagger.
            ragdoll.stagger(way * self.push);
        }
    }
}

impl Stander {
    fn drive(&mut self, subject: &Subject, stage: &mut Stage, ground_velocity: Vec3) {
        self.time += TICK;
        if let Some(lying) = self.ragdoll.ready_to_get_up() {
            (self.rising, self.time) = (Some(lying), 0.0);
            subject.sample(self.rising, 0.0, &mut self.pose);
            self.root = self.ragdoll.get_up(&stage.world, &self.pose, subject.rising_time(lying)).unwrap_or(self.root);
        } else if self.rising.is_some() && self.ragdoll.state() != State::GettingUp {
            (self.rising, self.time) = (None, 0.0);
        }
        subject.sample(self.rising, self.time, &mut self.pose);
        self.root.translation += self.ragdoll.take_root_motion() + ground_velocity * TICK;
        let (feet, reach) = (self.root.translation, 0.14 * subject.height);
        let ground = Host::cast_ray(&stage.world, feet + Vec3::Y * reach, Vec3::NEG_Y, 3.0 * reach, Filter::LEVEL);
        self.root.translation.y += ground.map_or(0.0, |ground| (ground.point.y - feet.y) * ROOT_EASING);
        let _ = self.ragdoll.drive(&mut stage.world, self.root, &self.pose);
    }

    fn draw(&self, subject: &Subject, canvas: &mut Canvas<'_>, paint: Color) {
        let (root, model) = canvas.pose(&self.figure);
        canvas.ragdoll(&subject.def, root, &model);
        if let Some(look) = &subject.look {
            look.draw(canvas.scene, root.into(), &model, paint);
        } else {
            for shape in subject.def.hurt_shapes(0, root, &model).map(|shape| shape.world()) {
                canvas.rod(shape.a, shape.b, shape.radius, paint);
                [shape.a, shape.b].into_iter().for_each(|end| canvas.ball(end, shape.radius, paint));
            }
        }
        let Some(balance) = self.ragdoll.balance() else { return };
        let (center, area, mark) = (self.ragdoll.center_of_mass(), balance.support_area, 0.035 * subject.height);
        let mut line = |from: Vec3, to: Vec3, color: Color| canvas.line(Overlay::Balance, from, to, color);
        area.iter().zip(area.iter().cycle().skip(1)).for_each(|(from, to)| line(*from, *to, GREEN));
        Vec3::AXES.into_iter().for_each(|axis| line(center - axis * mark, center + axis * mark, RED));
        line(center, center.with_y(balance.capture_point.y), RED);
        let rim =
            |step: u8| balance.capture_point + Quat::from_rotation_y(TAU * f32::from(step) / 12.0) * Vec3::X * mark;
        (0..12).for_each(|step| line(rim(step), rim(step + 1), CYAN));
        line(center, center + balance.assist_force * 0.1 / subject.def.mass(), WHITE);
    }
}

impl Station for Balance {
    fn camera(&self) -> Orbit {
        let distance: f32 = if self.scene() == Scene::Queue { 4.6 } else { 3.3 };
        Orbit::new(self.focus().unwrap_or_default(), PI + 1.0, 0.2, distance).scaled(self.size().max(0.7))
    }

    fn focus(&self) -> Option<Vec3> {
        let centers = self.standers.iter().map(|stander| stander.ragdoll.center_of_mass());
        Some(centers.sum::<Vec3>() / self.standers.len() as f32 - Vec3::Y * 0.04 * self.subject.height)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        let [scene, subject] = &mut self.chosen;
        vec![
            Knob::Choice("scene", scene, SCENES.map(|(name, ..)| name).into()),
            Knob::Choice("who", subject, SUBJECTS.into()),
            Knob::Slider("push, m/s", &mut self.push, 0.0..=4.0),
            Knob::Slider("toward, °", &mut self.toward, 0.0..=360.0),
            Knob::Slider("assistance", &mut self.assist, 0.0..=1.0),
            Knob::Slider("hurt left leg", &mut self.injury, 0.0..=1.0),
            Knob::Switch("again and again", &mut self.repeats),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.follow_knobs()?;
        self.shove();
        let first: &Ragdoll = &self.standers[0].ragdoll;
        let (chest, helped) = (first.bodies()[self.subject.chest()].world_center(), first.assist_impulse());
        let ground_velocity: Vec3 = self.stage.act(self.clock.seconds() - PUSH_TIME, chest, first.def().mass());
        self.standers.iter_mut().for_each(|stander| stander.drive(&self.subject, &mut self.stage, ground_velocity));
        self.stage.step();
        for (index, Stander { ragdoll, figure, .. }) in self.standers.iter_mut().enumerate() {
            let steps: usize =
                ragdoll.update(&self.stage.world).filter(|event| matches!(event, Event::Stepped(_))).count();
            self.totals.steps += if index == 0 { steps as u32 } else { 0 };
            figure.show(ragdoll.root(), ragdoll.pose());
        }
        let first: &Ragdoll = &self.standers[0].ragdoll;
        self.totals.fell |= first.state().is_down();
        self.totals.assist_impulse_ns += first.assist_impulse() - helped;
        self.clock.advance();
        Ok(())
    }

    /// A click on a body pushes it there, away from the camera.
    fn drag(&mut self, ray: Option<(Vec3, Vec3)>) -> bool {
        let was_down: bool = std::mem::replace(&mut self.clicked, ray.is_some());
        let Some((origin, direction)) = ray.filter(|_| !was_down) else { return false };
        let line = sinew_ragdoll::Capsule::new(origin, origin + direction * 100.0, 0.0);
        self.standers.iter_mut().any(|Stander { ragdoll, .. }| {
            let struck = ragdoll.hurt_shapes().find(|shape| shape.world().gap(line) < 0.0);
            let impulse: Vec3 = direction * self.push * ragdoll.def().mass();
            struck.is_some_and(|shape| ragdoll.hit(shape.body, shape.world().closest_points(line).1, impulse).is_ok())
        })
    }

    fn summary(&self) -> Summary {
        let ragdoll: &Ragdoll = &self.standers[0].ragdoll;
        let problem = ragdoll.def().check_balance(ragdoll.settings()).err().map(|error| error.to_string());
        Summary { balance: Some(BalanceSummary { problem, ..self.totals.clone() }), ..Summary::default() }
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&Ragdoll> {
        self.standers.iter().map(|stander| &stander.ragdoll).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let first: &Ragdoll = &self.standers[0].ragdoll;
        self.stage.draw(canvas, first.center_of_mass());
        self.standers.iter().zip(TEAM_COLORS).for_each(|(stander, paint)| stander.draw(&self.subject, canvas, paint));
        let BalanceSummary { steps, assist_impulse_ns, .. } = self.totals;
        canvas.note(format!("{:?}, {steps} steps, helped by {assist_impulse_ns:.0} N·s", first.state()));
        if let Err(error) = first.def().check_balance(first.settings()) {
            canvas.note(format!("{error}, so pins carry it"));
        }
    }
}

#[test]
fn each_scene_has_the_outcome_that_it_is_there_to_show() {
    let falls = [Scene::Kerb, Scene::Sweep, Scene::Rail, Scene::Death];
    let may_fall = [Scene::MissingStair, Scene::Ice];
    for (name, scene, ..) in SCENES {
        let mut setup: Setup = Setup::plain();
        setup.flags.balance.scene = Some(name.into());
        let mut station: Balance = Balance::new(&setup).unwrap();
        Setup::run(&mut station, 235);
        assert!(station.totals.fell == falls.contains(&scene) || may_fall.contains(&scene), "{name}");
        assert_eq!(station.totals.assist_impulse_ns, 0.0, "{name}");
        assert!(station.totals.fell || station.totals.steps > 0, "{name}");
    }
}
