//! Animated swings against a moving figure, at several frame rates.

use super::reference::{Exact, gap};
use super::{between, first_below, in_cube};
use crate::Report;
use crate::workload::Random;
use sinew_traces::glam::{DQuat, DVec3, Vec3};
use sinew_traces::{Hits, Hurt, Method, Motion, Repeat, Scene, Section, Shape, Struck, Tracer, Weapon};

const RATES: [u32; 4] = [15, 30, 60, 240];
/// Each swing is a clip of this many seconds, with keys 30 times a second.
const LENGTH: f64 = 0.4;
const KEYS: usize = 13;
/// Contacts that come within this of touching or of not touching, in metres, are grazes.
const GRAZE: f64 = 1e-3;
/// No point of the blade closes on a part faster than this, in m/s.
const TOP_SPEED: f64 = 80.0;

const EDGE: Shape = Shape::capsule(Vec3::new(0.0, 0.0, 0.1), Vec3::Z, 0.01);
/// Centre, length and radius of head, chest, hips, and the two halves of each arm and leg.
const PARTS: [([f64; 2], f32, f32); 11] = [
    ([0.0, 1.65], 0.05, 0.1),
    ([0.0, 1.3], 0.2, 0.14),
    ([0.0, 1.0], 0.1, 0.12),
    ([0.25, 1.3], 0.25, 0.045),
    ([-0.25, 1.3], 0.25, 0.045),
    ([0.3, 1.0], 0.25, 0.035),
    ([-0.3, 1.0], 0.25, 0.035),
    ([0.1, 0.7], 0.35, 0.07),
    ([-0.1, 0.7], 0.35, 0.07),
    ([0.1, 0.28], 0.35, 0.05),
    ([-0.1, 0.28], 0.35, 0.05),
];
/// The shield is the part after those. It is on its own layer.
const SHIELD: usize = PARTS.len();

/// Shoulder, elbow and wrist are keyed and slerped, so the path has a corner at each key, as a clip's does.
/// The arm turns by 120° to 170° in 0.2 to 0.35 s, easing in and out, while the attacker steps and the figure sways.
struct Swing {
    keys: [[DQuat; KEYS]; 3],
    step: DVec3,
    window: (f64, f64),
    figure: DVec3,
    walk: DVec3,
    sways: [(DVec3, f64); SHIELD + 1],
    shield: DVec3,
}

impl Swing {
    fn new(random: &mut Random) -> Self {
        let plane = DQuat::from_rotation_z(between(random, -3.2, 3.2));
        let (angle, time) = (between(random, 120.0, 170.0).to_radians(), between(random, 0.2, 0.35));
        let eased = |key: usize| {
            let u = ((key as f64 / 30.0 - 0.02) / time).clamp(0.0, 1.0);
            u * u * (3.0 - 2.0 * u) - 0.5
        };
        let [elbow, wrist] = [(); 2].map(|()| in_cube(random, 0.5));
        Self {
            keys: [
                std::array::from_fn(|key| plane * DQuat::from_rotation_y(angle * eased(key))),
                std::array::from_fn(|key| DQuat::from_scaled_axis(elbow * eased(key))),
                std::array::from_fn(|key| DQuat::from_scaled_axis(wrist * eased(key))),
            ],
            step: DVec3::Z * between(random, 0.0, 1.0),
            window: (between(random, 0.02, 0.08), between(random, 0.25, 0.38)),
            figure: DVec3::new(between(random, -0.5, 0.5), 0.0, between(random, 1.0, 1.7)),
            walk: in_cube(random, 1.0).with_y(0.0),
            sways: [(); SHIELD + 1].map(|()| (in_cube(random, 0.4), between(random, 0.0, 6.3))),
            shield: DVec3::new(0.0, 1.2, -0.35) + in_cube(random, 0.5).with_z(0.0),
        }
    }

    fn weapon(&self, time: f64) -> Exact {
        let key = ((time * 30.0) as usize).min(KEYS - 2);
        let shoulder = Exact(DVec3::new(-0.2, 1.4, 0.0) + self.step * time, DQuat::IDENTITY);
        self.keys.iter().zip([0.0, 0.28, 0.26]).fold(shoulder, |parent, (keys, bone)| {
            let local = keys[key].slerp(keys[key + 1], time * 30.0 - key as f64).normalize();
            Exact(parent.to_world(DVec3::Z * bone), parent.1 * local)
        })
    }

    fn part(&self, part: usize, time: f64) -> Exact {
        let rest = PARTS.get(part).map_or(self.shield, |&([x, y], ..)| DVec3::new(x, y, 0.0));
        let sway = self.sways[part].0 * (9.0 * time + self.sways[part].1).sin();
        Exact(self.figure + self.walk * time + rest + 0.1 * sway, DQuat::from_scaled_axis(sway))
    }

    /// Whether the gap to a part falls below `limit` between the opening of the window and `until`.
    fn comes_within(&self, limit: f64, part: usize, until: f64) -> bool {
        let span = until - self.window.0;
        let gap_at = |time: f64| gap(&EDGE, self.weapon(time), &shape(part), self.part(part, time));
        first_below(limit, TOP_SPEED * span, |u| gap_at(self.window.0 + span * u)).is_some()
    }

