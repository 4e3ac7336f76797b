namespace: prod
resources:
- ../../base
