name: agreement
on: [push, pull_request]
env:
  # Set this repository variable to the git URL that you install the judge from.
  JUDGE_REPOSITORY: ${{ vars.JUDGE_REPOSITORY }}
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The judge is compiled once for each of its commits.
      - id: judge
        run: echo "commit=$(git ls-remote "$JUDGE_REPOSITORY" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
      - id: cached
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/judge
          key: judge-${{ runner.os }}-${{ runner.arch }}-${{ steps.judge.outputs.commit }}
      - if: steps.cached.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$JUDGE_REPOSITORY" --rev ${{ steps.judge.outputs.commit }} judge-harness
      - if: steps.cached.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/judge
          key: ${{ steps.cached.outputs.cache-primary-key }}
      # Install or build whatever `commands` names.
      - run: sudo apt-get install -y gawk
      - run: judge run --report junit=judge.xml --report html=report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            judge.xml
            report.html
