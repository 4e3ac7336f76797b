# The same with the counts and switches that only a person can choose. Hardened, each is sound.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: pg
  namespace: shop
spec:
  instances: 3
  storage: {size: 10Gi}
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata:
  name: pg-pool
  namespace: shop
spec:
  cluster: {name: pg}
  instances: 2
  pgbouncer: {}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: metrics
  namespace: shop
spec:
  replicas: 2
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: alerts
  namespace: shop
spec:
  replicas: 2
---
apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata:
  name: rules
  namespace: shop
spec:
  replicas: 2
  queryEndpoints: [query:9090]
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: events
  namespace: shop
spec:
  kafka:
    listeners: [{name: plain, port: 9092, type: internal, tls: false}]
    config: {default.replication.factor: 3, min.insync.replicas: 2}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: controllers
  namespace: shop
  labels: {strimzi.io/cluster: events}
spec:
  replicas: 3
  roles: [controller]
  storage: {type: persistent-claim, size: 10Gi}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: brokers
  namespace: shop
  labels: {strimzi.io/cluster: events}
spec:
  replicas: 3
  roles: [broker]
  storage: {type: persistent-claim, size: 10Gi}
---
apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: queue
  namespace: shop
spec:
  replicas: 3
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: search
  namespace: shop
spec:
  version: 9.1.0
  nodeSets:
  - {name: all, count: 3}
---
apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata:
  name: kibana
  namespace: shop
spec:
  version: 9.1.0
  count: 2
---
apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: acid
  namespace: shop
spec:
  teamId: acid
  numberOfInstances: 2
  postgresql: {version: '17'}
  volume: {size: 10Gi}
  connectionPooler: {numberOfInstances: 2}
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: maria
  namespace: shop
spec:
  replicas: 3
  storage: {size: 10Gi}
  galera: {enabled: true}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: EnvoyProxy
metadata:
  name: edge
  namespace: shop
spec:
  ipFamily: IPv4
---
apiVersion: k8s.keycloak.org/v2alpha1
kind: Keycloak
metadata:
  name: login
  namespace: shop
spec:
  instances: 2
  db: {vendor: postgres, host: pg-rw}
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: traces
  namespace: shop
spec:
  replicas: 2
  config:
    receivers: {otlp: {protocols: {grpc: {}}}}
    exporters: {debug: {}}
    service: {pipelines: {traces: {receivers: [otlp], exporters: [debug]}}}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: hello
  namespace: shop
spec:
  template:
    metadata:
      annotations: {autoscaling.knative.dev/min-scale: '2'}
    spec:
      containers: [{image: example/hello}]
---
apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata:
  name: ceph
  namespace: shop
spec:
  mon: {count: 3}
  mgr: {count: 2}
  disruptionManagement: {managePodBudgets: true}
---
apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata:
  name: legacy
  namespace: shop
spec:
  replicas: 2
  template:
    metadata: {labels: {app: legacy}}
    spec:
      containers:
      - {name: app, image: example/app, readinessProbe: {tcpSocket: {port: 80}}}
---
apiVersion: apps.kruise.io/v1alpha1
kind: CloneSet
metadata:
  name: clones
  namespace: shop
spec:
  replicas: 2
  selector: {matchLabels: {app: clones}}
  template:
    metadata: {labels: {app: clones}}
    spec:
      containers:
      - {name: app, image: example/app, readinessProbe: {tcpSocket: {port: 80}}}
