//! Profiles, in Rust and in files.

use sinew_physanim::{BodyMap, Error, Motor, Profile};
use sinew_rig::mannequin;

/// For pelvis, chest, head, upper arm, hand and thigh.
fn motors(profile: &Profile) -> Result<Vec<Motor>, Error> {
    let skeleton = mannequin::skeleton();
    let map = BodyMap::new(&skeleton, ["pelvis", "spine_03", "head", "upperarm_l", "hand_l", "thigh_l"]).unwrap();
    profile.motors(&skeleton, &map)
}

#[test]
fn later_branches_win_and_single_bodies_win_over_all() {
    let profile = Profile::new("p", Motor::ANIMATED)
        .body("upperarm_l", Motor::pins(3.0, 1.0))
        .below("spine_01", Motor::LOOSE)
        .below("clavicle_l", Motor::LIMP)
        .strength(2.0);
    let (loose, arm) = (Motor::pins(4.0, 0.5), Motor::pins(6.0, 1.0));
    assert_eq!(motors(&profile).unwrap(), [Motor::ANIMATED, loose, loose, arm, Motor::LIMP, Motor::ANIMATED]);
}

#[test]
fn a_rule_that_cannot_be_honoured_is_refused_by_name() {
    let plain = || Profile::new("p", Motor::STIFF);
    let cases = [
        (plain().below("wing", Motor::LIMP), "wing"),
        (plain().body("spine_01", Motor::LIMP), "`spine_01` reaches no body"),
        (plain().below("calf_l", Motor::LIMP), "`calf_l` reaches no body"),
        (plain().body("head", Motor::muscles(f32::NAN, 1.0)), "`muscle.frequency` of joint `head`"),
        (plain().body("head", Motor::LIMP.with_weight(2.0)), "`weight` of joint `head`"),
        (plain().strength(-1.0), "`strength` of profile `p`"),
    ];
    for (profile, cause) in cases {
        let message = motors(&profile).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(feature = "ron")]
mod file {
    use sinew_physanim::{Gain, Unreal};

    use super::*;

    const VERSION_1: &str = include_str!("version_1.ron");

    #[test]
    fn the_first_version_of_the_format_still_loads() {
        let head = Motor::LIMP.with_muscle(Gain::new(3.0, 0.4).with_max_force(20.0)).with_weight(0.8);
        let unreal = Motor::from_unreal(Unreal { orientation_strength: 500.0, local: true, ..Unreal::default() });
        let expected = [
            Profile::new("tipsy", Motor::ANIMATED).below("spine_01", Motor::LOOSE).body("head", head).strength(1.5),
            Profile::new("from unreal", unreal),
        ];
        assert_eq!(Profile::from_ron(VERSION_1).unwrap(), expected);
        assert_eq!(Profile::from_ron(&format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))).unwrap(), expected);
        assert_eq!(Profile::from_ron(&Profile::to_ron(&expected).unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let cases = [
            ("version: 1", "version: 7, extra: 1", "version 7"),
            ("version: 1,", "", "version"),
            ("frequency", "frequence", "frequence"),
            ("Loose", "Floppy", "Floppy"),
            ("from unreal", "tipsy", "two profiles are named `tipsy`"),
            ("damping: 0.4", "damping: NaN", "`muscle.damping` of joint `head`"),
        ];
        for (good, bad, cause) in cases {
            let message = Profile::from_ron(&VERSION_1.replace(good, bad)).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert!((0..VERSION_1.trim_end().len()).all(|cut| Profile::from_ron(&VERSION_1[..cut]).is_err()));
        assert!(Profile::from_ron(&"(version: 1, x: ".repeat(10_000)).is_err());
    }
}
