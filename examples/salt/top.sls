# Match on the id alone, from its start: a guest chooses its own grains, and its 16 hex digits.
base:
  'linux-dev-vm-*':
    - common
    - toolchain
    - developertools
  'linux-qa-vm-*':
    - common
