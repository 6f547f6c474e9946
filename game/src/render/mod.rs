//! Draws a [`Scene`] and a HUD with wgpu. It knows nothing of the game.

mod gpu;
mod pipelines;
mod uploads;

pub use gpu::Gpu;

use crate::view::{Instance, Scene, Viewpoint};
use pipelines::{DEPTH, Pipelines, SAMPLES};
use sinew_rig::AlphaMode;
use sinew_rig::glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use sinew_rig::glam::{Mat4, Vec3, Vec4};
use uploads::Uploads;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

const SHADOW_SIZE: u32 = 2048;
const TO_SUN: Vec3 = Vec3::new(-0.48, 0.768, -0.424);

/// `View` in the shader.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ViewUniform {
    clip_from_world: Mat4,
    world_from_clip: Mat4,
    shadow_from_world: Mat4,
    eye: Vec4,
    sun: Vec4,
}

/// A blended surface is drawn as solid from this alpha up, so that it hides what is behind it in any order.
const NEARLY_SOLID: f32 = 0.98;

/// `MeshIn` from location 6 on.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GpuInstance {
    instance: Instance,
    cutoff: f32,
}

impl GpuInstance {
    fn new(instance: Instance, alpha_mode: AlphaMode) -> Self {
        let cutoff = match alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => NEARLY_SOLID,
        };
        Self { instance, cutoff }
    }
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    uploads: Uploads,
    shadow_map: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
    /// The multisampled colour and depth, for the last size drawn.
    samples: Option<[wgpu::Texture; 2]>,
    hud: egui_wgpu::Renderer,
}

impl Renderer {
    /// `format` should not be an sRGB one: both the shader and egui write gamma-encoded colour themselves.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let pipelines = Pipelines::new(&gpu.device, format);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let shadow_map = gpu.texture([SHADOW_SIZE; 2], DEPTH, 1, usage).create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources = [BindingResource::TextureView(&shadow_map), BindingResource::Sampler(&sampler)];
        let shadow_group = gpu.bind(&pipelines.shadow_layout, resources);
        let hud = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        Self { gpu: gpu.clone(), pipelines, uploads: Uploads::new(), shadow_map, shadow_group, samples: None, hud }
    }

    /// Draws the shadow map, then the scene once for each of its viewpoints.
    pub fn draw(&mut self, scene: &Scene, target: &wgpu::Texture) {
        let [color, depth] = self.samples_for(target);
        let Self { gpu, pipelines, uploads, .. } = self;
        uploads.drop_unused();
        let meshes: Vec<_> =
            scene.batches.iter().map(|(mesh, _)| uploads.mesh(gpu, &pipelines.texture_layout, mesh)).collect();
        let batches = scene.batches.iter();
        let instances: Vec<GpuInstance> =
            batches.flat_map(|(mesh, all)| all.iter().map(|&one| GpuInstance::new(one, mesh.alpha_mode))).collect();
        let instances = gpu.buffer(&instances, BufferUsages::VERTEX);
        let matrices = gpu.buffer(&scene.matrices, BufferUsages::STORAGE);
        let glows = [(&pipelines.glow, &scene.glow.0), (&pipelines.overlay, &scene.overlay.0)]
            .map(|(pipeline, corners)| (pipeline, gpu.buffer(corners, BufferUsages::VERTEX), corners.len() as u32));
        let (width, height) = (target.width() as f32, target.height() as f32);
        let bind_view = |viewpoint: &Viewpoint| {
            let uniform = gpu.buffer(&[view_uniform(viewpoint, width / height, scene.shadows)], BufferUsages::UNIFORM);
            gpu.bind(&pipelines.view_layout, [uniform.as_entire_binding(), matrices.as_entire_binding()])
        };
        let views: Vec<wgpu::BindGroup> = scene.viewpoints.iter().map(bind_view).collect();
        let draw_meshes = |pass: &mut wgpu::RenderPass<'_>, pipeline, wanted: fn(AlphaMode) -> bool| {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(1, instances.slice(..));
            let mut first = 0;
            for (mesh, (source, batch)) in meshes.iter().zip(&scene.batches) {
                let own = first..first + batch.len() as u32;
                first = own.end;
                if !wanted(source.alpha_mode) {
                    continue;
                }
                pass.set_bind_group(2, &mesh.texture, &[]);
                pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..mesh.index_count, 0, own);
            }
        };

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if let Some(view) = views.first() {
            let mut pass = begin_pass(&mut encoder, None, Some(&self.shadow_map));
            pass.set_bind_group(0, view, &[]);
            draw_meshes(&mut pass, &pipelines.shadow, |mode| mode == AlphaMode::Opaque);
            draw_meshes(&mut pass, &pipelines.cutout, |mode| mode != AlphaMode::Opaque);
        }
        let resolved = target.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard };
        let attachment =
            wgpu::RenderPassColorAttachment { view: &color, depth_slice: None, resolve_target: Some(&resolved), ops };
        let mut pass = begin_pass(&mut encoder, Some(attachment), Some(&depth));
        for (view, Viewpoint { area: [x, y, w, h], .. }) in views.iter().zip(&scene.viewpoints) {
            pass.set_viewport(x * width, y * height, w * width, h * height, 0.0, 1.0);
            pass.set_bind_group(0, view, &[]);
            pass.set_bind_group(1, &self.shadow_group, &[]);
            draw_meshes(&mut pass, &pipelines.mesh, |_| true);
            pass.set_pipeline(&pipelines.sky);
            pass.draw(0..3, 0..1);
            draw_meshes(&mut pass, &pipelines.blend, |mode| mode == AlphaMode::Blend);
            for (pipeline, corners, count) in &glows {
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(0, corners.slice(..));
                pass.draw(0..*count, 0..1);
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    /// Paints one frame of egui over `target`.
    pub fn draw_hud(&mut self, context: &egui::Context, mut output: egui::FullOutput, target: &wgpu::Texture) {
        // egui panics on a device that is lost.
        if self.gpu.check().is_err() {
            return output.textures_delta.clear();
        }
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.hud.update_texture(device, queue, id, change));
        }
        let pixels_per_point = output.pixels_per_point;
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let shapes = context.tessellate(output.shapes, pixels_per_point);
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.hud.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let view = &target.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        self.hud.render(&mut begin_pass(&mut encoder, Some(attachment), None), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.hud.free_texture(&id));
    }

    fn samples_for(&mut self, target: &wgpu::Texture) -> [wgpu::TextureView; 2] {
        self.samples.take_if(|[color, _]| color.size() != target.size());
        let make = |format| {
            self.gpu.texture([target.width(), target.height()], format, SAMPLES, TextureUsages::RENDER_ATTACHMENT)
        };
        let textures = self.samples.get_or_insert_with(|| [target.format(), DEPTH].map(make));
        textures.each_ref().map(|texture| texture.create_view(&Default::default()))
    }
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment<'_>>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'static> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: if color.is_some() { std::slice::from_ref(&color) } else { &[] },
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

