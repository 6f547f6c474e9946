//! One cut through a string of beads, traced by rays and by the true sweep at a chosen frame rate.

use super::*;
use crate::lab::blade::{BLADE, attack, sword, sword_at};
use sinew_fighter::Random;
use sinew_rig::Clip;
use sinew_traces::{Hits, Hurt, Method, Motion, Placement, Scene, Shape, Tracer, Weapon};

const BEADS: u32 = 40;
const BEAD: f32 = 0.024;
/// The seconds from one cut to the next, and the share of its own speed at which it is played.
const PERIOD: f32 = 4.0;
const SLOW: f32 = 0.4;

struct Lane {
    actor: Actor,
    root: Transform,
    tracer: Tracer,
    found: Vec<bool>,
    lines: Vec<[Vec3; 2]>,
}

pub struct Sweep {
    /// With rays, and with the sweep. All tracing is in model space.
    lanes: [Lane; 2],
    clip: Clip,
    /// The part of the clip that cuts, and how far it has been traced, in seconds.
    window: [f32; 2],
    traced: f32,
    sword: Weapon,
    beads: Vec<Vec3>,
    scene: Scene,
    hits: Hits,
    clock: Clock,
    rate: u16,
    rays: u16,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Sweep::new(setup)?))
}

impl Sweep {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let rig: &Arc<Rig> = setup.rig()?;
        let (clip, window) = attack(rig, "slash")?;
        let mut random = Random(setup.flags.seed);
        let bead = |index: u32| {
            let time = window[0] + (window[1] - window[0]) * (index as f32 + 0.5) / BEADS as f32;
            sword_at(rig, clip, time).transform_point(Vec3::Y * random.range(0.3, BLADE.end))
        };
        let mut actor = Actor::new(rig, "idle")?;
        actor.has_sword = true;
        let lanes = [(-1.15, 1), (1.15, 0)].map(|(x, team)| Lane {
            actor: actor.painted(TEAM_COLORS[team]),
            root: Transform::from_translation(Vec3::X * x),
            tracer: Tracer::new(BEADS),
            found: Vec::new(),
            lines: Vec::new(),
        });
        let (beads, clip) = ((0..BEADS).map(bead).collect(), clip.clone());
        let (scene, hits, clock) = (Scene::default(), Hits::new(), Clock::default());
        Ok(Self { lanes, clip, window, traced: 0.0, sword: sword()?, beads, scene, hits, clock, rate: 15, rays: 5 })
    }

    fn restart(&mut self) {
        self.traced = 0.0;
        for (lane, method) in self.lanes.iter_mut().zip([Method::Rays { count: self.rays, every: 1 }, Method::Sweep]) {
            (lane.tracer, lane.found) = (Tracer::new(BEADS).with_method(method), vec![false; self.beads.len()]);
            lane.lines.clear();
            let _ = lane.tracer.open(self.window[0]);
            let _ = lane.tracer.close(self.window[1]);
        }
    }

    /// One frame of a game that runs at the chosen rate.
    fn trace(&mut self, dt: f32) {
        let _ = self.scene.begin(dt);
        for (owner, &bead) in (0..).zip(&self.beads) {
            let _ = self
                .scene
                .add(Hurt::body(owner, 0, Shape::sphere(Vec3::ZERO, BEAD)), Motion::still(Placement::at(bead)));
        }
        for lane in &mut self.lanes {
            let path = |time: f32| sword_at(&lane.actor.rig, &self.clip, self.traced + time);
            let _ = lane.tracer.sweep(&self.sword, path, &self.scene, &(), &mut self.hits);
            self.hits.iter().filter_map(|hit| hit.struck.owner()).for_each(|bead| lane.found[bead as usize] = true);
            self.hits.debug_lines(&self.sword, |from, to| lane.lines.push([from, to]));
        }
        self.traced += dt;
    }
}

impl Station for Sweep {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.05, 1.2, 0.7), PI, 0.5, 4.4)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![Knob::Count("frames a second", &mut self.rate, 5..=240), Knob::Count("rays", &mut self.rays, 1..=16)]
    }

    fn tick(&mut self) -> Result<(), Error> {
        if self.clock.strikes(PERIOD, 0.0) {
            self.restart();
        }
        let (seconds, dt) = (self.clock.lap(PERIOD).1, 1.0 / f32::from(self.rate));
        while self.traced < self.window[1] && self.traced + dt <= seconds * SLOW {
            self.trace(dt);
        }
        for Lane { actor, root, .. } in &mut self.lanes {
            // It holds its follow-through, and then goes back to the start.
            let mut start = actor.pose.clone();
            let _ = self.clip.sample(0.0, &mut start);
            let _ = self.clip.sample((seconds * SLOW).min(self.window[1] + 0.04), &mut actor.pose);
            let _ = actor.pose.mix(&start, ease(PERIOD - 0.7, PERIOD, seconds));
            actor.show(*root);
        }
        self.clock.advance();
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let missed = if self.traced >= self.window[1] { RED } else { WHITE };
        for (lane, name) in self.lanes.iter().zip(["rays", "sweep"]) {
            let count = lane.found.iter().filter(|&&found| found).count();
            lane.actor.draw(canvas, &format!("{name}: {count} of {BEADS}"));
            for (&bead, &found) in self.beads.iter().zip(&lane.found) {
                canvas.ball(lane.root.transform_point(bead), BEAD, if found { GREEN } else { missed });
            }
            for line in &lane.lines {
                let [from, to] = line.map(|end| lane.root.transform_point(end));
                canvas.line(Overlay::Traces, from, to, [0.1, 0.9, 1.0, 0.35]);
            }
        }
    }
}

#[test]
fn the_sweep_finds_every_bead_on_the_blades_path_and_rays_do_not() {
    let mut station = Sweep::new(&Setup::plain()).unwrap();
    for rate in [5, 15, 60, 240] {
        station.rate = rate;
        Setup::run(&mut station, 240);
        let [rays, swept] = station.lanes.each_ref().map(|lane| lane.found.iter().filter(|&&found| found).count());
        assert!(swept == BEADS as usize && rays < swept, "{rays} and {swept} at {rate} Hz");
    }
}
