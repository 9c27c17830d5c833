apiVersion: v1
kind: ConfigMap
metadata: {name: page}
data:
  index.html: {{ .Values.content | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: page
  annotations:
    deployment-controller.io/canary: 25% manual
    deployment-controller.io/config: all
spec:
  replicas: 4
  selector:
    matchLabels: {app: page}
  template:
    metadata:
      labels: {app: page}
    spec:
      volumes:
        - {name: www, configMap: {name: page}}
      containers:
        - name: web
          image: localhost/web:1
          volumeMounts: [{name: www, mountPath: /www}]
          readinessProbe:
            httpGet: {port: 8080}
            periodSeconds: 1
            timeoutSeconds: 3
          # kube-proxy hears of a pod's deletion a little later than the kubelet does.
          lifecycle:
            preStop:
              sleep: {seconds: 3}
---
apiVersion: v1
kind: Service
metadata: {name: page}
spec:
  selector: {app: page}
  ports: [{port: 80, targetPort: 8080}]
