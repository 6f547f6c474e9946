use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Error, Humanoid, Role, Side, Transform, mannequin};

#[test]
fn it_stands_on_the_ground_with_its_shell_facing_out() {
    let model = mannequin::model();
    let shell = &model.meshes[0];
    let points = shell.posed_positions(model.skeleton.rest_model());
    let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
    assert!(low.y.abs() < 0.005 && (high.y - 1.8).abs() < 0.005 && (low.x + high.x).abs() < 1e-4, "{low} to {high}");
    // Closed parts that face outward enclose a positive volume: about that of a person, less the joints.
    let corners = shell.triangles().iter().map(|triangle| triangle.map(|corner| points[corner as usize]));
    let litres: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0 * 1e3).sum();
    assert!((50.0..80.0).contains(&litres), "{litres} litres");
}

#[test]
fn its_roles_mirror_each_other_and_follow_its_hierarchy() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    assert_eq!((skeleton.len(), humanoid.iter().count(), Role::ALL.len()), (53, 52, 55));
    let at = |role| skeleton.rest_model().position(humanoid.joint(role));
    for (role, joint) in humanoid.iter() {
        assert_eq!(Role::from_name(role.name()), Some(role));
        assert!(at(role).abs_diff_eq(at(role.mirrored()) * Vec3::new(-1.0, 1.0, 1.0), 1e-6), "{role}");
        assert_eq!(at(role).x > 0.0, role.side() == Some(Side::Left), "{role}");
        assert_eq!(skeleton.parent(joint).and_then(|parent| humanoid.role(parent)), role.parent(), "{role}");
    }
    let grip = skeleton.rest_model().socket(skeleton.socket("grip_r").unwrap());
    assert!((grip.rotation * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-6) && grip.translation.x < at(Role::RightHand).x);
}

#[test]
fn facing_is_read_from_the_rest_pose() {
    let (source, turn) = (mannequin::skeleton(), Quat::from_rotation_y(2.5));
    let mut builder = sinew_rig::Skeleton::builder();
    for joint in source.joints() {
        let rest = source.parent(joint).map_or(Transform::from_rotation(turn), |_| source.rest_pose().get(joint));
        builder.joint(source.name(joint), source.parent(joint), rest);
    }
    crate::assert_same_turn(mannequin::humanoid().facing(&builder.build().unwrap()), turn);
}

#[test]
fn a_humanoid_names_what_it_lacks() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let without = |gone: Role| Humanoid::new(&skeleton, humanoid.iter().filter(|(role, _)| *role != gone));
    assert!(matches!(without(Role::LeftHand), Err(Error::MissingRoles { roles, .. }) if roles == [Role::LeftHand]));
    assert_eq!(without(Role::UpperChest).unwrap().joint(Role::UpperChest), humanoid.joint(Role::Chest));
    let twice = Humanoid::new(&skeleton, humanoid.iter().chain([(Role::Jaw, humanoid.joint(Role::Head))]));
    assert!(twice.unwrap_err().to_string().contains("`head`: it cannot be both head and jaw"));
}
