//! Hashes what every vector kernel gives: poses, sweeps and a ragdoll on Sinew's own solver. `.ci/release` builds this as a
//! crate outside the workspace, for this machine, for NEON and for WebAssembly's vectors, and compares the hashes.

use sinew_ragdoll::{RagdollDef, ShapeList, SolverWorld};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, Layer, Mask, ModelPose, Placement, Pose, Track, Transform, mannequin};
use sinew_traces::{Hits, Hurt, Motion, Repeat, Scene, Section, Shape, Tracer, Weapon};

type Outcome = Result<(), Box<dyn std::error::Error>>;

struct Hash(u32);

impl Hash {
    fn note(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.0 = numbers.into_iter().fold(self.0, |hash, x| (hash.rotate_left(5) ^ x.to_bits()).wrapping_mul(0x0100_0193));
    }

    fn note_pose(&mut self, pose: &Pose) {
        self.note(pose.iter().flat_map(|local| local.translation.to_array().into_iter().chain(local.rotation.to_array())));
    }
}

struct Random(u32);

impl Random {
    /// A point of the cube that reaches `size` along each axis.
    fn vector(&mut self, size: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| {
            self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            size * ((self.0 >> 8) as f32 / (1 << 23) as f32 - 1.0)
        }))
    }

    fn placement(&mut self) -> Placement {
        Placement::new(self.vector(0.6), Quat::from_scaled_axis(self.vector(1.0)))
    }
}

fn poses(hash: &mut Hash) -> Outcome {
    let (skeleton, mut random) = (mannequin::skeleton(), Random(1));
    let mut clip = Clip::builder(&skeleton, "flail", 1.0);
    for joint in skeleton.joints() {
        clip = clip.rotation(joint, Track::linear([0.0, 1.0].map(|time| (time, Quat::from_scaled_axis(random.vector(0.2))))));
    }
    let clip = clip.translation("root", Track::linear([(0.0, Vec3::ZERO), (1.0, Vec3::ONE)])).build()?;
    let (arm, rest) = (Mask::below(&skeleton, "upperarm_r", 2)?, skeleton.rest_pose());
    let ([mut a, mut b, mut out], mut model) = ([(); 3].map(|()| rest.clone()), ModelPose::new(&skeleton));
    for time in [0.1, 0.37, 0.62] {
        let done = [
            clip.sample(time, &mut a),
            clip.sample(1.0 - time, &mut b),
            out.blend(&[Layer::new(&a, 0.6), Layer::new(&b, 0.4)]),
            b.blend(&[Layer::new(&out, 0.5), Layer::new(&a, 0.3).mask(&arm), Layer::new(rest, 0.1)]),
            out.mix_masked(&b, time, &arm),
            a.subtract(&b),
            out.add(&a, 0.7),
            model.update(&skeleton, &out),
        ];
        assert!(done.iter().all(|status| status.is_ok()));
        hash.note(model.matrices().iter().flat_map(|matrix| matrix.to_cols_array()));
    }
    Ok(())
}

fn sweeps(hash: &mut Hash) -> Outcome {
    let (sword, mut random) = (Weapon::new([Section::capsule("edge", Vec3::Z * 0.1, Vec3::Z, 0.01)])?, Random(2));
    let (mut scene, mut hits) = (Scene::new(1.0 / 30.0), Hits::new());
    for part in 0..200 {
        let motion = Motion::straight(random.placement(), random.placement());
        assert!(scene.add(Hurt::body(1, part, Shape::capsule_y(0.3, 0.04)), motion).is_ok());
    }
    let mut tracer = Tracer::new(0).with_repeat(Repeat::OncePerPart);
    let path = |time: f32| Placement::new(Vec3::X * time, Quat::from_rotation_y(2000.0 * time * time));
    assert!(tracer.open(0.0).is_ok() && tracer.sweep(&sword, path, &scene, &(), &mut hits).is_ok() && hits.len() > 20);
    hash.note(hits.iter().flat_map(|hit| [hit.point, hit.normal, hit.velocity * hit.time]).flat_map(|v| v.to_array()));
    Ok(())
}

fn fall(hash: &mut Hash) -> Outcome {
    let (skeleton, mut world) = (mannequin::skeleton(), SolverWorld::new(ShapeList::with_ground()));
    let (def, pose) = (RagdollDef::humanoid(&skeleton, &mannequin::humanoid(), 75.0)?, skeleton.rest_pose());
    let mut ragdoll = def.spawn(&mut world, 0, Transform::IDENTITY, pose)?;
    for tick in 0..120 {
        assert!(tick != 10 || ragdoll.hit(1, Vec3::Y, Vec3::new(60.0, 20.0, -350.0)).is_ok());
        assert!(ragdoll.drive(&mut world, Transform::IDENTITY, pose).is_ok());
        world.step();
        let _ = ragdoll.update(&world);
        hash.note_pose(ragdoll.pose());
    }
    assert!(ragdoll.state().is_down());
    Ok(())
}

/// The hash of the poses (0), the sweeps (1) or the fall (2).
#[unsafe(no_mangle)]
pub extern "C" fn hash(part: usize) -> u32 {
    let mut hash = Hash(0x811c_9dc5);
    [poses, sweeps, fall][part](&mut hash).unwrap();
    hash.0
}
