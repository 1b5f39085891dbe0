runnel_room(analysis PUBLIC protocol PRIVATE compiler libcuda cpu_target nvptx_target amdgpu_target simd llvm)
runnel_precompile(analysis standard llvm)
runnel_embeds(html_view.cpp ../support/palette.css page.css page.js)
