#!/usr/bin/env bash
# Prints the address of a Debian mirror: $DEBIAN_MIRROR, or else the one that this machine's apt uses.
set -euo pipefail

# shellcheck disable=SC2016 # apt expands it
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
echo "${mirror:?run apt-get update on Debian, or set DEBIAN_MIRROR}"
