//! A snake, whose skeleton starts at its head. It slides to a lure and rears in front of it.

use super::*;
use crate::lab::sculpt::Sculpt;
use crate::view::Mesh;
use sinew_ik::{Chain, ChainSolver, Limit, Method};
use sinew_rig::Skeleton;
use sinew_rig::glam::{Affine3A, Vec2};
use std::collections::VecDeque;

const JOINTS: usize = 30;
/// The joint from which it rears.
const NECK: usize = 11;
/// The length of a bone, and the radius of the body at its thickest, in metres.
const BONE: f32 = 0.08;
const GIRTH: f32 = 0.055;
/// The metres between two points of its track.
const CRUMB: f32 = 0.01;
const LURES: [Vec3; 3] = [vec3(1.7, 0.35, 0.9), vec3(-1.6, 0.35, 0.9), vec3(0.2, 0.35, -2.2)];
const METHODS: [(&str, Method); 3] =
    [("least squares", Method::LeastSquares), ("CCD", Method::Ccd), ("FABRIK", Method::Fabrik)];

pub struct Snake {
    figure: Figure,
    mesh: Arc<Mesh>,
    neck: Chain,
    /// Where the head has been, latest first.
    track: VecDeque<Vec3>,
    head: Vec3,
    heading: f32,
    travelled: f32,
    lure: usize,
    /// Seconds since it arrived at the lure.
    reared: Option<f32>,
    pace: f32,
    wiggle: f32,
    height: f32,
    bend: f32,
    method: usize,
}

pub fn open(_: &Setup) -> Opened {
    Ok(Box::new(Snake::new()?))
}

impl Snake {
    fn new() -> Result<Self, Error> {
        let mut builder = Skeleton::builder();
        let head = builder.joint("head", None, Transform::IDENTITY);
        (1..JOINTS).fold(head, |last, index| {
            builder.joint(format!("spine_{index}"), Some(last), Transform::from_translation(Vec3::NEG_Z * BONE))
        });
        let skeleton = builder.build()?;
        let start = vec3(0.0, GIRTH, -0.8);
        Ok(Self {
            mesh: mesh(&skeleton),
            neck: Chain::new(&skeleton, JointId::new(NECK), head)?,
            figure: Figure::new(&skeleton, Transform::IDENTITY),
            track: (0..=JOINTS * (BONE / CRUMB) as usize + 40).map(|i| start - Vec3::Z * CRUMB * i as f32).collect(),
            head: start,
            heading: 0.0,
            travelled: 0.0,
            lure: 0,
            reared: None,
            pace: 0.9,
            wiggle: 0.8,
            height: 0.55,
            bend: 0.6,
            method: 0,
        })
    }

    /// Steers the head toward the lure, weaving as it goes, and lays its track.
    fn slide(&mut self, metres: f32) {
        let way = LURES[self.lure] - self.head;
        let turn = (way.x.atan2(way.z) - self.heading + PI).rem_euclid(TAU) - PI;
        self.heading += turn.clamp(-2.2 * metres, 2.2 * metres);
        self.travelled = (self.travelled + metres) % 1.1;
        let weave = self.wiggle * (TAU * self.travelled / 1.1).sin();
        self.head += Quat::from_rotation_y(self.heading + weave) * Vec3::Z * metres;
        while self.track[0].distance(self.head) > CRUMB {
            self.track.push_front(self.track[0].move_towards(self.head, CRUMB));
            self.track.pop_back();
        }
    }

    /// The point of the track `metres` behind the head.
    fn behind(&self, metres: f32) -> Vec3 {
        let crumbs = (metres - self.head.distance(self.track[0])).max(0.0) / CRUMB;
        self.track[crumbs as usize].lerp(self.track[crumbs as usize + 1], crumbs.fract())
    }
}

fn mesh(skeleton: &Skeleton) -> Arc<Mesh> {
    let (mut sculpt, head, length) = (Sculpt::new(skeleton), JointId::new(0), BONE * (JOINTS - 1) as f32);
    let ring = |index: usize| {
        let along = index as f32 / (2 * (JOINTS - 1)) as f32;
        Vec2::new(GIRTH * (2.5 * along).min(1.0).sqrt() * (1.0 - 0.25 * ease(0.7, 1.0, along)), length * (along - 1.0))
    };
    // Each joint has the middle of its bone to itself, and shares the ends.
    let bind = |at: Vec3| {
        let bones = (-at.z / BONE - 0.5).clamp(0.0, (JOINTS - 2) as f32);
        (JointId::new(bones as usize), JointId::new(bones as usize + 1), bones.fract())
    };
    for band in 0..JOINTS - 1 {
        let color = if band % 3 == 0 { [0.7, 0.55, 0.04, 1.0] } else { [0.04, 0.3, 0.06, 1.0] };
        let tube = Mesh::lathe(&[2 * band, 2 * band + 1, 2 * band + 2].map(ring));
        sculpt.add(tube, Affine3A::from_rotation_x(PI / 2.0), color, bind);
    }
    sculpt.blob(head, Vec3::Z * 0.02, vec3(0.066, 0.048, 0.105), [0.04, 0.3, 0.06, 1.0]);
    sculpt.blob(head, vec3(0.0, -0.01, 0.15), vec3(0.008, 0.004, 0.05), RED);
    for x in [-0.04, 0.04] {
        sculpt.blob(head, vec3(x, 0.03, 0.06), Vec3::splat(0.02), WHITE);
        sculpt.blob(head, vec3(x * 1.15, 0.034, 0.071), Vec3::splat(0.011), [0.0, 0.0, 0.0, 1.0]);
    }
    sculpt.finish()
}

