//! One graph with a blend space, a layer, an additive, an input pose, a curve and a montage of sections, beside its
//! mirror image.

use super::*;
use sinew_anim_graph::GraphDef;
use sinew_anim_graph::def::{Linked, Mirror};
use sinew_ik::{Target, TwoBone};
use sinew_rig::Side;
use sinew_rig::glam::{Mat4, Vec4};

pub struct Showcase {
    /// As it is, and mirrored.
    actors: [Actor; 2],
    root: Transform,
    scratch: Scratch,
    clock: Clock,
    roaming: bool,
    velocity: Vec3,
    guard: f32,
    flinch: f32,
    /// The arm that the input pose raises, and the weight of that pose.
    arm: TwoBone,
    salute: f32,
    /// The value of the curve of this name.
    effort: f32,
    /// How many blows of the combo are chained.
    blows: u16,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Showcase::new(setup)?))
}

impl Showcase {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let rig: &Arc<Rig> = setup.rig()?;
        let def = GraphDef::from_ron(include_str!("../../../data/lab/showcase.graph.ron"))?;
        let mirrored = GraphDef::new(Mirror::new(Linked::new("template")));
        let mut actors = [Actor::linked(rig, &def, &def)?, Actor::linked(rig, &def, &mirrored)?];
        (actors[0].has_sword, actors[0].has_shield) = (true, true);
        actors[1].paint = TEAM_COLORS[1];
        Ok(Self {
            actors,
            root: Transform::IDENTITY,
            scratch: Scratch::default(),
            clock: Clock::default(),
            roaming: true,
            velocity: Vec3::ZERO,
            guard: 0.0,
            flinch: 0.0,
            arm: TwoBone::arm(&rig.model.skeleton, &rig.humanoid, Side::Right)?,
            salute: 1.0,
            effort: 0.0,
            blows: 3,
        })
    }

    /// A pose that no clip has: IK draws circles with the sword, above the head.
    fn flourish(&self) -> Pose {
        let (skeleton, [shoulder, _, wrist]) = (self.actors[0].graph.skeleton(), self.arm.joints());
        let (rest, mut pose) = (skeleton.rest_model(), Pose::new(skeleton));
        // The clip closes the fist.
        self.actors[0].rig.model.clip("guard").inspect(|clip| _ = clip.sample(0.0, &mut pose));
        let from = pose.model_transform(skeleton, shoulder).translation;
        let way = vec3(-0.35, 0.72, 0.2) + Quat::from_rotation_y(7.0 * self.clock.lap(7.0).1) * Vec3::Z * 0.2;
        let fist = from + way * rest.position(shoulder).distance(rest.position(wrist));
        let _ = self.arm.solve(&mut pose, Target::at(fist).pole(vec3(-1.0, 0.0, 0.6)));
        pose
    }
}

impl Station for Showcase {
    fn camera(&self) -> Orbit {
        Orbit::new(Vec3::Y, PI, 0.25, 4.6)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(vec3(0.2, 0.85, self.root.translation.z))
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Switch("roam the blend space", &mut self.roaming),
            Knob::Slider("side, m/s", &mut self.velocity.x, -1.4..=1.4),
            Knob::Slider("ahead, m/s", &mut self.velocity.z, -1.4..=6.0),
            Knob::Slider("guard layer", &mut self.guard, 0.0..=1.0),
            Knob::Slider("additive flinch", &mut self.flinch, 0.0..=1.0),
            Knob::Slider("input pose", &mut self.salute, 0.0..=1.0),
            Knob::Count("blows in the combo", &mut self.blows, 0..=3),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        if self.roaming {
            let angle = TAU * self.clock.lap(14.0).1 / 14.0;
            self.velocity = vec3(0.4 * (4.0 * angle).cos(), 0.0, 1.5 + 2.6 * (angle - 1.0).cos().powi(3));
        }
        // They keep to the floor, and to their own sides of the mirror.
        let moved = self.root.translation + self.velocity * TICK;
        self.root.translation = vec3(moved.x.clamp(-0.35, 1.2), 0.0, (moved.z + 150.0).rem_euclid(300.0) - 150.0);
        let (flourish, time) = (self.flourish(), self.clock.lap(7.0).1);
        let salute = self.salute * (ease(4.4, 4.9, time) - ease(6.4, 6.9, time));
        for (actor, side) in self.actors.iter_mut().zip([1.0, -1.0]) {
            let (graph, state) = (&actor.graph, &mut actor.state);
            let _ = state.set(graph.param("guard")?, self.guard);
            let _ = state.set(graph.param("flinch")?, self.flinch);
            let _ = state.set(graph.param("salute")?, salute);
            let _ = state.set_input(graph.input("salute")?, &flourish);
            let combo = graph.montage("combo")?;
            if self.blows > 0 && self.clock.strikes(7.0, 2.0) {
                let _ = graph.play(state, combo);
            }
            let sections =
                [graph.section(combo, "first")?, graph.section(combo, "second")?, graph.section(combo, "third")?];
            let playing = graph.playing(state, graph.slot_of(combo)).filter(|_| graph.is_open(state, "chain"));
            let mut chained = sections[..self.blows.into()].array_windows();
            if let Some(&[_, next]) = playing.and_then(|playing| chained.find(|pair| pair[0] == playing.section)) {
                let _ = graph.jump(state, next);
            }
            actor.animate(self.velocity, &mut self.scratch);
            actor.show(Transform::from_translation((self.root.translation + Vec3::X * 0.95) * vec3(side, 1.0, 1.0)));
        }
        let Actor { graph, state, paint, .. } = &mut self.actors[0];
        self.effort = graph.curve_value(state, graph.curve("effort")?, 0.0);
        *paint = Vec4::from(TEAM_COLORS[0]).lerp(RED.into(), self.effort).into();
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let (root, model) = self.actors[0].draw(canvas, "the graph");
        // The other's gear is a plain reflection, which its hands meet only if the graph mirrors the pose truly.
        let (grips, flip) = (self.actors[0].rig.grips, Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
        let reflected =
            |grip: crate::lab::rig::Grip| flip * (root * grip.in_hand(model.affine(grip.joint))).to_mat4() * flip;
        let (rig, paint) = (&self.actors[1].rig, self.actors[1].paint);
        rig.sword.draw(canvas.scene, reflected(grips.sword), paint, None);
        rig.shield.draw(canvas.scene, reflected(grips.shield), paint, None);
        let (root, _) = self.actors[1].draw(canvas, "");
        canvas.label(root.translation + Vec3::Y * 2.2, "mirrored");
        canvas.note(format!("the curve \"effort\": {:.2}", self.effort));
    }
}

#[test]
fn the_curve_peaks_with_the_last_blow_and_the_input_pose_raises_a_hand_on_each_side_of_the_mirror() {
    let mut station = Showcase::new(&Setup::plain()).unwrap();
    Setup::run(&mut station, 110);
    assert_eq!(station.effort, 0.0);
    let mut peak = 0.0_f32;
    for _ in 110..330 {
        station.tick().unwrap();
        peak = peak.max(station.effort);
    }
    assert!((0.95..=1.0).contains(&peak), "{peak}");
    for (actor, hands) in
        station.actors.iter().zip([[Role::RightHand, Role::LeftHand], [Role::LeftHand, Role::RightHand]])
    {
        let [raised, other] = hands.map(|hand| actor.position(hand).y - actor.position(Role::Head).y);
        assert!(raised > 0.05 && other < -0.2, "{raised} {other}");
    }
}
