//! A posed skeleton at the last two ticks, so that it can be drawn at any moment between them.

use sinew_rig::glam::Vec3;
use sinew_rig::{JointId, ModelPose, Pose, Skeleton, Transform};

#[derive(Clone, Debug)]
pub struct Figure {
    pub skeleton: Skeleton,
    roots: [Transform; 2],
    poses: [Pose; 2],
}

impl Figure {
    pub fn new(skeleton: &Skeleton, root: Transform) -> Self {
        Self { skeleton: skeleton.clone(), roots: [root; 2], poses: [Pose::new(skeleton), Pose::new(skeleton)] }
    }

    /// Takes this tick's pose.
    pub fn show(&mut self, root: Transform, pose: &Pose) {
        self.poses.swap(0, 1);
        self.poses[1].clone_from(pose);
        self.roots = [self.roots[1], root];
        // A root that was moved under a fallen body, or back to the start, did not travel there.
        let before = self.roots[0];
        if before.rotation.angle_between(root.rotation) > 0.3 || before.translation.distance(root.translation) > 0.5 {
            self.cut(root, pose);
        }
    }

    /// Takes a pose with no blend from the one before.
    pub fn cut(&mut self, root: Transform, pose: &Pose) {
        self.roots = [root; 2];
        self.poses.iter_mut().for_each(|own| own.clone_from(pose));
    }

    /// The root and the pose, `between` of the way through the last tick.
    pub fn at(&self, between: f32) -> (Transform, ModelPose) {
        let mut model = ModelPose::new(&self.skeleton);
        let _ = model.update(&self.skeleton, &self.pose_at(between));
        (self.root_at(between), model)
    }

    /// The root at such a moment.
    pub fn root_at(&self, between: f32) -> Transform {
        self.roots[0].lerp(self.roots[1], between)
    }

    /// The local pose at such a moment.
    pub fn pose_at(&self, between: f32) -> Pose {
        let mut pose = self.poses[0].clone();
        let _ = pose.mix(&self.poses[1], between);
        pose
    }

    /// A joint in world space at the end of the last tick.
    pub fn position(&self, joint: JointId) -> Vec3 {
        self.roots[1].transform_point(self.poses[1].model_affine(&self.skeleton, joint).translation.into())
    }
}
