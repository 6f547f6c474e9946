//! A prop with no set-up, posed through the controls that are found for it.

use super::*;
use crate::lab::sculpt::{Sculpt, limb};
use crate::view::Mesh;
use sinew_ik::Controls;
use sinew_rig::Skeleton;
use sinew_traces::{Placement, Shape};

/// A workbench lamp: a post, two arms with an elbow each, and a gooseneck.
pub struct Prop {
    figure: Figure,
    mesh: Arc<Mesh>,
    controls: Controls,
    pose: Pose,
    /// The joint under the cursor's button, and its distance from the eye.
    dragged: Option<(JointId, f32)>,
    pressed: bool,
    clock: Clock,
    waving: bool,
    travel: f32,
    /// The control that was last picked, and its turn about +Y in radians: as set, and as the pose has it.
    picked: JointId,
    turn: [f32; 2],
}

pub fn open(_: &Setup) -> Opened {
    Ok(Box::new(Prop::new()?))
}

impl Prop {
    fn new() -> Result<Self, Error> {
        let (steel, paint) = ([0.3, 0.32, 0.36, 1.0], [0.7, 0.1, 0.04, 1.0]);
        let mut builder = Skeleton::builder();
        let base = builder.joint("base", None, Transform::IDENTITY);
        let [hub] = limb(&mut builder, base, [("hub".into(), Vec3::Y * 0.24)]);
        let arms = [("l", 1.0), ("r", -1.0)].map(|(side, x)| {
            let steps = [("shoulder", 0.12, 0.05, 0.0), ("elbow", 0.26, 0.3, -0.05), ("claw", 0.26, -0.2, 0.2)];
            limb(&mut builder, hub, steps.map(|(name, a, b, c)| (format!("{name}_{side}"), vec3(a * x, b, c))))
        });
        let bend = |index: usize| Quat::from_rotation_x(0.22 * index as f32 - 0.35) * Vec3::Y * 0.13;
        let neck: [_; 9] = limb(&mut builder, hub, std::array::from_fn(|index| (format!("neck_{index}"), bend(index))));
        let skeleton = builder.build()?;

        let mut sculpt = Sculpt::new(&skeleton);
        sculpt.blob(base, Vec3::ZERO, vec3(0.3, 0.06, 0.3), paint);
        sculpt.bones(&[base, hub, neck[0]], 0.04, steel);
        sculpt.blob(hub, Vec3::Y * 0.03, vec3(0.14, 0.09, 0.1), paint);
        sculpt.bones(&neck, 0.022, steel);
        sculpt.blob(neck[8], Vec3::Z * 0.06, vec3(0.12, 0.07, 0.14), paint);
        sculpt.blob(neck[8], vec3(0.0, -0.04, 0.07), Vec3::splat(0.065), [3.0, 2.6, 1.2, 1.0]);
        for arm in arms {
            sculpt.bones(&arm, 0.026, steel);
            sculpt.blob(arm[1], Vec3::ZERO, Vec3::splat(0.045), paint);
            [-0.03, 0.03]
                .into_iter()
                .for_each(|x| sculpt.blob(arm[2], vec3(x, 0.0, 0.06), vec3(0.014, 0.03, 0.08), paint));
        }
        Ok(Self {
            mesh: sculpt.finish(),
            controls: Controls::new(&skeleton),
            pose: Pose::new(&skeleton),
            figure: Figure::new(&skeleton, Transform::IDENTITY),
            dragged: None,
            pressed: false,
            clock: Clock::default(),
            waving: true,
            travel: 0.2,
            picked: hub,
            turn: [0.0; 2],
        })
    }
}

