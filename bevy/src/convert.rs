//! Between Bevy's maths types and Sinew's, which are of different versions of glam.

use bevy::prelude::{Quat, Transform, Vec3};
use sinew_rig::{Placement, glam};

/// A Bevy value as the other Sinew crates take it.
pub trait ToSinew {
    /// Sinew's type.
    type Output;

    /// The same numbers in that type.
    fn to_sinew(self) -> Self::Output;
}

/// A value from the other Sinew crates as Bevy takes it.
pub trait ToBevy {
    /// Bevy's type.
    type Output;

    /// The same numbers in that type.
    fn to_bevy(self) -> Self::Output;
}

impl ToSinew for Vec3 {
    type Output = glam::Vec3;

    fn to_sinew(self) -> glam::Vec3 {
        glam::Vec3::new(self.x, self.y, self.z)
    }
}

impl ToBevy for glam::Vec3 {
    type Output = Vec3;

    fn to_bevy(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl ToSinew for Quat {
    type Output = glam::Quat;

    fn to_sinew(self) -> glam::Quat {
        glam::Quat::from_array(self.to_array())
    }
}

impl ToBevy for glam::Quat {
    type Output = Quat;

    fn to_bevy(self) -> Quat {
        Quat::from_array(self.to_array())
    }
}

impl ToSinew for Transform {
    type Output = sinew_rig::Transform;

    fn to_sinew(self) -> sinew_rig::Transform {
        sinew_rig::Transform::new(self.translation.to_sinew(), self.rotation.to_sinew())
            .with_scale(self.scale.to_sinew())
    }
}

impl ToBevy for sinew_rig::Transform {
    type Output = Transform;

    fn to_bevy(self) -> Transform {
        let Self { translation, rotation, scale } = self;
        Transform { translation: translation.to_bevy(), rotation: rotation.to_bevy(), scale: scale.to_bevy() }
    }
}

impl ToBevy for Placement {
    type Output = Transform;

    fn to_bevy(self) -> Transform {
        sinew_rig::Transform::from(self).to_bevy()
    }
}

/// Defines a `Reflect` enum with the variants of one of Sinew's, and its conversion to that.
macro_rules! reflected_enum {
    ($(#[$own:meta])* $name:ident => $sinew:ty { $($(#[$about:meta])* $variant:ident,)+ }) => {
        $(#[$own])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bevy::reflect::Reflect)]
        pub enum $name {
            $($(#[$about])* $variant,)+
        }

        impl From<$name> for $sinew {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant,)+
                }
            }
        }
    };
}

pub(crate) use reflected_enum;
