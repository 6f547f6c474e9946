//! Roles are found in every naming convention, and in none.

use crate::figures::*;
use crate::seeded;
use proptest::prelude::*;
use sinew_retarget::glam::{Quat, vec3};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Clip, Error, Humanoid, JointId, Model, Pose, Role, Skeleton, Transform};

fn conventions() -> Vec<Names> {
    let like = |base: Names, centre, spine, neck, limbs, sides| Names {
        prefix: "",
        centre,
        spine,
        neck,
        limbs,
        sides,
        ..base
    };
    let (short, long) = (["L", "R"], ["Left", "Right"]);
    let rigify = Names { fingers: "thumb.0#.*,f_index.0#.*,f_middle.0#.*,f_ring.0#.*,f_pinky.0#.*", ..BLENDER };
    let rigify = like(
        rigify,
        "-,spine,spine.006",
        "spine.001,spine.002,spine.003",
        "spine.004,spine.005",
        "shoulder.*,upper_arm.*,forearm.*,hand.*,thigh.*,shin.*,foot.*,toe.*",
        short,
    );
    let vroid = Names { fingers: "*_Thumb#,*_Index#,*_Middle#,*_Ring#,*_Little#", ..BLENDER };
    let vroid = like(
        vroid,
        "Root,C_Hips,C_Head",
        "C_Spine,C_Chest,C_UpperChest",
        "C_Neck",
        "*_Shoulder,*_UpperArm,*_LowerArm,*_Hand,*_UpperLeg,*_LowerLeg,*_Foot,*_ToeBase",
        short,
    );
    let make_human = Names { fingers: "finger1-#.*,finger2-#.*,finger3-#.*,finger4-#.*,finger5-#.*", ..BLENDER };
    vec![
        MIXAMO,
        UNREAL,
        BLENDER,
        BIPED,
        POSER,
        Names { prefix: "", ..MIXAMO },
        Names { prefix: "mixamorig", ..MIXAMO },
        Names { prefix: "Character1_", ..MIXAMO },
        Names { prefix: "DEF-", ..rigify },
        Names { prefix: "J_Bip_", ..vroid },
        like(
            BLENDER,
            "Bone,Body,Head",
            "Hips,Abdomen,Torso",
            "Neck",
            "Shoulder.*,UpperArm.*,LowerArm.*,Palm.*,UpperLeg.*,LowerLeg.*,Foot.*,-",
            short,
        ),
        like(
            BLENDER,
            "-,Hips,Head",
            "Chest,Chest2,Chest3,Chest4",
            "Neck",
            "*Collar,*Shoulder,*Elbow,*Wrist,*Hip,*Knee,*Ankle,*Toe",
            long,
        ),
        like(
            BLENDER,
            "joint_Root,Hips,Head",
            "Spine,Chest",
            "Neck",
            "Shoulder_*,UpperArm_*,LowerArm_*,Hand_*,UpperLeg_*,LowerLeg_*,Foot_*,Toes_*",
            short,
        ),
        like(
            make_human,
            "-,root,head",
            "spine05,spine04,spine03,spine02,spine01",
            "neck01,neck02",
            "clavicle.*,upperarm01.*,lowerarm01.*,wrist.*,upperleg01.*,lowerleg01.*,foot.*,-",
            short,
        ),
        like(
            BLENDER,
            "-,torso_joint_1,neck_joint_2",
            "torso_joint_2,torso_joint_3",
            "neck_joint_1",
            "-,arm_joint_*_1,arm_joint_*_2,arm_joint_*_3,leg_joint_*_1,leg_joint_*_2,leg_joint_*_3,leg_joint_*_5",
            short,
        ),
        like(
            BLENDER,
            "Armature_rootJoint,pelvis_Armature,head_Armature",
            "tummy_Armature,chest_Armature",
            "neck_Armature",
            "shoulder.*_Armature,upper_arm.*_Armature,lowerarm.*_Armature,hand.*_Armature,thigh.*_Armature,shin.*_Armature,foot.*_Armature,toes.*_Armature",
            ["l", "r"],
        ),
        like(
            BLENDER,
            "-,ROOT,HEAD",
            "LOWERBACK,THORAX",
            "LOWERNECK",
            "*CLAVICLE,*HUMERUS,*RADIUS,*WRIST,*FEMUR,*TIBIA,*FOOT,*TOES",
            short,
        ),
        like(
            BLENDER,
            "-,pelvis,head",
            "spine1,spine2,spine3",
            "neck",
            "*_collar,*_shoulder,*_elbow,*_wrist,*_hip,*_knee,*_ankle,*_foot",
            ["left", "right"],
        ),
        like(
            BLENDER,
            "Wurzel,Becken,Kopf",
            "Bauch,Brust",
            "Hals",
            "Schulter.*,Oberarm.*,Unterarm.*,Hand.*,Oberschenkel.*,Unterschenkel.*,Fuß.*,Zehen.*",
            short,
        ),
        like(
            BLENDER,
            "-,センター,頭",
            "上半身,上半身2",
            "首",
            "*肩,*腕,*ひじ,*手首,*足,*ひざ,*足首,*つま先",
            ["左", "右"],
        ),
        like(
            BLENDER,
            "-,bacino,testa",
            "addome,torace",
            "collo",
            "clavicola_*,braccio_*,avambraccio_*,mano_*,coscia_*,stinco_*,piede_*,dita_*",
            ["sx", "dx"],
        ),
    ]
}

