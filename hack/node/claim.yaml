# For the tests: a claim that names no storage class, and a Job that counts its runs in the volume.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}
---
apiVersion: batch/v1
kind: Job
metadata: {name: count}
spec:
  completions: 2
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      # The volume's folder belongs to root.
      securityContext: {runAsUser: 0}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
      containers:
        - name: count
          image: localhost/web:1
          command: [/bin/busybox, sh, -c, "echo run >>/data/runs; /bin/busybox wc -l </data/runs"]
          volumeMounts: [{name: data, mountPath: /data}]
