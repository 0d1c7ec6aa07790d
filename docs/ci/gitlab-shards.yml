stages: [judge, merge]
default:
  image: rust:1
  before_script:
    - cargo install --locked --git "$JUDGE_REPOSITORY" judge-harness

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
