# The catalog API keeps no local state. The namespace's ingress terminates TLS.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  namespace: shop
spec:
  replicas: 3
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: catalog}
      containers:
        - name: api
          image: registry.example.com/shop/catalog:3.8.2@sha256:7c1e5a90b3d246f8a1c07e94d5b2683f0a9e4c71d8b5f2360e7a1c94b8d3f605
          args: ["--listen=0.0.0.0:8080"]
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: DATABASE_URL
              value: postgresql://catalog@db.example.com/catalog?sslmode=verify-full
            - name: DATABASE_PASSWORD_FILE
              value: /run/secrets/database/password
          resources:
            requests: {cpu: 200m, memory: 256Mi}
            limits: {cpu: "1", memory: 256Mi}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /live, port: http}
            initialDelaySeconds: 20
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: database, mountPath: /run/secrets/database, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: database
          secret:
            secretName: catalog-database
            defaultMode: 0440
        - name: scratch
          emptyDir: {sizeLimit: 64Mi}
