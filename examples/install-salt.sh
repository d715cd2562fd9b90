#!/bin/sh
# Installs the minion in a box that lacks it. Vagrant's :salt provisioner runs this in the guest.
set -eu

# No newer than the master's.
version=3006.30

curl -fsSL -o /tmp/salt-bootstrap.sh \
    https://github.com/saltstack/salt-bootstrap/releases/latest/download/bootstrap-salt.sh
sh /tmp/salt-bootstrap.sh "$@" stable "$version"
