apiVersion: example.com/v1
kind: WebApp
metadata:
  name: shop
spec:
  image: shop:1
  replicas: 2
