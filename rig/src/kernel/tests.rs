//! The instruction sets against each other, to the bit, and against plain scalar code in `f64`.

use super::*;
use crate::{JointId, Layer, Mask, Pose, Region, Skeleton, Transform};
use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3, Vec4};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every instruction set that this processor has, the best first.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [];
    [Some(best)].into_iter().chain(lesser).flatten().collect()
}

/// Runs `$kernel` on a copy of `$start` on each instruction set, checks that the bits agree, and gives the result.
macro_rules! on_every_level {
    ($start:expr, |$out:ident| $kernel:expr) => {{
        let mut results = vec![$start.clone(); levels().len()];
        for (level, result) in levels().into_iter().zip(&mut results) {
            let $out = &mut result[..];
            run_on(level, $kernel);
        }
        for result in &results {
            assert_eq!(bytemuck::cast_slice::<_, u32>(result), bytemuck::cast_slice::<_, u32>(&results[0]));
        }
        results.swap_remove(0)
    }};
}

const JOINTS: usize = 19;

#[derive(Clone, Copy)]
struct Scalar(DVec3, DQuat, DVec3);

fn scalar(pose: &Pose, joint: usize) -> Scalar {
    let t = pose.get(JointId::new(joint));
    Scalar(t.translation.as_dvec3(), t.rotation.as_dquat(), t.scale.as_dvec3())
}

/// The weighted mean, with rotations on the side of the heaviest.
fn mean(inputs: &[(Scalar, f64)]) -> Scalar {
    let total: f64 = inputs.iter().map(|input| input.1).sum();
    let side = inputs.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0.1;
    let mut sum = Scalar(DVec3::ZERO, DQuat::IDENTITY * 0.0, DVec3::ZERO);
    for &(Scalar(t, r, s), weight) in inputs {
        let share = weight / total;
        sum = Scalar(sum.0 + t * share, sum.1 + r * share * r.dot(side).signum(), sum.2 + s * share);
    }
    Scalar(sum.0, sum.1.normalize(), sum.2)
}

#[track_caller]
fn assert_each(blocks: &[Block], expected: impl Fn(usize) -> Scalar) {
    for joint in 0..JOINTS {
        let (got, Scalar(t, r, s)) = (blocks[joint / LANES].get(joint % LANES), expected(joint));
        let wanted = Transform { translation: t.as_vec3(), rotation: r.as_quat(), scale: s.as_vec3() };
        assert!(got.abs_diff_eq(wanted, 1e-5), "joint {joint}: {got:?} is not {wanted:?}");
    }
}

fn pose() -> impl Strategy<Value = Pose> {
    let joint =
        (prop::array::uniform3(-2.0..2_f32), prop::array::uniform4(-1.0..1_f32), prop::array::uniform3(0.5..1.5_f32));
    prop::collection::vec(joint, JOINTS).prop_map(|joints| {
        let mut pose = Pose::identity(JOINTS);
        for (index, (t, r, s)) in joints.into_iter().enumerate() {
            let _ = pose.set(JointId::new(index), Transform::new(t.into(), Quat::from_array(r)).with_scale(s.into()));
        }
        pose
    })
}

fn mask() -> impl Strategy<Value = Mask> {
    prop::collection::vec(-0.3..1.3_f32, JOINTS).prop_map(|weights| {
        let mut mask = Mask::zero(JOINTS);
        for (index, weight) in weights.into_iter().enumerate() {
            let _ = mask.set(JointId::new(index), weight);
        }
        mask
    })
}

