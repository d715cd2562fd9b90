{% from "macros.jinja" import root %}

motd:
  file.managed:
    - name: {{ root }}/etc/motd
    - contents: "{{ opts['id'] }} is managed by Salt."
    - makedirs: true
