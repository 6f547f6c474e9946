//! A level walk over stairs and a slope, with feet and a hand placed by IK, beside the same walk without.

use super::*;
use crate::lab::set::Set;
use sinew_fighter::host::{Filter, Host};
use sinew_ik::{Feet, FeetSettings, FeetState, HandRest, HandRestState, Surface, TwoBone};
use sinew_rig::{Capsule, Side};

/// The railing's corners above the steps' edge, as height and distance along the lane, in metres.
const RAIL: [(f32, f32); 4] = [(0.0, -0.3), (0.96, 2.1), (0.96, 3.4), (0.0, 6.0)];
const RAIL_X: f32 = 0.98;
const RAIL_RADIUS: f32 = 0.022;
/// The root rolls over the steps as a ball of this radius, and up or down by at most this in a tick, in metres.
const FOOT_RADIUS: f32 = 0.2;
const STEP: f32 = 0.3;

pub struct Stairs {
    set: Set,
    /// With IK, and without.
    actors: [Actor; 2],
    root: Transform,
    feet: (Feet, FeetState),
    hand: (HandRest, HandRestState),
    rail: [Vec3; 4],
    /// This tick's rays, up to where they met the ground.
    rays: Vec<[Vec3; 2]>,
    scratch: Scratch,
    pace: f32,
    weight: f32,
    pelvis_rate: f32,
    holding: bool,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Stairs::new(setup)?))
}

impl Stairs {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let rig: &Arc<Rig> = setup.rig()?;
        let (skeleton, humanoid) = (&rig.model.skeleton, &rig.humanoid);
        let set = Set::new(include_str!("../../../data/lab/stairs.ron"), setup.character.back_end())?;
        let actor = Actor::new(rig, "idle_easy")?;
        let [shoulder, elbow, wrist] = humanoid.arm(Side::Left).map(|joint| skeleton.rest_model().position(joint));
        let along = (wrist - elbow).normalize_or(Vec3::X);
        let palm = along.cross(Vec3::Z);
        let hand =
            HandRest::new(skeleton, TwoBone::arm(skeleton, humanoid, Side::Left)?, along * 0.07 + palm * 0.02, palm)?;
        Ok(Self {
            actors: [actor.clone(), actor.painted(TEAM_COLORS[1])],
            root: set.spawns[0],
            feet: (Feet::humanoid(skeleton, humanoid)?, FeetState::default()),
            hand: (hand, HandRestState::default()),
            rail: RAIL.map(|(y, z)| vec3(RAIL_X, y + 0.72 * shoulder.y, z)),
            rays: Vec::new(),
            scratch: Scratch::default(),
            pace: 0.9,
            weight: 1.0,
            pelvis_rate: FeetSettings::default().pelvis_rate,
            holding: true,
            set,
        })
    }

    /// The top of the railing, `z` metres along the lane.
    fn rail_at(&self, z: f32) -> Option<Surface> {
        let &[from, to] = self.rail.array_windows().find(|[from, to]| (from.z..to.z).contains(&z))?;
        let up = (to - from).cross(Vec3::X).normalize();
        Some(Surface::new(from.lerp(to, (z - from.z) / (to.z - from.z)) + up * RAIL_RADIUS, up))
    }
}

impl Station for Stairs {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI + 1.9, 0.08, 3.9)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(self.root.translation + vec3(-0.4, 0.9, -0.2))
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 0.0..=2.0),
            Knob::Slider("feet", &mut self.weight, 0.0..=1.0),
            Knob::Slider("pelvis rate, 1/s", &mut self.pelvis_rate, 4.0..=60.0),
            Knob::Switch("hand on the railing", &mut self.holding),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        if self.root.translation.z > 6.4 {
            self.root = self.set.spawns[0];
            (self.feet.1, self.hand.1) = Default::default();
        }
        self.root.translation.z += self.pace * TICK;
        let ball: Vec3 = self.root.translation + Vec3::Y * (STEP + FOOT_RADIUS);
        let ground = Host::cast_capsule(
            &self.set.world,
            Capsule::new(ball, ball, FOOT_RADIUS),
            Vec3::NEG_Y,
            2.0 * STEP,
            Filter::LEVEL,
        );
        self.root.translation.y += ground.map_or(0.0, |hit| STEP - hit.distance);
        let root = self.root;
        let rail = self.rail_at(root.translation.z + 0.2).filter(|_| self.holding);
        self.actors.iter_mut().for_each(|actor| actor.animate(Vec3::Z * self.pace, &mut self.scratch));
        let ([actor, plain], (feet, state)) = (&mut self.actors, &mut self.feet);

        let mut settings = FeetSettings::default();
        settings.pelvis_rate = self.pelvis_rate;
        *feet = feet.clone().with_settings(settings)?;
        let _ = state.set_weight(self.weight);
        self.rays.clear();
        let _ = feet.update(state, &mut actor.pose, root, TICK, |ray| {
            self.set.ground(ray).inspect(|ground| self.rays.push([ground.point + Vec3::Y * 0.25, ground.point]))
        });
        let _ = self.hand.0.update(&mut self.hand.1, &mut actor.pose, root, rail, TICK);
        actor.show(root);
        plain.show(Transform::from_translation(root.translation.with_x(self.set.spawns[1].translation.x)));
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.set.draw(canvas);
        let iron = [0.05, 0.05, 0.06, 1.0];
        self.rail.array_windows().for_each(|&[from, to]| canvas.rod(from, to, RAIL_RADIUS, iron));
        for corner in self.rail {
            canvas.rod(corner.with_y(0.0), corner, 0.016, iron);
            canvas.ball(corner, RAIL_RADIUS, iron);
        }
        self.actors.iter().zip(["IK", "the clip alone"]).for_each(|(actor, name)| _ = actor.draw(canvas, name));
        self.rays.iter().for_each(|&[from, to]| canvas.line(Overlay::Traces, from, to, CYAN));
        canvas.note(format!("pelvis {:+.0} cm", self.feet.1.pelvis_offset() * 100.0));
    }
}

#[test]
fn planted_feet_are_on_the_steps_and_the_hand_is_on_the_railing() {
    let mut station = Stairs::new(&Setup::plain()).unwrap();
    let tread = |z: f32| (z / 0.4).ceil().clamp(0.0, 6.0) * 0.16;
    let (mut planted, mut held) = (0, 0);
    while station.root.translation.z < 2.6 {
        station.tick().unwrap();
        let (actor, root) = (&station.actors[0], station.root);
        for foot in (0..2).filter(|&foot| station.feet.1.is_planted(foot)) {
            let [heel, ball] = station.feet.0.sole(&actor.pose, foot).unwrap().map(|at| root.transform_point(at));
            let gap = [heel, ball, ball + Vec3::Z * 0.08].map(|at| at.y - tread(at.z)).into_iter().fold(1.0, f32::min);
            assert!(gap.abs() < 0.04, "a sole at {heel} is {gap} m above its step");
            planted += 1;
        }
        if station.hand.1.weight() == 1.0 {
            let wrist = actor.position(Role::LeftHand);
            assert!(station.rail_at(wrist.z).is_none_or(|rail| rail.point.distance(wrist) < 0.12), "{wrist}");
            held += 1;
        }
    }
    assert!(planted > 150 && held > 100, "{planted} {held}");
}
