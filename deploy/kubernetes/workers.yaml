apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belieftrack
spec:
  # No `replicas`: the autoscaler owns that number.
  serviceName: belieftrack
  podManagementPolicy: Parallel
  # State is rebuilt from the changelog, so a disk that is left over only holds callers' data.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  selector:
    matchLabels: {app.kubernetes.io/name: belieftrack}
  template:
    metadata:
      labels: {app.kubernetes.io/name: belieftrack}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # Service links would set BELIEFTRACK_* variables, which are read as options.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: belieftrack}
      initContainers:
        # numba reads a cache only from a folder that it can write to.
        - name: compiled-code
          image: belieftrack
          command: [cp, -R, /var/cache/compiled, /tmp/compiled]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {memory: 64Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: worker
          image: belieftrack
          args: [worker, /domain/domain.toml]
          envFrom:
            - configMapRef: {name: belieftrack}
          env:
            - {name: NUMBA_CACHE_DIR, value: /tmp/compiled}
          ports:
            - {name: metrics, containerPort: 9464}
          # Ten minutes, for the first indexing of a large directory.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          # A worker uses about one core. A CPU limit would throttle it in the middle of a turn.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/belieftrack}
            - {name: domain, mountPath: /domain, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: domain
          persistentVolumeClaim: {claimName: belieftrack-domain, readOnly: true}
        - name: secrets
          secret: {secretName: belieftrack, optional: true, defaultMode: 288} # 0440
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# Holds domain.toml, the directory and the model. Workers take up new files without a restart.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: belieftrack-domain
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: belieftrack
  labels: {app.kubernetes.io/name: belieftrack}
spec:
  clusterIP: None
  # A worker that is recovering must still be scraped.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: belieftrack}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belieftrack
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: belieftrack}
