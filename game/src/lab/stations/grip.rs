//! Both hands on one sword, a gaze that follows a ball, and a braid that swings.

use super::*;
use sinew_fighter::Item;
use sinew_ik::{Aim, Grip, TwoBone};
use sinew_ragdoll::RagdollDef;
use sinew_ragdoll::physanim::{Jiggle, Obstacle, VerletChain};
use sinew_rig::{ModelPose, Side};

/// The braid's points, and the metres between them.
const KNOTS: usize = 12;
const KNOT: f32 = 0.055;
/// From the right fist to the left, along the hilt, in metres.
const LOWER_HAND: Vec3 = vec3(0.0, -0.1, 0.0);

const HOMES: [Vec3; 2] = [vec3(0.5, 0.0, 0.5), vec3(-0.7, 0.0, -1.0)];

pub struct TwoHands {
    /// Bent by the solvers, and as the clip has it.
    actors: [Actor; 2],
    roots: [Transform; 2],
    grip: Grip,
    gaze: Aim,
    body: RagdollDef,
    braid: VerletChain,
    /// The braid one tick earlier.
    before: Vec<Vec3>,
    scratch: Scratch,
    clock: Clock,
    hands: f32,
    look: f32,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(TwoHands::new(setup)?))
}

/// The ball in world space.
fn ball(seconds: f32) -> Vec3 {
    vec3(0.3 - 1.2 * (0.8 * seconds).sin(), 1.6 + 0.5 * (1.3 * seconds).sin(), 2.0)
}

impl TwoHands {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let rig: &Arc<Rig> = setup.rig()?;
        let Rig { model, humanoid, grips, .. } = &**rig;
        let mut actor = Actor::new(rig, "ready_sword")?;
        actor.has_sword = true;
        let [left, right] = Side::BOTH.map(|side| TwoBone::arm(&model.skeleton, humanoid, side));
        let lower =
            Transform::new(LOWER_HAND, Item::sword().grip.rotation.conjugate()) * grips.left_fist.offset.inverse();
        let hanging = Jiggle::new(0.0, 0.0).with_gravity(Vec3::NEG_Y * 9.81).with_drag(2.0);
        Ok(Self {
            actors: [actor.clone(), actor.painted(TEAM_COLORS[1])],
            roots: HOMES.map(Transform::from_translation),
            grip: Grip::new(right?, grips.sword.offset.inverse(), left?, lower)?,
            gaze: Aim::look(&model.skeleton, humanoid)?,
            body: RagdollDef::from_model(model, 75.0)?,
            braid: VerletChain::new(hanging, KNOTS, 0.025)?,
            before: Vec::new(),
            scratch: Scratch::default(),
            clock: Clock::default(),
            hands: 1.0,
            look: 1.0,
        })
    }
}

impl Station for TwoHands {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.0, 1.15, 0.5), PI - 1.15, 0.2, 4.0)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![Knob::Slider("second hand", &mut self.hands, 0.0..=1.0), Knob::Slider("gaze", &mut self.look, 0.0..=1.0)]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        for ((actor, root), home) in self.actors.iter_mut().zip(&mut self.roots).zip(HOMES) {
            if self.clock.strikes(3.2, 3.0) {
                let name = ["slash", "thrust", "heavy"][self.clock.lap(3.2).0 % 3];
                let _ = actor.graph.play(&mut actor.state, actor.graph.montage(name)?);
            }
            actor.step_toward(root, home, &mut self.scratch)?;
        }
        let ([actor, plain], root) = (&mut self.actors, self.roots[0]);
        let _ = self.gaze.solve(&mut actor.pose, root.inverse_transform_point(ball(self.clock.seconds())), self.look);
        let sword = self.grip.weapon(&actor.pose);
        let _ = self.grip.solve(&mut actor.pose, sword, self.hands);
        actor.show(root);
        plain.show(self.roots[1]);

        let (skeleton, head) = (actor.graph.skeleton(), actor.rig.humanoid.joint(Role::Head));
        let mut model = ModelPose::new(skeleton);
        let _ = model.update(skeleton, &actor.pose);
        let turn = model.rotation(head) * skeleton.rest_model().rotation(head).conjugate();
        let knot = |index: usize| vec3(0.0, 0.15, -0.1) + vec3(0.0, -0.8, -0.6) * KNOT * index as f32;
        let animated: [Vec3; KNOTS] =
            std::array::from_fn(|i| root.transform_point(model.position(head) + turn * knot(i)));
        let capsules = self.body.hurt_shapes(0, root, &model).map(|shape| shape.world());
        let obstacles: Vec<_> = capsules.map(|c| Obstacle::Capsule { a: c.a, b: c.b, radius: c.radius }).collect();
        self.before = self.braid.points().into();
        let _ = self.braid.update(&animated, &obstacles, TICK);
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let (root, model) = self.actors[0].draw(canvas, "with the solvers");
        canvas.ragdoll(&self.body, root, &model);
        self.actors[1].draw(canvas, "the clip alone");
        canvas.ball(ball(self.clock.seconds() - (1.0 - canvas.between) * TICK), 0.06, RED);
        for (index, (before, now)) in self.before.iter().zip(self.braid.points()).enumerate() {
            canvas.ball(before.lerp(*now, canvas.between), 0.038 - 0.001 * index as f32, [0.3, 0.06, 0.02, 1.0]);
        }
    }
}

#[test]
fn the_left_fist_stays_on_the_hilt_through_every_blow() {
    let mut station = TwoHands::new(&Setup::plain()).unwrap();
    for _ in 0..600 {
        station.tick().unwrap();
        let (actor, root) = (&station.actors[0], Transform::IDENTITY);
        let hilt = actor.holding(root, actor.rig.grips.sword).transform_point(LOWER_HAND);
        let gap = hilt.distance(actor.holding(root, actor.rig.grips.left_fist).position);
        assert!(gap < 0.005, "{gap} m");
    }
}
