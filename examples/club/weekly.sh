#!/bin/sh
# Plays this week's edition, and publishes it in the folder that is given. Run again in the same
# week, it resumes or updates that edition. Save it beside bots/, in a folder that
# `arena init --club` has made. This line in `crontab -e` runs it on Monday mornings:
#
# 0 6 * * 1  PATH=$HOME/club/.venv/bin:$PATH sh $HOME/club/weekly.sh $HOME/public_html
set -eu
site=$1
cd "$(dirname "$0")"
week=$(date +%G-w%V)
arena run tournaments/weekly.yaml --edition "$week"
arena site tournaments/weekly.yaml --to "$site"
arena league tournaments/weekly.yaml --output markdown > "$site/season.md"
