#!/usr/bin/env bash
# What the tests need that GitHub's Ubuntu runner lacks.
set -euo pipefail

sudo apt-get update -qq
sudo apt-get install -y -qq --no-install-recommends dbus gnome-keyring openssh-server xvfb xauth fonts-liberation
# Chromium's sandbox needs user namespaces, which Ubuntu keeps from a program that has no AppArmor profile.
sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
