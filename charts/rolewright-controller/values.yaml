image:
  # No image is published: build and push one (see docs/controller.md), and name it here.
  repository: rolewright-controller
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads, and the others stand by.
replicas: 1

# Further flags, such as --max-work-size=1000000.
extraArgs: []

# /healthz, /readyz and /metrics.
port: 8286

resources:
  requests:
    cpu: 25m
    memory: 192Mi
  limits:
    memory: 512Mi

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
