# The input of the example in docs/moving.md, which shows the line number of the experiment.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: web
spec:
  replicas: 10
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: localhost/web:1
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /
              port: http
  strategy:
    canary:
      steps:
        - setWeight: 20
        - pause: {duration: 10m}
        - experiment:
            duration: 5m
            templates:
              - {name: baseline, specRef: stable}
              - {name: canary, specRef: canary}
        - setWeight: 50
        - pause: {duration: 10m}
