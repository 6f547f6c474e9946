//! What a player would notice in a clip: a sword through its owner, a sliding foot, a pop.

use crate::Character;
use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_DEPTH, SHIELD_RADIUS};
use sinew_combat::{MoveKind, MoveSet};
use sinew_ragdoll::{BodyPart, RagdollDef};
use sinew_rig::glam::{Vec3, vec3};
use sinew_rig::{Clip, ModelPose, Pose, Role, Side, Transform};

const STEP: f32 = 1.0 / 240.0;

fn frames<'a>(character: &'a Character, clip: &'a Clip) -> impl Iterator<Item = (f32, ModelPose)> + 'a {
    let skeleton = &character.model.skeleton;
    (0..=(clip.duration() / STEP) as usize).map(move |step| {
        let (time, mut pose, mut model) = (step as f32 * STEP, Pose::new(skeleton), ModelPose::new(skeleton));
        clip.sample(time, &mut pose);
        model.update(skeleton, &pose);
        (time, model)
    })
}

/// Fails with the first fault of each clip.
fn assert_none(character: &Character, fault: impl Fn(&Clip) -> Option<String>) {
    let faults: Vec<String> =
        character.model.clips.iter().filter_map(|c| Some(format!("{}: {}", c.name(), fault(c)?))).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_blade_never_passes_through_its_owner_the_shield_or_the_ground() {
    let character = Character::mannequin().unwrap();
    let body = RagdollDef::from_model(&character.model, 75.0).unwrap();
    assert_none(&character, |clip| {
        let [has_sword, has_shield, _] = crate::gear::held_in(clip.name());
        frames(&character, clip).filter(|_| has_sword).find_map(|(time, model)| {
            let [sword, shield] =
                [character.grips.sword, character.grips.shield].map(|g| g.in_hand(model.affine(g.joint)));
            (0..=40).map(|i| BLADE.start + (BLADE.end - BLADE.start) * i as f32 / 40.0).find_map(|along| {
                let point = sword.transform_point(Vec3::Y * along);
                let on_shield = shield.inverse_transform_point(point);
                if has_shield
                    && on_shield.truncate().length() < SHIELD_RADIUS
                    && on_shield.z.abs() < SHIELD_DEPTH + BLADE_RADIUS
                {
                    return Some(format!("through the shield at {time} s"));
                }
                let inside = body.hurt_shapes(0, Transform::IDENTITY, &model).find(|shape| {
                    let capsule = shape.world();
                    let axis = capsule.b - capsule.a;
                    let nearest = capsule.a
                        + axis * ((point - capsule.a).dot(axis) / axis.length_squared().max(1e-9)).clamp(0.0, 1.0);
                    shape.part != BodyPart::Hand(Side::Right) && point.distance(nearest) < capsule.radius
                });
                let ground = (point.y < 0.0).then(|| format!("in the ground at {time} s"));
                inside.map(|shape| format!("through {:?} at {time} s", shape.part)).or(ground)
            })
        })
    });
}

#[test]
fn a_foot_on_the_ground_moves_with_the_ground() {
    let character = Character::mannequin().unwrap();
    let library = super::Library::parse(include_str!("../../data/clips.ron")).unwrap();
    assert_none(&character, |clip| {
        let gait = library.gaits.iter().find(|gait| gait.name == clip.name());
        let velocity = gait.map_or(Vec3::ZERO, |gait| vec3(gait.velocity.0, 0.0, gait.velocity.1));
        // Lying legs are dragged.
        let from = clip.events().iter().find(|event| event.name == "feet").map_or(0.0, |event| event.time);
        Side::BOTH.into_iter().find_map(|side| {
            let mut planted = None;
            frames(&character, clip).filter(|(time, _)| *time >= from).find_map(|(time, model)| {
                let ball = model.position(character.humanoid.joint(Role::LeftToes.on(side))) + velocity * time;
                planted = (ball.y < 0.0262).then(|| planted.unwrap_or(ball));
                let slide = ball.distance(planted?);
                (slide > 0.02).then(|| format!("the {side:?} foot has slid {slide} m by {time} s"))
            })
        })
    });
}

#[test]
fn no_joint_snaps_round() {
    let character = Character::mannequin().unwrap();
    assert_none(&character, |clip| {
        frames(&character, clip).zip(frames(&character, clip).skip(1)).find_map(|((time, a), (_, b))| {
            let speed = |joint| a.rotation(joint).angle_between(b.rotation(joint)) / STEP;
            let joint = character.model.skeleton.joints().find(|&joint| speed(joint) > 45.0)?;
            Some(format!("{} turns at {} rad/s at {time} s", character.model.skeleton.name(joint), speed(joint)))
        })
    });
}

#[test]
fn every_move_has_the_timing_of_its_clip() {
    let character = Character::mannequin().unwrap();
    let sets = crate::sim::MOVE_FILES.map(|text| MoveSet::from_ron(text).unwrap());
    assert!(sets.iter().all(|moves| moves.unreachable().is_empty()));
    for own in sets.iter().flat_map(MoveSet::moves) {
        let clip = character.model.clip(own.name().trim_end_matches("_low")).unwrap();
        assert!((clip.duration() - own.duration()).abs() < 1e-4, "{}", own.name());
        if own.kind() == MoveKind::Strike {
            let cut = clip.events().iter().find(|event| event.name == "cut").unwrap();
            let error = (cut.time - own.active().start).abs() + (cut.end.unwrap() - own.active().end).abs();
            assert!(error < 1e-4, "{}", own.name());
        }
    }
}