impl Station for Snake {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI - 0.4, 0.3, 2.4)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(self.behind(0.7).with_y(0.25))
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 0.2..=2.0),
            Knob::Slider("weave, rad", &mut self.wiggle, 0.0..=1.1),
            Knob::Slider("rears to, m", &mut self.height, 0.2..=0.75),
            Knob::Slider("joint limit, rad", &mut self.bend, 0.4..=1.2),
            Knob::Choice("solver", &mut self.method, METHODS.map(|method| method.0).into()),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        let arrived = (LURES[self.lure] - self.head).with_y(0.0).length() < 0.7;
        self.reared = self.reared.map(|seconds| seconds + TICK).or(arrived.then_some(0.0));
        if self.reared.take_if(|seconds| *seconds > 3.0).is_some() {
            self.lure = (self.lure + 1) % LURES.len();
        }
        let seconds = self.reared.unwrap_or(0.0);
        let up = ease(0.0, 0.8, seconds) - ease(2.2, 3.0, seconds);
        self.slide(self.pace * TICK * (1.0 - up));

        let (skeleton, head) = (&self.figure.skeleton, JointId::new(0));
        let mut pose = Pose::new(skeleton);
        let _ = pose.set_translation(head, self.head);
        let mut at = self.head;
        for joint in skeleton.joints() {
            let forward = (at - self.behind(BONE * (joint.index() + 1) as f32)).normalize_or(Vec3::Z);
            let _ = pose.set_model_rotation(skeleton, joint, Quat::from_rotation_y(forward.x.atan2(forward.z)));
            at -= forward * BONE;
        }
        if up > 0.0 {
            // The neck starts from an S, so that the solver has the way to bend.
            let anchor = pose.model_transform(skeleton, JointId::new(NECK));
            for index in 1..=NECK {
                let (joint, curl) =
                    (JointId::new(index), -0.36 * up * (PI * (index as f32 - 1.0) / (NECK - 1) as f32).cos());
                let _ = pose.set_rotation(joint, pose.rotation(joint).slerp(Quat::from_rotation_x(curl), up));
            }
            let _ =
                pose.set(head, anchor * pose.model_transform(skeleton, JointId::new(NECK)).inverse() * pose.get(head));
            let sway = Vec3::X * 0.06 * (3.0 * seconds).sin();
            let raised = anchor.translation.lerp(self.head, 0.6).with_y(self.height) + sway;
            let neck = self.neck.clone().with_limit_all(Limit::cone(self.bend, 0.1)?);
            let target = sinew_ik::Target::at(self.head.lerp(raised, up)).weight((4.0 * up).min(1.0));
            let _ = neck.with_solver(ChainSolver::new(METHODS[self.method].1)).solve(&mut pose, target);
        }
        self.figure.show(Transform::IDENTITY, &pose);
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let (root, model) = canvas.pose(&self.figure);
        canvas.sculpt(&self.mesh, &self.figure.skeleton, root, model.matrices(), WHITE);
        for (index, lure) in LURES.into_iter().enumerate() {
            canvas.rod(lure.with_y(0.0), lure, 0.008, WHITE);
            canvas.ball(lure, 0.05, if index == self.lure { RED } else { WHITE });
        }
    }
}

#[test]
fn it_visits_every_lure_and_rears_there_with_its_back_on_the_ground() {
    let mut station = Snake::new().unwrap();
    let (mut highest, mut last) = ([0.0_f32; 3], None::<Vec<Vec3>>);
    for tick in 0..1800 {
        station.tick().unwrap();
        let joints: Vec<Vec3> = station.figure.skeleton.joints().map(|joint| station.figure.position(joint)).collect();
        highest[station.lure] = highest[station.lure].max(joints[0].y);
        assert!(joints[NECK..].iter().all(|joint| (joint.y - GIRTH).abs() < 0.005), "tick {tick}");
        assert!(joints.iter().all(|joint| joint.y > 0.02), "under the floor in tick {tick}");
        let step = last.iter().flatten().zip(&joints).map(|(before, now)| before.distance(*now)).fold(0.0, f32::max);
        assert!(step < 0.05, "a jump of {step} m in tick {tick}");
        last = Some(joints);
    }
    assert!(highest.iter().all(|height| (height - 0.55).abs() < 0.02), "{highest:?}");
}
