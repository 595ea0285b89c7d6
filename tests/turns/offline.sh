#!/bin/sh
# Run a command in a network namespace that has loopback and nothing else.
as_root=--map-root-user
[ "$(id -u)" != 0 ] || as_root=
exec unshare --net $as_root sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "$@"
