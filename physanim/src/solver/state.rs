//! The numbers that describe one link for a step. The kernel has each of these structs once more, in lanes.
//!
//! Positions are from the tree's origin, which follows it about, and along the world's axes.

use crate::glam::{Mat3, Quat, Vec3};

macro_rules! plain {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $item
    )*};
}

plain! {
    /// A symmetric 3×3 matrix.
    pub(super) struct Tensor {
        pub xx: f32,
        pub yy: f32,
        pub zz: f32,
        pub xy: f32,
        pub xz: f32,
        pub yz: f32,
    }

    /// In the link's frame.
    pub(super) struct Weight {
        pub mass: f32,
        pub center: Vec3,
        pub inertia: Tensor,
    }

    pub(super) struct Limit {
        /// The joint's axes in the parent's frame and in the link's.
        pub parent_axes: Quat,
        pub axes: Quat,
        /// A hinge's least and greatest angle, or a cone's swing about Y, swing about Z and twist, rad.
        pub range: Vec3,
        /// The inertia with which it resists, kg·m².
        pub weight: f32,
    }

    #[repr(C)] // In the order in which it goes into the lanes.
    pub(super) struct Motion {
        pub rotation: Quat,
        /// Of the joint.
        pub position: Vec3,
        /// Of the centre of mass.
        pub linear: Vec3,
        pub angular: Vec3,
        /// The joint in the parent's frame.
        pub anchor: Vec3,
    }

    pub(super) struct Velocity {
        pub linear: Vec3,
        pub angular: Vec3,
    }

    /// A [`Gain`](crate::Gain) at some strength.
    pub(super) struct Spring {
        /// In 1/s² and 1/s.
        pub stiffness: f32,
        pub damping: f32,
        pub max_acceleration: f32,
        pub max_force: f32,
    }

    pub(super) struct Pins {
        pub position: Spring,
        pub rotation: Spring,
        /// How much of the target's motion, and of the link's weight, each takes on: 0 to 1.
        pub position_hold: f32,
        pub rotation_hold: f32,
    }

    /// A [`Motor`](crate::Motor) at the drive's strength, before blows weaken it.
    pub(super) struct Springs {
        pub muscle: Spring,
        pub pins: Pins,
        pub is_immovable: bool,
        /// Names these numbers.
        pub key: u64,
    }

    /// Where the link should be at the start and at the end of the step. The first link's positions are from the tree's
    /// origin, and the others' from the first's, so that a target far from the tree loses no digits.
    pub(super) struct Target {
        pub from_position: Vec3,
        pub from_rotation: Quat,
        pub to_position: Vec3,
        pub to_rotation: Quat,
    }

    /// A [`JointMotor`](super::JointMotor), with its damping toward a velocity as part of the torque.
    pub(super) struct Servo {
        pub target: Quat,
        pub torque: Vec3,
        pub stiffness: f32,
        pub damping: f32,
        pub max_torque: f32,
    }

    /// What holds for a whole tree.
    pub(super) struct Whole {
        pub gravity: Vec3,
        /// The velocity of its centre of mass. The kernel works relative to this, where numbers are small.
        pub velocity: Vec3,
        /// Damping of each link's spin, 1/s.
        pub spin_damping: f32,
        /// Dry friction in each joint, rad/s².
        pub joint_friction: f32,
        /// 1 if the joints' anchors follow the targets, else 0.
        pub follows: f32,
        /// The greatest hold of any pin.
        pub hold: f32,
        /// Its size over a person's.
        pub size: f32,
    }

    /// A contact or a grip as the kernel sees it: a weight at a point, which is drawn toward a velocity.
    pub(super) struct Constraint {
        /// From the link's joint.
        pub arm: Vec3,
        pub normal: Vec3,
        /// The velocity of the point at which the impulse is zero.
        pub goal: Vec3,
        /// The impulse for each m/s short of that, along the normal and across it, kg.
        pub weight: f32,
        pub friction_weight: f32,
        /// The coefficient of friction. Negative for a grip, which pulls too and never slips.
        pub friction: f32,
        /// A first guess at the impulse along the normal.
        pub load: f32,
    }
}

/// Mixes numbers into a key that names them.
pub(super) fn name(key: u64, numbers: impl IntoIterator<Item = u64>) -> u64 {
    numbers.into_iter().fold(key, |key, number| {
        let product: u128 = u128::from(key ^ number ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

impl From<Mat3> for Tensor {
    fn from(m: Mat3) -> Self {
        Self { xx: m.x_axis.x, yy: m.y_axis.y, zz: m.z_axis.z, xy: m.x_axis.y, xz: m.x_axis.z, yz: m.y_axis.z }
    }
}

impl Motion {
    pub fn placement(&self) -> crate::Placement {
        crate::Placement::new(self.position, self.rotation)
    }
}
