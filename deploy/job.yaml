# One task as a Kubernetes Job: see docs/batch.md. Change the image, the repository, the model, the prompt and the check.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fix-dates
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cairn-models
data:
  models.json: |
    {
      "providers": {
        "cluster": {
          "baseUrl": "http://llama-server:8080/v1",
          "models": [{ "id": "coder", "contextWindow": 32768 }]
        }
      }
    }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fix-dates
spec:
  backoffLimit: 4
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # An eviction is no failure of the work.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # Bad configuration, or the verdict unmet or blocked. Another start would change neither.
      - action: FailJob
        onExitCodes:
          containerName: cairn
          operator: In
          values: [2, 3]
  template:
    spec:
      restartPolicy: Never
      # The model can run any command in the pod.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        # Else each restart would change the modes of the project's files.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: prepare
          image: registry.example.com/cairn:0.1.0
          workingDir: /state
          command:
            - sh
            - -ec
            - |
              mkdir -p home
              cp /config/models.json home/
              # A restart keeps the work so far. A clone that was cut short is begun again.
              [ -d project ] || { rm -rf cloning; git clone "$REPOSITORY" cloning; mv cloning project; }
          env:
            - name: REPOSITORY
              value: https://git.example.com/team/project.git
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: state, mountPath: /state }
            - { name: config, mountPath: /config }
      containers:
        - name: cairn
          image: registry.example.com/cairn:0.1.0
          command: [tini, --, cairn, --permissions, full, --no-sandbox]
          args: [batch, fix-dates, Fix the date parser, --check, npm test, --max-minutes, "120", --mode, json]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext: *unprivileged
          volumeMounts:
            - { name: state, mountPath: /state }
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: fix-dates
        - name: config
          configMap:
            name: cairn-models