fn named(skeleton: &Skeleton, humanoid: &Humanoid) -> Vec<String> {
    humanoid.iter().map(|(role, joint)| format!("{role}={}", skeleton.name(joint))).collect()
}

#[track_caller]
fn assert_found(build: Build) {
    let Figure { model: Model { skeleton, .. }, roles, .. } = build.figure();
    let found = Humanoid::detect(&skeleton).unwrap_or_else(|error| panic!("{error}: {build:?}"));
    assert_eq!(named(&skeleton, &found), named(&skeleton, &roles), "{build:?}");
}

#[test]
fn every_convention_is_understood() {
    for names in conventions() {
        assert_found(Build::of(names));
        assert_found(Build { droop: 0.8, elbows: 0.4, facing: 3.0, armature: Some(0.01), seed: 1, ..Build::of(names) });
    }
    FIVE.into_iter().for_each(assert_found);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn shape_alone_is_enough(
        rig in prop::sample::select(vec![MIXAMO, UNREAL, BLENDER, BIPED]),
        bones in (0.3..0.6_f32, 0.85..1.1_f32, 0.22..0.36_f32, 0.8..1.05_f32),
        (droop, elbows, splay, facing, size) in (0.0..1.4_f32, 0.0..0.8_f32, 0.0..0.2_f32, -3.0..3_f32, 0.01..100_f32),
        twist_bones: bool,
        seed: u32,
    ) {
        let bones = [bones.0, bones.0 * bones.1, bones.2, bones.2 * bones.3];
        assert_found(Build { nameless: true, bones, droop, elbows, splay, facing, size, twist_bones, seed, ..Build::of(rig) });
    }
}

/// The same joints in another rest pose.
fn reposed(skeleton: &Skeleton, rest: impl Fn(JointId) -> Transform) -> Skeleton {
    let mut builder = Skeleton::builder();
    skeleton.joints().for_each(|joint| _ = builder.joint(skeleton.name(joint), skeleton.parent(joint), rest(joint)));
    builder.build().unwrap()
}

#[test]
fn an_animal_is_not_taken_for_a_humanoid_whatever_its_names() {
    for nameless in [false, true] {
        let figure = Build { nameless, bones: [0.3; 4], ..Build::of(MIXAMO) }.figure();
        let mut pose = Pose::new(&figure.model.skeleton);
        figure.set_turn(&mut pose, Role::Hips, Quat::from_rotation_x(1.5));
        for side in sinew_rig::Side::BOTH {
            figure.set_turn(&mut pose, Role::LeftUpperLeg.on(side), Quat::IDENTITY);
            figure.set_turn(&mut pose, Role::LeftUpperArm.on(side), Quat::from_rotation_z(-1.5 * side.sign()));
        }
        let error = Humanoid::detect(&reposed(&figure.model.skeleton, |joint| pose.get(joint))).unwrap_err();
        assert!(error.to_string().starts_with("not a humanoid"), "{error}");
    }
}

#[test]
fn what_is_missing_is_named() {
    let figure = Build::of(Names { limbs: "-,arm.*,-,-,thigh.*,shin.*,foot.*,-", ..BLENDER }).skeleton();
    let missing = vec![Role::LeftLowerArm, Role::RightLowerArm, Role::LeftHand, Role::RightHand];
    assert!(matches!(Humanoid::detect(&figure), Err(Error::MissingRoles { roles, .. }) if roles == missing));
}

/// Some motion capture rests with every bone along X, and only its frames look human.
#[test]
fn a_rest_pose_that_is_no_human_pose_is_read_from_the_clip() {
    let (figure, target) = (Build::of(BLENDER).figure(), FIVE[0].figure());
    let upright = &figure.model.skeleton;
    let along = |joint: JointId| {
        let child =
            upright.children(joint).next().map_or(vec3(1.0, 0.0, 0.0), |child| upright.rest_pose().translation(child));
        Quat::from_rotation_arc(vec3(1.0, 0.0, 0.0), child.normalize())
    };
    let above = |joint| upright.parent(joint).map_or(Quat::IDENTITY, along).conjugate();
    let standing =
        |joint| Transform::new(above(joint) * upright.rest_pose().translation(joint), above(joint) * along(joint));
    let mut source = Model::new(reposed(upright, |joint| Transform::from_translation(standing(joint).translation)));
    let stand = |_, pose: &mut Pose| upright.joints().for_each(|joint| _ = pose.set(joint, standing(joint)));
    source.clips.push(Clip::builder(&source.skeleton, "stand", 1.0).poses(1.0, stand).build().unwrap());
    let baked =
        Retargeter::with_settings(&source, &target.model, &Settings::new()).unwrap().bake(&source.clips[0]).unwrap();
    let pose = crate::sampled(&baked, 0.5);
    assert!(
        target
            .roles
            .iter()
            .filter(|found| found.0 <= Role::RightToes)
            .all(|(_, joint)| crate::degrees(target.turn(&pose, joint), Quat::IDENTITY) < 0.1)
    );
    assert!((target.positions(&pose)(Role::LeftFoot).y - 0.08).abs() < 0.01);
}
