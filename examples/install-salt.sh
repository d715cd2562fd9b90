#!/bin/sh
# Installs the minion in a box that lacks it. Vagrant's :salt provisioner runs this in the guest.
set -eu

# No newer than the master's.
version=3006.30

# :salt ends the arguments with its own `install_type` and `version`, if it has them. The bootstrap
# script takes one of each, and no version without a type.
type=stable
for argument; do
    shift
    case $argument in
    stable | onedir) type=$argument ;;
    git | testing | onedir_rc | old-stable) type=$argument version= ;;
    3[0-9][0-9][0-9]* | latest | nightly) version=$argument ;;
    *) if [ "$type" = git ]; then version=$argument; else set -- "$@" "$argument"; fi ;;
    esac
done

curl -fsSL -o /tmp/salt-bootstrap.sh \
    https://github.com/saltstack/salt-bootstrap/releases/latest/download/bootstrap-salt.sh
sh /tmp/salt-bootstrap.sh "$@" "$type" ${version:+"$version"}
