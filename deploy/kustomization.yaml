# kubectl apply -k deploy/. docs/deployment.md lists the secrets to create first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kiln
resources:
  - kubernetes/namespace.yaml
  - kubernetes/kilnd.yaml
  - kubernetes/haproxy.yaml
images:
  - name: kiln
    newName: localhost/kiln
    newTag: 0.1.0
configMapGenerator:
  - name: haproxy
    files:
      - haproxy/haproxy.cfg
      - haproxy/replicas-dns.cfg