impl Station for Prop {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.1, 0.6, 0.0), PI + 0.5, 0.2, 2.4)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Switch("move by itself", &mut self.waving),
            Knob::Slider("travel, m", &mut self.travel, 0.0..=0.5),
            Knob::Slider("turn picked, rad", &mut self.turn[0], -PI..=PI),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        if self.waving {
            self.pose.clone_from(self.figure.skeleton.rest_pose());
            for control in self.controls.controls().iter().filter(|control| !control.limb().is_empty()) {
                let phase = self.clock.seconds() + control.joint().index() as f32;
                let offset = vec3((1.3 * phase).sin(), 0.6 * (1.9 * phase).sin() - 0.2, 0.6 * phase.cos());
                let rest = self.figure.skeleton.rest_model().position(control.joint());
                let _ = self.controls.drag(&mut self.pose, control.joint(), rest + offset * self.travel);
            }
            // The whole prop has gone back to rest, so all of the turn is still to do, and it sways as well.
            self.turn[1] = 0.5 * (0.7 * self.clock.seconds()).sin();
        }
        let turn = self.turn[0] - self.turn[1];
        if turn != 0.0 {
            let _ = self.controls.turn(&mut self.pose, self.picked, Quat::from_rotation_y(turn));
            self.turn[1] = self.turn[0];
        }
        self.figure.show(Transform::IDENTITY, &self.pose);
        Ok(())
    }

    fn drag(&mut self, ray: Option<(Vec3, Vec3)>) -> bool {
        let fresh = !std::mem::replace(&mut self.pressed, ray.is_some());
        let Some((eye, direction)) = ray else { return self.dragged.take().is_some() };
        if fresh {
            let joint = self.controls.pick(&self.figure.at(1.0).1, eye, direction);
            self.dragged = joint.map(|joint| (joint, (self.figure.position(joint) - eye).dot(direction)));
        }
        if let Some((joint, distance)) = self.dragged {
            (self.waving, self.picked, self.turn) = (false, joint, [0.0; 2]);
            let _ = self.controls.drag(&mut self.pose, joint, eye + direction * distance);
            self.figure.cut(Transform::IDENTITY, &self.pose);
        }
        self.dragged.is_some()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let (root, model) = canvas.pose(&self.figure);
        canvas.sculpt(&self.mesh, &self.figure.skeleton, root, model.matrices(), WHITE);
        for control in self.controls.controls() {
            let (joint, bones) = (control.joint(), control.limb().len().saturating_sub(1));
            let color = if joint == self.picked {
                WHITE
            } else if bones > 0 {
                GREEN
            } else {
                CYAN
            };
            let ball = Shape::sphere(model.position(joint), control.radius());
            ball.debug_lines(Placement::IDENTITY, |from, to| canvas.scene.overlay.line(from, to, 0.004, color));
            if bones > 0 {
                canvas.label(model.position(joint) + Vec3::Y * 0.11, format!("IK, {bones} bones"));
            }
        }
    }
}

#[test]
fn a_claw_follows_the_cursor_and_its_shoulder_stays() {
    let mut station = Prop::new().unwrap();
    let [claw, shoulder] = ["claw_l", "shoulder_l"].map(|name| station.figure.skeleton.joint(name).unwrap());
    let [from, stays] = [claw, shoulder].map(|joint| station.figure.position(joint));
    let to = from + vec3(-0.2, 0.25, 0.0);
    assert!(!station.drag(Some((vec3(3.0, 3.0, 2.0), Vec3::NEG_Z))) && !station.drag(None));
    assert!([from, to].iter().all(|&at| station.drag(Some((at + Vec3::Z * 2.0, Vec3::NEG_Z)))));
    station.drag(None);
    Setup::run(&mut station, 5);
    assert!(
        station.figure.position(claw).distance(to) < 1e-3 && station.figure.position(shoulder).distance(stays) < 1e-5
    );
}

#[test]
fn turning_the_hub_carries_a_claw_round_it() {
    let mut station = Prop { waving: false, ..Prop::new().unwrap() };
    let claw = station.figure.skeleton.joint("claw_l").unwrap();
    let from = station.figure.position(claw);
    station.turn[0] = PI / 2.0;
    Setup::run(&mut station, 5);
    assert!(station.figure.position(claw).distance(vec3(from.z, from.y, -from.x)) < 1e-5);
}
