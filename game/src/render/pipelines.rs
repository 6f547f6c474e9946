//! The layouts and pipelines for `shader.wgsl`.

use super::GpuInstance;
use crate::view::{GlowVertex, Vertex};
use wgpu::*;

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

#[derive(Debug)]
pub struct Pipelines {
    pub view_layout: BindGroupLayout,
    pub shadow_layout: BindGroupLayout,
    pub texture_layout: BindGroupLayout,
    pub shadow: RenderPipeline,
    /// The shadow of a mesh with holes.
    pub cutout: RenderPipeline,
    /// The parts of a mesh that are not solid.
    pub blend: RenderPipeline,
    pub mesh: RenderPipeline,
    pub sky: RenderPipeline,
    pub glow: RenderPipeline,
    pub overlay: RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &Device, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(include_wgsl!("shader.wgsl"));
        let group = |types: [(ShaderStages, BindingType); 2]| {
            let entry = |(binding, (visibility, ty))| BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let sampled = |sample_type, sampler| {
            let texture =
                BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false };
            group([texture, BindingType::Sampler(sampler)].map(|ty| (ShaderStages::FRAGMENT, ty)))
        };
        let view_layout = group([
            (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform)),
            (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true })),
        ]);
        let shadow_layout = sampled(TextureSampleType::Depth, SamplerBindingType::Comparison);
        let texture_layout = sampled(TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering);

        let input = |size: usize, step_mode, attributes| {
            Some(VertexBufferLayout { array_stride: size as u64, step_mode, attributes })
        };
        let vertex = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Uint16x4, 5 => Float32x4];
        let instance = vertex_attr_array![6 => Float32x4, 7 => Uint32, 8 => Uint32, 9 => Float32x4, 10 => Float32];
        let glow = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Float32x4];
        let skinned = [
            input(size_of::<Vertex>(), VertexStepMode::Vertex, &vertex[..]),
            input(size_of::<GpuInstance>(), VertexStepMode::Instance, &instance[..]),
        ];
        let unlit = [input(size_of::<GlowVertex>(), VertexStepMode::Vertex, &glow[..])];

        let pipeline = |name: &str, buffers: &[Option<VertexBufferLayout<'_>>], depth_test| {
            let (see_through, shadow) = (matches!(name, "glow" | "blend"), matches!(name, "shadow" | "cutout"));
            let groups = [Some(&view_layout), (!shadow).then_some(&shadow_layout), Some(&texture_layout)];
            let bind_group_layouts = &groups[..if matches!(name, "mesh" | "blend" | "cutout") { 3 } else { 1 }];
            let layout =
                device.create_pipeline_layout(&PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
            let (vertex, fragment) =
                (format!("{}_vertex", if name == "blend" { "mesh" } else { name }), format!("{name}_fragment"));
            let blend = see_through.then_some(BlendState::ALPHA_BLENDING);
            let targets = &[Some(ColorTargetState { format, blend, write_mask: ColorWrites::ALL })];
            device.create_render_pipeline(&RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                vertex: VertexState {
                    module,
                    entry_point: Some(&vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                // Nothing is culled: imported capes and hair are single sheets, and mirrored parts wind the other way.
                primitive: PrimitiveState::default(),
                depth_stencil: Some(DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(!see_through),
                    depth_compare: Some(depth_test),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: MultisampleState { count: if shadow { 1 } else { SAMPLES }, ..Default::default() },
                fragment: (name != "shadow").then(|| FragmentState {
                    module,
                    entry_point: Some(&fragment),
                    compilation_options: Default::default(),
                    targets: if shadow { &[] } else { targets },
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            shadow: pipeline("shadow", &skinned, CompareFunction::Less),
            cutout: pipeline("cutout", &skinned, CompareFunction::Less),
            blend: pipeline("blend", &skinned, CompareFunction::Less),
            mesh: pipeline("mesh", &skinned, CompareFunction::Less),
            sky: pipeline("sky", &[], CompareFunction::LessEqual),
            glow: pipeline("glow", &unlit, CompareFunction::Less),
            overlay: pipeline("glow", &unlit, CompareFunction::Always),
            view_layout,
            shadow_layout,
            texture_layout,
        }
    }
}
