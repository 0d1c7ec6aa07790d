stages: [judge, merge]
default:
  image: rust:1
  cache:
    key: judge
    paths: [.judge-tool]
    when: always
  before_script:
    # Cargo compiles the judge only if the cached one is from another commit.
    - cargo install --locked --root .judge-tool --git "$JUDGE_REPOSITORY" judge-harness
    - export PATH="$PWD/.judge-tool/bin:$PATH"

shard:
  stage: judge
  parallel: 4
  script:
    - judge run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report "json=shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: ["shard-*.json"]

merge:
  stage: merge
  when: always
  script:
    - judge merge shard-*.json --report junit=judge.xml
  artifacts:
    when: always
    reports:
      junit: judge.xml
