#!/usr/bin/env bash
# Sets up a new network namespace around the given address, and keeps it open. For hack/lib/node.sh.
set -euo pipefail

if [[ -n $(ip -oneline address show up) ]]; then
  echo "this network is in use: run me under unshare --net" >&2
  exit 1
fi

ip link set lo up
ip link add node0 type bridge
ip address add "$1/24" dev node0
ip link set node0 up
# This route leads nowhere. The kubelet looks for a default route, and a packet for a Service needs
# some route.
ip route add default dev node0
echo 1 >/proc/sys/net/ipv4/ip_forward

echo ready
exec sleep infinity
