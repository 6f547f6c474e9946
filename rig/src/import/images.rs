//! Image files: their types and, with the feature `image`, the conversions that glTF's materials need.

use crate::Texture;

/// The media type of an image that glTF or one of its extensions holds.
#[cfg(feature = "gltf")]
pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', rest @ ..] if rest.windows(4).rev().any(|w| w == b"IEND") => Some("image/png"),
        [0xFF, 0xD8, 0xFF, rest @ ..] if rest.windows(2).rev().any(|w| w == [0xFF, 0xD9]) => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xAB, b'K', b'T', b'X', ..] => Some("image/ktx2"),
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => Some("image/avif"),
        _ => None,
    }
}

/// A channel of a new image, from 0 to 1.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(feature = "image", feature = "fbx", feature = "gltf")), allow(dead_code, reason = "FBX packs them"))]
pub enum Channel<'a> {
    One,
    /// Red, green, blue or alpha, by index.
    Of(&'a Texture, usize),
    /// 1 less the red.
    Inverse(&'a Texture),
    /// The alpha if it varies, and otherwise the grey level.
    Opacity(&'a Texture),
}

#[cfg(not(feature = "image"))]
pub fn pack(_: [Channel; 4]) -> Option<(Texture, bool)> {
    None
}

/// A PNG of these four channels, and whether its alpha is nearly all 0 or 1. `None` if an image cannot be decoded.
#[cfg(feature = "image")]
pub fn pack(channels: [Channel; 4]) -> Option<(Texture, bool)> {
    use image::{ImageFormat, RgbaImage};

    let mut images: Vec<(&Texture, RgbaImage)> = Vec::new();
    for channel in channels {
        if let Channel::Of(texture, _) | Channel::Inverse(texture) | Channel::Opacity(texture) = channel
            && images.iter().all(|(known, _)| *known != texture)
        {
            // TGA has no signature to be known by.
            let format = image::guess_format(&texture.bytes).unwrap_or(ImageFormat::Tga);
            images.push((texture, image::load_from_memory_with_format(&texture.bytes, format).ok()?.into_rgba8()));
        }
    }
    let (width, height) =
        images.iter().map(|(_, image)| image.dimensions()).max_by_key(|(w, h)| *w as u64 * *h as u64)?;
    for (_, image) in images.iter_mut().filter(|(_, image)| image.dimensions() != (width, height)) {
        *image = image::imageops::resize(image, width, height, image::imageops::FilterType::Triangle);
    }
    let mut packed = RgbaImage::from_pixel(width, height, [u8::MAX; 4].into());
    for (i, channel) in channels.into_iter().enumerate() {
        let decoded = |texture: &Texture| images.iter().find(|(known, _)| *known == texture).map(|(_, image)| image);
        let (image, part, flip) = match channel {
            Channel::One => continue,
            Channel::Of(texture, part) => (decoded(texture)?, part, 0),
            Channel::Inverse(texture) => (decoded(texture)?, 0, u8::MAX),
            Channel::Opacity(texture) => {
                let image = decoded(texture)?;
                (image, if image.pixels().any(|pixel| pixel[3] < u8::MAX) { 3 } else { 1 }, 0)
            }
        };
        packed.pixels_mut().zip(image.pixels()).for_each(|(pixel, from)| pixel[i] = from[part] ^ flip);
    }
    let soft = packed.pixels().filter(|pixel| (16..240).contains(&pixel[3])).count();
    let mut bytes = std::io::Cursor::new(Vec::new());
    packed.write_to(&mut bytes, ImageFormat::Png).ok()?;
    Some((Texture::new(bytes.into_inner()), soft * 20 <= packed.pixels().len()))
}
