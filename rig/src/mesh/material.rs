//! What a mesh's surface looks like.

use std::fmt;
use std::sync::Arc;

/// What the alpha of a material's colour, texture and vertex colours, multiplied, does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is solid where alpha is at least this, and absent elsewhere.
    Mask(f32),
    /// It is the surface's opacity.
    Blend,
}

/// An image as its file holds it. Decoding is left to the renderer.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The encoded bytes, usually PNG or JPEG, shared between the materials that use them.
    pub bytes: Arc<[u8]>,
}

impl Texture {
    /// A texture from the bytes of an image file.
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { bytes: bytes.into() }
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({} bytes)", self.bytes.len())
    }
}

/// The base colour of a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// May be empty.
    pub name: String,
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// An sRGB image, multiplied with `base_color`.
    pub texture: Option<Texture>,
    /// Whether, and how, it is see-through.
    pub alpha_mode: AlphaMode,
    /// The rest of a glTF material, kept for writing it out again.
    #[cfg(feature = "gltf")]
    pub(crate) finish: Option<Arc<crate::import::gltf::Finish>>,
}

impl Material {
    /// A plain colour, in linear RGBA.
    pub fn new(name: impl Into<String>, base_color: [f32; 4]) -> Self {
        Self {
            name: name.into(),
            base_color,
            texture: None,
            alpha_mode: AlphaMode::Opaque,
            #[cfg(feature = "gltf")]
            finish: None,
        }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new("", [1.0; 4])
    }
}
