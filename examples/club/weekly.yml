# A GitHub workflow that plays an edition each Monday. Commit a folder that `arena init --club` has
# made, with the hidden file bots/.club. Save this in .github/workflows/, and name the Arena to
# install in requirements.txt, with the extra [wasm] if the tournament file has that isolation.
#
# A cache can be evicted at any time, so the store is kept as an asset of a release. Make that once,
# with `gh release create store`. Each week adds a copy under a new name, so a failed upload loses
# only that week's run. Old copies can be deleted. The store holds everyone's code, so keep the
# repository private.
on:
  schedule: [{cron: "0 6 * * 1"}]
  workflow_dispatch:
concurrency: season   # Two runs must not each save their own store.
permissions: {contents: write}
jobs:
  play:
    runs-on: ubuntu-24.04
    env: {GH_TOKEN: "${{ github.token }}"}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          pip install -r requirements.txt
      - name: Play
        run: |
          mkdir -p results
          copies=$(gh release view store --json assets --jq '.assets | length')
          whole='[.assets[] | select(.state == "uploaded" and .size > 0).name] | max // ""'
          last=$(gh release view store --json assets --jq "$whole")
          if [ "$copies" -gt 0 ]; then
            [ -n "$last" ] || { echo "No copy of the store is whole."; exit 1; }
            gh release download store -p "$last" -O results/arena.db
          fi
          arena run tournaments/weekly.yaml --edition "$(date +%G-w%V)"
          arena site tournaments/weekly.yaml --to public
          cp results/arena.db "$(date +%Y%m%d-%H%M%S).db"
          gh release upload store ./*.db
      - uses: actions/upload-artifact@v7
        with: {name: site, path: public}