fn view_uniform(viewpoint: &Viewpoint, aspect: f32, (centre, radius): (Vec3, f32)) -> ViewUniform {
    let texel = 2.0 * radius / SHADOW_SIZE as f32;
    let sun_from_world = look_to_mat4(Vec3::ZERO, -TO_SUN, Vec3::Y);
    // The map moves in whole texels, so that the edges of shadows do not crawl.
    let c = (sun_from_world.transform_point3(centre) / texel).round() * texel;
    let depth = radius + 30.0;
    let projection = orthographic(c.x - radius, c.x + radius, c.y - radius, c.y + radius, -c.z - depth, -c.z + depth);
    let clip_from_world = viewpoint.matrix(aspect);
    ViewUniform {
        clip_from_world,
        world_from_clip: clip_from_world.inverse(),
        shadow_from_world: projection * sun_from_world,
        eye: viewpoint.eye.extend(1.0),
        sun: TO_SUN.extend(texel),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn too_large_a_picture_and_a_lost_device_give_messages() {
        let (gpu, format) = (Gpu::open(None).unwrap().0, wgpu::TextureFormat::Rgba8Unorm);
        let limit = gpu.device.limits().max_texture_dimension_2d;
        assert!(gpu.check_size([limit, 1]).is_ok() && gpu.check_size([1, limit + 1]).unwrap_err().contains("pixels"));

        let (mut renderer, mut scene) = (Renderer::new(&gpu, format), Scene::default());
        let target = gpu.texture([8, 8], format, 1, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
        scene.viewpoints.push(Viewpoint::new(Vec3::Z, Vec3::ZERO));
        scene.add(&crate::view::Mesh::cuboid(Vec3::ONE).into(), Mat4::IDENTITY, [1.0; 4], crate::view::Finish::Matte);
        gpu.device.destroy();
        renderer.draw(&scene, &target);
        let context = egui::Context::default();
        renderer.draw_hud(&context, crate::view::hud::still(&context, [8, 8], 1.0, |ui| _ = ui.label("A")), &target);
        assert!(gpu.read(&target).unwrap_err().contains("GPU"));
    }
}
