packages:
  toolchain: [build-essential, pkg-config]
  developertools: [git, jq, tmux]
