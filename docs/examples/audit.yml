# .github/workflows/audit.yml, in a fork of this repository with your exports in exports/.
# The cache only saves time: if it is evicted, the store is rebuilt from the exports, so keep them all.
on:
  schedule: [{cron: "15 3 * * *"}]
  workflow_dispatch:
concurrency: audit
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make install
      - uses: actions/cache/restore@v4
        with: {path: work, key: "audit-${{ github.run_id }}", restore-keys: audit-}
      - run: .venv/bin/diceaudit run exports --workdir work --fail-on-alarm
      - uses: actions/cache/save@v4
        if: always()
        with: {path: work, key: "audit-${{ github.run_id }}"}
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: reports, path: work/reports}
