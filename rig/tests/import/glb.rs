//! What is written can be read again.

use crate::posed;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, Import, Model, Track, mannequin};

pub fn animated_mannequin() -> Model {
    let mut model = mannequin::model();
    let wave = Clip::builder(&model.skeleton, "wave", 2.0)
        .rotation(
            "upperarm_l",
            Track::smooth([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_z(2.0)), (1.5, Quat::IDENTITY)]),
        )
        .translation("root", Track::step([(0.0, Vec3::ZERO), (0.5, Vec3::X)]))
        .event("up", 1.0)
        .window("seen", 0.25, 2.0)
        .curve("effort", Track::smooth([(0.0, 0.0), (1.0, 1.0), (2.0, 0.25)]));
    model.clips = [wave, Clip::builder(&model.skeleton, "still", 3.0), Clip::builder(&model.skeleton, "", 0.0)]
        .map(|clip| clip.build().unwrap())
        .into();
    model
}

fn sorted(model: &Model) -> Vec<&sinew_rig::SkinnedMesh> {
    let mut meshes: Vec<_> = model.meshes.iter().collect();
    meshes.sort_by_key(|mesh| (mesh.vertices().len(), mesh.name().trim_end_matches("_mesh")));
    meshes
}

/// Clips, and vertices as each clip poses them.
#[track_caller]
pub fn assert_survives(model: &Model, tolerance: f32) {
    let read = Import::new().read(&model.to_glb().unwrap().bytes).unwrap();
    assert_eq!((read.clips.len(), read.meshes.len()), (model.clips.len(), model.meshes.len()));
    for (a, b) in model.clips.iter().zip(&read.clips) {
        assert_eq!((a.name(), a.duration(), a.events(), a.curves()), (b.name(), b.duration(), b.events(), b.curves()));
    }
    let times = (0..model.clips.len().min(4)).flat_map(|clip| [0.0, 0.499, 0.501, 1.23].map(|time| Some((clip, time))));
    for at in times.chain([None]) {
        for (a, b) in sorted(model).into_iter().zip(sorted(&read)) {
            assert_eq!((a.triangles(), &a.material().name), (b.triangles(), &b.material().name));
            let pairs = a.posed_positions(&posed(model, at)).into_iter().zip(b.posed_positions(&posed(&read, at)));
            let worst = pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
            assert!(worst < tolerance, "mesh `{}` at {at:?} is off by {worst}", a.name());
        }
    }
}

#[test]
fn skins_clips_jumps_events_and_curves_survive() {
    assert_survives(&animated_mannequin(), 2e-3);
    assert_survives(&Import::new().read(crate::gltf::sample().to_string().as_bytes()).unwrap(), 1e-3);
    assert_survives(&Import::new().read(crate::FBX.as_bytes()).unwrap(), 1e-3);
}

#[test]
fn a_clip_of_another_skeleton_is_refused() {
    let mut model = mannequin::model();
    model.clips = Import::new().read(crate::BVH.as_bytes()).unwrap().clips;
    assert!(model.to_glb().unwrap_err().to_string().contains("another skeleton"));
}

#[test]
fn the_frozen_sample_of_events_and_curves_loads_whole() {
    let text = include_str!("frozen/marks-v1.gltf");
    let model = Import::new().read(text.as_bytes()).unwrap();
    let clip = model.clip("lunge").unwrap();
    let events: Vec<_> = clip.events().iter().map(|event| (&*event.name, event.time, event.end)).collect();
    assert_eq!(events, [("step", 0.25, None), ("cut", 0.5, Some(1.5)), ("shout", 2.0, None)]);
    // The last curve is t³.
    let curves: Vec<_> =
        clip.curves().iter().map(|curve| (curve.name(), curve.sample(1.0), curve.sample(1.5))).collect();
    assert_eq!(curves, [("face", 1.0, 3.0), ("grip", 0.5, 0.75), ("cube", 1.0, 3.375)]);
    assert_eq!(clip.curves()[2].track().tangents(), [[5.0, 0.0], [12.0, 7.0]]);
    assert!(model.warnings.is_empty());
    crate::assert_refused(text.replace(r#""version": 1"#, r#""version": 2"#), "its version is 2");
}
