name: judge in shards
on: [push, pull_request]
env:
  # Set this repository variable to the git URL that you install the judge from.
  JUDGE_REPOSITORY: ${{ vars.JUDGE_REPOSITORY }}
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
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
      - run: judge run --shard ${{ matrix.shard }}/4 --report json=shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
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
      - run: judge merge shard-*.json
