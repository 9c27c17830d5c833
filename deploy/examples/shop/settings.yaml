# Edit this in place. It needs no hash in its name and no checksum in the templates, because each
# revision runs on a copy of its own.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  ORDERS_URL: http://orders
  CURRENCY: EUR
  CHECKOUT: classic
