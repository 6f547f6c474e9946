// Skinned meshes under one sun with a shadow map, a sky, and unlit see-through triangles.

struct View {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec4f,
    // Toward the sun; w is the width of a shadow texel in metres.
    sun: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> matrices: array<mat4x4f>;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var base_texture: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;

// The order of `Finish`.
const PLASTIC = 1u;
const METAL = 2u;
const STONE = 3u;

const SUNLIGHT = vec3f(1.75, 1.55, 1.25);
const ZENITH = vec3f(0.14, 0.3, 0.68);
const HORIZON = vec3f(0.72, 0.76, 0.82);

struct MeshIn {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
    @location(6) tint: vec4f,
    @location(7) first_matrix: u32,
    @location(8) finish: u32,
    @location(9) dye: vec4f,
    // The alpha from which the surface is solid.
    @location(10) cutoff: f32,
}

struct MeshOut {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat) finish: u32,
    @location(5) @interpolate(flat) dye: vec4f,
    @location(6) @interpolate(flat) cutoff: f32,
}

fn skin(in: MeshIn) -> mat4x4f {
    let j = in.joints + in.first_matrix;
    let w = in.weights;
    return matrices[j.x] * w.x + matrices[j.y] * w.y + matrices[j.z] * w.z + matrices[j.w] * w.w;
}

@vertex
fn shadow_vertex(in: MeshIn) -> @builtin(position) vec4f {
    return view.shadow_from_world * (skin(in) * vec4f(in.position, 1.0));
}

struct CutoutOut {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha: f32,
    @location(2) @interpolate(flat) cutoff: f32,
}

@vertex
fn cutout_vertex(in: MeshIn) -> CutoutOut {
    let clip = view.shadow_from_world * (skin(in) * vec4f(in.position, 1.0));
    return CutoutOut(clip, in.uv, in.color.a * in.tint.a, min(in.cutoff, 0.5));
}

@fragment
fn cutout_fragment(in: CutoutOut) {
    if textureSample(base_texture, base_sampler, in.uv).a * in.alpha < in.cutoff {
        discard;
    }
}

@vertex
fn mesh_vertex(in: MeshIn) -> MeshOut {
    let m = skin(in);
    let world = m * vec4f(in.position, 1.0);
    // The cofactor matrix keeps normals right under any scale.
    let cofactors = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
    let normal = normalize(cofactors * in.normal) * sign(dot(m[0].xyz, cofactors[0]));
    return MeshOut(view.clip_from_world * world, world.xyz, normal, in.uv, in.color * in.tint, in.finish, in.dye, in.cutoff);
}

fn sky(direction: vec3f) -> vec3f {
    return mix(HORIZON, ZENITH, sqrt(saturate(direction.y * 1.3)));
}

fn to_screen(light: vec3f) -> vec4f {
    return vec4f(pow(1.0 - exp(-1.35 * light), vec3f(1.0 / 2.0)), 1.0);
}

fn sunlit(world: vec3f, normal: vec3f) -> f32 {
    let p = (view.shadow_from_world * vec4f(world + normal * view.sun.w * 2.0, 1.0)).xyz;
    let uv = p.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 0.7 / f32(textureDimensions(shadow_map).x);
    var lit = 0.0;
    for (var i = 0; i < 4; i++) {
        let corner = vec2f(f32(i & 1), f32(i >> 1u)) * 2.0 - 1.0;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + corner * texel, p.z - 0.0002);
    }
    return mix(lit * 0.25, 1.0, smoothstep(0.92, 1.0, max(abs(p.x), abs(p.y))));
}

// The shade of paving or of courses of stone. `blur` is the width of a pixel in metres.
fn stonework(world: vec3f, normal: vec3f, blur: f32) -> f32 {
    var p = world.xz;
    if abs(normal.y) < 0.5 {
        p = vec2f(dot(world.xz, vec2f(normal.z, -normal.x)), world.y * 2.0 + 0.01);
    }
    p.x += floor(p.y) * 0.5;
    let to_edge = 0.5 - abs(fract(p) - 0.5);
    let joint = 1.0 - smoothstep(0.008, 0.014 + blur, min(to_edge.x, to_edge.y));
    let variety = fract(sin(dot(floor(p), vec2f(12.99, 78.23))) * 437.58) - 0.5;
    return 1.0 + (variety * 0.16 - joint * 0.35) * saturate(1.0 - blur * 6.0);
}

@fragment
fn mesh_fragment(in: MeshOut) -> @location(0) vec4f {
    let color = shade(in);
    if color.a < in.cutoff {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

@fragment
fn blend_fragment(in: MeshOut) -> @location(0) vec4f {
    let color = shade(in);
    if color.a >= in.cutoff {
        discard;
    }
    return color;
}

// The colour on the screen, and the surface's alpha.
fn shade(in: MeshOut) -> vec4f {
    let texel = textureSample(base_texture, base_sampler, in.uv);
    let blur = length(fwidth(in.world));
    let n = normalize(in.normal);
    let to_eye = normalize(view.eye.xyz - in.world);
    var albedo = in.color.rgb * texel.rgb;
    albedo = mix(albedo, in.dye.rgb * (0.15 + 1.3 * dot(albedo, vec3f(0.3, 0.55, 0.15))), in.dye.a);
    if in.finish == STONE {
        albedo *= stonework(in.world, n, blur);
    }
    let sun = SUNLIGHT * saturate(dot(n, view.sun.xyz)) * sunlit(in.world, n);
    var light = albedo * (sun + mix(vec3f(0.24, 0.2, 0.16), vec3f(0.4, 0.47, 0.62), n.y * 0.5 + 0.5));
    let glint = pow(saturate(dot(n, normalize(view.sun.xyz + to_eye))), 50.0) * sun;
    if in.finish == PLASTIC {
        light += glint * 0.45 + HORIZON * 0.3 * pow(1.0 - saturate(dot(n, to_eye)), 4.0);
    } else if in.finish == METAL {
        let mirrored = reflect(-to_eye, n);
        let seen = mix(vec3f(0.3, 0.27, 0.23), sky(mirrored), smoothstep(-0.25, 0.05, mirrored.y));
        light = light * 0.4 + albedo * (seen + glint * 2.0);
    }
    let hazy = mix(light, HORIZON, smoothstep(18.0, 140.0, distance(view.eye.xyz, in.world)));
    return vec4f(to_screen(hazy).rgb, saturate(in.color.a * texel.a));
}

struct SkyOut {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) i: u32) -> SkyOut {
    let screen = vec2f(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0;
    return SkyOut(vec4f(screen, 1.0, 1.0), screen);
}

@fragment
fn sky_fragment(in: SkyOut) -> @location(0) vec4f {
    let far = view.world_from_clip * vec4f(in.screen, 0.99, 1.0);
    let direction = normalize(far.xyz / far.w - view.eye.xyz);
    return to_screen(sky(direction) + SUNLIGHT * pow(saturate(dot(direction, view.sun.xyz)), 300.0));
}

struct GlowOut {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn glow_vertex(
    @location(0) position: vec3f,
    @location(1) along: vec3f,
    @location(2) reach: f32,
    @location(3) color: vec4f,
) -> GlowOut {
    let side = cross(along, view.eye.xyz - position);
    let world = position + side * (reach / max(length(side), 1e-9));
    return GlowOut(view.clip_from_world * vec4f(world, 1.0), vec4f(sqrt(color.rgb), color.a));
}

@fragment
fn glow_fragment(in: GlowOut) -> @location(0) vec4f {
    return in.color;
}
