# Three replicas that serve a bundle from a ConfigMap, with TLS and bearer tokens. See docs/operations.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: taxorule
spec:
  replicas: 3
  selector:
    matchLabels: { app: taxorule }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: taxorule }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: taxorule
          image: taxorule:0.1.0
          env:
            - { name: TAXORULE_RULES, value: /rules/rules.bundle }
            - { name: TAXORULE_WATCH, value: "true" }
            - { name: TAXORULE_WORKERS, value: "2" }
            - { name: TAXORULE_LISTEN, value: "0.0.0.0:50051" }
            - { name: TAXORULE_HEALTH, value: "0.0.0.0:50052" }
            - { name: TAXORULE_METRICS, value: "0.0.0.0:9464" }
            - { name: TAXORULE_PUBLIC_METRICS, value: "true" }
            - { name: TAXORULE_TLS_CERT, value: /tls/tls.crt }
            - { name: TAXORULE_TLS_KEY, value: /tls/tls.key }
            - { name: TAXORULE_TOKEN_FILE, value: /tokens/tokens }
            # Clients look the pods up again when a connection ends, and so find new replicas.
            - { name: TAXORULE_CONNECTION_AGE, value: "300" }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: health, containerPort: 50052 }
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            grpc: { port: 50052 }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: { port: 50052 }
            periodSeconds: 2
          livenessProbe:
            grpc: { port: 50052 }
            periodSeconds: 10
            failureThreshold: 12
          lifecycle:
            preStop:
              exec: { command: [sleep, "10"] }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: rules, mountPath: /rules, readOnly: true }
            - { name: tls, mountPath: /tls, readOnly: true }
            - { name: tokens, mountPath: /tokens, readOnly: true }
            - { name: kernels, mountPath: /tmp }
      volumes:
        - { name: rules, configMap: { name: taxorule-rules } }
        - { name: tls, secret: { secretName: taxorule-tls } }
        - { name: tokens, secret: { secretName: taxorule-tokens } }
        - { name: kernels, emptyDir: { sizeLimit: 256Mi } }
---
# Headless, so that DNS lists every pod and a round_robin client balances each call, not each connection.
apiVersion: v1
kind: Service
metadata:
  name: taxorule
spec:
  clusterIP: None
  selector: { app: taxorule }
  ports:
    - { name: grpc, port: 50051, appProtocol: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: taxorule
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: taxorule }
