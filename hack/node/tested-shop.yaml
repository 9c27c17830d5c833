# For hack/test-in-cluster.sh: a preview that a smoke test must pass. A pod answers with its name and its HEALTH.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  annotations:
    deployment-controller.io/canary: preview job/smoke
    deployment-controller.io/route: service/shop
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      volumes:
        - {name: www, emptyDir: {}}
      containers:
        - name: web
          image: localhost/web:1
          env: [{name: HEALTH, value: fine}]
          command: [/bin/busybox, sh, -c]
          args: ["printf '%s is %s' $HOSTNAME $HEALTH >/www/index.html; trap exit TERM; /bin/busybox httpd -f -p 8080 -h /www & wait"]
          volumeMounts: [{name: www, mountPath: /www}]
          readinessProbe:
            httpGet: {port: 8080}
            periodSeconds: 1
            timeoutSeconds: 3
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: smoke
  annotations:
    deployment-controller.io/test: "true"
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: smoke
              image: localhost/web:1
              command: [/bin/busybox, sh, -c]
              args:
                - |
                  # kube-proxy may not have heard of the new Service yet.
                  for try in 1 2 3 4 5; do
                    answer=$(/bin/busybox timeout 5 /bin/busybox wget -q -O - "http://$CANARY_SERVICE") && break
                    /bin/busybox sleep 1
                  done
                  echo "$CANARY_SERVICE answers: $answer"
                  case $answer in
                    "$CANARY_DEPLOYMENT-$CANARY_HASH"-*" is fine") ;;
                    *) exit 1 ;;
                  esac
