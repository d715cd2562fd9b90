base:
  'linux-dev-vm-*':
    - dev
