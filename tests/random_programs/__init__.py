"""Random compute shaders whose results Vulkan defines to the bit, and the check of hone against them."""
