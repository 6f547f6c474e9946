//! The ragdoll workloads on Jolt Physics, with its default solver settings on one thread.
//!
//! A workload's name as a job gives nanoseconds per ragdoll and step. With `.gap`, `.depth` or `.limit` after it, it gives
//! that figure of `quality.rs`, in metres or radians.

#[path = "../../../src/metrics/ragdoll/figure.rs"]
mod figure;
#[path = "../../../src/metrics/ragdoll/quality.rs"]
mod quality;

use std::error::Error;
use std::f32::consts::FRAC_1_SQRT_2;

use cpu_time::ThreadTime;
use figure::{Part, STEPS, Tie, Workload};
use oxijolt::*;
use quality::{Frame, Quality};

fn main() -> Result<(), Box<dyn Error>> {
    let mut watched: Option<(Workload, Quality)> = None;
    for job in std::io::stdin().lines() {
        let job = job?;
        let (name, figure) = job.split_once('.').unwrap_or((&job, ""));
        let (workload, _) = Workload::ALL.into_iter().find(|(_, own)| *own == name).ok_or(format!("unknown job `{job}`"))?;
        if figure.is_empty() {
            println!("{}", run(workload, None)?);
            continue;
        }
        let quality = match watched.take() {
            Some((last, quality)) if last == workload => quality,
            _ => {
                let mut quality = Quality::new(workload);
                run(workload, Some(&mut quality))?;
                quality
            }
        };
        match figure {
            "gap" => println!("{}", quality.gap),
            "depth" => println!("{}", quality.depth),
            "limit" => println!("{}", quality.limit),
            _ => return Err(format!("unknown job `{job}`").into()),
        }
        watched = Some((workload, quality));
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

fn to_glam(q: Quat) -> glam::Quat {
    glam::Quat::from_xyzw(q.x, q.y, q.z, q.w)
}

/// Each part's joint in the world, and its turn from the bind pose.
fn frames(parts: &[Part], pose: &SkeletonPose) -> Vec<Frame> {
    let offset = glam::vec3(pose.root_offset.x, pose.root_offset.y, pose.root_offset.z);
    let frame = |(part, now): (&Part, &JointTransform)| {
        let turn = to_glam(now.rotation) * to_glam(rotation(part)).inverse();
        let middle = offset + glam::vec3(now.translation.x, now.translation.y, now.translation.z);
        (middle - turn * glam::Vec3::from(part.direction) * 0.5 * part.length, turn)
    };
    parts.iter().zip(&pose.joints).map(frame).collect()
}

fn run(workload: Workload, mut quality: Option<&mut Quality>) -> Result<f64, Box<dyn Error>> {
    let parts = figure::parts();
    let mut world = PhysicsWorld::new(WorldSettings::default().single_threaded())?;
    let floor = BodySettings::new_static().friction(figure::FRICTION);
    if workload == Workload::Mesh {
        let (points, triangles) = figure::mesh();
        let points: Vec<Vec3> = points.iter().map(|point| point.to_array().into()).collect();
        world.create_body(&Shape::new_mesh(&points, &triangles)?.0, &floor)?;
    } else {
        world.create_body(&Shape::new_box(Vec3::new(200.0, 1.0, 200.0))?, &floor.position(point([0.0, -1.0, 0.0])))?;
    }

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
    for start in (0..workload.count()).map(|i| workload.start(i)) {
        let joints = parts.iter().map(|part| {
            let [x, y, z, w] = (start.rotation * to_glam(rotation(part))).to_array();
            let translation = (start.rotation * glam::Vec3::from(center(part))).to_array().into();
            JointTransform { translation, rotation: Quat::from_xyzw(x, y, z, w) }
        });
        let pose = SkeletonPose { root_offset: point(start.position.into()), joints: joints.collect() };
        let id = world.create_ragdoll(&settings, Some(&pose), Activation::Activate)?;
        let mut ragdoll = world.ragdoll_mut(id)?;
        ragdoll.set_linear_and_angular_velocity(start.velocity.to_array().into(), Vec3::ZERO)?;
        if workload.is_powered() {
            ragdoll.drive_to_pose_using_motors(&pose)?;
        }
        ragdolls.push(id);
    }
    world.optimize_broad_phase();

    let start = ThreadTime::now();
    for _ in 0..STEPS {
        if !world.step(1.0 / 60.0)?.is_complete() {
            return Err("Jolt dropped contacts".into());
        }
        if let Some(quality) = &mut quality {
            let poses = ragdolls.iter().map(|id| world.ragdoll(*id).map(|ragdoll| frames(&parts, &ragdoll.pose())));
            quality.watch(&poses.collect::<Result<Vec<_>, _>>()?);
        }
    }
    Ok(start.elapsed().as_secs_f64() * 1e9 / (ragdolls.len() * STEPS) as f64)
}
