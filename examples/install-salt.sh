#!/bin/sh
# Installs the minion in a box that lacks it. Vagrant's :salt provisioner runs this in the guest.
set -eu

# No newer than the master's.
version=3006.30

# :salt ends the arguments with its own `install_type` and `install_args`, if it has them.
case " $* " in
*" stable " | *" onedir ") set -- "$@" "$version" ;;
*" stable "* | *" onedir "* | *" onedir_rc "* | *" old-stable "* | *" testing "* | *" git "*) ;;
*) set -- "$@" stable "$version" ;;
esac

curl -fsSL -o /tmp/salt-bootstrap.sh \
    https://github.com/saltstack/salt-bootstrap/releases/latest/download/bootstrap-salt.sh
sh /tmp/salt-bootstrap.sh "$@"
