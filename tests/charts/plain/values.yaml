# How many pods run.
replicaCount: 1
image: example/shop:1
strategy: {}
affinity: {}
topologySpreadConstraints: []
lifecycle: {}
terminationGracePeriodSeconds: 30
podDisruptionBudget:
  enabled: false
  minAvailable: 1
autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 5
persistence:
  enabled: false
