apiVersion: apps/v1
kind: Deployment
metadata:
  name: haproxy
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: kiln-haproxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kiln-haproxy}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: haproxy
          image: haproxy:2.6
          args: [haproxy, -f, /etc/haproxy/haproxy.cfg, -f, /etc/haproxy/replicas-dns.cfg]
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: KILN_BIND, value: ":8443"}
            - {name: KILN_CERTIFICATE, value: /etc/tls/tls.crt}
            - {name: KILN_REPLICAS, value: "kilnd.$(NAMESPACE).svc.cluster.local:7433"}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            tcpSocket: {port: https}
          livenessProbe:
            tcpSocket: {port: https}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {cpu: "4", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/haproxy, readOnly: true}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: haproxy}
        - name: tls
          secret:
            secretName: kiln-tls
            items: # HAProxy looks for a certificate's key under its name plus .key
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.crt.key}
---
apiVersion: v1
kind: Service
metadata:
  name: kiln
spec:
  selector: {app.kubernetes.io/name: kiln-haproxy}
  sessionAffinity: ClientIP # two proxies may number the replicas differently
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: haproxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: kiln-haproxy}
