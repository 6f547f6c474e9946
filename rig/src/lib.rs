#![doc = include_str!("../README.md")]

mod blend;
mod capsule;
mod clip;
mod error;
pub mod files;
mod humanoid;
#[cfg(any(feature = "gltf", feature = "fbx", feature = "bvh"))]
mod import;
mod kernel;
pub mod mannequin;
mod mask;
pub mod math;
mod mesh;
mod model;
mod model_pose;
mod placement;
mod pose;
mod prefetch;
mod region;
mod similarity;
mod skeleton;
#[cfg(feature = "proptest")]
pub mod strategy;
mod threat;
mod transform;

pub use glam;

pub use blend::Layer;
pub use capsule::Capsule;
pub use clip::{Clip, ClipBuilder, ClipEvent, Curve, Interpolation, Track, TrackValue};
pub use error::{Error, Status};
pub use humanoid::{Finger, Humanoid, Role, Side};
#[cfg(feature = "gltf")]
pub use import::{Document, gltf::Glb};
#[cfg(any(feature = "gltf", feature = "fbx", feature = "bvh"))]
pub use import::{Import, ImportError, Positions, UpAxis};
pub use mask::Mask;
pub use mesh::{AlphaMode, Influence, Material, MorphOffset, MorphTarget, SkinJoint, SkinnedMesh, Texture, Vertex};
pub use model::Model;
pub use model_pose::ModelPose;
pub use placement::Placement;
pub use pose::Pose;
#[doc(hidden)]
pub use prefetch::{prefetch, prefetch_between};
pub use region::Region;
pub use similarity::Similarity;
pub use skeleton::{JointId, JointKey, Skeleton, SkeletonBuilder, Socket};
pub use threat::Threat;
pub use transform::Transform;
