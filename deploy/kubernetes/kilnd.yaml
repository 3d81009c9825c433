apiVersion: apps/v1
kind: Deployment
metadata:
  name: kilnd
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: kilnd}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kilnd}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set KILN_* variables
      terminationGracePeriodSeconds: 65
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
            matchLabels: {app.kubernetes.io/name: kilnd}
      containers:
        - name: kilnd
          image: kiln
          args: [--listen=0.0.0.0:7433, --tokens=/etc/kiln/tokens, --cache-dir=/var/cache/kiln, --cache-size=10G, --workers=4]
          envFrom:
            - secretRef: {name: kiln-store} # KILN_SHARED_CACHE and AWS_*
          ports:
            - {name: http, containerPort: 7433}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "4", memory: 2Gi, ephemeral-storage: 11Gi}
            limits: {cpu: "4", memory: 7Gi, ephemeral-storage: 12Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/kiln}
            - {name: tokens, mountPath: /etc/kiln, readOnly: true}
      volumes:
        - name: cache
          emptyDir: {sizeLimit: 11Gi}
        - name: tokens
          secret: {secretName: kiln-tokens}
---
# Headless, so that HAProxy sees each replica.
apiVersion: v1
kind: Service
metadata:
  name: kilnd
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: kilnd}
  ports:
    - {name: http, port: 7433}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: kilnd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kilnd}
  minReplicas: 3
  maxReplicas: 24
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 900} # a replica takes its warm cache with it
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kilnd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: kilnd}
