name: judge in shards
on: [push, pull_request]
env:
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
      - run: cargo install --locked --git "$JUDGE_REPOSITORY" judge-harness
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
      - run: cargo install --locked --git "$JUDGE_REPOSITORY" judge-harness
      - run: judge merge shard-*.json
