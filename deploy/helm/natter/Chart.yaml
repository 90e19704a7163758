apiVersion: v2
name: natter
description: Natter's nodes, on your own NATS, Postgres and bucket
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0" # For the sleep action of preStop.
