apiVersion: v2
name: named
description: A chart that lists no values, and whose workloads and containers the user names
version: 2.0.0
