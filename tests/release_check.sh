#!/usr/bin/env bash
# Install a wheel, and then the last commit by its git URL, each in a clean environment outside the checkout, and use them.
set -euo pipefail
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$PYTHON" -m pip wheel --quiet --no-deps --wheel-dir "$scratch" .

for source in "$scratch"/knockback-*.whl "git+file://$checkout"; do
    home=$(mktemp -d -p "$scratch")
    "$PYTHON" -m venv "$home/env"
    "$home/env/bin/pip" install --quiet --no-compile --constraint constraints.txt "$source"
    (
        cd "$home"
        env/bin/knockback demo --minutes "${MINUTES:-0.5}"
        env/bin/knockback eval sumo champion --vs champion-pixels --games 20
    )
    rm -rf "$home"
done
