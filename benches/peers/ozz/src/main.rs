//! Times ozz-animation-rs on the workload of `benches/src/workload.rs`, by the protocol of `benches/src/peer.rs`.

use cpu_time::ThreadTime;
use glam::{Mat4, Vec3, Vec3A};
use ozz_animation_rs::*;
use std::cell::RefCell;
use std::hint::black_box;
use std::path::PathBuf;
use std::rc::Rc;

type Local = Rc<RefCell<Vec<SoaTransform>>>;

fn local() -> Local {
    Rc::new(RefCell::new(vec![SoaTransform::default(); 16]))
}

fn random(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    (*state >> 8) as f32 / (1 << 24) as f32
}

fn sampler(clip: &Rc<Animation>, output: &Local) -> SamplingJobRc {
    let mut job = SamplingJobRc::default();
    job.set_animation(clip.clone());
    job.set_context(SamplingContext::new(64));
    job.set_output(output.clone());
    job
}

/// A character's own state and output. The local poses and the blend job are scratch, shared as ours are.
struct Character {
    samplers: [SamplingJobRc; 2],
    to_model: LocalToModelJobRc,
}

impl Character {
    fn run(&mut self, ratio: f32, blend: &mut BlendingJobRc) {
        for sampler in &mut self.samplers {
            sampler.set_ratio(ratio);
            sampler.run().unwrap();
        }
        blend.run().unwrap();
        self.to_model.run().unwrap();
        black_box(self);
    }
}

fn time(operations: usize, batch: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    batch();
    start.elapsed().as_secs_f64() * 1e9 / operations as f64
}

fn main() {
    let folder = PathBuf::from(std::env::var_os("SINEW_SHARED").expect("SINEW_SHARED is set")).join("bench/ozz");
    let skeleton = Rc::new(Skeleton::from_path(folder.join("skeleton.ozz")).unwrap());
    let load = |name: &str| Rc::new(Animation::from_path(folder.join(name).with_extension("ozz")).unwrap());
    let clips = ["clip0", "clip1", "clip2", "clip3"].map(load);
    let (sampled, blended) = ([local(), local()], local());
    let mut blend = BlendingJobRc::default();
    blend.set_skeleton(skeleton.clone());
    blend
        .layers_mut()
        .extend([0.6, 0.4].iter().zip(&sampled).map(|(&w, pose)| BlendingLayer::with_weight(pose.clone(), w)));
    blend.set_output(blended.clone());
    let character = |index: usize| {
        let mut to_model = LocalToModelJobRc::default();
        to_model.set_skeleton(skeleton.clone());
        to_model.set_input(blended.clone());
        to_model.set_output(Rc::new(RefCell::new(vec![Mat4::IDENTITY; 64])));
        Character { samplers: [0, 1].map(|i| sampler(&clips[(index + i) % 4], &sampled[i])), to_model }
    };
    let (mut single, mut crowd) = (character(0), (0..1000).map(character).collect::<Vec<_>>());

    single.run(0.3125, &mut blend);
    let check = single.to_model.output().unwrap().borrow().clone();
    assert!(
        check[52].w_axis.truncate().abs_diff_eq(Vec3::new(0.51381, 0.14144, 0.72041), 1e-3),
        "not the workload's pose"
    );
    let mut seed = 11;
    let mut signed = || 2.0 * random(&mut seed) - 1.0;
    let hip = Vec3A::from_vec4(check[50].w_axis);
    let targets: Vec<Vec3A> =
        (0..1024).map(|_| hip + Vec3A::new(0.4 * signed(), -0.55 + 0.3 * signed(), 0.4 * signed())).collect();
    let mut leg = IKTwoBoneJob::default();
    leg.set_start_joint(check[50]);
    leg.set_mid_joint(check[51]);
    leg.set_end_joint(check[52]);
    leg.set_mid_axis(Vec3A::X);
    leg.set_pole_vector(Vec3A::Z);

    let mut seed = 7;
    let ratios: Vec<f32> = (0..4096).map(|_| random(&mut seed)).collect();
    let mut seeker = sampler(&load("clip0_iframes"), &sampled[0]);
    let mut frames = 0..;
    let ratio = |frame: usize| (frame % 120) as f32 / 120.0;

    for job in std::io::stdin().lines() {
        let answer = match job.unwrap().as_str() {
            "pipeline" => time(4800, || (0..4800).for_each(|frame| single.run(ratio(frame), &mut blend))),
            "crowd" => time(10 * crowd.len(), || {
                for frame in frames.by_ref().take(10) {
                    crowd.iter_mut().enumerate().for_each(|(i, one)| one.run(ratio(frame + 37 * i), &mut blend));
                }
            }),
            "seek" => time(ratios.len(), || {
                for &ratio in &ratios {
                    seeker.set_ratio(ratio);
                    black_box(&mut seeker).run().unwrap();
                }
            }),
            "two_bone" => time(8 * targets.len(), || {
                for &target in targets.iter().cycle().take(8 * targets.len()) {
                    leg.set_target(target);
                    black_box(&mut leg).run().unwrap();
                    black_box((leg.start_joint_correction(), leg.mid_joint_correction()));
                }
            }),
            other => panic!("no job is called {other}"),
        };
        println!("{answer}");
    }
}
