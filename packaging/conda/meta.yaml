# conda build --override-channels -c conda-forge packaging/conda: builds the checkout's last commit.
# With RUNNEL_BUILD_DIR, as `make` here sets it, it packs that finished portable build instead.
{% set finished = environ.get("RUNNEL_BUILD_DIR") %}
{% set project = load_file_regex(load_file="../../CMakeLists.txt", regex_pattern="Runnel VERSION ([0-9.]+)", from_recipe_dir=True) %}
{% set listed = load_file_regex(load_file="../dependencies.txt", regex_pattern="(?s).*", from_recipe_dir=True) %}

package:
  name: runnel
  version: {{ project[1] }}

{% if not finished %}
source:
  git_url: ../..
{% endif %}

build:
  # No binary names a prefix, and each finds its libraries by a relative path.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  {% if finished %}
  script_env:
    - RUNNEL_BUILD_DIR
  {% endif %}

requirements:
  build:
    - cmake
    {% if not finished %}
    - ninja
    {% for line in listed[0].splitlines() if line.startswith("build ") and not line.endswith(" -") %}
    - {{ line.split()[2] | replace("@PLATFORM@", target_platform) }}
    {% endfor %}
    {% endif %}
  run:
    - __glibc >=2.28
    - ocl-icd

test:
  commands:
    - runnel doctor | grep -F "$PREFIX/etc/OpenCL/vendors/runnel.icd"
    - runnel check -- runnel-path-tracer picture.png 1

about:
  summary: An OpenCL 3.1 driver for CPUs and NVIDIA GPUs, with tools that check, debug, profile, analyse and replay kernels
  # share/doc/runnel/licenses has those of what is linked in.
  license: MIT AND Apache-2.0 WITH LLVM-exception
