#import bevy_sprite::{mesh2d_vertex_output::VertexOutput, mesh2d_view_bindings::globals}
#import "shaders/spiral.wgsl"::spiral

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var foam: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var foam_sampler: sampler;

@fragment
fn fragment(mesh: VertexOutput) -> @location(0) vec4<f32> {
    let offset = mesh.uv * 2.0 - 1.0;
    let white = spiral(offset, globals.time) * textureSample(foam, foam_sampler, mesh.uv).r;
    let colour = mix(vec3(0.0, 0.04, 0.15), vec3(1.0), white);
    return vec4(colour, 1.0 - smoothstep(0.7, 1.0, length(offset)));
}
