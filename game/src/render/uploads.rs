//! The GPU's copies of meshes and textures, made on first use and dropped with their originals.

use super::Gpu;
use crate::view::Mesh;
use image::RgbaImage;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use wgpu::util::DeviceExt;

#[derive(Clone, Debug)]
pub struct GpuMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub texture: wgpu::BindGroup,
}

/// By the original's address, which the `Weak` keeps from being used again.
type Copies<T, G> = HashMap<*const T, (Weak<T>, G)>;

#[derive(Debug)]
pub struct Uploads {
    meshes: Copies<Mesh, GpuMesh>,
    textures: Copies<RgbaImage, wgpu::BindGroup>,
    white: Arc<RgbaImage>,
}

impl Uploads {
    pub fn new() -> Self {
        Self {
            meshes: HashMap::new(),
            textures: HashMap::new(),
            white: Arc::new(RgbaImage::from_pixel(1, 1, [255; 4].into())),
        }
    }

    pub fn mesh(&mut self, gpu: &Gpu, texture_layout: &wgpu::BindGroupLayout, mesh: &Arc<Mesh>) -> GpuMesh {
        let image = mesh.texture.as_ref().unwrap_or(&self.white);
        copy_of(&mut self.meshes, mesh, || GpuMesh {
            vertices: gpu.buffer(&mesh.vertices, wgpu::BufferUsages::VERTEX),
            indices: gpu.buffer(&mesh.triangles, wgpu::BufferUsages::INDEX),
            index_count: mesh.triangles.len() as u32 * 3,
            texture: copy_of(&mut self.textures, image, || upload_texture(gpu, texture_layout, image)),
        })
    }

    pub fn drop_unused(&mut self) {
        self.meshes.retain(|_, (original, _)| original.strong_count() > 0);
        self.textures.retain(|_, (original, _)| original.strong_count() > 0);
    }
}

fn copy_of<T, G: Clone>(copies: &mut Copies<T, G>, original: &Arc<T>, make: impl FnOnce() -> G) -> G {
    copies.entry(Arc::as_ptr(original)).or_insert_with(|| (Arc::downgrade(original), make())).1.clone()
}

fn upload_texture(gpu: &Gpu, layout: &wgpu::BindGroupLayout, image: &RgbaImage) -> wgpu::BindGroup {
    let largest = gpu.device.limits().max_texture_dimension_2d;
    let size = wgpu::Extent3d {
        width: image.width().min(largest),
        height: image.height().min(largest),
        depth_or_array_layers: 1,
    };
    // Deeper levels would bleed between the patches of a colour atlas.
    let levels = size.max_mips(wgpu::TextureDimension::D2).min(4);
    let level =
        |i: u32| image::imageops::thumbnail(image, (size.width >> i).max(1), (size.height >> i).max(1)).into_raw();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let pixels: Vec<u8> = (0..levels).flat_map(level).collect();
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &pixels);
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let view = texture.create_view(&Default::default());
    gpu.bind(layout, [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)])
}
