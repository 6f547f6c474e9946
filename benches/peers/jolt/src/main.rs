//! The ragdoll workload on Jolt Physics, with its default solver settings on one thread.
//!
//! Jobs: `limp` and `powered` give nanoseconds per ragdoll and step; `limp.gap` and `powered.gap` give the median, over
//! the ragdolls, of each one's widest joint gap in metres.

#[path = "../../../src/metrics/ragdoll/figure.rs"]
mod figure;

use std::error::Error;
use std::f32::consts::FRAC_1_SQRT_2;

use cpu_time::ThreadTime;
use figure::{COUNT, Part, STEPS, Tie};
use oxijolt::*;

fn main() -> Result<(), Box<dyn Error>> {
    for job in std::io::stdin().lines() {
        let answer = match job?.as_str() {
            "limp" => run(false, false)?.0,
            "powered" => run(true, false)?.0,
            "limp.gap" => run(false, true)?.1,
            "powered.gap" => run(true, true)?.1,
            other => return Err(format!("unknown job `{other}`").into()),
        };
        println!("{answer}");
    }
    Ok(())
}

fn center(part: &Part) -> [f32; 3] {
    std::array::from_fn(|i| part.joint[i] + 0.5 * part.length * part.direction[i])
}

/// Turns Jolt's capsule, which lies along Y, onto the part's axis.
fn rotation(part: &Part) -> Quat {
    let [x, y, z] = part.direction.map(f32::abs);
    if y > 0.0 { Quat::IDENTITY } else { Quat::from_xyzw(z * FRAC_1_SQRT_2, 0.0, -x * FRAC_1_SQRT_2, FRAC_1_SQRT_2) }
}

fn point([x, y, z]: [f32; 3]) -> RVec3 {
    RVec3::new(x, y, z)
}

fn joint(part: &Part) -> Option<RagdollJoint> {
    let (frequency, damping) = figure::MOTOR;
    let motor = MotorSettings::default().spring(SpringSettings::FrequencyAndDamping { frequency, damping });
    let [x, y, z] = part.direction;
    match part.tie {
        Tie::Root => None,
        Tie::Cone(_, swing, twist) => Some(RagdollJoint::SwingTwist(
            SwingTwistConstraintSettings::new(point(part.joint), part.direction.into(), [y, z, x].into())
                .half_cone_angles(swing, swing)
                .twist_limits(-twist, twist)
                .swing_motor(motor)
                .twist_motor(motor),
        )),
        Tie::Hinge(_, axis) => Some(RagdollJoint::Hinge(
            HingeConstraintSettings::new(point(part.joint), axis.into(), part.direction.into())
                .limits(0.0, figure::HINGE)
                .motor(motor),
        )),
    }
}

fn rotate(q: Quat, v: [f32; 3]) -> [f32; 3] {
    let cross = |b: [f32; 3]| [q.y * b[2] - q.z * b[1], q.z * b[0] - q.x * b[2], q.x * b[1] - q.y * b[0]];
    let (once, twice) = (cross(v), cross(cross(v)));
    std::array::from_fn(|i| v[i] + 2.0 * (q.w * once[i] + twice[i]))
}

fn widest_gap(parts: &[Part], pose: &SkeletonPose) -> f32 {
    let carried = |body: usize, point: [f32; 3]| -> [f32; 3] {
        let (bind, middle, now) = (rotation(&parts[body]), center(&parts[body]), &pose.joints[body]);
        let local =
            rotate(Quat::from_xyzw(-bind.x, -bind.y, -bind.z, bind.w), std::array::from_fn(|i| point[i] - middle[i]));
        let [x, y, z] = rotate(now.rotation, local);
        [x + now.translation.x, y + now.translation.y, z + now.translation.z]
    };
    let gap = |(i, part): (usize, &Part)| {
        let (a, b) = (carried(i, part.joint), carried(part.parent()?, part.joint));
        Some((0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt())
    };
    parts.iter().enumerate().filter_map(gap).fold(0.0, f32::max)
}

fn run(powered: bool, watch_gaps: bool) -> Result<(f64, f64), Box<dyn Error>> {
    let parts = figure::parts();
    let mut world = PhysicsWorld::new(WorldSettings::default().single_threaded())?;
    let floor = BodySettings::new_static().position(point([0.0, -1.0, 0.0])).friction(figure::FRICTION);
    world.create_body(&Shape::new_box(Vec3::new(200.0, 1.0, 200.0))?, &floor)?;

    let names: Vec<String> = (0..parts.len()).map(|i| i.to_string()).collect();
    let joints =
        parts.iter().zip(&names).map(|(part, name)| SkeletonJoint { name, parent: part.parent().map(|p| p as u32) });
    let skeleton = Skeleton::new(&joints.collect::<Vec<_>>())?;
    let shapes = parts.iter().map(|part| Shape::new_capsule(0.5 * part.length - part.radius, part.radius));
    let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
    let bodies = parts.iter().zip(&shapes).map(|(part, shape)| {
        let body = BodySettings::new_dynamic().position(point(center(part))).rotation(rotation(part));
        RagdollPart {
            shape,
            body: body.mass(part.mass).friction(figure::FRICTION).allow_sleeping(false),
            joint: joint(part),
        }
    });
    let settings = RagdollSettings::new_stabilized(&skeleton, &bodies.collect::<Vec<_>>())?;

    let mut ragdolls = Vec::new();
    for (position, velocity) in (0..COUNT).map(figure::start) {
        let joints =
            parts.iter().map(|part| JointTransform { translation: center(part).into(), rotation: rotation(part) });
        let pose = SkeletonPose { root_offset: point(position), joints: joints.collect() };
        let id = world.create_ragdoll(&settings, Some(&pose), Activation::Activate)?;
        let mut ragdoll = world.ragdoll_mut(id)?;
        ragdoll.set_linear_and_angular_velocity(velocity.into(), Vec3::ZERO)?;
        if powered {
            ragdoll.drive_to_pose_using_motors(&pose)?;
        }
        ragdolls.push(id);
    }
    world.optimize_broad_phase();

    let (start, mut gaps) = (ThreadTime::now(), [0.0f32; COUNT]);
    for _ in 0..STEPS {
        if !world.step(1.0 / 60.0)?.is_complete() {
            return Err("Jolt dropped contacts".into());
        }
        for (gap, id) in gaps.iter_mut().zip(&ragdolls).filter(|_| watch_gaps) {
            *gap = gap.max(widest_gap(&parts, &world.ragdoll(*id)?.pose()));
        }
    }
    Ok((start.elapsed().as_secs_f64() * 1e9 / (COUNT * STEPS) as f64, figure::median(gaps).into()))
}