    /// The parts hit, and when, by each of `tracers()`.
    fn trace(
        &self,
        weapon: &Weapon,
        rate: u32,
        [posed, ends]: &mut [Scene; 2],
        hits: &mut Hits,
    ) -> [Vec<(usize, f64)>; 4] {
        let (mut tracers, mut found) = (tracers(), [const { Vec::new() }; 4]);
        for tracer in &mut tracers {
            let _ = tracer.teleport(self.weapon(0.0).rounded());
            let _ = tracer.open(self.window.0 as f32);
            let _ = tracer.close(self.window.1 as f32);
        }
        let dt = 1.0 / f64::from(rate);
        for start in (0..(LENGTH / dt).round() as u32).map(|step| f64::from(step) * dt) {
            let _ = posed.begin(dt as f32);
            let _ = ends.begin(dt as f32);
            for part in 0..=SHIELD {
                let hurt = match part {
                    SHIELD => Hurt::shield(1, part as u32, shape(part)).with_layers(2),
                    _ => Hurt::body(1, part as u32, shape(part)),
                };
                let place = |t: f32| self.part(part, start + f64::from(t)).rounded();
                // As `sinew-fighter` gives them: straight between poses that are at most 1/60 s apart.
                let legs = (60 / rate).max(1);
                let poses: Vec<_> = (0..=legs).map(|leg| place(dt as f32 * (leg as f32 / legs as f32))).collect();
                let _ = posed.add_through(hurt, &poses);
                let _ = ends.add(hurt, Motion::straight(place(0.0), place(dt as f32)));
            }
            let path = |t: f32| self.weapon(start + f64::from(t)).rounded();
            for (index, (tracer, found)) in tracers.iter_mut().zip(&mut found).enumerate() {
                let status = match index {
                    0 | 1 => tracer.sweep(weapon, path, posed, &(), hits),
                    _ => tracer.sweep_to(weapon, path(dt as f32), ends, &(), hits),
                };
                assert!(status.is_ok(), "{status}");
                found.extend(hits.iter().filter_map(|hit| match hit.struck {
                    Struck::Body { part, .. } | Struck::Shield { part, .. } => {
                        Some((part as usize, start + f64::from(hit.time)))
                    }
                    _ => None,
                }));
            }
        }
        found
    }

    /// Whether the lists differ in anything but grazes. A blow that a shield stopped is judged up to that time.
    fn differ(&self, lists: &[Vec<(usize, f64)>]) -> bool {
        let grazes =
            |part: usize, until: f64| self.comes_within(GRAZE, part, until) && !self.comes_within(-GRAZE, part, until);
        let stops = lists.iter().flatten().filter(|(part, _)| *part == SHIELD).map(|(_, time)| *time);
        let until = stops.fold(self.window.1, f64::min);
        (0..=SHIELD).any(|part| {
            // The shield is judged over the whole window, as its own hit is what ends the others.
            let until = if part == SHIELD { self.window.1 } else { until };
            let has = |list: &Vec<(usize, f64)>| list.iter().any(|hit| hit.0 == part && hit.1 <= until + 1e-6);
            lists.iter().any(|list| has(list) != has(&lists[0])) && !grazes(part, until)
        })
    }
}

fn shape(part: usize) -> Shape {
    PARTS.get(part).map_or(Shape::disc(0.3, 0.02), |&(_, length, radius)| Shape::capsule_y(length, radius))
}

/// One that the shield stops, and then those of `METHODS`, which pass through it.
fn tracers() -> [Tracer; 4] {
    let stopped = Tracer::new(0).with_repeat(Repeat::OncePerPart);
    let free = stopped.clone().with_layers(1);
    [stopped, free.clone(), free.clone(), free.with_method(Method::Rays { count: 5, every: 1 })]
}

/// The sweep along the path, the sweep between each frame's placements, and five rays between them.
const METHODS: [&str; 3] = ["path", "placements", "rays"];

/// On 1,000 swings. `rate.mismatches` counts those whose parts hit differ between the rates, and `rate.differences`
/// those whose lists differ at all, by a graze or in order. `miss.METHOD.RATE` is the share of parts that the blade
/// enters by over 1 mm, by dense substeps, and that were not hit.
pub(super) fn measure(report: &mut Report) {
    let weapon = Weapon::new([Section::capsule("edge", Vec3::Z * 0.1, Vec3::Z, 0.01)]).expect("the blade is sound");
    let (mut random, mut scenes, mut hits) = (Random(23), [Scene::default(), Scene::default()], Hits::new());
    let (mut mismatches, mut differences, mut entered, mut missed) = (0, 0, 0, [[0_u32; RATES.len()]; METHODS.len()]);
    for _ in 0..1000 {
        let swing = Swing::new(&mut random);
        let found = RATES.map(|rate| swing.trace(&weapon, rate, &mut scenes, &mut hits));
        let lists = found.each_ref().map(|by_tracer| by_tracer[0].clone());
        mismatches += u32::from(swing.differ(&lists));
        differences +=
            u32::from(lists.iter().any(|list| list.iter().map(|hit| hit.0).ne(lists[0].iter().map(|hit| hit.0))));
        for part in (0..SHIELD).filter(|&part| swing.comes_within(-GRAZE, part, swing.window.1)) {
            entered += 1;
            for (method, by_rate) in missed.iter_mut().enumerate() {
                for (count, by_tracer) in by_rate.iter_mut().zip(&found) {
                    *count += u32::from(by_tracer[method + 1].iter().all(|hit| hit.0 != part));
                }
            }
        }
    }
    report.add("traces.rate.mismatches", mismatches, "count");
    report.add("traces.rate.differences", differences, "count");
    report.add("traces.miss.parts_entered", entered, "count");
    for (method, by_rate) in METHODS.iter().zip(missed) {
        for (rate, count) in RATES.iter().zip(by_rate) {
            report.add(format!("traces.miss.{method}.{rate}hz"), 100.0 * f64::from(count) / f64::from(entered), "%");
        }
    }
}
