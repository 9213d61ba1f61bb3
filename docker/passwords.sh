#!/bin/sh
# Writes .env beside this file, with a random password for each login. It never replaces one.
set -euC
umask 077
for login in POSTGRES OWNER APP READER BROKER; do
    echo "${login}_PASSWORD=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > "$(dirname "$0")/.env"
