//! Rigs with unusual hierarchies fight with no map. They are among the samples of `sinew-retarget`.

use crate::man;
use crate::stage::{Stage, is_hit_by, kind, lands};
use sinew_fighter::Asset;
use sinew_fighter::rig::Role;

fn assert_fights(file: &str) {
    let path: String = format!("{}/../retarget/tests/samples/{file}.gltf", env!("CARGO_MANIFEST_DIR"));
    let kind = kind(&Asset::load(path).unwrap(), None, "sword-and-shield");
    let attack = &kind.attacks(0)[0];
    assert!(lands(&kind, man("unarmed"), attack.action, 0.9 * attack.reach, 0.2), "{file}");

    let (mut stage, mut hits) = (Stage::duel(60.0, [&kind, man("unarmed")], 1), 0);
    let (id, rest) = (stage.bots[0].0, kind.model().skeleton.rest_model());
    let joints: Vec<_> = kind.humanoid().iter().map(|(_, joint)| joint).collect();
    for _ in 0..40 {
        hits += stage.run(0.25).iter().filter(|event| is_hit_by(event, id)).count();
        stage.heal();
        // Every vertex stays about as near to some joint with a role as it is at rest.
        let pose = stage.fight[id].model_pose();
        for mesh in &kind.model().meshes {
            for (resting, posed) in mesh.posed_positions(rest).into_iter().zip(mesh.posed_positions(pose)) {
                let stretch = |&joint| posed.distance(pose.position(joint)) - resting.distance(rest.position(joint));
                let near = joints.iter().filter(|&&joint| resting.distance(rest.position(joint)) < 0.3);
                assert!(near.map(stretch).any(|stretch| stretch.abs() < 0.03), "{file}: skin is left at {posed}");
            }
        }
    }
    let head: f32 = rest.position(kind.humanoid().joint(Role::Head)).y;
    assert!(hits > 0 && (1.4..1.8).contains(&head), "{file}: {hits} hits, and the head at {head} m");
}

#[test]
fn loose_limbs_fight() {
    ["limbs_under_root", "rigify_with_controls", "forearms_and_thighs_under_root"].into_iter().for_each(assert_fights);
}

#[test]
fn one_trunk_bone_and_arms_without_hands_fight() {
    ["hips_hang_from_one_trunk_bone", "no_hand_joints", "no_hand_joints_with_clavicles"]
        .into_iter()
        .for_each(assert_fights);
}

#[test]
fn second_skeletons_fight_along_and_scenery_does_not() {
    ["head_on_own_skeleton", "second_leg_chain_has_the_skin", "scenery_beside_figure"]
        .into_iter()
        .for_each(assert_fights);
}
