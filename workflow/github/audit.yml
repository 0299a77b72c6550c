# Save as .github/workflows/audit.yml in a new private repository, beside exports/ and any config.yaml.
# Not in a fork: that of a public repository is public, and its schedules start disabled.
name: Dice audit
on:
  schedule:
    - cron: "15 3 * * *" # UTC
  workflow_dispatch:
permissions:
  contents: read
concurrency: audit
jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - name: Refuse to publish players' data
        env:
          PRIVATE: ${{ github.event.repository.private }}
        run: |
          if [ "$PRIVATE" != true ]; then
            echo "::error::Anyone can read this repository's exports and reports. Use a private one."
            exit 1
          fi
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install diceaudit
        env:
          DICEAUDIT_URL: ${{ vars.DICEAUDIT_URL }}
          DICEAUDIT_REF: ${{ vars.DICEAUDIT_REF }}
        run: |
          git clone --quiet "${DICEAUDIT_URL:?set this repository variable to the git URL of diceaudit}" "$RUNNER_TEMP/diceaudit"
          cd "$RUNNER_TEMP/diceaudit"
          git checkout --quiet "${DICEAUDIT_REF:?set this repository variable to a commit or tag}"
          make install
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      # GitHub may evict the cache. The store is then built again from the exports, so keep them all.
      - uses: actions/cache/restore@v5
        with:
          path: |
            data
            reports
          # A cache cannot be overwritten, so each attempt saves its own and restores the latest.
          key: audit-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: audit-
      - name: Audit
        id: audit
        run: |
          status=0
          diceaudit run exports --fail-on-alarm || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          exit "$status"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.audit.outcome != 'skipped' }}
        with:
          path: |
            data
            reports
          key: audit-${{ github.run_id }}-${{ github.run_attempt }}
      # 3 is an alarm. After any other failure, reports/ may hold an earlier night's all-clear.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && (steps.audit.outcome == 'success' || steps.audit.outputs.status == '3') }}
        with:
          name: reports-${{ github.run_attempt }}
          path: |
            reports/audit.*
            reports/findings.json
            reports/tables
          retention-days: 30
