//! A whole step for many fighters.

use crate::Report;
use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Hits, Hurt, Motion, Placement, Scene, Section, Shape, Tracer, Weapon};

const DT: f32 = 1.0 / 60.0;
/// Each fighter swings once in this many steps, and its window is open for a fifth of them.
const CYCLE: u32 = 50;

/// Pairs of fighters on a floor, 3 m apart. Each has 15 swaying capsules, a shield and a sword.
#[derive(Debug)]
pub struct Crowd {
    sword: Weapon,
    tracers: Vec<Tracer>,
    scene: Scene,
    hits: Hits,
    step: u32,
}

impl Crowd {
    /// This many fighters, after one cycle of warming up.
    pub fn new(count: u32) -> Self {
        let sections = [
            Section::capsule("edge", Vec3::Z * 0.4, Vec3::Z * 1.3, 0.01),
            Section::sphere("tip", Vec3::Z * 1.32, 0.01),
        ];
        let (sword, tracers) =
            (Weapon::new(sections).expect("the sword is sound"), (0..count).map(Tracer::new).collect());
        let mut crowd = Self { sword, tracers, scene: Scene::default(), hits: Hits::new(), step: 0 };
        crowd.cycle();
        crowd
    }

    /// Fills the scene and traces every sword. Gives the number of hits.
    pub fn step(&mut self) -> usize {
        self.step += 1;
        let _ = self.scene.begin(DT);
        let step = self.step;
        let sway = [step - 1, step].map(|step| Quat::from_rotation_x(0.3 * (step as f32 * 0.2).sin()));
        let clock = |fighter: u32| step + 17 * fighter;
        let swing = |fighter: u32| {
            let (root, start) = (root(fighter), (clock(fighter) % CYCLE) as f32 * DT);
            move |t: f32| {
                let u = ((start + t) * 6.0).min(1.0);
                let turn = Quat::from_rotation_y(2.6 * (u * u * (3.0 - 2.0 * u) - 0.5));
                Placement::new(root.position + Vec3::Y * 1.3, root.rotation * turn)
            }
        };
        let is_open = |fighter: u32| clock(fighter) % CYCLE < CYCLE / 5;
        for fighter in 0..self.tracers.len() as u32 {
            let root = root(fighter);
            let motion = |local: Vec3| {
                let [from, to] = sway.map(|sway| Placement::new(root.transform_point(local), root.rotation * sway));
                Motion::straight(from, to)
            };
            for part in 0..15 {
                let local = Vec3::new(0.2 * (part % 3) as f32 - 0.2, 0.25 + 0.33 * (part / 3) as f32, 0.0);
                let _ = self.scene.add(Hurt::body(fighter, part, Shape::capsule_y(0.25, 0.06)), motion(local));
            }
            let height = if fighter % 3 == 0 { 1.3 } else { 0.8 };
            let _ =
                self.scene.add(Hurt::shield(fighter, 0, Shape::disc(0.3, 0.02)), motion(Vec3::new(0.2, height, 0.3)));
            if is_open(fighter) {
                let _ = self.scene.add_blade(fighter, 1, &self.sword, swing(fighter));
            }
        }
        let floor = [(Shape::cuboid(Vec3::new(500.0, 1.0, 500.0)), Placement::at(Vec3::NEG_Y))];
        let trace = |(tracer, fighter): (&mut Tracer, u32)| {
            let _ = tracer.set_window(clock(fighter) / CYCLE, is_open(fighter).then_some(0.0..DT));
            let _ = tracer.sweep(&self.sword, swing(fighter), &self.scene, &floor, &mut self.hits);
            self.hits.len()
        };
        self.tracers.iter_mut().zip(0..).map(trace).sum()
    }

    fn cycle(&mut self) -> usize {
        (0..CYCLE).map(|_| self.step()).sum()
    }
}

fn root(fighter: u32) -> Placement {
    let (pair, side) = (fighter / 2, (fighter % 2) as f32);
    let position = Vec3::new(3.0 * (pair % 20) as f32, 0.0, 3.0 * (pair / 20) as f32 + 1.2 * side);
    Placement::new(position, Quat::from_xyzw(0.0, side, 0.0, 1.0 - side))
}

/// `crowd_N.ns` is the time of a step for each fighter, and `crowd.growth` that of 1,000 fighters over that of 100.
pub(super) fn measure(report: &mut Report) {
    let mut small = Crowd::new(100);
    report.allocations("traces.tick", || assert!(small.cycle() >= 50, "most swings hit"));
    if !report.is_timed() {
        return;
    }
    let [few, many] = [100, 1000].map(|count| {
        let mut crowd = Crowd::new(count);
        report.time(&format!("traces.crowd_{count}"), (count * CYCLE) as usize, || _ = crowd.cycle())
    });
    if let (Some(few), Some(many)) = (few, many) {
        report.add("traces.crowd.growth", 10.0 * many / few, "x");
    }
}
