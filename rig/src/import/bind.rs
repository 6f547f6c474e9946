//! Recovers the bind pose from inverse bind matrices.

use crate::{Model, Pose, Skeleton, SkinJoint, Transform};
use glam::Affine3A;

impl Model {
    /// Fills in [`bind_pose`](Self::bind_pose) from the skins of its meshes, as an import does. It is for a model that
    /// you put together from what another loader has read.
    pub fn recover_bind_pose(&mut self) {
        let is_own = |skin: &&[SkinJoint]| skin.iter().all(|entry| entry.joint.index() < self.skeleton.len());
        self.bind_pose = pose(&self.skeleton, self.meshes.iter().map(|mesh| mesh.skin()).filter(is_own));
    }
}

/// The pose of the largest skin; other joints rest.
///
/// Inverse bind matrices are in a mesh's own space, which may be turned, moved or scaled against the scene. Only the
/// scale can be undone.
pub fn pose<'a>(skeleton: &Skeleton, skins: impl IntoIterator<Item = &'a [SkinJoint]>) -> Option<Pose> {
    let skin = skins.into_iter().max_by_key(|skin| skin.len()).filter(|skin| skin.len() > 1)?;
    let top = skin.iter().min_by_key(|entry| entry.joint)?;
    let size = |matrix: glam::Mat4| crate::math::cbrt(matrix.determinant().abs());
    let to_scene =
        Affine3A::from_scale(glam::Vec3::splat(size(skeleton.rest_model().matrix(top.joint)) * size(top.inverse_bind)));
    let mut bound = vec![None; skeleton.len()];
    for entry in skin {
        bound[entry.joint.index()] = Some(to_scene * Affine3A::from_mat4(entry.inverse_bind).inverse());
    }
    let mut pose = Pose::new(skeleton);
    let mut model: Vec<Affine3A> = Vec::with_capacity(skeleton.len());
    for joint in skeleton.joints() {
        let parent = skeleton.parent(joint).map_or(Affine3A::IDENTITY, |parent| model[parent.index()]);
        if let Some(bound) = bound[joint.index()] {
            pose.set(joint, Transform::from_affine(parent.inverse() * bound)).is_ok().then_some(())?;
        }
        model.push(parent * pose.get(joint).to_affine());
    }
    Some(pose)
}
