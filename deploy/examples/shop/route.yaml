# Write it as you would without a canary. The daemon changes the backends during a release, and then
# puts them back.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: storefront
spec:
  parentRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: front}
  rules:
    - matches:
        - path: {type: PathPrefix, value: /}
      backendRefs:
        - {group: "", kind: Service, name: storefront, port: 80, weight: 1}
