# For hack/test-in-cluster.sh: four pods that serve the value `content` from a ConfigMap.
apiVersion: v2
name: page
version: 1.0.0
