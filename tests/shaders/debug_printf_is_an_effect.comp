// [*] count: 2 OpExtInst %void
// [--strip-nonsemantic] removes: OpExtInst %void|SPV_KHR_non_semantic_info
#version 450
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("at %u", gl_LocalInvocationIndex);
    debugPrintfEXT("at %u", gl_LocalInvocationIndex);
}
