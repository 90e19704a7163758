# See docs/deploying.md. Every flag in docs/configuration.md is also a variable, for `env` or for a Secret.
# The chart itself gives --roles, --node, --drain, --replicas and the three listeners, from the values below where it has any.

# Required: the image that you have built from the Dockerfile, with its tag.
image: ""
imagePullSecrets: [] # Names of Secrets.

# Secrets of yours, whose keys become variables of every node: NATTER_NATS and NATTER_POSTGRES at least.
secrets: [natter-servers]
# A Secret whose keys become files in /etc/natter, for flags such as --nats-creds and --apns-key.
secretFiles: ""
# Variables of every node that are not secret. Put quotes around a number, and around true.
# With NATTER_TLS_CERT here or in a group's `env`, that group's probes use HTTPS.
env: {}

# Copies of each stream: 3 on a NATS cluster, and 1 on a single server.
natsReplicas: 3
# The bucket for files, as s3://bucket?endpoint=…&region=…. With none, uploads are refused.
files: ""
# The time over which a gateway that is stopping asks its sockets to move.
drainSeconds: 30

# Each group is a Deployment with a disruption budget, and has a Service if it has the role gateway or api.
# A group may add `secrets` and `env` to those above, and replace `resources`.
groups:
  gateway:
    roles: [gateway, api]
    replicas: 2
    # NATTER_JWT_SECRET and NATTER_API_KEY, and the bucket's AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
    secrets: [natter-gateway]
  sequencer:
    roles: [sequencer, presence, notify]
    replicas: 2

# A node needs 512 MiB, plus what its sockets take, and keeps its heap within the limit.
# Helm merges yours with these, so if you lower the limit, lower the request too.
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 1Gi}

serviceAccountName: ""
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8082"
nodeSelector: {}
tolerations: []
