//! What users may assume of every public type.

use sinew_rig::*;
use std::fmt::Debug;

const fn shareable<T: Debug + Clone + Send + Sync>() {}
const fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

const _: () = {
    shareable::<(Transform, JointId, Socket, Skeleton, SkeletonBuilder, Pose, ModelPose, Mask, Layer, Status)>();
    shareable::<(Clip, ClipBuilder, ClipEvent, Curve, Interpolation, Track<f32>, Track<glam::Quat>)>();
    shareable::<(Humanoid, Role, Side, Finger, Model, SkinnedMesh, SkinJoint, Vertex, Material, Texture)>();
    error::<Error>();
    #[cfg(feature = "gltf")]
    {
        shareable::<(Import, UpAxis, Glb)>();
        error::<ImportError>();
    }
};
