#!/usr/bin/env bash
# Builds and tries the image, the .deb and an installed build. It needs root and debootstrap.
#
#   tests/packaging/package.sh [test_image] [test_install]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

(($#)) || set -- test_install test_image
exec /usr/bin/python3 -B -m unittest -v "${@/#/tests.packaging.}"
