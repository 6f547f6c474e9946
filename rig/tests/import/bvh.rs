//! BVH.

use crate::{BVH, assert_at, assert_refused};
use sinew_rig::{Import, Model, UpAxis, mannequin};

fn read(text: impl AsRef<[u8]>) -> Model {
    Import::new().with_unit(0.01).read(text.as_ref()).unwrap()
}

#[test]
fn channels_apply_in_each_joints_own_order() {
    let model = read(BVH);
    assert_eq!(model.clips[0].duration(), 1.0);
    assert_at(&model, "Wrist", None, [0.55, 1.0, 0.0]);
    assert_at(&model, "Wrist", Some((0, 0.5)), [0.0, 1.55, 0.5]);
    assert_at(&model, "Wrist", Some((0, 1.0)), [0.0, 1.3, 1.25]);
    assert!((model.skeleton.socket("Wrist_end").unwrap().offset.translation.x - 0.1).abs() < 1e-6);
    assert_at(
        &Import::new().with_unit(0.1).with_up(UpAxis::Z).read(BVH.as_bytes()).unwrap(),
        "Elbow",
        Some((0, 0.5)),
        [0.0, 5.0, -13.0],
    );
}

#[test]
fn position_channels_that_stay_near_zero_add_to_the_offset() {
    let model = read(BVH.replace("\n0 100 ", "\n0 0 "));
    assert_at(&model, "Wrist", Some((0, 0.5)), [0.0, 1.55, 0.5]);
    assert!(model.warnings[0].contains("add to"));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let keywords =
        ["HIERARCHY", "ROOT", "JOINT", "OFFSET", "CHANNELS", "MOTION", "End Site", "Frame Time", "Xrotation"];
    let variants = [
        BVH.replace('\n', "\r\n").into_bytes(),
        BVH.replace('\n', "\r").into_bytes(),
        BVH.replace('\n', " \n\n").replace(' ', "\t").into_bytes(),
        format!("\u{feff}\n# take 3\n{}", BVH.trim_end()).into_bytes(),
        BVH.replace("\n{", "{").replace("Frames: ", "FRAMES :").replace("0.5", "0,5").into_bytes(),
        keywords.iter().fold(BVH.to_owned(), |text, word| text.replace(word, &word.to_lowercase())).into_bytes(),
        format!("\u{feff}{BVH}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        BVH.chars().map(|letter| letter as u8).collect(),
    ];
    let clean = read(BVH);
    for (i, model) in variants.into_iter().map(read).enumerate() {
        assert!(model.skeleton == clean.skeleton && model.clips == clean.clips, "variant {i}");
    }
}

#[test]
fn a_wrong_frame_count_is_a_warning_and_sizes_nothing() {
    for (stated, duration) in [("2", 1.0), ("1", 1.0), ("18446744073709551615", 1.0)] {
        let model = read(BVH.replace("Frames: 3", &format!("Frames: {stated}")));
        assert_eq!(model.clips[0].duration(), duration);
        assert!(model.warnings[0].contains("3 rows follow"));
    }
}

#[test]
fn damage_is_placed_by_line() {
    assert_refused(BVH.replace("30 0 0", "30 x 0"), "line 8: expected a number");
    assert_refused(BVH.replace('\n', "\r\n").replace("50 90", "nan 90"), "line 25: expected a number");
    assert_refused(BVH.replace("50 90", "90"), "line 25: frame 1 has 8 numbers, and the joints have 9");
    assert_refused(BVH.replace("CHANNELS 3", "CHANNELS 4000000000"), "line 9: expected a number of channels");
    assert_refused(BVH.replace("Time: 0.5", "Time: 0"), "line 23: a frame time of 0 s");
    assert_refused(&BVH[..BVH.find("End Site").unwrap()], "the file ends where a part of joint `Wrist`");
    assert_refused(format!("HIERARCHY\nROOT a\n{{\n{}", "JOINT b\n{\n".repeat(100_000)), "limit of 1024");
    assert_refused(format!("HIERARCHY\n{}", "ROOT b\n{\n}\n".repeat(100_000)), "limit of 16384");
    let still = format!("{}{}", "JOINT b\n{\n}\n".repeat(10_000), "}\nMOTION\nFrames: 9999\nFrame Time: 1\n");
    assert_refused(
        format!("HIERARCHY\nROOT a\n{{\nCHANNELS 1 Xrotation\n{still}{}", "1\n".repeat(9999)),
        "frames times joints",
    );
}

/// The mannequin in one unit and with one axis up, in one frame of rest.
fn mannequin_file(unit: f32, up: UpAxis) -> String {
    fn write(text: &mut String, joint: sinew_rig::JointId, unit: f32, up: UpAxis) {
        let skeleton = mannequin::skeleton();
        let [x, y, z] = (skeleton.rest_pose().translation(joint) / unit).to_array();
        let (kind, [y, z]) =
            (if joint.index() == 0 { "ROOT" } else { "JOINT" }, if up == UpAxis::Z { [-z, y] } else { [y, z] });
        *text += &format!("{kind} {}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 1 Xrotation\n", skeleton.name(joint));
        skeleton.children(joint).for_each(|child| write(text, child, unit, up));
        *text += "}\n";
    }
    let mut text = "HIERARCHY\n".to_owned();
    write(&mut text, sinew_rig::JointId::new(0), unit, up);
    text + "MOTION\nFrames: 1\nFrame Time: 0.1\n" + &"0 ".repeat(mannequin::skeleton().len())
}

#[test]
fn units_and_the_up_axis_are_inferred_and_reported() {
    for (unit, name) in
        [(1.0, "a metre"), (0.1, "decimetre"), (0.0254, "inch"), (0.01, "centimetre"), (0.001, "millimetre")]
    {
        for up in [UpAxis::Y, UpAxis::Z] {
            let model = Import::new().read(mannequin_file(unit, up).as_bytes()).unwrap();
            assert_at(&model, "ball_l", Some((0, 0.0)), [0.095, 0.025, 0.12]);
            assert_eq!(model.humanoid, Some(mannequin::humanoid()));
            assert!(model.warnings[0].contains(&format!("{up:?} was assumed")) && model.warnings[1].contains(name));
        }
    }
}
