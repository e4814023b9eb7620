version: 1
title: {en: The shop is down, zh: 商店宕机了}
goal: {en: Bring the shop back., zh: 让商店恢复。}
chapter: 9
prerequisites: [slots]
cluster: {masters: 3, replicas: 1, node_timeout_ms: 1000, seed: 5, config: {min-replicas-max-lag: "4"}}
on_call: true
setup: |
  SET hello 世界
  :workload rate=20 keys=10
  :run 1s
  :kill 7000 7003
  :run 2s
steps:
  - read: {en: Customers see errors., zh: 顾客看到了错误。}
    expect: {cluster: down, nodes: {state: stopped, count: 2}}
  - predict: {en: "What will `GET foo` give?", zh: "`GET foo` 会返回什么？"}
    run: [":connect 7002", GET foo]
    choices:
      - {text: {en: no, zh: 没有}, when: {reply: (nil)}}
      - {text: CLUSTERDOWN, when: {reply: CLUSTERDOWN*}}
    expect: {answered_by: 7002, redirects: 0}
  - do: {en: Start a node that has the data., zh: 启动一个有数据的节点。}
    until: {any: [{node: {name: 7000, state: running}}, {node: {name: 7003, state: running}}]}
    hints: [{en: "Try `:start`.", zh: "试试 `:start`。"}]
    solution: ":start 7000"
  - watch: {en: Wait for the others to notice., zh: 等其他节点发现。}
    speed: 10
    limit_s: 30
    until: {cluster: ok, event: {kind: fail_cleared, subject: 7000}}
  - predict: {en: "Which slot is `hello` in?", zh: "`hello` 在哪个槽？"}
    run: CLUSTER KEYSLOT hello
    within: 10
    expect: {slot: {of: hello, owner: 7000, open: false}, probe: {run: GET hello, reply: {is: 世界}}}
  - do: {en: Let the errors stop., zh: 让错误停止。}
    until: {workload: {last_s: 2, failed: 0, ok: {min: 1}}, ledger: {lost: 0}}
    hints: [{en: Let time pass., zh: 让时间流逝。}]
    solution: ":run 4s"
ending:
  remember: [{en: A shard needs one living node., zh: 每个分片都需要一个存活的节点。}]
  commands: redis-cli -p 7001 CLUSTER INFO
