#!/usr/bin/env bash
# hack/lib/node.sh runs this as the node's first process, with the node's name and address. It hides
# the machine's files and settings from the kubelet, and keeps the namespaces open.
set -euo pipefail

if (($$ != 1)); then
  echo "this is not a new machine: run me under unshare --mount --pid --uts --fork" >&2
  exit 1
fi

echo "$1" >/proc/sys/kernel/hostname
mount --make-rshared /
for folder in /run /var/lib /var/log; do
  mount --no-mtab --types tmpfs --options mode=755 tmpfs "$folder"
done
printf '%s\n' "127.0.0.1 localhost" "$2 $1" >/run/hosts
mount --bind /run/hosts /etc/hosts

# The kubelet insists on these values, which belong to the whole machine. It gets plain files that
# hold them, and can write none of the real ones.
for folder in /proc/sys/vm /proc/sys/kernel; do
  mount --bind --read-only "$folder" "$folder"
done
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  name=${setting%=*}
  [[ -e /proc/sys/$name ]] || continue
  install -D -m 644 /dev/stdin "/run/sysctl/$name" <<<"${setting#*=}"
  mount --bind "/run/sysctl/$name" "/proc/sys/$name"
done

echo ready
# While it waits, bash also reaps the orphans that containers leave.
trap exit TERM
sleep infinity &
wait
