# A shop of two services that share their settings. A change of either image or of the settings
# goes out as a canary, and both services take each step together.
#
#   kubectl create namespace shop
#   kubectl -n shop apply -k deploy/examples/shop
#   kubectl deploy explain -n shop group/shop --watch
#
# The daemon needs the roles deploy/config and deploy/routes, and deploy/checks/http.yaml as its
# checks file. Put your own Gateway into route.yaml, and your own images here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - settings.yaml
  - storefront.yaml
  - orders.yaml
  - route.yaml
images:
  - {name: storefront, newName: localhost/web, newTag: "1"}
  - {name: orders, newName: localhost/web, newTag: "1"}
