#version 460
// On RDNA3 in wave32, two instructions that share a register through its halves must not be issued together.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 64) in;
spirv_execution_mode(capabilities = [4465], 4460, 16);
layout(binding = 0, scalar) readonly buffer I { layout(offset = 4096) f16vec4 x[]; };
struct S { f16vec3 v; float16_t gap[1]; };
layout(binding = 0, scalar) buffer O { layout(offset = 34816) S o[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  f16vec3 v = f16vec3(0, 1, 3);
  v.zy = min(max(v.zx, x[13].xy), v.yx);
  f16vec3 a = f16vec3((ivec3(fma(v, v.xzz, f16vec3(-3))) & 7) - 3);
  a = subgroupClusteredMax(min(abs(a * max(min(f16mat3(v, v, v.xyy) * v.zyy, 35.0hf), -35.0hf)), 10.0hf), 4u);
  f16vec3 b = f16vec3((i16vec3(clamp(v * f16vec3(-2, -4, 3), -29.0hf, 29.0hf) * x[(id + 18u) & 255u].xyz) & 7s) - 3s);
  v = clamp(a + b, -9.0hf, 9.0hf);
  o[id * 24u + 6u].v = clamp((v + v) * clamp(f16vec3(v.x - v.x + v.z + v.x), -33.0hf, 33.0hf), -6.0hf, 6.0hf);
}
