# Four workers for a NATS server with JetStream at nats:4222.
#   kubectl create secret generic mcpe2e-nats --from-literal=token=...
#   kubectl apply -f kubernetes.yaml
#   MCPE2E_NATS_TOKEN=... mcpe2e script run --workers 4 --nats nats://...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mcpe2e-worker
spec:
  replicas: 4
  selector:
    matchLabels:
      app: mcpe2e-worker
  template:
    metadata:
      labels:
        app: mcpe2e-worker
    spec:
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: mcpe2e-worker # built from the Dockerfile beside this file
          args: ["--nats=nats://nats:4222", "--name=$(POD_NAME)", "--max-vus=10000", "--max-duration=2h"]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: MCPE2E_NATS_TOKEN
              valueFrom:
                secretKeyRef:
                  name: mcpe2e-nats
                  key: token
          # No CPU limit: throttling would show up in the figures as the server's latency.
          resources:
            requests:
              cpu: "2"
              memory: 512Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: scratch
          emptyDir: {}
