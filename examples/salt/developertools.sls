{% from "macros.jinja" import packages, root %}

{{ packages("developertools") }}

git defaults:
  file.managed:
    - name: {{ root }}/etc/gitconfig
    - contents: |
        [init]
            defaultBranch = main
    - makedirs: true
