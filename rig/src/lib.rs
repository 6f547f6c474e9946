//! Skeletons, poses, clips and skinned meshes, with vectorised sampling and blending.
