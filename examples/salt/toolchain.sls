{% from "macros.jinja" import packages, root %}

{{ packages("toolchain") }}

parallel make:
  file.managed:
    - name: {{ root }}/etc/profile.d/toolchain.sh
    - contents: export MAKEFLAGS=-j{{ grains['num_cpus'] | int }}
    - makedirs: true
