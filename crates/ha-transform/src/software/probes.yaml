# The probes of known quorums that pass only while other members are up. The rows are model-labelled from the
# sources that they cite. `probe` and `except` are matched against `GET /path`, `TCP port`, or a command with its scripts.
# `when` and `unless` are conditions as in known.yaml. `unlessRuns` is matched against the pod's commands.

- images: [etcd]
  probe: '^GET /(health|readyz)($|\?)|endpoint\s+health|/etcd/healthcheck\.sh'
  except: 'serializable=true|exclude=linearizable_read'
  source: https://github.com/etcd-io/etcd/blob/main/server/etcdserver/api/etcdhttp/health.go

- images: [zookeeper, cp-zookeeper]
  probe: 'zkServer\.sh\s+status|\b(srvr|stat|mntr)\b.*grep.*(Mode|leader|follower|zk_server_state)'
  source: https://github.com/apache/zookeeper/blob/master/bin/zkServer.sh

- images: [consul, consul-enterprise]
  probe: '(?s)/v1/status/leader.*grep'
  source: https://github.com/hashicorp/consul-k8s/blob/main/charts/consul/templates/server-statefulset.yaml

- images: [nats, nats-server]
  probe: '^GET /healthz($|\?)'
  except: 'js-(enabled|enabled-only|server-only)=true'
  source: https://github.com/nats-io/nats-server/blob/v2.11.0/server/monitor.go

- images: [nats, nats-server]
  when: {below: "2.11.0"}
  probe: '^GET /healthz\?js-server-only=true$'
  source: https://github.com/nats-io/nats-server/blob/v2.10.29/server/monitor.go

# Nodes that form no cluster wait for no other.
- images: [rabbitmq]
  when: {config: 'cluster_formation|cluster_nodes'}
  unless: {variable: '^RABBITMQ_FORCE_BOOT=(yes|true)$'}
  unlessRuns: 'force_boot|force_load'
  probe: 'check_running|check_port_connectivity|local[_-]alarms|node_health_check|/api/healthchecks/node|^TCP 567[12]$'
  source: https://github.com/rabbitmq/rabbitmq-website/blob/main/docs/clustering.md

- images: [rabbitmq]
  when: {variable: '^RABBITMQ_USE_LONGNAME=true$'}
  unless: {variable: '^RABBITMQ_FORCE_BOOT=(yes|true)$'}
  unlessRuns: 'force_boot|force_load'
  probe: 'check_running|check_port_connectivity|local[_-]alarms|node_health_check|/api/healthchecks/node|^TCP 567[12]$'
  source: https://github.com/rabbitmq/rabbitmq-website/blob/main/docs/clustering.md

- images: [cockroach, cockroachdb]
  probe: '^GET /health\?ready=1'
  source: https://github.com/cockroachdb/helm-charts/blob/master/cockroachdb/templates/statefulset.yaml

# Only a node that may be elected is told of the first ones.
- images: [elasticsearch, elasticsearch-oss]
  when: {variable: '^cluster\.initial_master_nodes='}
  probe: '_cluster/health\?.*wait_for_status'
  except: 'local=true'
  source: https://github.com/elastic/helm-charts/blob/main/elasticsearch/templates/statefulset.yaml

# A broker opens its port once it has caught up with the controllers.
- images: [kafka, kafka-native, cp-kafka, cp-server]
  probe: '^TCP 9092$'
  source: https://github.com/apache/kafka/blob/trunk/core/src/main/scala/kafka/server/BrokerServer.scala

- images: [redpanda]
  probe: '(?s)rpk cluster health.*grep'
  source: https://github.com/redpanda-data/redpanda-operator/blob/main/charts/redpanda/statefulset.go

- images: [typesense]
  probe: '^GET /health$'
  source: https://github.com/typesense/typesense/blob/master/src/core_api.cpp
