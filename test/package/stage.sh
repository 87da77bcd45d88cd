#!/usr/bin/env bash
# Gives a test what a user would have. Sourced in the checkout's root, after scripts/setup.sh.
# Sets $checkout, and makes a scratch folder, $work, which lasts until the shell exits and holds:
#   package     the archive in build/dist, unpacked
#   repository  the working tree as a git repository, whose URL is $repository_url

install_packages git pkgconf
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
repository_url=file://$work/repository

mkdir "$work"/{package,repository}
tar -C "$work/package" --strip-components=1 -xf build/dist/*.tar.xz
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work/repository"
git -C "$work/repository" init -q -b main
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -qm jitc