fn weight_at(mask: &Mask, weight: f32, joint: usize) -> f64 {
    f64::from(weight * mask.get(JointId::new(joint)))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn between(a in pose(), b in pose(), t in 0.0..=1_f32) {
        let got = on_every_level!(a.blocks, |out| Between { a: &a.blocks, b: &b.blocks, t, out });
        assert_each(&got, |j| mean(&[(scalar(&a, j), f64::from(1.0 - t)), (scalar(&b, j), f64::from(t))]));
    }

    #[test]
    fn mix(a in pose(), b in pose(), mask in mask(), weight in 0.0..=1_f32) {
        let got = on_every_level!(a.blocks, |out| Mix { region: Region::ALL, layer: Layer::new(&b, weight).mask(&mask), out });
        assert_each(&got, |j| {
            let t = weight_at(&mask, weight, j);
            mean(&[(scalar(&a, j), 1.0 - t), (scalar(&b, j), t)])
        });
    }

    #[test]
    fn mean_of_masked_layers(start in pose(), inputs in prop::collection::vec((pose(), mask(), 0.1..5_f32), 1..5)) {
        let layers: Vec<Layer> = inputs.iter().map(|(pose, mask, weight)| Layer::new(pose, *weight).mask(mask)).collect();
        let heaviest = layers.iter().map(|layer| layer.weight).fold(0.0, f32::max);
        let got = on_every_level!(start.blocks, |out| Mean { layers: &layers, heaviest, out });
        assert_each(&got, |j| {
            let inputs: Vec<_> = inputs.iter().map(|(pose, mask, w)| (scalar(pose, j), weight_at(mask, *w, j))).collect();
            let mut weights: Vec<f64> = inputs.iter().map(|input| input.1).collect();
            weights.sort_by(|a, b| b.total_cmp(a));
            let mut expected = if weights[0] > 0.0 { mean(&inputs) } else { scalar(&start, j) };
            if weights.len() > 2 && weights[1] > weights[0] * 0.999 {
                // Either of two equally heavy rotations may choose the side.
                expected.1 = got[j / LANES].rotation(j % LANES).as_dquat();
            }
            expected
        });
    }

    #[test]
    fn add(base in pose(), delta in pose(), mask in mask(), weight in 0.0..=1_f32) {
        let got = on_every_level!(base.blocks, |out| Add { layer: Layer::new(&delta, weight).mask(&mask), out });
        assert_each(&got, |j| {
            let t = weight_at(&mask, weight, j);
            let part = mean(&[(Scalar(DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE), 1.0 - t), (scalar(&delta, j), t)]);
            let base = scalar(&base, j);
            Scalar(base.0 + part.0, base.1 * part.1, base.2 * part.2)
        });
    }

    #[test]
    fn subtract(source in pose(), reference in pose()) {
        let got = on_every_level!(source.blocks, |out| Subtract { reference: &reference.blocks, out });
        assert_each(&got, |j| {
            let (source, reference) = (scalar(&source, j), scalar(&reference, j));
            Scalar(source.0 - reference.0, reference.1.conjugate() * source.1, source.2 / reference.2)
        });
    }

    #[test]
    fn sample(base in pose(), keys in prop::array::uniform10(prop::array::uniform8(any::<i16>())), t in 0.0..=1_f32) {
        // The middle block turns, and the first one moves along Y.
        let keys = keys.map(Shorts);
        let frames = keys[..8].as_chunks::<4>().0;
        let moving = [RangedRow { step: Row([1e-4; LANES]), block: 0, row: 5 }];
        let got = on_every_level!(Pose::identity(JOINTS).blocks, |out| Sample {
            base: &base.blocks,
            turning: &[false, true, false],
            rotations: [&frames[..1], &frames[1..]],
            moving: &moving,
            vectors: [&keys[8..9], &keys[9..]],
            t,
            region: Region::ALL,
            out,
        });
        assert_each(&got, |j| {
            let key = |a: usize, b: usize| {
                f64::from(keys[a].0[j % LANES]) * (1.0 - f64::from(t)) + f64::from(keys[b].0[j % LANES]) * f64::from(t)
            };
            let mut expected = scalar(&base, j);
            match j / LANES {
                0 => expected.0.y += 1e-4 * key(8, 9),
                1 => expected.1 = DQuat::from_array([0, 1, 2, 3].map(|row| key(row, row + 4))).normalize(),
                _ => {}
            }
            expected
        });
    }

    #[test]
    fn to_model(pose in pose(), picks in prop::collection::vec(any::<usize>(), JOINTS)) {
        let mut builder = Skeleton::builder();
        for (index, pick) in picks.iter().enumerate() {
            builder.joint("", (pick % (index + 1)).checked_sub(1).map(JointId::new), Transform::from_translation(Vec3::X));
        }
        let skeleton = builder.build().unwrap();
        let start: Vec<Matrix> = vec![bytemuck::cast(Mat4::IDENTITY); 1 + pose.blocks.len() * LANES];
        let got = on_every_level!(start, |slots| ToModel { links: skeleton.links(), local: &pose.blocks, slots });
        let mut expected: Vec<DAffine3> = Vec::new();
        for joint in skeleton.joints() {
            let Scalar(t, r, s) = scalar(&pose, joint.index());
            let parent = skeleton.parent(joint).map_or(DAffine3::IDENTITY, |parent| expected[parent.index()]);
            expected.push(parent * DAffine3::from_scale_rotation_translation(s, r, t));
            let matrix: Mat4 = bytemuck::cast(got[joint.index() + 1]);
            prop_assert!(matrix.as_dmat4().abs_diff_eq(expected[joint.index()].into(), 1e-4));
            prop_assert_eq!(matrix.row(3), Vec4::W);
        }
    }
}
